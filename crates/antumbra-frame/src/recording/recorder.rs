use std::sync::Arc;

use antumbra_data::{Anchor, Slot};
use antumbra_timing::Timer;
use glam::{UVec2, UVec3};
use wgpu::{BindGroup, Buffer, BufferUsages, CommandEncoder, ComputePipeline, Device, Queue, TextureView};

use super::pipelines::Pipeline;
use super::{Bindings, Image, Named, Pipelines, Switch, TEXTURE_GROUP, TRACER_GROUP, Transients, Variant};
use crate::error::Result;
use crate::hardware::Hardware;
use crate::relay::Relay;
use crate::scene::Scene;
use crate::view::ViewData;
use crate::{Options, RenderError};

/// One view's picture, while its passes are recorded.
pub(crate) struct Recorder<'a> {
    pub(crate) device: &'a Device,
    pub(crate) encoder: &'a mut CommandEncoder,
    /// Present if the encoder is the renderer's own.
    pub(crate) own_queue: Option<(&'a Queue, &'a mut Relay)>,
    pub(crate) timer: Option<&'a mut Timer>,
    pub(crate) pipelines: &'a mut Pipelines,
    pub(crate) transients: &'a mut Transients,
    pub(crate) scene: &'a Scene,
    pub(crate) view: &'a ViewData,
    /// If given, it is bound as `frame` in place of the view's constants.
    pub(crate) constants: Option<Named<Buffer>>,
    pub(crate) hardware: Hardware,
    pub(crate) variant: Variant,
    pub(crate) tlas_origin: Anchor,
    /// The Moving Instances from this slot upward are in no TLAS.
    pub(crate) first_left_out: Option<Slot>,
    pub(crate) tracer: Option<&'a BindGroup>,
    /// The picture's, in pixels.
    pub(crate) size: UVec2,
    pub(crate) options: Options,
    /// How many earlier frames, or paths in a pixel, this one is averaged with.
    pub(crate) accumulated: u32,
}

/// An entry point with its resources bound, to be dispatched any number of times.
pub(crate) struct Kernel {
    shader: &'static str,
    pipeline: Arc<Pipeline<ComputePipeline>>,
    groups: [Option<BindGroup>; 3],
}

/// How many threads a dispatch has.
#[derive(Clone, Copy)]
pub(crate) enum Threads<'a> {
    AtLeast(UVec3),
    /// The workgroups are counted at this offset in a buffer.
    Indirect(&'a Buffer, u64),
}

impl Kernel {
    pub(crate) fn shader(&self) -> &'static str {
        self.shader
    }
}

