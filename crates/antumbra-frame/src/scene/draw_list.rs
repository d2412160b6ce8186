use std::ops::Range;

use antumbra_data::Slot;
use antumbra_gpu::{GpuError, GrowingBuffer};
use bytemuck::{Pod, Zeroable};
use wgpu::{Buffer, BufferUsages, Device, Queue};

use super::meshes::Meshes;

/// Which triangles are drawn, by their winding on screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Faces {
    CounterClockwise,
    /// The fronts of a mirrored instance.
    Clockwise,
    Both,
}

/// What needs a pipeline of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DrawState {
    pub(crate) is_cutout: bool,
    pub(crate) faces: Faces,
}

impl DrawState {
    pub(crate) fn number(self) -> u32 {
        (self.faces as u32) << 1 | u32::from(self.is_cutout)
    }
}

/// Instances of one kind share a draw. Those that move sort last, so that their coming and going leaves the rest alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Kind {
    pub(super) is_moving: bool,
    pub(super) state: DrawState,
    pub(super) mesh: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Batch {
    start: u32,
    end: u32,
    index_count: u32,
    first_index: u32,
    first_vertex: u32,
}

/// Every instance that can be drawn, sorted by kind and slot, for the GPU to cull. A move does not change it.
#[derive(Debug)]
pub(crate) struct DrawList {
    /// By slot.
    kinds: Vec<Option<Kind>>,
    /// Sorted up to `stale_from`. Past it are new entries, and ones that no longer hold.
    entries: Vec<(Kind, Slot)>,
    stale_from: Option<usize>,
    first_moving: usize,
    batches: Vec<(DrawState, Batch)>,
    runs: Vec<(DrawState, Range<u32>)>,
    triangle_count: u64,
    slot_buffer: GrowingBuffer,
    batch_buffer: GrowingBuffer,
}

impl DrawList {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        Self {
            kinds: Vec::new(),
            entries: Vec::new(),
            stale_from: None,
            first_moving: 0,
            batches: Vec::new(),
            runs: Vec::new(),
            triangle_count: 0,
            slot_buffer: GrowingBuffer::new(device, queue, "the draw list", BufferUsages::STORAGE),
            batch_buffer: GrowingBuffer::new(device, queue, "batches", BufferUsages::STORAGE),
        }
    }

    #[inline]
    pub(super) fn kind(&self, slot: Slot) -> Option<Kind> {
        self.kinds.get(slot.index()).copied().flatten()
    }

    /// Returns whether the slot was of another kind.
    #[inline]
    pub(super) fn set(&mut self, slot: Slot, kind: Option<Kind>) -> bool {
        let old = self.kind(slot);
        if old != kind {
            self.kinds.resize(self.kinds.len().max(slot.index() + 1), None);
            self.kinds[slot.index()] = kind;
            self.entries.extend(kind.map(|kind| (kind, slot)));
            let only_movers = [old, kind].iter().flatten().all(|kind| kind.is_moving);
            self.stale_from = Some(if only_movers { self.stale_from.unwrap_or(self.first_moving) } else { 0 });
        }
        old != kind
    }

    /// Notes that meshes have moved in their pools.
    pub(super) fn invalidate(&mut self) {
        self.stale_from = Some(0);
    }

    pub(super) fn upload(&mut self, meshes: &Meshes) -> Result<u64, GpuError> {
        let Some(first) = self.stale_from.take() else { return Ok(0) };
        let mut fresh = self.entries.split_off(first);
        fresh.retain(|(kind, slot)| self.kinds[slot.index()] == Some(*kind));
        // A stable sort, because it makes use of what is in order already.
        fresh.sort();
        fresh.dedup();
        self.entries.extend(&fresh);
        self.first_moving = self.entries.partition_point(|(kind, _)| !kind.is_moving);

        self.batches.truncate(self.batches.partition_point(|(_, batch)| (batch.start as usize) < first));
        let (first_batch, mut start) = (self.batches.len(), first as u32);
        for same in fresh.chunk_by(|a, b| a.0 == b.0) {
            let (kind, end) = (same[0].0, start + same.len() as u32);
            let place = meshes.place(kind.mesh as usize);
            let (index_count, first_index) = (3 * place.triangles.len() as u32, 3 * place.triangles.start);
            self.batches
                .push((kind.state, Batch { start, end, index_count, first_index, first_vertex: place.vertices.start }));
            start = end;
        }
        let triangles = |(_, batch): &(_, Batch)| u64::from(batch.end - batch.start) * u64::from(batch.index_count / 3);
        self.triangle_count = self.batches.iter().map(triangles).sum();
        self.runs.clear();
        for same in self.batches.chunk_by(|a, b| a.0 == b.0) {
            let start = self.runs.last().map_or(0, |(_, batches)| batches.end);
            self.runs.push((same[0].0, start..start + same.len() as u32));
        }

        let slots: Vec<_> = fresh.iter().map(|(_, slot)| slot.0).collect();
        let batches: Vec<_> = self.batches[first_batch..].iter().map(|(_, batch)| *batch).collect();
        Ok(self.slot_buffer.write(first, &slots)? + self.batch_buffer.write(first_batch, &batches)?)
    }

    pub(crate) fn len(&self) -> u32 {
        self.entries.len() as u32
    }

    /// Of all instances.
    pub(crate) fn triangle_count(&self) -> u64 {
        self.triangle_count
    }

    /// The entries from this one on are Moving Instances.
    pub(crate) fn first_moving(&self) -> u32 {
        self.first_moving as u32
    }

    pub(crate) fn batch_count(&self) -> u32 {
        self.batches.len() as u32
    }

    pub(crate) fn has_cutouts(&self) -> bool {
        self.runs.iter().any(|(state, _)| state.is_cutout)
    }

    /// The batches that follow each other with one pipeline.
    pub(crate) fn runs(&self) -> &[(DrawState, Range<u32>)] {
        &self.runs
    }

    pub(super) fn slots(&self) -> &Buffer {
        self.slot_buffer.buffer()
    }

    pub(super) fn batches(&self) -> &Buffer {
        self.batch_buffer.buffer()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_are_laid_out_as_the_shaders_read_them() {
        let module = crate::recording::module_with_everything("cull");
        antumbra_shaders::assert_layout!(module, "Batch", Batch { start, end, index_count, first_index, first_vertex });
    }
}
