use wgpu::TextureView;

use crate::error::Result;
use crate::recording::{Named, Recorder};

pub(super) fn tone_map(
    recorder: &mut Recorder,
    radiance: &Named<TextureView>,
    picture: &Named<TextureView>,
) -> Result<()> {
    recorder.for_each_pixel("tone_map", &[radiance, picture])
}
