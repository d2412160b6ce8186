use wgpu::{Buffer, BufferUsages, Device, Queue};

use crate::{GpuError, Pages};

/// A storage buffer that grows on demand and keeps its contents. Growing replaces the `wgpu::Buffer`.
#[derive(Debug)]
pub struct GrowingBuffer {
    device: Device,
    queue: Queue,
    label: &'static str,
    buffer: Buffer,
    most_bytes: u64,
}

impl GrowingBuffer {
    /// Enough to bind as an array of any of our structs, even while it holds nothing.
    const SMALLEST: u64 = 256;

    /// An empty buffer. `label` also names it in errors.
    pub fn new(device: &Device, queue: &Queue, label: &'static str, usage: BufferUsages) -> Self {
        let buffer = create(device, label, Self::SMALLEST, usage | BufferUsages::COPY_SRC | BufferUsages::COPY_DST);
        let most_bytes = largest_binding(device);
        Self { device: device.clone(), queue: queue.clone(), label, buffer, most_bytes }
    }

    /// Lets it outgrow one binding, as an array of `T` in [`Pages`].
    pub(crate) fn paged<T>(self) -> Self {
        Self { most_bytes: Pages::most_bytes::<T>(&self.device.limits()).max(self.most_bytes), ..self }
    }

    pub(crate) fn pages<T>(&self) -> Pages {
        Pages::of::<T>(self.buffer.size(), &self.device.limits())
    }

    /// Finishes the writes so far, which frees their staging memory.
    pub(crate) fn flush(&self) -> Result<(), GpuError> {
        crate::wait(&self.device, Some(self.queue.submit([])))
    }

    /// Makes room for `bytes`. The old contents are copied at once, so commands that were recorded but not yet
    /// submitted must not write to this buffer.
    ///
    /// # Errors
    ///
    /// If the buffer would outgrow the device's limits, or the device fails.
    pub fn reserve(&mut self, bytes: u64) -> Result<(), GpuError> {
        if bytes <= self.buffer.size() {
            return Ok(());
        }
        GpuError::check_limit(format_args!("bytes of {} on this adapter", self.label), bytes, self.most_bytes)?;
        // Room to spare is not worth a second page.
        let maximum = Some(largest_binding(&self.device)).filter(|&one| bytes <= one).unwrap_or(self.most_bytes);
        let size = bytes.max(self.buffer.size() * 3 / 2).next_multiple_of(Self::SMALLEST).min(maximum);
        let grown = create(&self.device, self.label, size, self.buffer.usage());
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(&self.buffer, 0, &grown, 0, self.buffer.size());
        self.queue.submit([encoder.finish()]);
        self.buffer = grown;
        Ok(())
    }

    /// Writes `items` from the index `first` onward, growing if need be. Returns the bytes uploaded.
    ///
    /// # Errors
    ///
    /// If the buffer would outgrow the device's limits, or the device fails.
    pub fn write<T: bytemuck::NoUninit>(&mut self, first: usize, items: &[T]) -> Result<u64, GpuError> {
        let (offset, bytes) = ((first * size_of::<T>()) as u64, size_of_val(items) as u64);
        if bytes > 0 {
            self.reserve(offset + bytes)?;
            self.queue.write_buffer(&self.buffer, offset, bytemuck::cast_slice(items));
        }
        Ok(bytes)
    }

    /// The buffer as it is now.
    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }
}

fn largest_binding(device: &Device) -> u64 {
    let limits = device.limits();
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) & !3
}

fn create(device: &Device, label: &str, size: u64, usage: BufferUsages) -> Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}
