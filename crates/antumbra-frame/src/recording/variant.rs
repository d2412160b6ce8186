use antumbra_accel::TracerShader;
use antumbra_shaders::{Composer, Shader, TRACER_HOST};
use wgpu::naga::Module;

use super::TRACER_GROUP;
use crate::error::Result;
use crate::scene::{MeshPages, Scene, SdfCode, TextureCapacity};
use crate::view::ViewData;
use crate::{Options, RenderError, Samples, StepCache, View};

macro_rules! switches {
    ($($switch:ident $name:literal,)*) => {
        /// What shaders test with `#ifdef`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Switch {
            $($switch,)*
        }

        const SWITCHES: &[(Switch, &str)] = &[$((Switch::$switch, $name),)*];
    };
}

switches! {
    Multisampled "MULTISAMPLED",
    Meshes "MESHES",
    Sdfs "SDFS",
    ManySdfs "MANY_SDFS",
    Textures "TEXTURES",
    ExtraUvs "EXTRA_UVS",
    Shadows "SHADOWS",
    TiledLights "TILED_LIGHTS",
    OcclusionCulling "OCCLUSION_CULLING",
    LatePhase "LATE_PHASE",
    Cutout "CUTOUT",
    StepCache "STEP_CACHE",
    CacheAhead "CACHE_AHEAD",
    SoftShadows "SOFT_SHADOWS",
    AmbientOcclusion "AMBIENT_OCCLUSION",
    Glow "GLOW",
    ManyGlows "MANY_GLOWS",
    Environment "ENVIRONMENT",
    Backdrop "BACKDROP",
    Ground "GROUND",
    Hook "HOOK",
    Clearcoat "CLEARCOAT",
    Sheen "SHEEN",
    Iridescence "IRIDESCENCE",
    Anisotropy "ANISOTROPY",
    DiffuseTransmission "DIFFUSE_TRANSMISSION",
    Absorption "ABSORPTION",
    SeeThrough "SEE_THROUGH",
    Rectangles "RECTANGLES",
    Traced "TRACED",
    LeftOut "LEFT_OUT",
    Linear "LINEAR",
    Half "HALF",
    NormalOutput "NORMAL_OUTPUT",
    AlbedoOutput "ALBEDO_OUTPUT",
    IdOutput "ID_OUTPUT",
    MotionOutput "MOTION_OUTPUT",
    Path "PATH",
    Realtime "REALTIME",
    NoBounces "NO_BOUNCES",
    NoOcclusion "NO_OCCLUSION",
    NoReflections "NO_REFLECTIONS",
    Filtered "FILTERED",
    Primary "PRIMARY",
    Sheets "SHEETS",
    Volumes "VOLUMES",
    LightTree "LIGHT_TREE",
    SizedLamps "SIZED_LAMPS",
    EmissiveTriangles "EMISSIVE_TRIANGLES",
}

/// All that a shader is specialised by.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    switches: u64,
    pub(super) textures: Option<TextureCapacity>,
    pub(super) tracer: Option<TracerShader>,
    pub(super) sdf_code: Option<SdfCode>,
    mesh_pages: MeshPages,
}

/// Which parts of a variant one shader depends on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dependence {
    switches: u64,
    tracer: bool,
    sdf_code: bool,
}

impl Dependence {
    pub(super) fn of(shader: Shader) -> Self {
        let asked = shader.switches();
        let tested = SWITCHES.iter().filter(|(_, name)| asked.contains(name));
        let switches = tested.map(|&(switch, _)| 1 << switch as u32).sum();
        Self {
            switches,
            tracer: shader.imports("tracer"),
            sdf_code: shader.imports("sdf_program") || shader.imports("sdf_pruner"),
        }
    }
}

