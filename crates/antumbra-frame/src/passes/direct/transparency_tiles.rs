use antumbra_shaders::constants::frame::TRANSPARENCY_TILES;
use glam::UVec3;
use wgpu::{Buffer, BufferUsages};

use crate::error::Result;
use crate::recording::{Named, Recorder, Threads};

/// What stored baselines call this pass.
const SPAN: &str = "veil_tiles";

/// Returns a bit for each tile of a grid over the picture.
pub(super) fn transparency_tiles(recorder: &mut Recorder) -> Result<Named<Buffer>> {
    let tiles = recorder.buffer("transparency_tiles", TRANSPARENCY_TILES.into(), BufferUsages::COPY_DST)?;
    recorder.encoder.clear_buffer(&tiles, 0, None);
    let kernel = recorder.kernel("transparency_tiles", "mark_tiles", &[&tiles])?;
    recorder.dispatch(SPAN, [(&kernel, Threads::AtLeast(UVec3::new(recorder.scene.draw_list.len(), 1, 1)))]);
    Ok(tiles)
}
