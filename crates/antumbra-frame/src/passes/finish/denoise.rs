use glam::UVec2;
use wgpu::{Texture, TextureFormat, TextureView};

use super::Film;
use super::tone_map::tone_map_rows;
use crate::error::Result;
use crate::recording::{Bindings, Image, Named, Recorder, Threads};

/// The pixels between taps in each round. Each round has two taps to either side.
const STRIDES: [u32; 5] = [1, 2, 4, 8, 16];
/// A picture larger than this is filtered in strips, which bounds the filter's memory.
const MOST_PIXELS: u32 = 1 << 22;

/// Filters the film and tone maps the result, one strip at a time.
pub(crate) fn denoise(
    recorder: &mut Recorder,
    film: &Film,
    guides: &Named<TextureView>,
    picture: &Texture,
) -> Result<()> {
    let (size, margin) = (recorder.size, 2 * STRIDES.iter().sum::<u32>());
    let most_pixels = MOST_PIXELS.min(recorder.hardware.samples_in_a_dispatch());
    let rows = (most_pixels / size.x / 8).max(1) * 8;
    let strip = UVec2::new(size.x, (rows + 2 * margin).min(size.y));
    let mut image = |name, format| recorder.transients.image(name, strip, Image::Layers(format, 1));
    let signals = [image("even signal", TextureFormat::Rgba32Float)?, image("odd signal", TextureFormat::Rgba32Float)?];
    let filtered = image("next_film", TextureFormat::Rgba32Uint)?;
    let sample_count = recorder.uniform("sample_count", &recorder.view.framing.accumulated_after());

    for first in (0..size.y).step_by(rows as usize) {
        let start = first.saturating_sub(margin);
        let film_row = recorder.uniform("film_row", &start);
        let steps =
            [("demodulate", 0)].into_iter().chain(STRIDES.map(|stride| ("blur", stride))).chain([("remodulate", 0)]);
        let mut kernels = Vec::new();
        for (turn, (function, stride)) in steps.enumerate() {
            let (signal, next) = (signals[turn % 2].called("signal"), signals[1 - turn % 2].called("next_signal"));
            let stride = recorder.uniform("stride", &stride);
            let given: [&dyn Bindings; 8] =
                [film, guides, &signal, &next, &filtered, &film_row, &stride, &sample_count];
            kernels.push(recorder.kernel("denoise", function, &given)?);
        }
        recorder.dispatch("denoise", kernels.iter().map(|kernel| (kernel, Threads::AtLeast(strip.extend(1)))));
        tone_map_rows(recorder, &filtered.called("film"), start, first..size.y.min(first + rows), picture)?;
        recorder.flush();
    }
    Ok(())
}
