//! The one helper through which passes get their pipelines, their bind groups and their scratch resources.
//!
//! A shader's bindings are found by name: what the pass hands over, and then the view's and the scene's own buffers. Group 0 holds all
//! of those, group 1 the textures, and group 2 the tracer.

mod background;
mod layout;
mod named;
mod pipelines;
mod recorder;
mod transients;
mod variant;

pub(crate) use named::{Bindings, Named};
pub(crate) use pipelines::Pipelines;
pub(crate) use recorder::{Kernel, Recorder, Threads};
pub(crate) use transients::{Image, Transients, check_image};
pub(crate) use variant::{Switch, Variant};

const TEXTURE_GROUP: u32 = 1;
const TRACER_GROUP: u32 = 2;

#[cfg(test)]
pub(crate) fn module_with_everything(shader: &str) -> wgpu::naga::Module {
    let shader = antumbra_shaders::Shader::all().find(|it| it.name() == shader).unwrap();
    variant::tests::everything().compose(&mut Default::default(), shader).unwrap()
}

#[cfg(test)]
pub(crate) fn module_without(shader: &str, switch: Switch) -> wgpu::naga::Module {
    let shader = antumbra_shaders::Shader::all().find(|it| it.name() == shader).unwrap();
    let mut variant = variant::tests::everything();
    variant.set(switch, false);
    variant.compose(&mut Default::default(), shader).unwrap()
}
