use wgpu::{TextureFormat, TextureView};

use super::visibility::Raster;
use crate::error::Result;
use crate::recording::{Image, Named, Recorder};

/// Returns a layer for each sample, with the SDF surface in front of its triangle, if there is one.
pub(super) fn sdf_march(recorder: &mut Recorder, raster: &Option<Raster>) -> Result<Named<TextureView>> {
    let hits =
        recorder.image("sdf_hits", Image::Layers(TextureFormat::Rgba32Uint, recorder.options.samples.count()))?;
    recorder.encoder.clear_buffer(recorder.scene.sdfs.tallies(), 0, None);
    recorder.for_each_pixel("sdf_march", &[raster, &hits])?;
    Ok(hits)
}
