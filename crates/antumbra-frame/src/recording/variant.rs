use antumbra_accel::TracerShader;
use antumbra_shaders::{Composer, Shader};
use wgpu::naga::Module;

use super::TRACER_GROUP;
use crate::error::Result;
use crate::scene::{Scene, SdfCode, TextureCapacity};
use crate::{Options, RenderError, Samples, StepCache, View};

/// What shaders test with `#ifdef`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Switch {
    Multisampled,
    Meshes,
    Sdfs,
    Textures,
    Shadows,
    TiledLights,
    OcclusionCulling,
    LatePhase,
    Cutout,
    StepCache,
    CacheAhead,
    SoftShadows,
    AmbientOcclusion,
    Glow,
    Environment,
    Clearcoat,
    SeeThrough,
    Linear,
}

const SWITCHES: [(Switch, &str); 18] = [
    (Switch::Multisampled, "MULTISAMPLED"),
    (Switch::Meshes, "MESHES"),
    (Switch::Sdfs, "SDFS"),
    (Switch::Textures, "TEXTURES"),
    (Switch::Shadows, "SHADOWS"),
    (Switch::TiledLights, "TILED_LIGHTS"),
    (Switch::OcclusionCulling, "OCCLUSION_CULLING"),
    (Switch::LatePhase, "LATE_PHASE"),
    (Switch::Cutout, "CUTOUT"),
    (Switch::StepCache, "STEP_CACHE"),
    (Switch::CacheAhead, "CACHE_AHEAD"),
    (Switch::SoftShadows, "SOFT_SHADOWS"),
    (Switch::AmbientOcclusion, "AMBIENT_OCCLUSION"),
    (Switch::Glow, "GLOW"),
    (Switch::Environment, "ENVIRONMENT"),
    (Switch::Clearcoat, "CLEARCOAT"),
    (Switch::SeeThrough, "SEE_THROUGH"),
    (Switch::Linear, "LINEAR"),
];

/// All that a shader is specialised by.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    switches: u32,
    pub(super) textures: Option<TextureCapacity>,
    pub(crate) tracer: Option<TracerShader>,
    pub(super) sdf_code: Option<SdfCode>,
}

/// Which parts of a variant one shader depends on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dependence {
    switches: u32,
    tracer: bool,
    sdf_code: bool,
}

impl Dependence {
    pub(super) fn of(shader: Shader) -> Self {
        let tested = SWITCHES.iter().filter(|(_, name)| shader.tests(name));
        let switches = tested.map(|&(switch, _)| 1 << switch as u32).sum();
        Self { switches, tracer: shader.imports("tracer"), sdf_code: shader.imports("sdf_program") }
    }
}

impl Variant {
    /// It has no tracer yet.
    pub(crate) fn of(scene: &Scene, options: &Options) -> Self {
        let is_lit = options.view == View::Lit;
        let occludes = options.shadows && options.ambient_occlusion && is_lit;
        let casts = options.shadows && scene.lights.count() > 0 && (is_lit || options.view == View::Shadow);
        let (textures, sdf_code) = (scene.textures.capacity(), scene.sdfs.code());
        let has_cache = sdf_code.is_some() && scene.sdfs.trees().has_cache();
        Self::default()
            .with(Switch::Multisampled, options.samples == Samples::Four)
            .with(Switch::Meshes, scene.draw_list.len() > 0)
            .with(Switch::Sdfs, sdf_code.is_some())
            .with(Switch::Textures, textures.is_some())
            .with(Switch::Shadows, casts || occludes)
            .with(Switch::SoftShadows, casts && options.soft_shadows && scene.lights.any_has_size())
            .with(Switch::AmbientOcclusion, occludes)
            .with(Switch::Glow, scene.emitters.count() > 0 && sdf_code.is_some())
            .with(Switch::Environment, scene.sky.environment.is_some())
            .with(Switch::Clearcoat, scene.materials.any_has_clearcoat)
            .with(Switch::SeeThrough, scene.materials.any_is_see_through && scene.draw_list.has_cutouts())
            .with(Switch::TiledLights, scene.lights.any_has_range())
            .with(Switch::OcclusionCulling, options.occlusion_culling)
            .with(Switch::StepCache, has_cache)
            .with(Switch::CacheAhead, has_cache && options.sdf.step_cache == StepCache::Ahead)
            .with_parts(textures, None, sdf_code)
    }

    /// Whether a pass of this view needs the TLAS.
    pub(crate) fn traces(&self, view: View) -> bool {
        self.has(Switch::Shadows) || self.has(Switch::Glow) || self.has(Switch::SeeThrough) && view == View::Lit
    }

    pub(crate) fn has(&self, switch: Switch) -> bool {
        self.switches & (1 << switch as u32) != 0
    }

    pub(crate) fn set(&mut self, switch: Switch, is_on: bool) {
        self.switches = self.switches & !(1 << switch as u32) | u32::from(is_on) << switch as u32;
    }

    fn with(mut self, switch: Switch, is_on: bool) -> Self {
        self.set(switch, is_on);
        self
    }

    fn with_parts(
        self,
        textures: Option<TextureCapacity>,
        tracer: Option<TracerShader>,
        sdf_code: Option<SdfCode>,
    ) -> Self {
        Self { textures, tracer, sdf_code, ..self }
    }

    /// Without what the shader does not depend on, so that a change there does not compile it again.
    pub(super) fn narrowed(&self, to: Dependence) -> Self {
        let narrow = Self { switches: self.switches & to.switches, ..Self::default() };
        let textures = self.textures.filter(|_| narrow.has(Switch::Textures));
        narrow.with_parts(textures, self.tracer.filter(|_| to.tracer), self.sdf_code.clone().filter(|_| to.sdf_code))
    }

    pub(super) fn compose(&self, composer: &mut Composer, shader: Shader) -> Result<Module> {
        if let Some(tracer) = self.tracer {
            let import = if tracer.has_cutouts { "#import antumbra::cutout::accept_hit\n" } else { "" };
            // After the text's `enable` line, which naga_oil finds only at the very top.
            let text = tracer.wgsl(TRACER_GROUP).replacen("struct Ray ", &format!("{import}struct Ray "), 1);
            composer.generate("tracer", text);
        }
        if let Some(code) = &self.sdf_code {
            composer.generate("sdf_program", code.wgsl().to_owned());
        }
        let switches: Vec<_> = SWITCHES.iter().filter(|(switch, _)| self.has(*switch)).map(|(_, name)| *name).collect();
        let capacity = self.textures.map(|it| [("TEXTURE_CAPACITY", it.textures), ("SAMPLER_CAPACITY", it.samplers)]);
        let composed = composer.compose(shader, &switches, capacity.as_slice().as_flattened());
        composed.map_err(|error| RenderError::Shader(error.to_string()))
    }
}

#[cfg(test)]
#[path = "variant_tests.rs"]
pub(super) mod tests;
