//! A driver's own traversal, through a ray-tracing pipeline. It has one TLAS for statics and movers, built for fast tracing.
//! Its shadow rays end at their first hit, and run no hit shader.

use std::rc::Rc;

use glam::UVec2;
use wgpu31 as wgpu;
use wgpu31::{BindGroup, Buffer, BufferUsages, RayTracingPipeline, Tlas};

use crate::Result;
use crate::driver::Driver;
use crate::race::Contender;
use crate::ray_sets::{Kind, Rays};

const ANY_HIT: &str = "
    var<ray_payload> is_blocked: u32;
    var<incoming_ray_payload> answer: u32;

    fn answer_for(input: Input) -> u32 {
        is_blocked = u32(input.t_max > 0.0);
        if input.t_max > 0.0 {
            let flags = RAY_FLAG_FORCE_OPAQUE | RAY_FLAG_TERMINATE_ON_FIRST_HIT | RAY_FLAG_SKIP_CLOSEST_HIT_SHADER;
            traceRay(tlas, RayDesc(flags, 0xffu, 0.0, input.t_max, input.origin, input.direction), &is_blocked);
        }
        return is_blocked;
    }

    @miss @incoming_payload(answer)
    fn miss() {
        answer = 0u;
    }

    @closest_hit @incoming_payload(answer)
    fn on_hit() {}";

const CLOSEST_HIT: &str = "
    var<ray_payload> found: vec4u;
    var<incoming_ray_payload> answer: vec4u;

    fn closest(input: Input, t_min: f32) -> vec4u {
        found = vec4u(bitcast<u32>(input.t_max), 0xffffffffu, 0u, 0u);
        if input.t_max > 0.0 {
            traceRay(tlas, RayDesc(RAY_FLAG_FORCE_OPAQUE, 0xffu, t_min, input.t_max, input.origin, input.direction), &found);
        }
        return found;
    }

    @miss @incoming_payload(answer)
    fn miss() {
        answer.y = 0xffffffffu;
    }

    @closest_hit @incoming_payload(answer)
    fn on_hit(
        @builtin(ray_t_current_max) t: f32,
        @builtin(instance_custom_data) slot: u32,
        @builtin(primitive_index) triangle: u32,
        @builtin(hit_barycentrics) barycentrics: vec2f,
    ) {
        answer = vec4u(bitcast<u32>(t), slot, triangle, pack2x16unorm(barycentrics));
    }";

/// naga 31 gives an any-hit shader no way to ignore a hit, so a ray that meets a hole starts again behind it.
const ALPHA_TESTED: &str = "
    fn answer_for(input: Input) -> u32 {
        var hit = closest(input, 0.0);
        while hit.y != 0xffffffffu && !is_solid(unpack2x16unorm(hit.w)) {
            hit = closest(input, bitcast<f32>(hit.x + 1u));
        }
        return u32(hit.y != 0xffffffffu);
    }";

const LAUNCH: &str = "
    @group(0) @binding(3) var tlas: acceleration_structure;

    @ray_generation
    fn launch(@builtin(ray_invocation_id) id: vec3u) {
        outputs[index_of(id)] = answer_for(input_at(index_of(id)));
    }";

pub(crate) struct Pipeline {
    driver: Rc<Driver>,
    pipeline: RayTracingPipeline,
    group: BindGroup,
    outputs: Buffer,
    size: UVec2,
}

impl Pipeline {
    pub(crate) fn new(driver: Rc<Driver>, tlas: &Tlas, rays: &Rays) -> Self {
        let (shaders, answer) = match rays.kind {
            Kind::Empty | Kind::Shadow => (ANY_HIT, ""),
            Kind::AlphaTested => (CLOSEST_HIT, ALPHA_TESTED),
            _ => (CLOSEST_HIT, "fn answer_for(input: Input) -> vec4u { return closest(input, 0.0); }"),
        };
        let enable = "enable wgpu_ray_tracing_pipeline;\nenable primitive_index;";
        let source = wgpu::ShaderSource::Wgsl([enable, &rays.wgsl(), shaders, answer, LAUNCH].concat().into());
        let device = &driver.device;
        let (descriptor, checks) =
            (wgpu::ShaderModuleDescriptor { label: None, source }, wgpu::ShaderRuntimeChecks::unchecked());
        #[expect(unsafe_code)]
        // SAFETY: each turn of the one loop moves a ray onward, each buffer has an item for each ray, and all rays are finite.
        let module = &unsafe { device.create_shader_module_trusted(descriptor, checks) };
        let stage =
            |name| wgpu::RayTracingStage { module, entry_point: Some(name), compilation_options: Default::default() };
        let hit_group =
            wgpu::RayTracingIntersectionDescriptor::Triangle { closest_hit: stage("on_hit"), any_hit: None };
        let pipeline = device.create_ray_tracing_pipeline(&wgpu::RayTracingPipelineDescriptor {
            label: None,
            layout: None,
            ray_generation: stage("launch"),
            miss: stage("miss"),
            intersections: &[hit_group],
            max_recursion_depth: 1,
            cache: None,
        });

        let (shared, inputs) = rays.buffers();
        let shared = driver.buffer(bytemuck::bytes_of(&shared), BufferUsages::UNIFORM);
        let inputs = driver.buffer(bytemuck::cast_slice(&inputs), BufferUsages::STORAGE);
        let poison = vec![0xff; 4 * rays.kind.words() * rays.rays.len()];
        let outputs = driver.buffer(&poison, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let resources =
            [&shared, &inputs, &outputs].map(Buffer::as_entire_binding).into_iter().chain([tlas.as_binding()]);
        let entries: &Vec<_> =
            &(0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let layout = &pipeline.get_bind_group_layout(0);
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
        Self { driver, pipeline, group, outputs, size: rays.size }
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
