//! A compute shader with a thread for each ray, in front of one of our tracers.

use antumbra_accel::{Accel, Tracer};
use antumbra_gpu::{Gpu, buffer_with};
use glam::UVec2;
use wgpu::{BindGroup, Buffer, BufferBindingType, BufferUsages, ComputePipeline, ShaderRuntimeChecks};

use crate::Result;
use crate::race::Contender;
use crate::ray_sets::{Kind, Rays};

fn main_for(kind: Kind) -> String {
    let answer = match kind.wants_closest() {
        true => {
            "var hit = Hit(NO_SLOT, 0u, 0.0, vec2f());
            if input.t_max > 0.0 { hit = closest_filtered_hit(ray); }
            outputs[index] = vec4u(bitcast<u32>(hit.distance), hit.slot, hit.triangle, pack2x16unorm(hit.barycentrics));"
        }
        false => "outputs[index] = u32(input.t_max > 0.0 && any_filtered_hit(ray));",
    };
    let is_coherent = !matches!(kind, Kind::Bounce | Kind::ThirdBounce);
    format!(
        "fn accept_hit(slot: u32, triangle: u32, barycentrics: vec2f) -> bool {{ return is_solid(barycentrics); }}

        @compute @workgroup_size(8, 8)
        fn main(@builtin(global_invocation_id) id: vec3u) {{
            let index = index_of(id);
            let input = input_at(index);
            var ray = filtered_ray(input.origin, input.direction, 0.0, input.t_max);
            ray.is_coherent = {is_coherent};
            {answer}
        }}"
    )
}

pub(crate) struct Kernel {
    gpu: Gpu,
    pipeline: ComputePipeline,
    groups: [BindGroup; 2],
    outputs: Buffer,
    size: UVec2,
}

impl Kernel {
    pub(crate) fn new(gpu: &Gpu, accel: &mut Accel, rays: &Rays) -> Result<Self> {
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
        let source = wgpu::ShaderSource::Wgsl([shader.wgsl(1), rays.wgsl(), main_for(rays.kind)].concat().into());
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

        let (shared, inputs) = rays.buffers();
        let shared = buffer_with(device, bytemuck::bytes_of(&shared), BufferUsages::UNIFORM);
        let inputs = buffer_with(device, bytemuck::cast_slice(&inputs), BufferUsages::STORAGE);
        // No answer looks like this.
        let poison = vec![0xff; 4 * rays.kind.words() * rays.rays.len()];
        let outputs = buffer_with(device, &poison, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let entries = &[(0, &shared), (1, &inputs), (2, &outputs)]
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
        let own = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: own, entries });
        Ok(Self { gpu: gpu.clone(), pipeline, groups: [own, accel.bind_group().clone()], outputs, size: rays.size })
    }
}

impl Contender for Kernel {
    fn trace(&mut self) -> Result<f64> {
        let Gpu { device, queue, .. } = &self.gpu;
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        let queries = device.create_query_set(&descriptor);
        let resolved = buffer_with(device, &[0; 16], BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.write_timestamp(&queries, 0);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        (0..).zip(&self.groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
        pass.dispatch_workgroups(self.size.x / 8, self.size.y / 8, 1);
        drop(pass);
        encoder.write_timestamp(&queries, 1);
        encoder.resolve_query_set(&queries, 0..2, &resolved, 0);
        queue.submit([encoder.finish()]);
        let ticks = antumbra_gpu::read_buffer::<u64>(device, queue, &resolved)?;
        Ok((ticks[1] - ticks[0]) as f64 * f64::from(queue.get_timestamp_period()) / 1e6)
    }

    fn outputs(&self) -> Result<Vec<u32>> {
        Ok(antumbra_gpu::read_buffer(&self.gpu.device, &self.gpu.queue, &self.outputs)?)
    }
}
