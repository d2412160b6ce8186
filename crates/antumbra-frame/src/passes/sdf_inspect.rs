use super::Surfaces;
use super::accumulate::{Film, finish_film};
use crate::error::Result;
use crate::recording::Recorder;

/// Draws a view of what the marches do.
pub(super) fn sdf_inspect(recorder: &mut Recorder, surfaces: &Surfaces) -> Result<Film> {
    finish_film(recorder, "sdf_inspect", &[surfaces])
}
