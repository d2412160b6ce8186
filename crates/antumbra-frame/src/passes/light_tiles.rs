use wgpu::{Buffer, BufferUsages};

use crate::error::Result;
use crate::recording::{Named, Recorder};

/// `TILE` in the shaders.
const TILE: u32 = 16;

/// Returns each tile's list of lights.
pub(super) fn light_tiles(recorder: &mut Recorder) -> Result<Named<Buffer>> {
    let tiles = recorder.size.map(|pixels| pixels.div_ceil(TILE));
    let words = u64::from(tiles.element_product()) * u64::from(recorder.scene.lights.count() + 1);
    let lists = recorder.buffer("light_lists", words, BufferUsages::empty())?;
    recorder.compute("light_tiles", &[("light_tiles", tiles)], &[&lists])?;
    Ok(lists)
}
