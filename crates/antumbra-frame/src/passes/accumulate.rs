use wgpu::{TextureFormat, TextureView};

use crate::error::Result;
use crate::recording::{Bindings, Image, Named, Recorder};

/// The running mean goes to and fro between these two.
const MEANS: [&str; 2] = ["even mean", "odd mean"];

/// The picture before tone mapping, as `modules/film.wgsl` holds it. Shaders read it as `film`.
pub(super) type Film = Named<TextureView>;

pub(super) fn film(recorder: &mut Recorder, name: &'static str, layers: u32) -> Result<Film> {
    Ok(recorder.image(name, Image::Layers(TextureFormat::Rgba32Uint, layers))?.called("film"))
}

/// Runs the pass that finishes this frame's film. A first frame is its own mean, and so needs no pass here.
pub(super) fn finish_film(recorder: &mut Recorder, shader: &'static str, given: &[&dyn Bindings]) -> Result<Film> {
    let film = film(recorder, if recorder.accumulated == 0 { MEANS[0] } else { "fresh film" }, 1)?;
    recorder.for_each_pixel(shader, &[given, &[&film.called("next_film")]].concat())?;
    Ok(film)
}

/// Returns the mean of the still's frames so far.
pub(super) fn accumulate(recorder: &mut Recorder, fresh: Film) -> Result<Film> {
    let count = recorder.accumulated as usize;
    if count == 0 {
        return Ok(fresh);
    }
    let [history, mean] = [count - 1, count].map(|turn| film(recorder, MEANS[turn % 2], 1));
    let (history, mean) = (history?, mean?);
    recorder.for_each_pixel("accumulate", &[&fresh, &history.called("history"), &mean.called("next_film")])?;
    Ok(mean)
}
