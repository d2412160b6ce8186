use wgpu::{TextureFormat, TextureView};

use super::Surfaces;
use crate::error::Result;
use crate::recording::{Image, Named, Recorder};

/// Returns, for each surface in a pixel, one sample of the light from glowing SDFs.
pub(super) fn glow(recorder: &mut Recorder, surfaces: &Surfaces) -> Result<Named<TextureView>> {
    let glows = recorder.image("glows", Image::Layers(TextureFormat::Rgba32Uint, recorder.options.samples.count()))?;
    recorder.for_each_pixel("glow", &[surfaces, &glows])?;
    Ok(glows)
}
