//! Finds what each sample sees: a triangle, rasterized or traced, and then any SDF in front of it.

mod cull;
mod depth_pyramid;
pub(super) mod ground;
pub(crate) mod pick;
pub(crate) mod sdf_cache;
mod sdf_march;
pub(crate) mod sdf_prune;
mod traced_visibility;
mod visibility;

use wgpu::{BindingResource, TextureView};

use self::visibility::VisibilityBuffer;
use super::when;
use crate::error::Result;
use crate::recording::{Bindings, Named, Recorder, Switch};

pub(super) struct Surfaces {
    triangles: Option<VisibilityBuffer>,
    pub(super) sdf_hits: Option<Named<TextureView>>,
}

impl Bindings for Surfaces {
    fn find(&self, name: &str) -> Option<BindingResource<'_>> {
        self.triangles.find(name).or_else(|| self.sdf_hits.find(name))
    }
}

pub(super) fn find_surfaces(recorder: &mut Recorder) -> Result<Surfaces> {
    let triangles =
        when(recorder, Switch::Meshes, if recorder.variant.has(Switch::Traced) { trace } else { rasterize })?;
    let sdf_hits = when(recorder, Switch::Sdfs, |recorder| sdf_march::sdf_march(recorder, &triangles))?;
    Ok(Surfaces { triangles, sdf_hits })
}

fn rasterize(recorder: &mut Recorder) -> Result<VisibilityBuffer> {
    let early = cull::cull(recorder, None)?;
    let drawn = visibility::visibility(recorder, &early, None)?;
    if !recorder.variant.has(Switch::OcclusionCulling) {
        return Ok(drawn);
    }
    let pyramid = depth_pyramid::depth_pyramid(recorder, &drawn)?;
    let late = cull::cull(recorder, Some(pyramid))?;
    visibility::visibility(recorder, &late, Some(drawn))
}

/// No ray finds the Moving Instances that the dynamic TLAS had no room for, so they are rasterized first.
fn trace(recorder: &mut Recorder) -> Result<VisibilityBuffer> {
    recorder.variant.set(Switch::LeftOut, recorder.first_left_out.is_some());
    recorder.variant.set(Switch::OcclusionCulling, false);
    let left_out = when(recorder, Switch::LeftOut, rasterize)?;
    traced_visibility::traced_visibility(recorder, &left_out)
}
