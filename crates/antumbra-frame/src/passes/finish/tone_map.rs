use wgpu::{Texture, TextureFormat, TextureView};

use super::Film;
use crate::error::Result;
use crate::recording::{Named, Recorder, Switch};

pub(crate) fn tone_map(recorder: &mut Recorder, film: &Film, picture: &Texture) -> Result<()> {
    let picture = bind_picture(recorder, picture);
    recorder.for_each_pixel("tone_map", &[film, &picture])
}

/// Tone maps `rows` of the picture, from a strip of film whose first row is the picture's `film_row`.
pub(super) fn tone_map_rows(
    recorder: &mut Recorder,
    strip: &Film,
    film_row: u32,
    rows: std::ops::Range<u32>,
    picture: &Texture,
) -> Result<()> {
    let picture = bind_picture(recorder, picture);
    let (film_row, band) = (recorder.uniform("film_row", &film_row), recorder.uniform("band", &rows.start));
    recorder.compute(
        "tone_map",
        &[("tone_map", (recorder.size.x, rows.len() as u32, 1).into())],
        &[strip, &picture, &film_row, &band],
    )
}

pub(crate) fn from_radiance(recorder: &mut Recorder, film: &Film, radiance: &Texture, picture: &Texture) -> Result<()> {
    let (radiance, picture) =
        (Named::new("radiance", radiance.create_view(&Default::default())), bind_picture(recorder, picture));
    recorder.compute("tone_map", &[("from_radiance", recorder.size.extend(1))], &[film, &radiance, &picture])
}

fn bind_picture(recorder: &mut Recorder, picture: &Texture) -> Named<TextureView> {
    recorder.variant.set(Switch::Linear, picture.format() != TextureFormat::Rgba8Unorm);
    recorder.variant.set(Switch::Half, picture.format() == TextureFormat::Rgba16Float);
    Named::new("picture", picture.create_view(&Default::default()))
}
