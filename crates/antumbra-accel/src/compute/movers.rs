//! Records `build_movers.wgsl`, which builds the dynamic tree on the GPU.

use antumbra_gpu::{GpuError, GrowingBuffer, Pages, Uploader, buffer_with};
use antumbra_shaders::constants::movers::{FAN, FEW, ROW, WORKGROUP};
use wgpu::{BindGroup, BindGroupLayout, Buffer, BufferBindingType, BufferUsages, CommandEncoder, ComputePipeline};
use wgpu::{Device, Queue};

/// Merging 2²⁴ keys takes twelve.
const LEVELS: u32 = 12;
/// The alignment that any device accepts for a uniform.
const LEVEL_STRIDE: u32 = 256;
/// The binding that follows those of the file itself.
const NODES: u32 = 5;

fn wgsl(pages: Pages) -> String {
    antumbra_shaders::movers_build()
        + &pages.declarations([0, NODES], "storage, read_write", "nodes", "BvhNode")
        + &pages.reader("node_at(index: u32) -> BvhNode", "nodes", "")
}

#[derive(Debug)]
pub(super) struct MoverBuilder {
    /// Of the nodes. It writes only to the first, and reads meshes' roots from any.
    pub(super) pages: Pages,
    device: Device,
    layout: BindGroupLayout,
    pipelines: [ComputePipeline; 5],
    levels: Buffer,
    header: Buffer,
    keys: GrowingBuffer,
    boxes: GrowingBuffer,
    /// With the nodes and the instances that it binds.
    bound: Option<([Buffer; 2], BindGroup)>,
}

impl MoverBuilder {
    pub(super) fn new(device: &Device, queue: &Queue, capacity: u32, pages: Pages) -> Result<Self, GpuError> {
        let label = Some("dynamic TLAS");
        let entry = |binding| {
            let is_level = binding == 0;
            let ty =
                if is_level { BufferBindingType::Uniform } else { BufferBindingType::Storage { read_only: false } };
            let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: is_level, min_binding_size: None };
            wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
        };
        let entries: &Vec<_> = &(0..NODES).chain(pages.numbers(NODES)).map(entry).collect();
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let descriptor =
            wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&layout)], immediate_size: 0 };
        let pipeline_layout = device.create_pipeline_layout(&descriptor);
        let source = wgpu::ShaderSource::Wgsl(wgsl(pages).into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let pipelines = ["prepare", "encode", "merge", "raise_pyramid", "link"].map(|function| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(function),
                layout: Some(&pipeline_layout),
                module,
                entry_point: Some(function),
                compilation_options: Default::default(),
                cache: None,
            })
        });

        let levels: Vec<_> = (0..LEVELS).map(|level| [level; LEVEL_STRIDE as usize / 4]).collect();
        let scratch = |label, bytes: u64| {
            let mut buffer = GrowingBuffer::new(device, queue, label, BufferUsages::STORAGE);
            buffer.reserve(bytes).map(|()| buffer)
        };
        Ok(Self {
            pages,
            device: device.clone(),
            layout,
            pipelines,
            levels: buffer_with(device, bytemuck::cast_slice(levels.as_flattened()), BufferUsages::UNIFORM),
            header: buffer_with(device, &[0; 28], BufferUsages::STORAGE | BufferUsages::COPY_DST),
            keys: scratch("the movers' keys", 2 * 8 * u64::from(capacity))?,
            boxes: scratch("the movers' boxes", 32 * u64::from(capacity + capacity / (FAN - 1)))?,
            bound: None,
        })
    }

    /// Builds over the first `count` instances, which are [raw](super::leaves::Instance::raw). Returns the bytes uploaded.
    pub(super) fn record(
        &mut self,
        count: u32,
        nodes_and_instances: [&Buffer; 2],
        uploader: &mut Uploader,
        encoder: &mut CommandEncoder,
    ) -> u64 {
        let uploaded = uploader.write(encoder, &self.header, 0, &[count, 0, 0, 0, 0, 0, 0]);
        let group = self.bind(nodes_and_instances);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        let [prepare, encode, merge, raise_pyramid, link] = &self.pipelines;
        let mut run = |pipeline, level: u32, threads: u32| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &[level * LEVEL_STRIDE]);
            pass.dispatch_workgroups(threads.min(ROW).div_ceil(WORKGROUP), threads.div_ceil(ROW), 1);
        };
        run(prepare, 0, count);
        run(encode, 0, count);
        (0..).take_while(|&level| 4_u32.pow(level) < count).for_each(|level| run(merge, level, count));
        let layers = (0..).map(|level| (level, count / FAN.pow(level))).take_while(|&(_, length)| length > FEW);
        layers.for_each(|(level, length)| run(raise_pyramid, level, length / FAN));
        run(link, 0, count);
        uploaded
    }

    fn bind(&mut self, buffers @ [nodes, instances]: [&Buffer; 2]) -> BindGroup {
        self.bound.take_if(|(bound, _)| bound.each_ref() != buffers);
        let create = || {
            let level = wgpu::BufferBinding { buffer: &self.levels, offset: 0, size: wgpu::BufferSize::new(16) };
            let storage = [&self.header, instances, self.keys.buffer(), self.boxes.buffer()];
            let resources =
                [wgpu::BindingResource::Buffer(level)].into_iter().chain(storage.map(Buffer::as_entire_binding));
            let numbered = (0..).zip(resources).chain(self.pages.numbers(NODES).zip(self.pages.resources(nodes)));
            let entries: &Vec<_> =
                &numbered.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
            let descriptor = wgpu::BindGroupDescriptor { label: Some("dynamic TLAS"), layout: &self.layout, entries };
            (buffers.map(Buffer::clone), self.device.create_bind_group(&descriptor))
        };
        self.bound.get_or_insert_with(create).1.clone()
    }

    pub(super) fn memory_bytes(&self) -> u64 {
        [&self.levels, &self.header, self.keys.buffer(), self.boxes.buffer()].map(Buffer::size).iter().sum()
    }
}
