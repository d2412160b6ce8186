use glam::UVec3;
use wgpu::{TextureFormat, TextureView};

use super::visibility::VisibilityBuffer;
use crate::error::Result;
use crate::recording::{Image, Named, Recorder};

/// Returns a layer for each sample, with the SDF surface in front of its triangle, if there is one.
pub(super) fn sdf_march(recorder: &mut Recorder, drawn: &Option<VisibilityBuffer>) -> Result<Named<TextureView>> {
    let hits =
        recorder.image("sdf_hits", Image::Layers(TextureFormat::Rgba32Uint, recorder.options.samples.count()))?;
    recorder.in_bands("sdf_march", ("sdf_march", "sdf_march"), UVec3::ONE, &[drawn, &hits.called("next_sdf_hits")])?;
    Ok(hits)
}
