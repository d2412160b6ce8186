use antumbra_gpu::{GpuError, GrowingBuffer};
use antumbra_shaders::constants::tracer::{TRACER_CUTOUT, TRACER_ONE_SIDED, TRACER_SOLID};
use wgpu::{Buffer, BufferUsages, Device, Queue};

use crate::Entry;

/// Entries' own masks, by slot, for `trace_ray_query_cutout.wgsl`. A slot that is past its end has every bit.
#[derive(Debug)]
pub(crate) struct Masks {
    flags: Vec<u32>,
    buffer: GrowingBuffer,
}

impl Masks {
    pub(crate) fn new(device: &Device, queue: &Queue) -> Self {
        Self { flags: Vec::new(), buffer: GrowingBuffer::new(device, queue, "masks", BufferUsages::STORAGE) }
    }

    /// The mask that the driver gets, with one bit for the way in which the entry is queried.
    pub(crate) fn for_driver(entry: &Entry) -> u8 {
        1 << (entry.flags() & (TRACER_CUTOUT | TRACER_ONE_SIDED) | (u32::from(entry.is_masked()) * TRACER_CUTOUT))
    }

    /// Returns the bytes uploaded.
    pub(crate) fn update(&mut self, entries: &[Entry]) -> Result<u64, GpuError> {
        let (mut first, mut end) = (usize::MAX, 0);
        for entry in entries {
            let (at, solid) = (entry.slot.index(), u32::from(!entry.is_cutout) * TRACER_SOLID);
            let flags = if entry.is_masked() { entry.flags() | solid } else { 0 };
            if self.flags.get(at).copied().unwrap_or(0) != flags {
                self.flags.resize(self.flags.len().max(at + 1), 0);
                (self.flags[at], first, end) = (flags, first.min(at), end.max(at + 1));
            }
        }
        self.buffer.write(first.min(end), &self.flags[first.min(end)..end])
    }

    pub(crate) fn buffer(&self) -> &Buffer {
        self.buffer.buffer()
    }
}
