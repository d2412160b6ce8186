use std::sync::mpsc;

use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, Queue, Texture};

use crate::{GpuError, buffer_with, catch, wait};

/// Copied after the rest, because wgpu's Metal back end takes a failed command buffer for a finished one.
const END_MARK: &[u8; 4] = b"done";

/// Waits for the GPU, and returns the whole of a buffer that has `COPY_SRC`.
///
/// # Errors
///
/// If it cannot be copied from, or the device fails.
pub fn read_buffer<T: bytemuck::Pod>(device: &Device, queue: &Queue, buffer: &Buffer) -> Result<Vec<T>, GpuError> {
    let copy = |encoder: &mut CommandEncoder, to: &Buffer| encoder.copy_buffer_to_buffer(buffer, 0, to, 0, None);
    Staged::submit(device, queue, buffer.size(), copy)?
        .read(|bytes| bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
}

/// Waits for the GPU, and returns the texels of a 2D colour texture that has `COPY_SRC`, with no padding between rows.
///
/// # Errors
///
/// If it cannot be copied from, or the device fails.
pub fn read_texture(device: &Device, queue: &Queue, texture: &Texture) -> Result<Vec<u8>, GpuError> {
    Readback::start(device, queue, texture)?.finish()
}

/// [`read_texture`] in two halves, so that the next frame can be drawn while another thread waits for this one.
#[derive(Debug)]
pub struct Readback {
    staged: Staged,
    row_bytes: u32,
}

impl Readback {
    /// Submits the copy.
    ///
    /// # Errors
    ///
    /// If the device fails, or the texture cannot be copied from.
    pub fn start(device: &Device, queue: &Queue, texture: &Texture) -> Result<Self, GpuError> {
        let row_bytes = texture.width() * texture.format().block_copy_size(None).unwrap_or(1);
        let copy = |encoder: &mut CommandEncoder, buffer: &Buffer| {
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded(row_bytes)), ..Default::default() };
            let to = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
        };
        let size = u64::from(padded(row_bytes)) * u64::from(texture.height());
        Ok(Self { staged: Staged::submit(device, queue, size, copy)?, row_bytes })
    }

    /// Waits for it.
    ///
    /// # Errors
    ///
    /// If the device was lost, or gave the copy up.
    pub fn finish(self) -> Result<Vec<u8>, GpuError> {
        let (row, padded) = (self.row_bytes as usize, padded(self.row_bytes) as usize);
        self.staged.read(|bytes| bytes.chunks(padded).map(|line| &line[..row]).collect::<Vec<_>>().concat())
    }
}

fn padded(row_bytes: u32) -> u32 {
    row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

/// A copy on its way to memory that the CPU can read.
#[derive(Debug)]
struct Staged {
    device: Device,
    buffer: Buffer,
    size: u64,
    submission: wgpu::SubmissionIndex,
    /// Another thread's poll may be the one that maps it.
    mapped: mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Staged {
    fn submit(
        device: &Device,
        queue: &Queue,
        size: u64,
        copy: impl FnOnce(&mut CommandEncoder, &Buffer),
    ) -> Result<Self, GpuError> {
        catch(device, || {
            let usage = BufferUsages::COPY_DST | BufferUsages::MAP_READ;
            let end = size.next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT);
            let descriptor =
                wgpu::BufferDescriptor { label: Some("readback"), size: end + 4, usage, mapped_at_creation: false };
            let (buffer, (sender, mapped)) = (device.create_buffer(&descriptor), mpsc::channel());
            let mut encoder = device.create_command_encoder(&Default::default());
            copy(&mut encoder, &buffer);
            encoder.copy_buffer_to_buffer(
                &buffer_with(device, END_MARK, BufferUsages::COPY_SRC),
                0,
                &buffer,
                end,
                None,
            );
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
            Ok(Self { device: device.clone(), buffer, size, submission: queue.submit([encoder.finish()]), mapped })
        })
    }

    fn read<T>(self, convert: impl FnOnce(&[u8]) -> T) -> Result<T, GpuError> {
        catch(&self.device, || {
            wait(&self.device, Some(self.submission))?;
            self.mapped.recv().ok().and_then(Result::ok).ok_or(GpuError::Lost)?;
            let bytes = self.buffer.get_mapped_range(..).map_err(|_| GpuError::Lost)?;
            if bytes.ends_with(END_MARK) {
                Ok(convert(&bytes[..self.size as usize]))
            } else {
                Err(GpuError::Unfinished)
            }
        })
    }
}
