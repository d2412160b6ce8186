//! The ray-query tracer's structures, which the driver builds.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use antumbra_data::Anchor;
use antumbra_gpu::{GpuError, buffer_with};
use wgpu::{AccelerationStructureFlags as Flags, AccelerationStructureUpdateMode as UpdateMode};
use wgpu::{BindingResource, Blas, CommandEncoder, Device, Queue, Tlas, TlasInstance};

use crate::records::Estimates;
use crate::shader::Binding;
use crate::structures::Structures;
use crate::{Entry, Geometry, MeshKey, Settings, Structure, instance_record_bytes};

#[derive(Debug)]
pub(crate) struct DriverStructures {
    device: Device,
    queue: Queue,
    compaction: bool,
    is_on_metal: bool,
    record_bytes: u64,
    estimates: Estimates,
    /// Each mesh's BLAS and its number of triangles, by key.
    meshes: Vec<Option<(Blas, usize)>>,
    triangles: usize,
    /// The meshes that wait for compaction, and whether the driver has answered for each.
    compacting: Vec<(MeshKey, Arc<AtomicBool>)>,
    static_tlas: TopLevel,
    dynamic_tlas: TopLevel,
}

/// A TLAS, and how many of its entries are filled.
#[derive(Debug)]
struct TopLevel {
    tlas: Tlas,
    filled: usize,
}

impl TopLevel {
    fn new(device: &Device, label: &str, capacity: usize) -> Result<Self, GpuError> {
        let maximum = device.limits().max_tlas_instance_count;
        GpuError::check_limit(
            format_args!("instances in the {label} on this adapter"),
            capacity as u64,
            maximum.into(),
        )?;
        let tlas = device.create_tlas(&wgpu::CreateTlasDescriptor {
            label: Some(label),
            max_instances: capacity.max(1) as u32,
            flags: Flags::PREFER_FAST_TRACE,
            update_mode: UpdateMode::Build,
        });
        Ok(Self { tlas, filled: 0 })
    }

    fn capacity(&self) -> usize {
        self.tlas.get().len()
    }

    fn build(
        &mut self,
        (entries, origin): (&[Entry], Anchor),
        meshes: &[Option<(Blas, usize)>],
        encoder: &mut CommandEncoder,
    ) {
        let instance = |entry: &Entry| {
            let (blas, _) = meshes[entry.mesh.index()].as_ref()?;
            let translation = entry.pose.translation_from(origin);
            let rows = [0, 1, 2].map(|row| entry.pose.basis.row(row).extend(translation[row]).to_array());
            Some(TlasInstance::new(blas, bytemuck::cast(rows), entry.slot.0, 1 << entry.flags()))
        };
        // A shorter list blanks the old one's tail, or what was despawned would keep its shadow.
        for (index, place) in self.tlas[0..entries.len().max(self.filled)].iter_mut().enumerate() {
            *place = entries.get(index).and_then(instance);
        }
        self.filled = entries.len();
        encoder.build_acceleration_structures([], [&self.tlas]);
    }
}

impl DriverStructures {
    pub(crate) fn new(device: &Device, queue: &Queue, settings: Settings) -> Result<Self, GpuError> {
        let dynamic_tlas = TopLevel::new(device, "dynamic TLAS", settings.dynamic_capacity as usize)?;
        // wgpu refuses to bind a TLAS that was never built, and a marker pass binds this one before its first build.
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.build_acceleration_structures([], [&dynamic_tlas.tlas]);
        queue.submit([encoder.finish()]);
        let adapter = device.adapter_info();
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            compaction: settings.compacts_on(&device.adapter_info()),
            record_bytes: instance_record_bytes(adapter.backend),
            estimates: Estimates::of(&adapter),
            meshes: Vec::new(),
            triangles: 0,
            is_on_metal: device.adapter_info().backend == wgpu::Backend::Metal,
            compacting: Vec::new(),
            static_tlas: TopLevel::new(device, "static TLAS", 0)?,
            dynamic_tlas,
        })
    }

    /// Records a new BLAS's build, and returns it with the bytes uploaded.
    fn build_blas(&self, mesh: &Geometry, flags: Flags, encoder: &mut CommandEncoder) -> Result<(Blas, u64), GpuError> {
        let maximum = self.device.limits().max_blas_primitive_count;
        GpuError::check_limit("triangles in one mesh on this adapter", mesh.triangles.len() as u64, maximum.into())?;
        let positions = mesh.positions();
        let [vertices, indices] = [bytemuck::cast_slice(&positions), bytemuck::cast_slice(mesh.triangles)]
            .map(|contents| buffer_with(&self.device, contents, wgpu::BufferUsages::BLAS_INPUT));
        let size = wgpu::BlasTriangleGeometrySizeDescriptor {
            vertex_format: wgpu::VertexFormat::Float32x3,
            vertex_count: positions.len() as u32,
            index_format: Some(wgpu::IndexFormat::Uint32),
            index_count: Some(3 * mesh.triangles.len() as u32),
            flags: wgpu::AccelerationStructureGeometryFlags::OPAQUE,
        };
        let blas = self.device.create_blas(
            &wgpu::CreateBlasDescriptor { label: Some("mesh"), flags, update_mode: UpdateMode::Build },
            wgpu::BlasGeometrySizeDescriptors::Triangles { descriptors: vec![size.clone()] },
        );
        let geometry = wgpu::BlasGeometries::TriangleGeometries(vec![wgpu::BlasTriangleGeometry {
            size: &size,
            vertex_buffer: &vertices,
            first_vertex: 0,
            vertex_stride: size_of::<glam::Vec3>() as u64,
            index_buffer: Some(&indices),
            first_index: Some(0),
            transform_buffer: None,
            transform_buffer_offset: None,
        }]);
        encoder.build_acceleration_structures([&wgpu::BlasBuildEntry { blas: &blas, geometry }], []);
        Ok((blas, vertices.size() + indices.size()))
    }

    /// On Metal, wgpu 30 puts no barrier between a BLAS's build and that of a TLAS which reads it (wgpu #9215).
    fn finish_earlier_builds(&self) -> Result<(), GpuError> {
        if self.is_on_metal { antumbra_gpu::wait(&self.device, None) } else { Ok(()) }
    }
}

