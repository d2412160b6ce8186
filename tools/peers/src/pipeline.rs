//! A driver's own traversal, through a ray-tracing pipeline. It gets every advantage: one TLAS for statics and movers,
//! built for fast tracing, and opaque rays that end at their first hit and run no hit shader.

use glam::UVec2;
use wgpu31 as wgpu;
use wgpu31::{BindGroup, Buffer, BufferUsages, RayTracingPipeline};

use crate::Result;
use crate::driver::Driver;
use crate::field::Field;
use crate::rays::{Contender, Rays};

const SHADERS: &str = "
    @group(0) @binding(3) var tlas: acceleration_structure;
    var<ray_payload> is_blocked: u32;
    var<incoming_ray_payload> answer: u32;

    @ray_generation
    fn launch(@builtin(ray_invocation_id) id: vec3u) {
        let index = id.y * u32(shared_by_all.w) + id.x;
        let ray = inputs[index];
        is_blocked = u32(ray.w > 0.0);
        if ray.w > 0.0 {
            let flags = RAY_FLAG_FORCE_OPAQUE | RAY_FLAG_TERMINATE_ON_FIRST_HIT | RAY_FLAG_SKIP_CLOSEST_HIT_SHADER;
            traceRay(tlas, RayDesc(flags, 0xffu, 0.0, ray.w, ray.xyz, shared_by_all.xyz), &is_blocked);
        }
        outputs[index] = is_blocked;
    }

    @miss @incoming_payload(answer)
    fn miss() {
        answer = 0u;
    }

    @closest_hit @incoming_payload(answer)
    fn skipped() {}";

pub(crate) struct Pipeline {
    driver: Driver,
    pipeline: RayTracingPipeline,
    group: BindGroup,
    outputs: Buffer,
    size: UVec2,
}

impl Pipeline {
    pub(crate) fn new(driver: Driver, field: &Field, rays: &Rays) -> Result<Self> {
        let entries: Vec<_> = field.entries().copied().collect();
        let (device, tlas) =
            (&driver.device, driver.tlas(&entries, wgpu::AccelerationStructureFlags::PREFER_FAST_TRACE));
        driver.time(|encoder| encoder.build_acceleration_structures([], [&tlas]))?;

        let source =
            wgpu::ShaderSource::Wgsl(["enable wgpu_ray_tracing_pipeline;", Rays::BINDINGS, SHADERS].concat().into());
        let (descriptor, checks) =
            (wgpu::ShaderModuleDescriptor { label: None, source }, wgpu::ShaderRuntimeChecks::unchecked());
        #[expect(unsafe_code)]
        // SAFETY: the shaders have no loop, each buffer has an item for each ray, and all rays are finite.
        let module = &unsafe { device.create_shader_module_trusted(descriptor, checks) };
        let stage =
            |name| wgpu::RayTracingStage { module, entry_point: Some(name), compilation_options: Default::default() };
        let hit_group =
            wgpu::RayTracingIntersectionDescriptor::Triangle { closest_hit: stage("skipped"), any_hit: None };
        let pipeline = device.create_ray_tracing_pipeline(&wgpu::RayTracingPipelineDescriptor {
            label: None,
            layout: None,
            ray_generation: stage("launch"),
            miss: stage("miss"),
            intersections: &[hit_group],
            max_recursion_depth: 1,
            cache: None,
        });

        let shared = driver.buffer(bytemuck::bytes_of(&rays.shared_by_all()), BufferUsages::UNIFORM);
        let inputs = driver.buffer(bytemuck::cast_slice(&rays.inputs), BufferUsages::STORAGE);
        let outputs = driver.buffer(&vec![0xfe; 4 * rays.inputs.len()], BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let resources =
            [&shared, &inputs, &outputs].map(Buffer::as_entire_binding).into_iter().chain([tlas.as_binding()]);
        let entries: &Vec<_> =
            &(0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let layout = &pipeline.get_bind_group_layout(0);
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
        Ok(Self { driver, pipeline, group, outputs, size: rays.size })
    }
}

impl Contender for Pipeline {
    fn trace(&mut self) -> Result<f64> {
        self.driver.time(|encoder| {
            let mut pass = encoder.begin_ray_tracing_pass(&wgpu::RayTracingPassDescriptor { label: None });
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &self.group, &[]);
            pass.trace_rays(self.size.x, self.size.y, 1);
        })
    }

    fn outputs(&self) -> Result<Vec<u32>> {
        self.driver.read(&self.outputs)
    }
}
