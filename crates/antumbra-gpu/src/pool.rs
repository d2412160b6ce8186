use std::marker::PhantomData;
use std::ops::Range;

use wgpu::{Buffer, BufferUsages, Device, Queue};

use crate::{GpuError, GrowingBuffer, Pages};

/// A long array is uploaded this many bytes at a time, so that it is never held twice.
const SLICE_BYTES: usize = 1 << 24;

/// One buffer that holds many arrays of `T`, which come and go. An array never moves.
#[derive(Debug)]
pub struct Pool<T> {
    buffer: GrowingBuffer,
    space: Space,
    item: PhantomData<T>,
}

impl<T: bytemuck::NoUninit> Pool<T> {
    /// An empty pool. `label` also names it in errors.
    pub fn new(device: &Device, queue: &Queue, label: &'static str, usage: BufferUsages) -> Self {
        Self { buffer: GrowingBuffer::new(device, queue, label, usage), space: Space::default(), item: PhantomData }
    }

    /// Lets it outgrow one binding. It must then be bound by its [`pages`](Self::pages).
    #[doc(hidden)]
    pub fn paged(self) -> Self {
        Self { buffer: self.buffer.paged::<T>(), ..self }
    }

    #[doc(hidden)]
    pub fn pages(&self) -> Pages {
        self.buffer.pages::<T>()
    }

    /// Fills indices that were [set aside](Self::allocate) with items that are made as they are written, counting from 0.
    /// It waits for the GPU if they take over 16 MiB. Returns the bytes uploaded.
    #[doc(hidden)]
    pub fn fill(&mut self, range: &Range<u32>, item: impl Fn(usize) -> T) -> Result<u64, GpuError> {
        let length = SLICE_BYTES / size_of::<T>();
        for first in (0..range.len()).step_by(length) {
            let items: Vec<_> = (first..range.len().min(first + length)).map(&item).collect();
            self.buffer.write(range.start as usize + first, &items)?;
            if range.len() > length {
                self.buffer.flush()?;
            }
        }
        Ok((range.len() * size_of::<T>()) as u64)
    }

    /// Grows once, ahead of arrays that hold `count` items in all.
    ///
    /// # Errors
    ///
    /// If the buffer would outgrow the device's limits, or the device fails.
    pub fn reserve(&mut self, count: usize) -> Result<(), GpuError> {
        let free: usize = self.space.holes.iter().map(Range::len).sum();
        self.buffer.reserve((self.space.end as usize + count.saturating_sub(free)) as u64 * size_of::<T>() as u64)
    }

    /// Sets aside the indices for `count` items.
    ///
    /// # Errors
    ///
    /// If the buffer would outgrow the device's limits, or the device fails.
    pub fn allocate(&mut self, count: usize) -> Result<Range<u32>, GpuError> {
        let start = self.space.first_fit(count);
        let end = u64::from(start) + count as u64;
        GpuError::check_limit("items in one buffer", end, u32::MAX.into())?;
        self.buffer.reserve(end * size_of::<T>() as u64)?;
        self.space.take(start..end as u32);
        Ok(start..end as u32)
    }

    /// Uploads `items` to indices that were [set aside](Self::allocate). Returns the bytes uploaded.
    ///
    /// # Errors
    ///
    /// If the buffer would outgrow the device's limits, or the device fails.
    pub fn write(&mut self, first: u32, items: &[T]) -> Result<u64, GpuError> {
        self.buffer.write(first as usize, items)
    }

    /// Uploads `items`, and returns their indices.
    ///
    /// # Errors
    ///
    /// If the buffer would outgrow the device's limits, or the device fails.
    pub fn insert(&mut self, items: &[T]) -> Result<Range<u32>, GpuError> {
        let range = self.allocate(items.len())?;
        self.write(range.start, items)?;
        Ok(range)
    }

    /// Gives an array's indices back.
    pub fn free(&mut self, range: Range<u32>) {
        self.space.give_back(range);
    }

    /// The buffer as it is now. Growing replaces it.
    pub fn buffer(&self) -> &Buffer {
        self.buffer.buffer()
    }
}

/// Which indices are free: all from `end` on, and the holes, which are sorted and touch neither each other nor `end`.
#[derive(Debug, Default, PartialEq)]
struct Space {
    holes: Vec<Range<u32>>,
    end: u32,
}

impl Space {
    fn first_fit(&self, count: usize) -> u32 {
        self.holes.iter().find(|hole| hole.len() >= count).map_or(self.end, |hole| hole.start)
    }

    fn take(&mut self, range: Range<u32>) {
        match self.holes.iter_mut().find(|hole| hole.start == range.start) {
            Some(hole) => hole.start = range.end,
            None => self.end = range.end,
        }
        self.holes.retain(|hole| !hole.is_empty());
    }

    fn give_back(&mut self, range: Range<u32>) {
        if range.is_empty() {
            return;
        }
        self.holes.insert(self.holes.partition_point(|hole| hole.start < range.start), range);
        self.holes.dedup_by(|next, hole| {
            let touching = hole.end == next.start;
            if touching {
                hole.end = next.end;
            }
            touching
        });
        if let Some(last) = self.holes.pop_if(|hole| hole.end == self.end) {
            self.end = last.start;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn freed_neighbours_merge_and_are_used_again() {
        let mut space = Space::default();
        [0..4, 4..6, 6..9, 9..10].into_iter().for_each(|range| space.take(range));
        [6..9, 0..4, 4..6].into_iter().for_each(|range| space.give_back(range));
        assert_eq!((space.first_fit(9), space.first_fit(10)), (0, 10));
        space.take(0..2);
        assert_eq!(space.first_fit(7), 2);
        [9..10, 0..2].into_iter().for_each(|range| space.give_back(range));
        assert_eq!(space, Space::default());
    }
}