impl Recorder<'_> {
    /// A storage buffer of at least `words` 32-bit words.
    pub(crate) fn buffer(&mut self, name: &'static str, words: u64, usage: BufferUsages) -> Result<Named<Buffer>> {
        Ok(self.transients.buffer(name, words, usage)?)
    }

    /// A texture of the picture's size.
    pub(crate) fn image(&mut self, name: &'static str, image: Image) -> Result<Named<TextureView>> {
        Ok(self.transients.image(name, self.size, image)?)
    }

    /// A buffer for one use.
    pub(crate) fn uniform(&self, name: &'static str, value: &impl bytemuck::NoUninit) -> Named<Buffer> {
        Named::new(name, antumbra_gpu::buffer_with(self.device, bytemuck::bytes_of(value), BufferUsages::UNIFORM))
    }

    /// For passes that run a second time in a frame, with other options.
    pub(crate) fn again(&mut self, options: Options) -> Recorder<'_> {
        Recorder {
            encoder: self.encoder,
            own_queue: None,
            timer: self.timer.as_deref_mut(),
            pipelines: self.pipelines,
            transients: self.transients.second(),
            constants: None,
            variant: self.variant.clone(),
            options,
            ..*self
        }
    }

    /// Submits what has been recorded, if that is ours to do.
    pub(crate) fn flush(&mut self) {
        if let Some((queue, relay)) = &mut self.own_queue {
            relay.submit(
                queue,
                std::mem::replace(self.encoder, self.device.create_command_encoder(&Default::default())),
            );
        }
    }

    /// Compiles, in parallel, those of the passes that are new and switched on, while the GPU runs what came before.
    pub(crate) fn compile_ahead(&mut self, passes: &[(&'static str, Option<Switch>)]) -> Result<()> {
        let wanted = passes.iter().filter(|(_, switch)| switch.is_none_or(|switch| self.variant.has(switch)));
        let missing = self.pipelines.missing(wanted.map(|(shader, _)| *shader), &self.variant)?;
        if missing.is_empty() {
            return Ok(());
        }
        // A pause would count toward the frame's time.
        if self.timer.is_none() {
            self.flush();
        }
        self.pipelines.compile_together(missing)
    }

    /// Runs the entry point that has the shader's own name, with a thread for each pixel.
    pub(crate) fn for_each_pixel(&mut self, shader: &'static str, given: &[&dyn Bindings]) -> Result<()> {
        self.compute(shader, &[(shader, self.size.extend(1))], given)
    }

    /// Runs a pass that traces or marches, with so many threads for each pixel, in bands that are submitted one by one.
    pub(crate) fn in_bands(
        &mut self,
        span: &'static str,
        (shader, function): (&'static str, &'static str),
        threads: UVec3,
        given: &[&dyn Bindings],
    ) -> Result<()> {
        let in_a_row = self.size.x * self.options.samples.count();
        // Whole workgroups.
        let rows = (self.hardware.samples_in_a_dispatch() / in_a_row / 8).max(1) * 8;
        for first in (0..self.size.y).step_by(rows as usize) {
            let band = (first > 0).then(|| self.uniform("band", &[first; 4]));
            if band.is_some() {
                self.flush();
            }
            let kernel = self.kernel(shader, function, &[&band, &given])?;
            let pixels = UVec3::new(self.size.x, rows.min(self.size.y - first), 1);
            self.dispatch(span, [(&kernel, Threads::AtLeast(pixels * threads))]);
        }
        Ok(())
    }

    /// Runs some of a shader's entry points in turn, each with at least so many threads, as one timed pass.
    pub(crate) fn compute(
        &mut self,
        shader: &'static str,
        steps: &[(&'static str, UVec3)],
        given: &[&dyn Bindings],
    ) -> Result<()> {
        let kernels =
            steps.iter().map(|&(function, _)| self.kernel(shader, function, given)).collect::<Result<Vec<_>>>()?;
        self.dispatch(shader, kernels.iter().zip(steps.iter().map(|&(_, threads)| Threads::AtLeast(threads))));
        Ok(())
    }

    pub(crate) fn kernel(
        &mut self,
        shader: &'static str,
        function: &'static str,
        given: &[&dyn Bindings],
    ) -> Result<Kernel> {
        let pipeline = self.pipelines.compute(shader, function, &self.variant)?;
        Ok(Kernel { shader, groups: self.bind(&pipeline, given)?, pipeline })
    }

    /// One pass, which is timed as `span`.
    pub(crate) fn dispatch<'k>(
        &mut self,
        span: &'static str,
        steps: impl IntoIterator<Item = (&'k Kernel, Threads<'k>)>,
    ) {
        let timestamp_writes = self.timer.as_mut().and_then(|timer| timer.compute_pass(span));
        let mut pass =
            self.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(span), timestamp_writes });
        for (Kernel { pipeline, groups, .. }, threads) in steps {
            pass.set_pipeline(&pipeline.inner);
            (0..).zip(groups).for_each(|(index, group)| pass.set_bind_group(index, group.as_ref(), &[]));
            let [width, height, _] = pipeline.reflection.workgroup_size;
            match threads {
                Threads::AtLeast(UVec3 { x, y, z }) => {
                    pass.dispatch_workgroups(x.div_ceil(width), y.div_ceil(height), z)
                }
                Threads::Indirect(buffer, offset) => pass.dispatch_workgroups_indirect(buffer, offset),
            }
        }
    }

    /// The bind groups that a pipeline uses, by index.
    pub(crate) fn bind<T>(&self, pipeline: &Pipeline<T>, given: &[&dyn Bindings]) -> Result<[Option<BindGroup>; 3]> {
        let sources: [&dyn Bindings; 4] = [&given, &self.constants, self.view, self.scene];
        let mut entries = Vec::with_capacity(pipeline.reflection.bindings.len());
        for (name, entry) in &pipeline.reflection.bindings {
            let found = sources.iter().find_map(|source| source.find(name));
            let resource = found.ok_or_else(|| RenderError::Shader(format!("nothing is bound to `{name}`")))?;
            entries.push(wgpu::BindGroupEntry { binding: entry.binding, resource });
        }
        let (layout, entries) = (&pipeline.group_layout, &entries);
        let uses = |group: u32| pipeline.reflection.uses_group[group as usize];
        Ok([
            Some(self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })),
            self.scene.textures.bind_group().filter(|_| uses(TEXTURE_GROUP)).cloned(),
            self.tracer.filter(|_| uses(TRACER_GROUP)).cloned(),
        ])
    }
}
