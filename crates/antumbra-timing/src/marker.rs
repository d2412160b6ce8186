//! Marker passes: one invocation that reads what a build writes, so that the GPU must order it against the build.

use wgpu::{BindGroup, Buffer, ComputePipeline, Device, Tlas};

/// What a build writes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Built<'a> {
    /// A TLAS. It must have been built before, if only empty.
    Tlas(&'a Tlas),
    /// A storage buffer, such as one that holds a BVH.
    Buffer(&'a Buffer),
}

const READ_TLAS: &str = "
    enable wgpu_ray_query;
    @group(0) @binding(0) var built: acceleration_structure;
    @group(0) @binding(1) var<storage, read_write> sink: u32;
    @compute @workgroup_size(1) fn marker() {
        var query: ray_query;
        rayQueryInitialize(&query, built, RayDesc(RAY_FLAG_TERMINATE_ON_FIRST_HIT, 0xffu, 0.0, 1e-6, vec3f(), vec3f(1.0)));
        rayQueryProceed(&query);
        sink = rayQueryGetCommittedIntersection(&query).kind;
    }";

const READ_BUFFER: &str = "
    @group(0) @binding(0) var<storage> built: u32;
    @group(0) @binding(1) var<storage, read_write> sink: u32;
    @compute @workgroup_size(1) fn marker() { sink = built; }";

/// The pipelines, each made when it is first needed.
#[derive(Debug, Default)]
pub(crate) struct Markers {
    pipelines: [Option<(ComputePipeline, Buffer)>; 2],
}

impl Markers {
    pub(crate) fn reading(&mut self, device: &Device, built: Built<'_>) -> (ComputePipeline, BindGroup) {
        let (index, source, resource) = match built {
            Built::Tlas(tlas) => (0, READ_TLAS, tlas.as_binding()),
            Built::Buffer(buffer) => {
                let first_word = wgpu::BufferBinding { buffer, offset: 0, size: wgpu::BufferSize::new(4) };
                (1, READ_BUFFER, wgpu::BindingResource::Buffer(first_word))
            }
        };
        let (pipeline, sink) = self.pipelines[index].get_or_insert_with(|| create(device, source));
        let entries = [(0, resource), (1, sink.as_entire_binding())];
        let entries = &entries.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        let layout = &pipeline.get_bind_group_layout(0);
        (
            pipeline.clone(),
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("marker"), layout, entries }),
        )
    }
}

fn create(device: &Device, source: &str) -> (ComputePipeline, Buffer) {
    let label = Some("marker");
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let usage = wgpu::BufferUsages::STORAGE;
    (pipeline, device.create_buffer(&wgpu::BufferDescriptor { label, size: 4, usage, mapped_at_creation: false }))
}
