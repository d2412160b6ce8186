use glam::UVec3;
use wgpu::Buffer;

use crate::error::Result;
use crate::passes::finish::{Film, finished_film};
use crate::passes::surfaces::Surfaces;
use crate::recording::{Bindings, Named, Recorder};

/// `opaque` has a layer for each sample.
pub(super) fn see_through(
    recorder: &mut Recorder,
    surfaces: &Surfaces,
    opaque: &Film,
    tiles: &Named<Buffer>,
) -> Result<Film> {
    let film = finished_film(recorder)?;
    let given: [&dyn Bindings; 4] = [surfaces, opaque, tiles, &film.called("next_film")];
    recorder.in_bands("see_through", ("see_through", "see_through"), UVec3::ONE, &given)?;
    Ok(film)
}
