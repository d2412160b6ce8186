use glam::UVec3;
use wgpu::{Buffer, BufferUsages};

use crate::error::Result;
use crate::recording::{Named, Recorder};

/// Returns a bit for each tile of a 32×32 grid over the picture.
pub(super) fn veil_tiles(recorder: &mut Recorder) -> Result<Named<Buffer>> {
    let veiled = recorder.buffer("veiled", 32, BufferUsages::COPY_DST)?;
    recorder.encoder.clear_buffer(&veiled, 0, None);
    let each_entry = UVec3::new(recorder.scene.draw_list.len(), 1, 1);
    recorder.compute("veil_tiles", &[("veil_tiles", each_entry)], &[&veiled])?;
    Ok(veiled)
}
