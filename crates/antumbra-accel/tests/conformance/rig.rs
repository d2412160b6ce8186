use antumbra_accel::{Accel, Entry, MeshKey, Settings, Tracer};
use antumbra_data::{Mesh, Pose, Slot, shapes};
use antumbra_gpu::{Gpu, testing};
use glam::{DVec3, Mat3, Vec2, Vec3};
use wgpu::util::DeviceExt;

/// The host's shader, which follows the tracer's as plain text.
const HOST: &str = "
    @group(0) @binding(0) var<storage, read_write> words: array<vec4f>;

    fn accept_hit(slot: u32, triangle: u32, barycentrics: vec2f) -> bool {
        return (slot + triangle) % 2u == 0u && barycentrics.x < 0.5;
    }

    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3u) {
        if 2u * id.x >= arrayLength(&words) {
            return;
        }
        let ray = Ray(words[2u * id.x].xyz, words[2u * id.x + 1u].xyz, words[2u * id.x].w);
        let hit = closest_hit(ray);
        var scattered = filtered_ray(ray.origin, ray.direction, 0.0, ray.reach);
        scattered.is_coherent = false;
        let again = closest_filtered_hit(scattered);
        let agrees = again.slot == hit.slot && again.triangle == hit.triangle && any_filtered_hit(scattered) == occluded(ray);
        words[2u * id.x] = vec4f(select(f32(hit.slot), -1.0, hit.slot == NO_SLOT), f32(hit.triangle), hit.barycentrics);
        words[2u * id.x + 1u] = vec4f(hit.distance, f32(occluded(ray)), closest_cutout(ray).distance, f32(agrees));
    }";

const FILTERING_HOST: &str = "
    @group(0) @binding(0) var<storage, read_write> words: array<vec4f>;

    fn accept_filtered_hit(ray: FilteredRay, hit: Hit) -> bool {
        return hit.slot == ray.payload.x;
    }

    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3u) {
        if 2u * id.x < arrayLength(&words) {
            var filtered = filtered_ray(words[2u * id.x].xyz, words[2u * id.x + 1u].xyz, 0.0, words[2u * id.x].w);
            FILTER;
            let hit = closest_filtered_hit(filtered);
            filtered.is_coherent = false;
            let agrees = closest_filtered_hit(filtered).slot == hit.slot;
            words[2u * id.x] = vec4f(select(f32(hit.slot), -1.0, hit.slot == NO_SLOT), f32(hit.triangle), hit.barycentrics);
            words[2u * id.x + 1u] = vec4f(hit.distance, f32(any_filtered_hit(filtered)), 0.0, f32(agrees));
        }
    }";

/// `accept_hit` in [`HOST`].
pub(crate) fn accepts(hit: &Hit) -> bool {
    (hit.slot + hit.triangle).is_multiple_of(2) && hit.barycentrics.x < 0.5
}

/// In the world.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ray {
    pub(crate) origin: DVec3,
    pub(crate) direction: Vec3,
    pub(crate) reach: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub(crate) slot: u32,
    pub(crate) triangle: u32,
    pub(crate) barycentrics: Vec2,
    pub(crate) distance: f32,
}

pub(crate) struct Rig {
    pub(crate) gpu: Gpu,
    pub(crate) accel: Accel,
    pub(crate) tracer: Tracer,
    pub(crate) eye: DVec3,
    /// For each of the last rays, the distance that `closest_cutout` gave.
    pub(crate) cutout_distances: Vec<f32>,
    /// For each ray, statements that set up `filtered`. With any, that ray's closest hit is the answer, and its payload's x is the only slot
    /// whose cut-outs it accepts.
    pub(crate) filters: Vec<&'static str>,
}

pub(crate) const CUBE: MeshKey = MeshKey(0);

/// A unit cube, with a place of its own for each slot.
pub(crate) fn cube(slot: u32) -> Entry {
    Entry::new(Slot(slot), CUBE, Pose::new(Mat3::IDENTITY, place_of(slot)))
}

fn place_of(slot: u32) -> DVec3 {
    DVec3::new((slot % 100).into(), 0.0, (slot / 100).into()) * 2.0
}

