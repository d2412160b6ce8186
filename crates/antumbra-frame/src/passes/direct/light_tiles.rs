use wgpu::{Buffer, BufferUsages};

use crate::error::Result;
use crate::passes::surfaces::Surfaces;
use crate::recording::{Named, Recorder};
use crate::view::tile_counts;

/// The side of a workgroup, of which each tile has one.
const THREADS: u32 = 8;

/// Returns each tile's list of lights.
pub(super) fn light_tiles(recorder: &mut Recorder, surfaces: &Surfaces) -> Result<Named<Buffer>> {
    let tiles = tile_counts(recorder.size);
    let words = u64::from(tiles.element_product()) * u64::from(recorder.view.lights.longest_list() + 1);
    let lists = recorder.buffer("light_lists", words, BufferUsages::empty())?;
    recorder.compute("light_tiles", &[("light_tiles", (tiles * THREADS).extend(1))], &[surfaces, &lists])?;
    Ok(lists)
}
