use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use antumbra_shaders::{Composer, Shader};
use rayon::prelude::*;
use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
use wgpu::{BindGroupLayout, ComputePipeline, Device, PipelineLayout, RenderPipeline, ShaderModule};

use super::background::Background;
use super::layout::Reflection;
use super::variant::Dependence;
use super::{Switch, TEXTURE_GROUP, TRACER_GROUP, Variant};
use crate::RenderError;
use crate::error::Result;
use crate::scene::SdfCode;

/// A shader, an entry point and a variant.
pub(super) type Key = (&'static str, &'static str, Variant);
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
    hook: Option<String>,
    background: Arc<Background>,
    /// SDF code whose pipelines are kept while other code is in use.
    wanted: Vec<SdfCode>,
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
            hook: None,
            background: Arc::default(),
            wanted: Vec::new(),
        }
    }

    pub(crate) fn share(&mut self, other: &Self) {
        *self = Self {
            precompile: self.precompile,
            shaders: other.shaders.clone(),
            compute: other.compute.clone(),
            render: other.render.clone(),
            background: Arc::clone(&other.background),
            wanted: other.wanted.clone(),
            ..other.blank()
        };
    }

    /// One with the same hook, and nothing compiled.
    fn blank(&self) -> Self {
        let mut blank = Self { hook: self.hook.clone(), ..Self::new(&self.device, false) };
        self.hook.iter().for_each(|text| blank.composer.generate("own_hook", text.clone()));
        blank
    }

    /// The passes that have been run with any SDF code, as they would be with this.
    fn keys_for<'a>(&'a self, code: &'a SdfCode) -> impl Iterator<Item = Key> {
        let marching =
            self.compute.keys().filter(|(shader, _, variant)| variant.sdf_code.is_some() && *shader != "sdf_prune");
        marching.map(|(shader, function, variant)| (*shader, *function, variant.with_sdf_code(code)))
    }

    pub(crate) fn has_all_for(&self, code: &SdfCode) -> bool {
        self.keys_for(code).next().is_some() && self.keys_for(code).all(|key| self.compute.contains_key(&key))
    }

    /// Has another thread compile the passes that march SDFs, for each of the `wanted` codes in turn.
    pub(crate) fn compile_behind(&mut self, in_use: &SdfCode, wanted: &[SdfCode]) -> Result<()> {
        if wanted.is_empty() {
            return Ok(());
        }
        wanted.clone_into(&mut self.wanted);
        self.forget_other_sdfs(in_use);
        let (pruning, mut missing) = (self.shader("sdf_prune")?.1, Vec::new());
        for code in wanted {
            let pruner = code.pruner().and(self.keys_for(code).next());
            let pruner = pruner.map(|(.., variant)| ("sdf_prune", "sdf_prune", variant.narrowed(pruning)));
            for key in pruner.into_iter().chain(self.keys_for(code)) {
                if !self.compute.contains_key(&key) && !missing.contains(&key) {
                    missing.push(key);
                }
            }
        }
        self.background.ask(missing, || self.blank());
        Ok(())
    }

    pub(crate) fn take_finished(&mut self) {
        let is_wanted = |(.., variant): &Key| variant.sdf_code.as_ref().is_some_and(|code| self.wanted.contains(code));
        self.compute.extend(self.background.take_finished(is_wanted));
    }

    pub(crate) fn is_compiling_behind(&self) -> bool {
        self.background.is_running()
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
        self.composer.generate("own_hook", text.clone());
        (self.hook, self.background) = (Some(text), Arc::default());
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

    /// Compiles and caches the pipelines. The driver's share of the work, which is most of it, runs in parallel.
    pub(super) fn compile_together(&mut self, keys: Vec<Key>) -> Result<()> {
        let draft = |(shader, function, variant): &Key| self.draft(shader, &[function], variant);
        let (drafts, device) = (keys.iter().map(draft).collect::<Result<Vec<_>>>()?, &self.device);
        let finish =
            |(draft, key): (Pipeline<Parts>, Key)| finish(device, draft, key.1).map(|pipeline| (key, pipeline));
        for (key, pipeline) in drafts.into_par_iter().zip(keys).map(finish).collect::<Result<Vec<_>>>()? {
            if let Some(code) = &key.2.sdf_code {
                self.forget_other_sdfs(code);
            }
            self.compute.insert(key, pipeline);
        }
        Ok(())
    }

    /// Pipelines for SDF trees that are gone would only pile up.
    fn forget_other_sdfs(&mut self, in_use: &SdfCode) {
        let is_needed = |code: &SdfCode| code == in_use || self.wanted.contains(code);
        self.compute.retain(|(.., variant), _| variant.sdf_code.as_ref().is_none_or(is_needed));
    }

    /// Compiles on the calling thread, and does not cache the pipeline.
    pub(super) fn compile(&mut self, (shader, function, variant): Key) -> Result<Arc<Pipeline<ComputePipeline>>> {
        let draft = antumbra_gpu::catch(&self.device.clone(), || self.draft(shader, &[function], &variant))?;
        finish(&self.device, draft, function)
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

fn finish(device: &Device, draft: Pipeline<Parts>, function: &str) -> Result<Arc<Pipeline<ComputePipeline>>> {
    let create = |(module, layout): Parts| {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(function),
            layout: Some(&layout),
            module: &module,
            entry_point: Some(function),
            compilation_options: Default::default(),
            cache: None,
        })
    };
    antumbra_gpu::catch(device, || Ok(draft.map(create)))
}
