use wgpu::{BindGroup, BindGroupLayout, BindingResource, BufferBindingType, ComputePass, ComputePipeline, Device};

/// The entry points of one module of plain WGSL, which share a bind group of buffers.
#[derive(Debug)]
pub struct Kernels<const N: usize> {
    device: Device,
    layout: BindGroupLayout,
    pipelines: [ComputePipeline; N],
}

/// A storage buffer that kernels only read.
pub const READ: BufferBindingType = BufferBindingType::Storage { read_only: true };
/// One that they write too.
pub const WRITTEN: BufferBindingType = BufferBindingType::Storage { read_only: false };

impl<const N: usize> Kernels<N> {
    /// A uniform among the `bindings` has a dynamic offset.
    pub fn new(
        device: &Device,
        wgsl: String,
        bindings: impl Iterator<Item = (u32, BufferBindingType)>,
        functions: [&str; N],
    ) -> Self {
        let label = functions.first().copied();
        let entry = |(binding, ty)| {
            let has_dynamic_offset = ty == BufferBindingType::Uniform;
            let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
            wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
        };
        let entries: &Vec<_> = &bindings.map(entry).collect();
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let descriptor =
            wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&layout)], immediate_size: 0 };
        let pipeline_layout = device.create_pipeline_layout(&descriptor);
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let pipelines = functions.map(|function| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(function),
                layout: Some(&pipeline_layout),
                module,
                entry_point: Some(function),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        Self { device: device.clone(), layout, pipelines }
    }

    /// In the order of their functions.
    pub fn pipelines(&self) -> &[ComputePipeline; N] {
        &self.pipelines
    }

    /// Each resource comes with its binding's number.
    pub fn bind<'a>(&self, resources: impl Iterator<Item = (u32, BindingResource<'a>)>) -> BindGroup {
        let entries: &Vec<_> =
            &resources.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &self.layout, entries })
    }
}

/// Dispatches so many workgroups or a few more, in rows of `row`, since no side of a dispatch may pass 65,535.
pub fn dispatch_in_rows(pass: &mut ComputePass, groups: u32, row: u32) {
    pass.dispatch_workgroups(groups.min(row), groups.div_ceil(row), 1);
}
