use crate::error::Result;
use crate::passes::finish::{Film, finish_film};
use crate::passes::surfaces::Surfaces;
use crate::recording::Recorder;

/// Draws a view of what the marches do.
pub(super) fn sdf_inspect(recorder: &mut Recorder, surfaces: &Surfaces) -> Result<Film> {
    finish_film(recorder, "sdf_inspect", &[surfaces])
}
