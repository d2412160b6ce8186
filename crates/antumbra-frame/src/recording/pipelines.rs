use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use antumbra_shaders::{Composer, Shader};
use rayon::prelude::*;
use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
use wgpu::{BindGroupLayout, ComputePipeline, Device, PipelineLayout, RenderPipeline, ShaderModule};

use super::layout::Reflection;
use super::variant::Dependence;
use super::{Switch, TEXTURE_GROUP, TRACER_GROUP, Variant};
use crate::RenderError;
use crate::error::Result;

/// A shader, an entry point and a variant.
type Key = (&'static str, &'static str, Variant);
/// What the driver makes a pipeline from.
type Parts = (ShaderModule, PipelineLayout);

/// Every pipeline that has been needed, by what it was specialised for.
#[derive(Debug)]
pub(crate) struct Pipelines {
    device: Device,
    precompile: bool,
    composer: Composer,
    /// Those that have been asked for.
    shaders: HashMap<&'static str, (Shader, Dependence)>,
    compute: HashMap<Key, Arc<Pipeline<ComputePipeline>>>,
    /// By shader, the pass's own number for its fixed-function state, and variant.
    render: HashMap<(&'static str, u32, Variant), Arc<Pipeline<RenderPipeline>>>,
    compiled: u32,
}

#[derive(Debug)]
pub(crate) struct Pipeline<T> {
    pub(crate) inner: T,
    pub(super) group_layout: BindGroupLayout,
    pub(super) reflection: Reflection,
}

impl Pipeline<Parts> {
    fn map<T>(self, create: impl FnOnce(Parts) -> T) -> Arc<Pipeline<T>> {
        Arc::new(Pipeline { inner: create(self.inner), group_layout: self.group_layout, reflection: self.reflection })
    }
}

impl Pipelines {
    pub(crate) fn new(device: &Device, precompile: bool) -> Self {
        Self {
            device: device.clone(),
            precompile,
            composer: Composer::default(),
            shaders: HashMap::new(),
            compute: HashMap::new(),
            render: HashMap::new(),
            compiled: 0,
        }
    }

    pub(crate) fn inherit(&mut self, earlier: Self) {
        *self = Self { precompile: self.precompile, ..earlier };
    }

    /// The caller's `material_hook`. If it does not compile, the last one stays.
    pub(crate) fn set_hook(&mut self, wgsl: &str) -> Result<()> {
        const IMPORTS: &str = "#import antumbra::hook::{HookPoint, MaterialInputs}\n";
        const TRIAL: &str = "#import antumbra::hook::{HookPoint, MaterialInputs}\n#import antumbra::own_hook::material_hook\n\
                             fn trial() -> MaterialInputs { return material_hook(HookPoint(), MaterialInputs()); }";
        let (text, mut composer) = ([IMPORTS, wgsl].concat(), Composer::default());
        composer.generate("own_hook", text.clone());
        let module = composer
            .compose(Shader::new("trial", TRIAL), &[], &[])
            .map_err(|error| RenderError::Shader(error.to_string()))?;
        if module.global_variables.iter().any(|(_, variable)| variable.binding.is_some()) {
            return Err(RenderError::Shader("a material hook can have no bindings of its own".to_owned()));
        }
        self.composer.generate("own_hook", text);
        self.compute.retain(|(.., variant), _| !variant.has(Switch::Hook));
        Ok(())
    }

    /// How many have been compiled so far.
    pub(crate) fn compiled(&self) -> u32 {
        self.compiled
    }

    fn shader(&mut self, name: &'static str) -> Result<(Shader, Dependence)> {
        if let Some(known) = self.shaders.get(name) {
            return Ok(*known);
        }
        let shader = Shader::all().find(|shader| shader.name() == name);
        let shader = shader.ok_or_else(|| RenderError::Shader(format!("there is none called `{name}`")))?;
        Ok(*self.shaders.entry(name).or_insert((shader, Dependence::of(shader))))
    }

    pub(super) fn compute(
        &mut self,
        shader: &'static str,
        function: &'static str,
        variant: &Variant,
    ) -> Result<Arc<Pipeline<ComputePipeline>>> {
        let key = (shader, function, variant.narrowed(self.shader(shader)?.1));
        if !self.compute.contains_key(&key) {
            self.compile_together(vec![key.clone()])?;
        }
        Ok(Arc::clone(&self.compute[&key]))
    }

    /// Those of these passes that have yet to be compiled. Each one's entry point has its shader's name.
    pub(super) fn missing(
        &mut self,
        shaders: impl Iterator<Item = &'static str>,
        variant: &Variant,
    ) -> Result<Vec<Key>> {
        let mut missing = Vec::new();
        for shader in shaders {
            let key = (shader, shader, variant.narrowed(self.shader(shader)?.1));
            missing.extend((!self.compute.contains_key(&key)).then_some(key));
        }
        Ok(missing)
    }

