//! The ray-query tracer's structures, which the driver builds.

mod estimates;
mod masks;
mod mesh;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use antumbra_data::Anchor;
use antumbra_gpu::{GpuError, buffer_with};
use wgpu::{AccelerationStructureFlags as Flags, AccelerationStructureUpdateMode as UpdateMode};
use wgpu::{BindingResource, Buffer, BufferUsages, CommandEncoder, Device, Queue, Tlas, TlasInstance};

use self::estimates::Estimates;
pub use self::estimates::instance_record_bytes;
use self::masks::Masks;
use self::mesh::{DriverMesh, Triangles};
use crate::shader::{Binding, Splits};
use crate::structures::{StaticContents, Structures, Timed};
use crate::{AccelError, Entry, Geometry, GpuMovers, GpuShape, GpuVertices, MeshKey, Settings, Structure};

#[derive(Debug)]
pub(crate) struct DriverStructures {
    device: Device,
    queue: Queue,
    compaction: bool,
    is_on_metal: bool,
    record_bytes: u64,
    estimates: Estimates,
    /// By key.
    meshes: Vec<Option<DriverMesh>>,
    /// Each one's indices, and how many vertices it has.
    deformables: HashMap<MeshKey, (Buffer, u32)>,
    masks: Masks,
    /// Whether any mesh has had several parts.
    has_parts: bool,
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

    /// wgpu refuses to bind a TLAS that was never built, and a marker pass binds this one before its first build.
    fn dynamic(device: &Device, queue: &Queue, capacity: usize) -> Result<Self, GpuError> {
        let empty = Self::new(device, "dynamic TLAS", capacity)?;
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.build_acceleration_structures([], [&empty.tlas]);
        queue.submit([encoder.finish()]);
        Ok(empty)
    }

    fn capacity(&self) -> usize {
        self.tlas.get().len()
    }

    /// Returns how many entries it has: one for each part of each entry's mesh.
    fn build(
        &mut self,
        (entries, origin): (&[Entry], Anchor),
        meshes: &[Option<DriverMesh>],
        encoder: &mut CommandEncoder,
    ) -> u64 {
        let (mut filled, capacity) = (0, self.capacity());
        let places = &mut self.tlas[0..capacity];
        for entry in entries {
            let translation = entry.pose.translation_from(origin);
            let rows = [0, 1, 2].map(|row| entry.pose.basis.row(row).extend(translation[row]).to_array());
            for blas in meshes[entry.mesh.index()].iter().flat_map(|mesh| &mesh.parts) {
                places[filled] =
                    Some(TlasInstance::new(blas, bytemuck::cast(rows), entry.slot.0, Masks::for_driver(entry)));
                filled += 1;
            }
        }
        // A shorter list blanks the old one's tail, or what was despawned would keep its shadow.
        places[filled..self.filled.max(filled)].fill(None);
        self.filled = filled;
        encoder.build_acceleration_structures([], [&self.tlas]);
        filled as u64
    }
}

