use glam::UVec3;
use wgpu::{TextureFormat, TextureView};

use crate::error::Result;
use crate::passes::surfaces::Surfaces;
use crate::recording::{Image, Named, Recorder};

/// Returns, for each surface in a pixel, one sample of the light from glowing SDFs.
pub(super) fn glow(recorder: &mut Recorder, surfaces: &Surfaces) -> Result<Named<TextureView>> {
    let glows = recorder.image("glows", Image::Layers(TextureFormat::Rgba32Uint, recorder.options.samples.count()))?;
    recorder.in_bands("glow", ("glow", "glow"), UVec3::ONE, &[surfaces, &glows])?;
    Ok(glows)
}
