use glam::UVec3;
use wgpu::{Buffer, TextureFormat, TextureView};

use crate::error::Result;
use crate::passes::surfaces::Surfaces;
use crate::recording::{Image, Named, Recorder, Switch};

/// Returns a bit for each surface in a pixel and each light in its tile's list.
pub(super) fn shadow_mask(
    recorder: &mut Recorder,
    surfaces: &Surfaces,
    light_lists: &Option<Named<Buffer>>,
) -> Result<Named<TextureView>> {
    let bits = recorder.view.lights.longest_list() + u32::from(recorder.variant.has(Switch::AmbientOcclusion));
    let layers = (recorder.options.samples.count() * bits).div_ceil(u32::BITS).max(1);
    let mask = recorder.image("mask", Image::Layers(TextureFormat::R32Uint, layers))?;
    recorder.pipelines.precompile("shadow_mask", "shadow_mask", &recorder.variant)?;
    recorder.in_bands(
        "shadow_mask",
        ("shadow_mask", "shadow_mask"),
        UVec3::new(1, 1, layers),
        &[surfaces, light_lists, &mask.called("next_mask")],
    )?;
    Ok(mask)
}
