use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, Queue, Texture};

use crate::{GpuError, buffer_with, catch, wait};

/// Copied after the rest, because wgpu's Metal back end takes a failed command buffer for a finished one.
const END_MARK: &[u8; 4] = b"done";

/// Waits for the GPU, and returns the whole of a buffer that has `COPY_SRC`.
pub fn read_buffer<T: bytemuck::Pod>(device: &Device, queue: &Queue, buffer: &Buffer) -> Result<Vec<T>, GpuError> {
    let copy = |encoder: &mut CommandEncoder, to: &Buffer| encoder.copy_buffer_to_buffer(buffer, 0, to, 0, None);
    read(device, queue, buffer.size(), copy, |bytes| {
        bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
    })
}

/// Waits for the GPU, and returns the texels of a 2D colour texture that has `COPY_SRC`, with no padding between rows.
pub fn read_texture(device: &Device, queue: &Queue, texture: &Texture) -> Result<Vec<u8>, GpuError> {
    let row = texture.width() * texture.format().block_copy_size(None).unwrap_or(1);
    let padded = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let copy = |encoder: &mut CommandEncoder, buffer: &Buffer| {
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(padded), rows_per_image: None };
        let to = wgpu::TexelCopyBufferInfo { buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
    };
    read(device, queue, u64::from(padded) * u64::from(texture.height()), copy, |bytes| {
        bytes.chunks(padded as usize).map(|line| &line[..row as usize]).collect::<Vec<_>>().concat()
    })
}

fn read<T>(
    device: &Device,
    queue: &Queue,
    size: u64,
    copy: impl FnOnce(&mut CommandEncoder, &Buffer),
    convert: impl FnOnce(&[u8]) -> T,
) -> Result<T, GpuError> {
    catch(device, || {
        let usage = BufferUsages::COPY_DST | BufferUsages::MAP_READ;
        let end = size.next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT);
        let descriptor =
            wgpu::BufferDescriptor { label: Some("readback"), size: end + 4, usage, mapped_at_creation: false };
        let staging = device.create_buffer(&descriptor);
        let mut encoder = device.create_command_encoder(&Default::default());
        copy(&mut encoder, &staging);
        encoder.copy_buffer_to_buffer(&buffer_with(device, END_MARK, BufferUsages::COPY_SRC), 0, &staging, end, None);
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., drop);
        wait(device, Some(queue.submit([encoder.finish()])))?;
        let bytes = staging.get_mapped_range(..).map_err(|_| GpuError::Lost)?;
        if bytes.ends_with(END_MARK) { Ok(convert(&bytes[..size as usize])) } else { Err(GpuError::Unfinished) }
    })
}
