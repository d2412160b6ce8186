//! Lights a frame by one path for each cell of the picture, and makes up for the rest from its neighbours and the frames before.
//! The passes are a few lines each, so they share this file.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use wgpu::{TextureFormat, TextureView};

use super::finish::Film;
use super::outputs::motion_inputs;
use super::path::trace_batches;
use crate::error::Result;
use crate::recording::{Bindings, Image, Named, Recorder, Switch};

const MOST_BOUNCES: u8 = 6;
/// The cells between taps in each round of `spread`.
const SPACINGS: [u32; 3] = [1, 3, 9];

/// `Reconstruction` in the shaders.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Reconstruction {
    stride: u32,
    longest_history: f32,
    has_scene_changed: u32,
    has_picture_changed: u32,
}

/// Images with a texel for each cell.
struct Grid {
    size: UVec2,
    /// Which of each pair of images is this frame's.
    turn: usize,
}

type Texels = Named<TextureView>;

pub(super) fn light(recorder: &mut Recorder, ground: &dyn Bindings) -> Result<Film> {
    let (changes, stride) = (&recorder.view.changes, recorder.view.framing.stride());
    let reconstruction = Reconstruction {
        stride,
        longest_history: changes.longest_history() as f32,
        has_scene_changed: changes.has_scene_changed().into(),
        has_picture_changed: (changes.has_scene_changed() || changes.has_camera_moved).into(),
    };
    let reconstruction = recorder.uniform("reconstruction", &reconstruction);
    let grid = Grid { size: recorder.size.map(|side| side.div_ceil(stride)), turn: recorder.accumulated as usize % 2 };

    let samples = grid.image(recorder, "samples", TextureFormat::Rgba32Uint, 5)?;
    let [sites, previous_sites] = grid.pair(recorder, ["even sites", "odd sites"], TextureFormat::Rgba32Uint, 1)?;
    let written = vec![samples.called("next_samples"), sites.called("next_sites")];
    let (bounces, motion) = (recorder.options.path.bounces.min(MOST_BOUNCES), motion_inputs(recorder));
    trace_batches(recorder, (1, bounces), "collect", &[&written, &motion, ground])?;

    let cells: [&dyn Bindings; 3] = [&reconstruction, &samples, &sites.called("sites")];
    let cells = &cells.as_slice();
    let filter = |recorder: &mut Recorder| filter(recorder, &grid, cells, &previous_sites.called("previous_sites"));
    let signals = super::when(recorder, Switch::Filtered, filter)?;
    let film = grid.image(recorder, "next_film", TextureFormat::Rgba32Uint, 1)?;
    grid.run(recorder, "modulate", &[cells, &signals, &film])?;
    if !recorder.options.realtime.antialiasing {
        return Ok(film.called("film"));
    }
    let pixels = Grid { size: recorder.size, ..grid };
    let [next, last] = pixels.pair(recorder, ["even film", "odd film"], TextureFormat::Rgba32Uint, 1)?;
    pixels.run(
        recorder,
        "antialias",
        &[cells, &film.called("film"), &last.called("last_film"), &next.called("next_film")],
    )?;
    Ok(next.called("film"))
}

/// Filters over time, and then across the picture. Returns what shaders read as `signals`.
fn filter(recorder: &mut Recorder, grid: &Grid, cells: &dyn Bindings, previous_sites: &Texels) -> Result<Texels> {
    let [next, last] = grid.pair(recorder, ["even history", "odd history"], TextureFormat::Rgba32Float, 4)?;
    let mut signals = grid.pair(recorder, ["even signals", "odd signals"], TextureFormat::Rgba32Float, 3)?;
    let histories = vec![last.called("history"), next.called("next_history")];
    grid.run(recorder, "reproject", &[cells, previous_sites, &histories, &signals[0].called("next_signals")])?;
    for spacing in SPACINGS {
        let (from, to) = (signals[0].called("signals"), signals[1].called("next_signals"));
        grid.run(recorder, "spread", &[cells, &from, &to, &recorder.uniform("spacing", &spacing)])?;
        signals.reverse();
    }
    Ok(signals[0].called("signals"))
}

impl Grid {
    fn image(&self, recorder: &mut Recorder, name: &'static str, format: TextureFormat, layers: u32) -> Result<Texels> {
        Ok(recorder.transients.image(name, self.size, Image::Layers(format, layers))?)
    }

    /// Two images that swap roles in each frame: this frame's, and the last one's.
    fn pair(
        &self,
        recorder: &mut Recorder,
        names: [&'static str; 2],
        format: TextureFormat,
        layers: u32,
    ) -> Result<[Texels; 2]> {
        let [own, other] = [self.turn, 1 - self.turn].map(|turn| self.image(recorder, names[turn], format, layers));
        Ok([own?, other?])
    }

    fn run(&self, recorder: &mut Recorder, shader: &'static str, given: &[&dyn Bindings]) -> Result<()> {
        recorder.compute(shader, &[(shader, self.size.extend(1))], given)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_record_is_laid_out_as_the_shaders_read_it() {
        let module = crate::recording::module_with_everything("reproject");
        antumbra_shaders::assert_layout!(
            module,
            "Reconstruction",
            Reconstruction { stride, longest_history, has_scene_changed, has_picture_changed }
        );
    }
}
