//! Lights surfaces straight from the lights and the sky, and lays what is see-through over them.

mod glow;
mod inspect;
mod light_tiles;
mod sdf_inspect;
mod see_through;
mod shade;
mod shadow_mask;
mod transparency_tiles;

use super::finish::Film;
use super::surfaces::Surfaces;
use super::when;
use crate::View;
use crate::error::Result;
use crate::recording::{Bindings, Recorder, Switch};

pub(super) fn light(recorder: &mut Recorder, surfaces: &Surfaces, ground: &dyn Bindings) -> Result<Film> {
    if recorder.options.view.is_of_marches() && surfaces.sdf_hits.is_some() {
        return sdf_inspect::sdf_inspect(recorder, surfaces);
    }
    if recorder.options.view == View::Lit {
        let [shadows, glow, see_through] = [Switch::Shadows, Switch::Glow, Switch::SeeThrough].map(Some);
        recorder.compile_ahead(&[
            ("see_through", see_through),
            ("glow", glow),
            ("shadow_mask", shadows),
            ("shade", None),
        ])?;
    }
    let lists = when(recorder, Switch::TiledLights, |recorder| light_tiles::light_tiles(recorder, surfaces))?;
    let mask = when(recorder, Switch::Shadows, |recorder| shadow_mask::shadow_mask(recorder, surfaces, &lists))?;
    if recorder.options.view != View::Lit {
        return inspect::inspect(recorder, surfaces, &lists, &mask);
    }
    let glows = when(recorder, Switch::Glow, |recorder| glow::glow(recorder, surfaces))?;
    let opaque = shade::shade(recorder, &[surfaces, &lists, &mask, &glows, ground])?;
    let Some(tiles) = when(recorder, Switch::SeeThrough, transparency_tiles::transparency_tiles)? else {
        return Ok(opaque);
    };
    see_through::see_through(recorder, surfaces, &opaque, &tiles)
}
