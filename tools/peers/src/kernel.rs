//! A compute shader with a thread for each ray, in front of one of our tracers.

use antumbra_accel::{Accel, Tracer};
use antumbra_gpu::{Gpu, buffer_with};
use antumbra_timing::Timer;
use glam::UVec2;
use wgpu::{BindGroup, Buffer, BufferBindingType, BufferUsages, ComputePipeline, ShaderRuntimeChecks};

use crate::Result;
use crate::rays::{Contender, Rays};

const SHADOWS: &str = "
    @compute @workgroup_size(8, 8)
    fn main(@builtin(global_invocation_id) id: vec3u) {
        let index = id.y * u32(shared_by_all.w) + id.x;
        let ray = inputs[index];
        outputs[index] = u32(ray.w > 0.0 && occluded(Ray(ray.xyz, shared_by_all.xyz, ray.w)));
    }";

pub(crate) struct Kernel {
    gpu: Gpu,
    timer: Timer,
    pipeline: ComputePipeline,
    groups: [BindGroup; 2],
    outputs: Buffer,
    size: UVec2,
}

impl Kernel {
    pub(crate) fn shadows(gpu: &Gpu, accel: &mut Accel, rays: &Rays) -> Result<Self> {
        Self::over(gpu, accel, rays, (SHADOWS, 1))
    }

    /// `main` reads `inputs` and `shared_by_all`, and writes so many `words` of `outputs` for each ray.
    pub(crate) fn over(gpu: &Gpu, accel: &mut Accel, rays: &Rays, (main, words): (&str, usize)) -> Result<Self> {
        let (device, shader) = (&gpu.device, accel.shader());
        let storage = |read_only| BufferBindingType::Storage { read_only };
        let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        };
        let entries = &[(0, BufferBindingType::Uniform), (1, storage(true)), (2, storage(false))].map(entry);
        let own = &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        let bind_group_layouts = &[Some(own), Some(&shader.layout(device))];
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
        let source = wgpu::ShaderSource::Wgsl([&shader.wgsl(1), Rays::BINDINGS, main].concat().into());
        // The compute tracer keeps the checks that it has in the renderer. The driver's queries have none.
        let checks = match shader.tracer {
            Tracer::Compute => ShaderRuntimeChecks { force_loop_bounding: false, ..ShaderRuntimeChecks::checked() },
            _ => ShaderRuntimeChecks::unchecked(),
        };
        #[expect(unsafe_code)]
        // SAFETY: a tracer ends on the trees that `Accel` builds. Each buffer has room for each ray, and all rays are finite.
        let module = unsafe {
            device.create_shader_module_trusted(wgpu::ShaderModuleDescriptor { label: None, source }, checks)
        };
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&device.create_pipeline_layout(&layout)),
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });

        let shared = buffer_with(device, bytemuck::bytes_of(&rays.shared_by_all()), BufferUsages::UNIFORM);
        let inputs = buffer_with(device, bytemuck::cast_slice(&rays.inputs), BufferUsages::STORAGE);
        // No answer looks like this.
        let poison = vec![0xfe; 4 * words * rays.inputs.len()];
        let outputs = buffer_with(device, &poison, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let entries = &[(0, &shared), (1, &inputs), (2, &outputs)]
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
        let own = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: own, entries });
        let timer = Timer::new(device, &gpu.queue).ok_or("this adapter has no timestamps")?;
        Ok(Self {
            gpu: gpu.clone(),
            timer,
            pipeline,
            groups: [own, accel.bind_group().clone()],
            outputs,
            size: rays.size,
        })
    }
}

impl Contender for Kernel {
    fn trace(&mut self) -> Result<f64> {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let timestamp_writes = self.timer.compute_pass("rays");
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_pipeline(&self.pipeline);
        (0..).zip(&self.groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
        pass.dispatch_workgroups(self.size.x / 8, self.size.y / 8, 1);
        drop(pass);
        self.timer.end_frame(&mut encoder);
        antumbra_gpu::wait(&self.gpu.device, Some(self.gpu.queue.submit([encoder.finish()])))?;
        Ok(self.timer.finished().and_then(|times| times.milliseconds("rays")).ok_or("no time came back")?)
    }

    fn outputs(&self) -> Result<Vec<u32>> {
        Ok(antumbra_gpu::read_buffer(&self.gpu.device, &self.gpu.queue, &self.outputs)?)
    }
}
