use wgpu::{Buffer, TextureFormat, TextureView};

use super::Surfaces;
use crate::error::Result;
use crate::recording::{Image, Named, Recorder};

/// Returns each pixel's exposed radiance.
pub(super) fn shade(
    recorder: &mut Recorder,
    surfaces: &Surfaces,
    light_lists: &Option<Named<Buffer>>,
    mask: &Option<Named<TextureView>>,
) -> Result<Named<TextureView>> {
    let radiance = recorder.image("radiance", Image::Storage(TextureFormat::Rgba16Float));
    recorder.for_each_pixel("shade", &[surfaces, light_lists, mask, &radiance])?;
    Ok(radiance)
}
