use wgpu::{Buffer, TextureFormat, TextureView};

use super::Surfaces;
use crate::error::Result;
use crate::recording::{Image, Named, Recorder};

/// Returns a bit for each surface in a pixel and each light in its tile's list.
pub(super) fn shadow_mask(
    recorder: &mut Recorder,
    surfaces: &Surfaces,
    light_lists: &Option<Named<Buffer>>,
) -> Result<Named<TextureView>> {
    let most_bits = recorder.options.samples.count() * recorder.scene.lights.count();
    let mask = recorder.image("mask", Image::Layers(TextureFormat::R32Uint, most_bits.div_ceil(u32::BITS)));
    recorder.pipelines.precompile("shadow_mask", &recorder.variant)?;
    recorder.for_each_pixel("shadow_mask", &[surfaces, light_lists, &mask])?;
    Ok(mask)
}