/// Runs `test` on empty structures that have the mesh [`CUBE`], once for each tracer, and once more for the compute
/// tracer as GPUs run it: without packets.
pub(crate) fn with_each_tracer(test: impl Fn(&mut Rig)) {
    let gpu = testing::open();
    let mut bare = gpu.clone();
    (bare.device, bare.queue) = pollster::block_on(gpu.adapter.request_device(&Default::default())).unwrap();
    let querying = testing::has_ray_queries(&gpu).then_some((Tracer::RayQuery, &gpu));
    for (tracer, gpu) in [(Tracer::Compute, &gpu), (Tracer::Compute, &bare)].into_iter().chain(querying) {
        println!("with the {} tracer and {:?}", tracer.name(), gpu.device.features());
        let accel = Accel::new(&gpu.device, &gpu.queue, Settings::new(tracer)).unwrap();
        let mut rig = Rig {
            gpu: gpu.clone(),
            accel,
            tracer,
            eye: DVec3::ZERO,
            cutout_distances: Vec::new(),
            filters: Vec::new(),
        };
        rig.set_mesh(CUBE, &shapes::cuboid(Vec3::ONE).unwrap());
        test(&mut rig);
    }
}

impl Rig {
    pub(crate) fn set_mesh(&mut self, key: MeshKey, mesh: &Mesh) {
        self.accel.set_meshes([(key, Some(mesh))]).unwrap();
    }

    /// Builds, and waits for the GPU.
    pub(crate) fn frame(&mut self, movers: impl IntoIterator<Item = Entry>) {
        self.accel.build_static(self.eye).unwrap();
        self.gpu.queue.submit(self.accel.build_dynamic(&Vec::from_iter(movers)).unwrap());
        antumbra_gpu::wait(&self.gpu.device, None).unwrap();
    }

    /// Which of the first `slots` a ray finds at its [`cube`]'s place.
    pub(crate) fn casters(&mut self, slots: u32) -> Vec<u32> {
        let down =
            |slot| Ray { origin: place_of(slot) + DVec3::new(0.1, 5.0, 0.2), direction: Vec3::NEG_Y, reach: 9.0 };
        self.trace(&(0..slots).map(down).collect::<Vec<_>>()).into_iter().flatten().map(|hit| hit.slot).collect()
    }

    /// Each ray's closest hit. It also holds `occluded` to that.
    pub(crate) fn trace(&mut self, rays: &[Ray]) -> Vec<Option<Hit>> {
        let (Gpu { device, queue, .. }, origin) = (&self.gpu.clone(), self.accel.origin().position());
        let words = |ray: &Ray| [(ray.origin - origin).as_vec3().extend(ray.reach), ray.direction.extend(0.0)];
        let buffer = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(&rays.iter().map(words).collect::<Vec<_>>()),
            usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
        });
        let pipeline = self.pipeline();
        let own = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }],
        });
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &own, &[]);
        pass.set_bind_group(1, self.accel.bind_group(), &[]);
        pass.dispatch_workgroups(rays.len().div_ceil(64) as u32, 1, 1);
        drop(pass);
        queue.submit([encoder.finish()]);

        let answer = |[slot, triangle, u, v, distance, occluded, _, agrees]: [f32; 8]| {
            assert_eq!(agrees, 1.0, "a ray that is not coherent got another answer");
            assert_eq!(occluded == 1.0, slot >= 0.0, "`occluded` and `closest_hit` disagree");
            let barycentrics = Vec2::new(u, v);
            (slot >= 0.0).then_some(Hit { slot: slot as u32, triangle: triangle as u32, barycentrics, distance })
        };
        let answers: Vec<[f32; 8]> = antumbra_gpu::read_buffer(device, queue, &buffer).unwrap();
        self.cutout_distances = answers.iter().map(|it| it[6]).collect();
        answers.into_iter().map(answer).collect()
    }

    fn pipeline(&self) -> wgpu::ComputePipeline {
        let (device, mut shader) = (&self.gpu.device, self.accel.shader());
        shader.filters_by_ray = !self.filters.is_empty();
        let filters: String =
            (0..).zip(&self.filters).map(|(ray, filter)| format!("if id.x == {ray} {{ {filter} }}")).collect();
        let host = if shader.filters_by_ray { FILTERING_HOST.replace("FILTER;", &filters) } else { HOST.to_owned() };
        let ty = wgpu::BufferBindingType::Storage { read_only: false };
        let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let entries =
            &[wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }];
        let own = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        let bind_group_layouts = &[Some(&own), Some(&shader.layout(device))];
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
        let source = wgpu::ShaderSource::Wgsl((shader.wgsl(1) + &host).into());
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&device.create_pipeline_layout(&layout)),
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })
    }
}