impl Variant {
    /// It has no tracer yet.
    pub(crate) fn of(scene: &Scene, view: &ViewData, options: &Options) -> Self {
        let (is_lit, is_path) = (options.view == View::Lit, options.traces_paths());
        let occludes = options.shadows && options.ambient_occlusion && is_lit;
        let casts = options.shadows && view.lights.count() > 0 && (is_lit || options.view == View::Shadow);
        let (textures, sdf_code, traits) = (scene.textures.capacity(), scene.sdf_code(), scene.materials.traits);
        let has_cache = sdf_code.is_some() && scene.sdf_trees.has_cache();
        let emitters = view.emitters.counts();
        Self { mesh_pages: scene.meshes.pages(), ..Self::default() }
            .with(Switch::Multisampled, options.samples == Samples::Four && !is_path)
            .with(Switch::Meshes, scene.draw_list.len() > 0)
            .with(Switch::Sdfs, sdf_code.is_some())
            .with(Switch::ManySdfs, view.sdfs.has_bvh())
            .with(Switch::Textures, textures.is_some())
            .with(Switch::ExtraUvs, textures.is_some() && traits.takes_extra_uvs)
            .with(Switch::Shadows, casts || occludes)
            .with(Switch::SoftShadows, casts && options.soft_shadows && view.lights.any_has_size())
            .with(Switch::AmbientOcclusion, occludes)
            .with(Switch::Glow, emitters.balls > 0 && sdf_code.is_some())
            .with(Switch::ManyGlows, emitters.leaves > 0)
            .with(Switch::Environment, scene.sky.environment.is_some())
            .with(Switch::Backdrop, view.backdrop.has_color)
            .with(Switch::Ground, view.backdrop.has_ground())
            .with(Switch::Hook, traits.has_hooks)
            .with(Switch::Clearcoat, traits.has_clearcoat)
            .with(Switch::Sheen, traits.has_sheen)
            .with(Switch::Iridescence, traits.has_iridescence)
            .with(Switch::Anisotropy, traits.has_anisotropy)
            .with(Switch::DiffuseTransmission, traits.has_diffuse_transmission)
            .with(Switch::Absorption, traits.absorbs && !is_path)
            .with(Switch::SeeThrough, scene.has_see_through_meshes())
            .with(Switch::Rectangles, view.lights.any_is_rectangle())
            .with(Switch::TiledLights, view.lights.any_has_range() && !is_path)
            .with(Switch::OcclusionCulling, options.occlusion_culling)
            .with(Switch::StepCache, has_cache)
            .with(Switch::CacheAhead, has_cache && options.sdf.step_cache == StepCache::Ahead)
            .with(Switch::Path, is_path)
            .with(Switch::Realtime, options.is_realtime())
            .with(Switch::NoBounces, options.is_realtime() && !options.realtime.bounced_light)
            .with(Switch::NoOcclusion, options.is_realtime() && !options.realtime.ambient_occlusion)
            .with(Switch::NoReflections, options.is_realtime() && !options.realtime.reflections)
            .with(Switch::Filtered, options.is_realtime() && options.path.denoise)
            .with(Switch::Sheets, is_path && traits.has_sheets)
            .with(Switch::Volumes, is_path && traits.has_volumes)
            .with(Switch::LightTree, emitters.leaves > 0)
            .with(Switch::SizedLamps, emitters.sized_lamps > 0)
            .with(Switch::EmissiveTriangles, emitters.runs > 0)
            .with_parts(textures, None, sdf_code)
    }

    pub(crate) fn set_tracer(&mut self, tracer: Option<TracerShader>) {
        self.tracer = tracer.map(|mut tracer| {
            tracer.filters_by_ray = true;
            tracer
        });
    }

    pub(crate) fn has(&self, switch: Switch) -> bool {
        self.switches & (1 << switch as u32) != 0
    }

    pub(crate) fn set(&mut self, switch: Switch, is_on: bool) {
        self.switches = self.switches & !(1 << switch as u32) | u64::from(is_on) << switch as u32;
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

    pub(super) fn with_sdf_code(&self, code: &SdfCode) -> Self {
        Self { sdf_code: Some(code.clone()), ..self.clone() }
    }

    /// Without what the shader does not depend on, so that a change there does not compile it again.
    pub(super) fn narrowed(&self, to: Dependence) -> Self {
        let narrow = Self { switches: self.switches & to.switches, mesh_pages: self.mesh_pages, ..Self::default() };
        let textures = self.textures.filter(|_| narrow.has(Switch::Textures));
        narrow.with_parts(textures, self.tracer.filter(|_| to.tracer), self.sdf_code.clone().filter(|_| to.sdf_code))
    }

    pub(super) fn compose(&self, composer: &mut Composer, shader: Shader) -> Result<Module> {
        composer.generate("mesh_pages", self.mesh_pages.wgsl());
        if let Some(tracer) = self.tracer {
            composer.generate("tracer", tracer.wgsl(TRACER_GROUP) + if tracer.has_cutouts { TRACER_HOST } else { "" });
        }
        if let Some(code) = &self.sdf_code {
            composer.generate("sdf_program", code.wgsl().to_owned());
            composer.generate("sdf_pruner", code.pruner().unwrap_or_default().to_owned());
        }
        let switches: Vec<_> = SWITCHES.iter().filter(|(switch, _)| self.has(*switch)).map(|(_, name)| *name).collect();
        let capacity = self.textures.map(|it| [("TEXTURE_CAPACITY", it.textures), ("SAMPLER_CAPACITY", it.samplers)]);
        let mut numbers = vec![("REFLECTION_LEVELS", antumbra_data::Environment::LEVELS as u32)];
        numbers.extend(capacity.into_iter().flatten());
        let composed = composer.compose(shader, &switches, &numbers);
        composed.map_err(|error| RenderError::Shader(error.to_string()))
    }
}

#[cfg(test)]
#[path = "variant_tests.rs"]
pub(super) mod tests;
