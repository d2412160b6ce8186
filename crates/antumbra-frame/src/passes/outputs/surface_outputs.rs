use wgpu::{Buffer, BufferUsages, Texture};

use crate::Output;
use crate::error::Result;
use crate::passes::surfaces::Surfaces;
use crate::recording::{Named, Recorder, Switch};

pub(super) fn surface_outputs(
    recorder: &mut Recorder,
    surfaces: &Surfaces,
    images: &[(Output, Texture)],
) -> Result<()> {
    let mut written = Vec::new();
    for (output, texture) in images {
        let (switch, name) = match output {
            Output::Normal => (Switch::NormalOutput, "normal_output"),
            Output::Albedo => (Switch::AlbedoOutput, "albedo_output"),
            Output::Id => (Switch::IdOutput, "id_output"),
            Output::Motion => (Switch::MotionOutput, "motion_output"),
            Output::Radiance(_) | Output::Depth => continue,
        };
        recorder.variant.set(switch, true);
        written.push(Named::new(name, texture.create_view(&Default::default())));
    }
    if written.is_empty() {
        return Ok(());
    }
    let motions = recorder.variant.has(Switch::MotionOutput).then(|| motion_inputs(recorder));
    recorder.for_each_pixel("surface_outputs", &[surfaces, &written, &motions])
}

/// What `motion.wgsl` reads of a view.
pub(crate) fn motion_inputs(recorder: &Recorder) -> Vec<Named<Buffer>> {
    let mut of_sdfs = recorder.view.sdfs.motions(recorder.scene, recorder.view.eye());
    // No buffer may be empty.
    of_sdfs.push(Default::default());
    let of_sdfs = antumbra_gpu::buffer_with(recorder.device, bytemuck::cast_slice(&of_sdfs), BufferUsages::STORAGE);
    vec![Named::new("sdf_motions", of_sdfs), recorder.uniform("previous_view", &recorder.view.previous_view())]
}
