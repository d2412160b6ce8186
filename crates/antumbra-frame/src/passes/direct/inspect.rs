use wgpu::{Buffer, TextureView};

use crate::error::Result;
use crate::passes::finish::{Film, finish_film};
use crate::passes::surfaces::Surfaces;
use crate::recording::{Named, Recorder};

/// Draws any view but the lit one.
pub(super) fn inspect(
    recorder: &mut Recorder,
    surfaces: &Surfaces,
    light_lists: &Option<Named<Buffer>>,
    mask: &Option<Named<TextureView>>,
) -> Result<Film> {
    finish_film(recorder, "inspect", &[surfaces, light_lists, mask])
}
