use antumbra_timing::Timer;
use glam::{UVec2, UVec3};
use wgpu::{BindGroup, Buffer, BufferUsages, CommandEncoder, Device, TextureView};

use super::pipelines::Pipeline;
use super::{Bindings, Image, Named, Pipelines, TEXTURE_GROUP, TRACER_GROUP, Transients, Variant};
use crate::error::Result;
use crate::scene::Scene;
use crate::{Options, RenderError};

/// One frame, while its passes are recorded.
pub(crate) struct Recorder<'a> {
    pub(crate) device: &'a Device,
    pub(crate) encoder: &'a mut CommandEncoder,
    pub(crate) timer: Option<&'a mut Timer>,
    pub(crate) pipelines: &'a mut Pipelines,
    pub(crate) transients: &'a mut Transients,
    pub(crate) scene: &'a Scene,
    pub(crate) variant: Variant,
    pub(crate) tracer: Option<&'a BindGroup>,
    /// The picture's, in pixels.
    pub(crate) size: UVec2,
    pub(crate) options: Options,
    /// How many earlier frames this one is averaged with.
    pub(crate) accumulated: u32,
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

    /// Runs the entry point that has the shader's own name, with a thread for each pixel.
    pub(crate) fn for_each_pixel(&mut self, shader: &'static str, given: &[&dyn Bindings]) -> Result<()> {
        self.compute(shader, &[(shader, self.size.extend(1))], given)
    }

    /// Runs some of a shader's entry points in turn, each with at least so many threads, as one timed pass.
    pub(crate) fn compute(
        &mut self,
        shader: &'static str,
        steps: &[(&'static str, UVec3)],
        given: &[&dyn Bindings],
    ) -> Result<()> {
        let mut dispatches = Vec::with_capacity(steps.len());
        for &(function, threads) in steps {
            let pipeline = self.pipelines.compute(shader, function, &self.variant)?;
            dispatches.push((self.bind(&pipeline, given)?, pipeline, threads));
        }
        let timestamp_writes = self.timer.as_mut().and_then(|timer| timer.compute_pass(shader));
        let mut pass =
            self.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(shader), timestamp_writes });
        for (groups, pipeline, threads) in dispatches {
            pass.set_pipeline(&pipeline.inner);
            (0..).zip(&groups).for_each(|(index, group)| pass.set_bind_group(index, group.as_ref(), &[]));
            let [width, height, _] = pipeline.reflection.workgroup_size;
            pass.dispatch_workgroups(threads.x.div_ceil(width), threads.y.div_ceil(height), threads.z);
        }
        Ok(())
    }

    /// The bind groups that a pipeline uses, by index.
    pub(crate) fn bind<T>(&self, pipeline: &Pipeline<T>, given: &[&dyn Bindings]) -> Result<[Option<BindGroup>; 3]> {
        let entry = |(name, entry): &(String, wgpu::BindGroupLayoutEntry)| {
            let found = given.iter().find_map(|bindings| bindings.find(name)).or_else(|| self.scene.find(name));
            let resource = found.ok_or_else(|| RenderError::Shader(format!("nothing is bound to `{name}`")))?;
            Ok(wgpu::BindGroupEntry { binding: entry.binding, resource })
        };
        let entries = &pipeline.reflection.bindings.iter().map(entry).collect::<Result<Vec<_>>>()?;
        let layout = &pipeline.group_layout;
        let uses = |group: u32| pipeline.reflection.uses_group[group as usize];
        Ok([
            Some(self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })),
            self.scene.textures.bind_group().filter(|_| uses(TEXTURE_GROUP)).cloned(),
            self.tracer.filter(|_| uses(TRACER_GROUP)).cloned(),
        ])
    }
}
