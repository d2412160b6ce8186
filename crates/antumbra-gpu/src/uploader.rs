use wgpu::util::StagingBelt;
use wgpu::{Buffer, BufferSize, CommandEncoder, Device, WriteOnly};

use crate::LEAST_SHARE;

/// Uploads what changes in every frame, through staging memory that it uses again. `Queue::write_buffer` would make a
/// new buffer for each write. Use it within [`catch`](crate::catch), which tells of a lost device or exhausted memory.
#[derive(Debug)]
pub struct Uploader {
    // A belt can be sent but not shared, and whatever holds an uploader should be both. This lock is never contended.
    belt: std::sync::Mutex<StagingBelt>,
}

impl Uploader {
    const CHUNK: u64 = 1 << 20;

    /// An uploader that holds no memory yet.
    pub fn new(device: &Device) -> Self {
        Self { belt: StagingBelt::new(device.clone(), Self::CHUNK).into() }
    }

    /// Records a copy of `items` into `buffer`, from the index `first` onward. Returns the bytes uploaded.
    pub fn write<T: bytemuck::NoUninit + Sync>(
        &mut self,
        encoder: &mut CommandEncoder,
        buffer: &Buffer,
        first: usize,
        items: &[T],
    ) -> u64 {
        self.write_each(encoder, buffer, first, items.len(), |index| items[index])
    }

    /// The same for `count` items that are made as they are written, on as many threads as pay.
    pub fn write_each<T: bytemuck::NoUninit>(
        &mut self,
        encoder: &mut CommandEncoder,
        buffer: &Buffer,
        first: usize,
        count: usize,
        item: impl Fn(usize) -> T + Sync,
    ) -> u64 {
        let Some(size) = BufferSize::new((count * size_of::<T>()) as u64) else { return 0 };
        // The belt's own `write_buffer` panics if its memory cannot be mapped.
        let staged = self.belt().allocate(size, BufferSize::MIN);
        let offset = (first * size_of::<T>()) as u64;
        encoder.copy_buffer_to_buffer(staged.buffer(), staged.offset(), buffer, offset, size.get());
        if let Ok(mut view) = staged.get_mapped_range_mut() {
            fill(view.slice(..), 0, &item);
        }
        size.get()
    }

    /// Ends the writes to `encoder`, which must then be submitted.
    pub fn finish(&mut self, encoder: &CommandEncoder) {
        self.belt().finish_and_recall_on_submit(encoder);
    }

    fn belt(&mut self) -> &mut StagingBelt {
        self.belt.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

/// A new buffer that holds `contents`, which are whole words. Unlike wgpu's `create_buffer_init`, it leaves a lost device or
/// exhausted memory for [`catch`](crate::catch) to tell of, and does not panic.
pub fn buffer_with(device: &Device, contents: &[u8], usage: wgpu::BufferUsages) -> Buffer {
    let size = contents.len() as u64;
    let buffer = device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: true });
    if let Ok(mut view) = buffer.get_mapped_range_mut(..) {
        view.copy_from_slice(contents);
    }
    buffer.unmap();
    buffer
}

/// Fills `bytes` with the items from `first` onward.
fn fill<T: bytemuck::NoUninit>(mut bytes: WriteOnly<[u8]>, first: usize, item: &(impl Fn(usize) -> T + Sync)) {
    let (size, count) = (size_of::<T>(), bytes.len() / size_of::<T>());
    if count < 2 * LEAST_SHARE {
        for index in 0..count {
            bytes.slice(index * size..(index + 1) * size).copy_from_slice(bytemuck::bytes_of(&item(first + index)));
        }
        return;
    }
    let (left, right) = bytes.split_at(count / 2 * size);
    let (left, right) = (Sendable(left), Sendable(right));
    rayon::join(|| fill(left.into_inner(), first, item), || fill(right.into_inner(), first + count / 2, item));
}

struct Sendable<'a>(WriteOnly<'a, [u8]>);

#[expect(unsafe_code)]
// SAFETY: a `WriteOnly` is an exclusive borrow, as `&mut [u8]` is. wgpu 30 makes it `Send` for sized contents only.
unsafe impl Send for Sendable<'_> {}

impl<'a> Sendable<'a> {
    fn into_inner(self) -> WriteOnly<'a, [u8]> {
        self.0
    }
}
