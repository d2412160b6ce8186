//! The least that a program can do to rebuild a TLAS with the wgpu that Antumbra uses.

use antumbra_gpu::{Gpu, buffer_with};
use wgpu::{AccelerationStructureFlags as Flags, AccelerationStructureUpdateMode as UpdateMode, Blas, Tlas};

pub(crate) struct BareTlas {
    gpu: Gpu,
    /// One triangle. What a BLAS holds makes no difference to the CPU's time.
    blas: Blas,
    tlas: Tlas,
}

impl BareTlas {
    pub(crate) fn new(gpu: &Gpu, max_instances: u32) -> Self {
        let (device, flags, update_mode) = (&gpu.device, Flags::PREFER_FAST_TRACE, UpdateMode::Build);
        let size = &wgpu::BlasTriangleGeometrySizeDescriptor {
            vertex_format: wgpu::VertexFormat::Float32x3,
            vertex_count: 3,
            index_format: None,
            index_count: None,
            flags: wgpu::AccelerationStructureGeometryFlags::OPAQUE,
        };
        let blas = device.create_blas(
            &wgpu::CreateBlasDescriptor { label: None, flags, update_mode },
            wgpu::BlasGeometrySizeDescriptors::Triangles { descriptors: vec![size.clone()] },
        );
        let vertex_buffer = &buffer_with(device, bytemuck::bytes_of(&glam::Vec3::AXES), wgpu::BufferUsages::BLAS_INPUT);
        let geometry = wgpu::BlasGeometries::TriangleGeometries(vec![wgpu::BlasTriangleGeometry {
            size,
            vertex_buffer,
            first_vertex: 0,
            vertex_stride: size_of::<glam::Vec3>() as u64,
            index_buffer: None,
            first_index: None,
            transform_buffer: None,
            transform_buffer_offset: None,
        }]);
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.build_acceleration_structures([&wgpu::BlasBuildEntry { blas: &blas, geometry }], []);
        gpu.queue.submit([encoder.finish()]);
        let tlas = device.create_tlas(&wgpu::CreateTlasDescriptor { label: None, max_instances, flags, update_mode });
        Self { gpu: gpu.clone(), blas, tlas }
    }

    pub(crate) fn build(&mut self, transforms: &[[f32; 12]]) {
        for ((place, transform), slot) in self.tlas[0..transforms.len()].iter_mut().zip(transforms).zip(0..) {
            *place = Some(wgpu::TlasInstance::new(&self.blas, *transform, slot, 1));
        }
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        encoder.build_acceleration_structures([], [&self.tlas]);
        self.gpu.queue.submit([encoder.finish()]);
    }
}
