use antumbra_shaders::constants::frame::PYRAMID_CELL;
use glam::{UVec2, UVec3};
use wgpu::{Buffer, BufferUsages};

use super::visibility::VisibilityBuffer;
use crate::error::Result;
use crate::recording::{Named, Recorder};

pub(super) fn depth_pyramid(recorder: &mut Recorder, drawn: &VisibilityBuffer) -> Result<Named<Buffer>> {
    let base = recorder.size.map(|pixels| pixels.div_ceil(PYRAMID_CELL));
    let levels = std::iter::successors(Some(base), |&size| (size != UVec2::ONE).then(|| (size + 1) / 2));
    let cells = levels.map(|size| u64::from(size.element_product())).sum();
    let pyramid = recorder.buffer("pyramid", cells, BufferUsages::empty())?;
    recorder.compute("depth_pyramid", &[("base", base.extend(1)), ("reduce", UVec3::ONE)], &[drawn, &pyramid])?;
    Ok(pyramid)
}
