use wgpu::TextureView;

use super::Surfaces;
use crate::error::Result;
use crate::recording::{Named, Recorder};

/// Draws a view of what the marches do.
pub(super) fn sdf_inspect(recorder: &mut Recorder, surfaces: &Surfaces, picture: &Named<TextureView>) -> Result<()> {
    recorder.for_each_pixel("sdf_inspect", &[surfaces, picture])
}
