//! The frame. Each pass is a file here, and a file of the same name in `shaders/wgsl/passes/`.

mod accumulate;
mod cull;
mod depth_pyramid;
mod glow;
mod inspect;
mod light_tiles;
pub(crate) mod pick;
mod sdf_cache;
mod sdf_inspect;
mod sdf_march;
mod see_through;
mod shade;
mod shadow_mask;
mod tone_map;
mod veil_tiles;
mod visibility;

use wgpu::{BindingResource, TextureView};

use self::accumulate::Film;
use self::visibility::Raster;
use crate::View;
use crate::error::Result;
use crate::recording::{Bindings, Named, Recorder, Switch};

/// Records the passes, in order. The scene has been uploaded, and both TLAS are built.
pub(crate) fn frame(recorder: &mut Recorder, picture: &Named<TextureView>) -> Result<()> {
    let raster = when(recorder, Switch::Meshes, rasterize)?;
    when(recorder, Switch::StepCache, sdf_cache::sdf_cache)?;
    let sdf_hits = when(recorder, Switch::Sdfs, |recorder| sdf_march::sdf_march(recorder, &raster))?;
    let surfaces = Surfaces { raster, sdf_hits };
    let film = expose(recorder, &surfaces)?;
    let film = accumulate::accumulate(recorder, film)?;
    tone_map::tone_map(recorder, &film, picture)
}

fn expose(recorder: &mut Recorder, surfaces: &Surfaces) -> Result<Film> {
    if recorder.options.view.is_of_marches() && surfaces.sdf_hits.is_some() {
        return sdf_inspect::sdf_inspect(recorder, surfaces);
    }
    let lists = when(recorder, Switch::TiledLights, |recorder| light_tiles::light_tiles(recorder, surfaces))?;
    let mask = when(recorder, Switch::Shadows, |recorder| shadow_mask::shadow_mask(recorder, surfaces, &lists))?;
    if recorder.options.view != View::Lit {
        return inspect::inspect(recorder, surfaces, &lists, &mask);
    }
    let glows = when(recorder, Switch::Glow, |recorder| glow::glow(recorder, surfaces))?;
    let opaque = shade::shade(recorder, surfaces, &lists, &mask, &glows)?;
    let Some(veiled) = when(recorder, Switch::SeeThrough, veil_tiles::veil_tiles)? else { return Ok(opaque) };
    see_through::see_through(recorder, surfaces, &opaque, &veiled)
}

fn rasterize(recorder: &mut Recorder) -> Result<Raster> {
    let early = cull::cull(recorder, None)?;
    let raster = visibility::visibility(recorder, &early, None)?;
    if !recorder.variant.has(Switch::OcclusionCulling) {
        return Ok(raster);
    }
    let pyramid = depth_pyramid::depth_pyramid(recorder, &raster)?;
    let late = cull::cull(recorder, Some(pyramid))?;
    visibility::visibility(recorder, &late, Some(raster))
}

/// Off means absent: a pass with nothing to do is not recorded, and what it would write does not exist.
fn when<T>(
    recorder: &mut Recorder,
    switch: Switch,
    pass: impl FnOnce(&mut Recorder) -> Result<T>,
) -> Result<Option<T>> {
    recorder.variant.has(switch).then(|| pass(recorder)).transpose()
}

/// What each sample sees: a triangle, or an SDF in front of it.
struct Surfaces {
    raster: Option<Raster>,
    sdf_hits: Option<Named<TextureView>>,
}

impl Bindings for Surfaces {
    fn find(&self, name: &str) -> Option<BindingResource<'_>> {
        self.raster.find(name).or_else(|| self.sdf_hits.find(name))
    }
}
