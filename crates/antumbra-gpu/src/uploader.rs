use wgpu::util::StagingBelt;
use wgpu::{Buffer, BufferSize, CommandEncoder, Device};

/// Uploads what changes in every frame, through staging memory that it uses again. `Queue::write_buffer` would make a
/// new buffer for each write.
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
    pub fn write<T: bytemuck::NoUninit>(
        &mut self,
        encoder: &mut CommandEncoder,
        buffer: &Buffer,
        first: usize,
        items: &[T],
    ) -> u64 {
        let Some(size) = BufferSize::new(size_of_val(items) as u64) else { return 0 };
        let offset = (first * size_of::<T>()) as u64;
        self.belt().write_buffer(encoder, buffer, offset, size).copy_from_slice(bytemuck::cast_slice(items));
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
