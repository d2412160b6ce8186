use wgpu::{Buffer, TextureView};

use super::Surfaces;
use crate::error::Result;
use crate::recording::{Named, Recorder};

/// Draws any view but the lit one.
pub(super) fn inspect(
    recorder: &mut Recorder,
    surfaces: &Surfaces,
    light_lists: &Option<Named<Buffer>>,
    mask: &Option<Named<TextureView>>,
    picture: &Named<TextureView>,
) -> Result<()> {
    recorder.for_each_pixel("inspect", &[surfaces, light_lists, mask, picture])
}
