use wgpu::{TextureFormat, TextureView};

use super::accumulate::Film;
use crate::error::Result;
use crate::recording::{Named, Recorder, Switch};

pub(super) fn tone_map(recorder: &mut Recorder, film: &Film, picture: &Named<TextureView>) -> Result<()> {
    recorder.variant.set(Switch::Linear, picture.texture().format() == TextureFormat::Rgba32Float);
    recorder.for_each_pixel("tone_map", &[film, picture])
}
