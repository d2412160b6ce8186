//! What the caller has asked to know of each pixel's surface.

mod depth_output;
mod surface_outputs;

use wgpu::Texture;

pub(super) use self::surface_outputs::motion_inputs;
use super::surfaces::{Surfaces, find_surfaces};
use crate::error::Result;
use crate::recording::{Recorder, Switch};
use crate::{Options, Output, Samples};

/// Outputs are sampled at each pixel's centre. The picture's `surfaces` are reused if they were too, and otherwise found again.
pub(super) fn write_outputs(
    recorder: &mut Recorder,
    surfaces: Option<Surfaces>,
    images: &[(Output, Texture)],
) -> Result<()> {
    if images.iter().all(|(output, _)| matches!(output, Output::Radiance(_))) {
        return Ok(());
    }
    if let Some(surfaces) = surfaces.filter(|_| recorder.options.samples == Samples::One && recorder.accumulated == 0) {
        return write(recorder, &surfaces, images);
    }
    let constants = recorder
        .uniform("frame", &recorder.view.constants_with(recorder.scene, recorder.tlas_origin, recorder.view.jitter));
    let mut centres = recorder.again(Options { samples: Samples::One, ..recorder.options });
    centres.constants = Some(constants);
    [Switch::Multisampled, Switch::Path].into_iter().for_each(|switch| centres.variant.set(switch, false));
    let surfaces = find_surfaces(&mut centres)?;
    write(&mut centres, &surfaces, images)
}

fn write(recorder: &mut Recorder, surfaces: &Surfaces, images: &[(Output, Texture)]) -> Result<()> {
    if let Some((_, depth)) = images.iter().find(|(output, _)| *output == Output::Depth) {
        depth_output::depth_output(recorder, surfaces, depth)?;
    }
    surface_outputs::surface_outputs(recorder, surfaces, images)
}
