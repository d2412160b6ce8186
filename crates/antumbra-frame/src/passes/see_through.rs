use wgpu::Buffer;

use super::Surfaces;
use super::accumulate::{Film, finish_film};
use crate::error::Result;
use crate::recording::{Named, Recorder};

/// `opaque` has a layer for each sample.
pub(super) fn see_through(
    recorder: &mut Recorder,
    surfaces: &Surfaces,
    opaque: &Film,
    veiled: &Named<Buffer>,
) -> Result<Film> {
    finish_film(recorder, "see_through", &[surfaces, opaque, veiled])
}
