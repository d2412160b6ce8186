//! The frame, in four stages: surfaces, lighting (`direct`, `realtime` or `path`), finish and outputs. Each stage is a folder.
//! Outside `path` and `realtime`, each pass is a file that has a namesake under `shaders/wgsl/passes/`.

mod direct;
pub(crate) mod finish;
mod outputs;
pub(crate) mod path;
mod realtime;
pub(crate) mod surfaces;

use self::finish::Film;
use crate::error::Result;
use crate::recording::{Recorder, Switch};
use crate::view::Request;

/// Records a view's passes, and returns its film if it has one. The scene has been uploaded, and both TLAS are built
/// if any pass traces.
pub(crate) fn frame(recorder: &mut Recorder, request: &Request) -> Result<Option<Film>> {
    if recorder.variant.has(Switch::Sdfs) {
        recorder.encoder.clear_buffer(recorder.view.sdfs.tallies(), 0, None);
    }
    let ground = when(recorder, Switch::Ground, surfaces::ground::ground)?;
    let (film, surfaces) = match request.picture {
        Some(picture) if recorder.options.is_realtime() => {
            let film = realtime::light(recorder, &ground)?;
            finish::tone_map::tone_map(recorder, &film, picture)?;
            (Some(film), None)
        }
        Some(picture) if recorder.options.traces_paths() => {
            let means = path::trace_paths(recorder, &ground)?;
            if recorder.options.path.denoise {
                finish::denoise::denoise(recorder, &means.film, &means.guides, picture)?;
            } else {
                finish::tone_map::tone_map(recorder, &means.film, picture)?;
            }
            (Some(means.film), None)
        }
        Some(picture) => {
            let surfaces = surfaces::find_surfaces(recorder)?;
            let film = direct::light(recorder, &surfaces, &ground)?;
            let film = finish::accumulate::accumulate(recorder, film)?;
            finish::tone_map::tone_map(recorder, &film, picture)?;
            (Some(film), Some(surfaces))
        }
        None => (None, None),
    };
    outputs::write_outputs(recorder, surfaces, request.outputs)?;
    Ok(film)
}

/// Off means absent: a pass with nothing to do is not recorded, and what it would write does not exist.
fn when<T>(
    recorder: &mut Recorder,
    switch: Switch,
    pass: impl FnOnce(&mut Recorder) -> Result<T>,
) -> Result<Option<T>> {
    recorder.variant.has(switch).then(|| pass(recorder)).transpose()
}