    /// The driver's share of the work, which is most of it, runs on a thread for each.
    pub(super) fn compile_together(&mut self, keys: Vec<Key>) -> Result<()> {
        let draft = |(shader, function, variant): &Key| self.draft(shader, &[function], variant);
        let (drafts, device) = (keys.iter().map(draft).collect::<Result<Vec<_>>>()?, &self.device);
        let finish = |(draft, key): (Pipeline<Parts>, Key)| {
            let create = |(module, layout): Parts| {
                device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: Some(key.1),
                    layout: Some(&layout),
                    module: &module,
                    entry_point: Some(key.1),
                    compilation_options: Default::default(),
                    cache: None,
                })
            };
            antumbra_gpu::catch(device, || Ok::<_, RenderError>(draft.map(create))).map(|pipeline| (key, pipeline))
        };
        for (key, pipeline) in drafts.into_par_iter().zip(keys).map(finish).collect::<Result<Vec<_>>>()? {
            // Pipelines for SDF trees that are gone would only pile up.
            if let Some(code) = &key.2.sdf_code {
                self.compute.retain(|(.., other), _| other.sdf_code.as_ref().is_none_or(|other| other == code));
            }
            self.compute.insert(key, pipeline);
        }
        Ok(())
    }

    /// Compiles a tracing pass for each other way that the two TLAS can be empty or not, if the settings ask for that.
    pub(crate) fn precompile(&mut self, shader: &'static str, function: &'static str, variant: &Variant) -> Result<()> {
        let Some(mut tracer) = variant.tracer.filter(|_| self.precompile) else { return Ok(()) };
        for filled in [(true, true), (true, false), (false, true)] {
            (tracer.has_static, tracer.has_dynamic) = filled;
            let mut sibling = variant.clone();
            sibling.set_tracer(Some(tracer));
            self.compute(shader, function, &sibling)?;
        }
        Ok(())
    }

    /// A pipeline whose entry points are `vertex` and `fragment`. `state` stands for all else that `create` puts in it.
    pub(crate) fn render(
        &mut self,
        shader: &'static str,
        state: u32,
        variant: &Variant,
        create: impl FnOnce(&Device, &ShaderModule, &PipelineLayout) -> RenderPipeline,
    ) -> Result<Arc<Pipeline<RenderPipeline>>> {
        let key = (shader, state, variant.narrowed(self.shader(shader)?.1));
        if let Some(pipeline) = self.render.get(&key) {
            return Ok(Arc::clone(pipeline));
        }
        let pipeline = self.draft(shader, &["vertex", "fragment"], &key.2)?;
        let pipeline = pipeline.map(|(module, layout)| create(&self.device, &module, &layout));
        self.render.insert(key, Arc::clone(&pipeline));
        Ok(pipeline)
    }

    fn draft(&mut self, shader: &'static str, functions: &[&str], variant: &Variant) -> Result<Pipeline<Parts>> {
        tracing::debug!("compiling {shader} {functions:?}");
        let (file, _) = self.shader(shader)?;
        let module = variant.compose(&mut self.composer, file)?;
        let (device, label) = (&self.device, Some(shader));
        let info = Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(&module);
        let info = info.map_err(|error| RenderError::Shader(error.to_string()))?;
        let reflection = Reflection::of(&module, &info, functions);

        let entries: &Vec<_> = &reflection.bindings.iter().map(|(_, entry)| *entry).collect();
        let group_layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let uses = |group: u32| reflection.uses_group[group as usize];
        let textures = variant.textures.filter(|_| uses(TEXTURE_GROUP)).map(|capacity| capacity.layout(device));
        let tracer = variant.tracer.filter(|_| uses(TRACER_GROUP)).map(|tracer| tracer.layout(device));
        let bind_group_layouts = &[Some(&group_layout), textures.as_ref(), tracer.as_ref()];
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts,
            immediate_size: 0,
        });

        let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
        // naga's counter in each loop costs shadow rays an eighth of their time.
        let force_loop_bounding =
            variant.has(Switch::Hook) || variant.sdf_code.as_ref().is_some_and(|code| code.is_custom);
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding, ..wgpu::ShaderRuntimeChecks::checked() };
        #[expect(unsafe_code)]
        // SAFETY: each of our own loops runs to a count, or follows a tree's links, which only lead onward.
        let module =
            unsafe { device.create_shader_module_trusted(wgpu::ShaderModuleDescriptor { label, source }, checks) };
        self.compiled += 1;
        Ok(Pipeline { inner: (module, layout), group_layout, reflection })
    }
}
