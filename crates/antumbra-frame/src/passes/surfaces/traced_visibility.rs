use glam::UVec3;
use wgpu::TextureFormat;

use super::visibility::VisibilityBuffer;
use crate::Samples;
use crate::error::Result;
use crate::recording::{Image, Recorder};

/// Traces each sample no farther than what has been `rasterized`, and keeps the nearer.
pub(super) fn traced_visibility(
    recorder: &mut Recorder,
    rasterized: &Option<VisibilityBuffer>,
) -> Result<VisibilityBuffer> {
    let samples = recorder.options.samples;
    let traced = recorder.image("traced", Image::Layers(TextureFormat::Rg32Uint, samples.count()))?;
    let depth = recorder.image("traced_depth", Image::Layers(TextureFormat::R32Float, samples.count()))?;
    let side = if samples == Samples::Four { 2 } else { 1 };
    let entry_point = ("traced_visibility", "trace_samples");
    recorder.pipelines.precompile(entry_point.0, entry_point.1, &recorder.variant)?;
    recorder.in_bands("visibility", entry_point, UVec3::new(side, side, 1), &[rasterized, &traced, &depth])?;
    Ok(VisibilityBuffer { visibility: traced.called("visibility"), depth: depth.called("depth") })
}
