//! From the film to the picture.

pub(super) mod accumulate;
pub(super) mod denoise;
pub(crate) mod tone_map;

use wgpu::{TextureFormat, TextureView};

use crate::error::Result;
use crate::recording::{Bindings, Image, Named, Recorder};

/// The running mean goes to and fro between these two.
const MEANS: [&str; 2] = ["even mean", "odd mean"];

/// The picture before tone mapping, as `modules/film.wgsl` holds it. Shaders read it as `film`.
pub(crate) type Film = Named<TextureView>;

pub(super) fn film(recorder: &mut Recorder, name: &'static str, layers: u32) -> Result<Film> {
    Ok(recorder.image(name, Image::Layers(TextureFormat::Rgba32Uint, layers))?.called("film"))
}

/// What this frame's last lighting pass writes. A first frame is its own mean, and so needs no pass to accumulate it.
pub(super) fn finished_film(recorder: &mut Recorder) -> Result<Film> {
    film(recorder, if recorder.accumulated == 0 { MEANS[0] } else { "fresh film" }, 1)
}

/// Runs `shader` for each pixel as the last lighting pass, into [`finished_film`].
pub(super) fn finish_film(recorder: &mut Recorder, shader: &'static str, given: &[&dyn Bindings]) -> Result<Film> {
    let film = finished_film(recorder)?;
    recorder.for_each_pixel(shader, &[&given, &film.called("next_film")])?;
    Ok(film)
}