impl DriverStructures {
    pub(crate) fn new(device: &Device, queue: &Queue, settings: Settings) -> Result<Self, GpuError> {
        let dynamic_tlas = TopLevel::dynamic(device, queue, settings.dynamic_capacity as usize)?;
        let adapter = device.adapter_info();
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            compaction: settings.compacts_on(&device.adapter_info()),
            record_bytes: instance_record_bytes(adapter.backend),
            estimates: Estimates::of(&adapter),
            meshes: Vec::new(),
            deformables: HashMap::new(),
            masks: Masks::new(device, queue),
            has_parts: false,
            triangles: 0,
            is_on_metal: device.adapter_info().backend == wgpu::Backend::Metal,
            compacting: Vec::new(),
            static_tlas: TopLevel::new(device, "static TLAS", 0)?,
            dynamic_tlas,
        })
    }

    fn put(&mut self, key: MeshKey, mesh: DriverMesh) {
        self.has_parts |= mesh.parts.len() > 1;
        self.triangles += mesh.triangle_count;
        self.meshes.resize(self.meshes.len().max(key.index() + 1), None);
        self.triangles -= self.meshes[key.index()].replace(mesh).map_or(0, |old| old.triangle_count);
    }

    fn count_parts(&self, entries: &[Entry]) -> usize {
        let parts = |entry: &Entry| self.meshes[entry.mesh.index()].as_ref().map_or(0, |mesh| mesh.parts.len());
        if self.has_parts { entries.iter().map(parts).sum() } else { entries.len() }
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
        let built: Vec<_> =
            meshes.iter().map(|(_, mesh)| DriverMesh::build(&self.device, mesh, flags, &mut encoder)).collect();
        self.queue.submit([encoder.finish()]);
        let mut uploaded = 0;
        for (&(key, _), (mesh, bytes)) in meshes.iter().zip(built) {
            if let ([blas], true) = (&mesh.parts[..], self.compaction) {
                let answered = Arc::new(AtomicBool::new(false));
                self.compacting.push((key, Arc::clone(&answered)));
                blas.prepare_compaction_async(move |_| answered.store(true, Ordering::Release));
            }
            self.put(key, mesh);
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
            let (built, bytes) = DriverMesh::build(&self.device, &mesh, Flags::PREFER_FAST_BUILD, encoder);
            self.put(key, built);
            self.deformables.remove(&key);
            self.compacting.retain(|(other, _)| *other != key);
            uploaded += bytes;
        }
        Ok(uploaded)
    }

    fn add_deformable(&mut self, keys: &[MeshKey], typical: &Geometry) -> Result<u64, GpuError> {
        let indices = buffer_with(&self.device, bytemuck::cast_slice(typical.triangles), BufferUsages::BLAS_INPUT);
        self.deformables.extend(keys.iter().map(|&key| (key, (indices.clone(), typical.vertex_count() as u32))));
        Ok(indices.size())
    }

    fn deformable_vertices(&self, mesh: MeshKey) -> Option<u32> {
        Some(self.deformables.get(&mesh)?.1)
    }

    fn refit(&mut self, vertices: GpuVertices, shapes: &[GpuShape], pass: Timed) -> Result<u64, GpuError> {
        for shape in shapes {
            let (indices, count) = &self.deformables[&shape.key];
            let triangles = Triangles::on_gpu(vertices, shape, *count, (indices, 0..(indices.size() / 12) as u32));
            self.put(shape.key, DriverMesh::build_from(&self.device, triangles, pass.encoder));
        }
        Ok(0)
    }

    fn add_gpu_mesh(
        &mut self,
        vertices: GpuVertices,
        shape: GpuShape,
        triangles: (&Buffer, Range<u32>),
        encoder: &mut CommandEncoder,
    ) -> Result<u64, GpuError> {
        let count = vertices.count_from(&shape, 0).unwrap_or(0);
        self.put(
            shape.key,
            DriverMesh::build_from(&self.device, Triangles::on_gpu(vertices, &shape, count, triangles), encoder),
        );
        Ok(0)
    }

    fn remove_mesh(&mut self, mesh: MeshKey) {
        self.deformables.remove(&mesh);
        if let Some(removed) = self.meshes.get_mut(mesh.index()).and_then(Option::take) {
            self.triangles -= removed.triangle_count;
            self.compacting.retain(|(key, _)| *key != mesh);
        }
    }

    fn triangle_count(&self, mesh: MeshKey) -> Option<usize> {
        Some(self.meshes.get(mesh.index())?.as_ref()?.triangle_count)
    }

    fn compact(&mut self) -> Vec<MeshKey> {
        // Each compaction forces a rebuild of the static TLAS, so all wait for the last.
        if !self.compacting.iter().all(|(_, answered)| answered.load(Ordering::Acquire)) {
            return Vec::new();
        }
        let compact = |(key, _): (MeshKey, _)| {
            let blas =
                self.meshes[key.index()].as_mut()?.parts.first_mut().filter(|blas| blas.ready_for_compaction())?;
            *blas = self.queue.compact_blas(blas);
            Some(key)
        };
        self.compacting.drain(..).filter_map(compact).collect()
    }

    fn is_compacting(&self) -> bool {
        !self.compacting.is_empty()
    }

    /// wgpu can neither refit a TLAS nor edit one, so any change builds all of it.
    fn update_static(&mut self, contents: StaticContents) -> Result<u64, GpuError> {
        if !contents.is_changed {
            return Ok(0);
        }
        let has_blas = |entry: &&Entry| self.triangle_count(entry.mesh).is_some();
        let (entries, origin) =
            (&Vec::from_iter(contents.entries.iter().filter(has_blas).copied()), contents.frame.origin);
        self.finish_earlier_builds()?;
        // A build costs by capacity, so the TLAS is kept near the size of its contents.
        let count = self.count_parts(entries);
        if !(count..=2 * count).contains(&self.static_tlas.capacity()) {
            let roomy = (count * 9 / 8).min(self.device.limits().max_tlas_instance_count as usize);
            self.static_tlas = TopLevel::new(&self.device, "static TLAS", roomy.max(count))?;
        }
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let records = self.static_tlas.build((entries, origin), &self.meshes, &mut encoder);
        self.queue.submit([encoder.finish()]);
        Ok(records * self.record_bytes + self.masks.update(entries)?)
    }

    fn build_dynamic(&mut self, entries: &[Entry], origin: Anchor, pass: Timed) -> Result<u64, GpuError> {
        self.finish_earlier_builds()?;
        let count = self.count_parts(entries);
        if count > self.dynamic_tlas.capacity() {
            self.dynamic_tlas = TopLevel::dynamic(&self.device, &self.queue, count)?;
        }
        Ok(self.dynamic_tlas.build((entries, origin), &self.meshes, pass.encoder) * self.record_bytes
            + self.masks.update(entries)?)
    }

    fn build_dynamic_from(&mut self, _: GpuMovers, _: Timed) -> Result<u64, AccelError> {
        Err(AccelError::NeedsComputeTracer("take instances from a buffer"))
    }

    fn dynamic_structure(&self) -> Structure<'_> {
        Structure::Tlas(&self.dynamic_tlas.tlas)
    }

    fn splits(&self) -> Splits {
        let part_triangles = if self.has_parts { DriverMesh::part_triangles(&self.device) } else { 0 };
        Splits { part_triangles, ..Splits::default() }
    }

    fn resources(&self, binding: Binding) -> Vec<BindingResource<'_>> {
        vec![match binding {
            Binding::StaticTlas => self.static_tlas.tlas.as_binding(),
            Binding::DynamicTlas => self.dynamic_tlas.tlas.as_binding(),
            _ => self.masks.buffer().as_entire_binding(),
        }]
    }

    fn memory_bytes(&self) -> u64 {
        let entries = self.static_tlas.capacity() + self.dynamic_tlas.capacity();
        (entries as f64 * self.estimates.tlas_entry + self.triangles as f64 * self.estimates.blas_triangle) as u64
            + self.masks.buffer().size()
    }
}