impl Structures for DriverStructures {
    fn add_meshes(&mut self, meshes: &[(MeshKey, Geometry)]) -> Result<u64, GpuError> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let flags = Flags::PREFER_FAST_TRACE | if self.compaction { Flags::ALLOW_COMPACTION } else { Flags::empty() };
        let built =
            meshes.iter().map(|(_, mesh)| self.build_blas(mesh, flags, &mut encoder)).collect::<Result<Vec<_>, _>>()?;
        self.queue.submit([encoder.finish()]);
        let mut uploaded = 0;
        for (&(key, mesh), (blas, bytes)) in meshes.iter().zip(built) {
            if self.compaction {
                let answered = Arc::new(AtomicBool::new(false));
                self.compacting.push((key, Arc::clone(&answered)));
                blas.prepare_compaction_async(move |_| answered.store(true, Ordering::Release));
            }
            self.meshes.resize(self.meshes.len().max(key.index() + 1), None);
            self.meshes[key.index()] = Some((blas, mesh.triangles.len()));
            self.triangles += mesh.triangles.len();
            uploaded += bytes;
        }
        Ok(uploaded)
    }

    /// wgpu cannot refit. A new BLAS, unlike a rebuilt one, leaves a TLAS that holds the old one fit to be bound, as it is
    /// by the marker pass before its build.
    fn reshape_meshes(
        &mut self,
        meshes: &[(MeshKey, Geometry)],
        encoder: &mut CommandEncoder,
    ) -> Result<u64, GpuError> {
        let mut uploaded = 0;
        for &(key, mesh) in meshes {
            let (blas, bytes) = self.build_blas(&mesh, Flags::PREFER_FAST_BUILD, encoder)?;
            self.meshes[key.index()] = Some((blas, mesh.triangles.len()));
            self.compacting.retain(|(other, _)| *other != key);
            uploaded += bytes;
        }
        Ok(uploaded)
    }

    fn remove_mesh(&mut self, mesh: MeshKey) {
        if let Some((_, triangles)) = self.meshes.get_mut(mesh.index()).and_then(Option::take) {
            self.triangles -= triangles;
            self.compacting.retain(|(key, _)| *key != mesh);
        }
    }

    fn triangle_count(&self, mesh: MeshKey) -> Option<usize> {
        Some(self.meshes.get(mesh.index())?.as_ref()?.1)
    }

    fn compact(&mut self) -> Vec<MeshKey> {
        // Each compaction forces a rebuild of the static TLAS, so all wait for the last.
        if !self.compacting.iter().all(|(_, answered)| answered.load(Ordering::Acquire)) {
            return Vec::new();
        }
        let compact = |(key, _): (MeshKey, _)| {
            let (blas, _) = self.meshes[key.index()].as_mut().filter(|(blas, _)| blas.ready_for_compaction())?;
            *blas = self.queue.compact_blas(blas);
            Some(key)
        };
        self.compacting.drain(..).filter_map(compact).collect()
    }

    fn is_compacting(&self) -> bool {
        !self.compacting.is_empty()
    }

    fn build_static(&mut self, entries: &[Entry], origin: Anchor) -> Result<u64, GpuError> {
        self.finish_earlier_builds()?;
        // A build costs by capacity, so the TLAS is kept near the size of its contents.
        if !(entries.len()..=2 * entries.len()).contains(&self.static_tlas.capacity()) {
            let roomy = (entries.len() * 9 / 8).min(self.device.limits().max_tlas_instance_count as usize);
            self.static_tlas = TopLevel::new(&self.device, "static TLAS", roomy.max(entries.len()))?;
        }
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.static_tlas.build((entries, origin), &self.meshes, &mut encoder);
        self.queue.submit([encoder.finish()]);
        Ok(entries.len() as u64 * self.record_bytes)
    }

    fn build_dynamic(
        &mut self,
        entries: &[Entry],
        origin: Anchor,
        encoder: &mut CommandEncoder,
    ) -> Result<u64, GpuError> {
        self.finish_earlier_builds()?;
        self.dynamic_tlas.build((entries, origin), &self.meshes, encoder);
        Ok(entries.len() as u64 * self.record_bytes)
    }

    fn dynamic_structure(&self) -> Structure<'_> {
        Structure::Tlas(&self.dynamic_tlas.tlas)
    }

    fn resource(&self, binding: Binding) -> BindingResource<'_> {
        if binding == Binding::StaticTlas { &self.static_tlas } else { &self.dynamic_tlas }.tlas.as_binding()
    }

    fn memory_bytes(&self) -> u64 {
        let entries = self.static_tlas.capacity() + self.dynamic_tlas.capacity();
        (entries as f64 * self.estimates.tlas_entry + self.triangles as f64 * self.estimates.blas_triangle) as u64
    }
}
