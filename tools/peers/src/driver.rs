//! A driver's own acceleration structures, through wgpu 31, which has ray-tracing pipelines.

use antumbra_accel::Entry;
use antumbra_data::Mesh;
use antumbra_gpu::Gpu;
use wgpu31 as wgpu;
use wgpu31::util::DeviceExt;
use wgpu31::{AccelerationStructureFlags as Flags, Blas, Buffer, BufferUsages, CommandEncoder, Features, Tlas};

use crate::Result;
use crate::field::{Field, rows_of};

/// A second device on the same adapter.
pub(crate) struct Driver {
    pub(crate) device: wgpu::Device,
    queue: wgpu::Queue,
    meshes: Vec<Option<Blas>>,
}

impl Driver {
    pub(crate) fn new(gpu: &Gpu) -> Result<Self> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.flags = wgpu::InstanceFlags::empty();
        let adapters = pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(wgpu::Backends::VULKAN));
        let adapter = adapters.iter().find(|it| it.get_info().name == gpu.adapter.get_info().name);
        let adapter = adapter.ok_or("the adapter is not one of Vulkan's")?;
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: Features::EXPERIMENTAL_RAY_TRACING_PIPELINES
                | Features::PRIMITIVE_INDEX
                | Features::TIMESTAMP_QUERY
                | Features::TIMESTAMP_QUERY_INSIDE_ENCODERS,
            required_limits: adapter.limits(),
            #[expect(unsafe_code)]
            // SAFETY: wgpu asks this of anyone who traces rays, as its own checks of them may have holes.
            experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
            ..Default::default()
        }))?;
        Ok(Self { device, queue, meshes: Vec::new() })
    }

    /// Builds and compacts a BLAS for each mesh, and returns a TLAS of everything, built for fast tracing.
    pub(crate) fn build(&mut self, field: &Field) -> Result<Tlas> {
        let mut loose = Vec::new();
        self.run(|encoder| loose.extend(field.meshes.iter().map(|mesh| Some(self.blas(mesh.as_ref()?, encoder)))))?;
        loose.iter().flatten().for_each(|blas| blas.prepare_compaction_async(drop));
        self.run(|_| ())?;
        self.meshes = loose.iter().map(|blas| Some(self.queue.compact_blas(blas.as_ref()?))).collect();
        let tlas = self.tlas(&field.entries().copied().collect::<Vec<_>>(), Flags::PREFER_FAST_TRACE);
        self.run(|encoder| encoder.build_acceleration_structures([], [&tlas]))?;
        Ok(tlas)
    }

    fn blas(&self, mesh: &Mesh, encoder: &mut CommandEncoder) -> Blas {
        let positions: Vec<_> = mesh.vertices().iter().map(|vertex| vertex.position).collect();
        let vertex_buffer = &self.buffer(bytemuck::cast_slice(&positions), BufferUsages::BLAS_INPUT);
        let indices = self.buffer(bytemuck::cast_slice(mesh.triangles()), BufferUsages::BLAS_INPUT);
        let size = &wgpu::BlasTriangleGeometrySizeDescriptor {
            vertex_format: wgpu::VertexFormat::Float32x3,
            vertex_count: positions.len() as u32,
            index_format: Some(wgpu::IndexFormat::Uint32),
            index_count: Some(3 * mesh.triangles().len() as u32),
            flags: wgpu::AccelerationStructureGeometryFlags::OPAQUE,
        };
        let (flags, update_mode) =
            (Flags::PREFER_FAST_TRACE | Flags::ALLOW_COMPACTION, wgpu::AccelerationStructureUpdateMode::Build);
        let blas = &self.device.create_blas(
            &wgpu::CreateBlasDescriptor { label: None, flags, update_mode },
            wgpu::BlasGeometrySizeDescriptors::Triangles { descriptors: vec![size.clone()] },
        );
        let geometry = wgpu::BlasGeometries::TriangleGeometries(vec![wgpu::BlasTriangleGeometry {
            size,
            vertex_buffer,
            first_vertex: 0,
            vertex_stride: size_of::<glam::Vec3>() as u64,
            index_buffer: Some(&indices),
            first_index: Some(0),
            transform_buffer: None,
            transform_buffer_offset: None,
        }]);
        encoder.build_acceleration_structures([&wgpu::BlasBuildEntry { blas, geometry }], []);
        blas.clone()
    }

    /// A TLAS that holds `entries`, and has yet to be built.
    pub(crate) fn tlas(&self, entries: &[Entry], flags: Flags) -> Tlas {
        let (max_instances, update_mode) = (entries.len() as u32, wgpu::AccelerationStructureUpdateMode::Build);
        let mut tlas =
            self.device.create_tlas(&wgpu::CreateTlasDescriptor { label: None, max_instances, flags, update_mode });
        for (place, entry) in tlas[0..entries.len()].iter_mut().zip(entries) {
            let blas = self.meshes[entry.mesh.0 as usize].as_ref();
            *place = blas.map(|blas| wgpu::TlasInstance::from_blas_transformed(blas, rows_of(entry)));
            place.iter_mut().for_each(|instance| instance.custom_data = entry.slot.0);
        }
        tlas
    }

    pub(crate) fn buffer(&self, contents: &[u8], usage: BufferUsages) -> Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    /// The GPU's milliseconds for what is recorded.
    pub(crate) fn time(&self, record: impl FnOnce(&mut CommandEncoder)) -> Result<f64> {
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        let queries = self.device.create_query_set(&descriptor);
        let resolved = self.buffer(&[0; 16], BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        self.run(|encoder| {
            encoder.write_timestamp(&queries, 0);
            record(encoder);
            encoder.write_timestamp(&queries, 1);
            encoder.resolve_query_set(&queries, 0..2, &resolved, 0);
        })?;
        let ticks = self.read::<u64>(&resolved)?;
        Ok((ticks[1] - ticks[0]) as f64 * f64::from(self.queue.get_timestamp_period()) / 1e6)
    }

    pub(crate) fn read<T: bytemuck::Pod>(&self, buffer: &Buffer) -> Result<Vec<T>> {
        let readable = self.buffer(&vec![0; buffer.size() as usize], BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        self.run(|encoder| {
            encoder.copy_buffer_to_buffer(buffer, 0, &readable, 0, None);
            encoder.map_buffer_on_submit(&readable, wgpu::MapMode::Read, .., drop);
        })?;
        Ok(bytemuck::pod_collect_to_vec(&readable.get_mapped_range(..)?))
    }

    fn run(&self, record: impl FnOnce(&mut CommandEncoder)) -> Result<()> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(())
    }
}
