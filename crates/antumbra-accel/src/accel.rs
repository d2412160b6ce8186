use std::borrow::Cow;

use antumbra_data::{Anchor, Mesh, Slot};
use antumbra_gpu::{GpuError, LEAST_SHARE, catch};
use glam::DVec3;
use rayon::prelude::*;
use wgpu::{BindGroup, CommandBuffer, Device, Queue};

use crate::compute::Bvhs;
use crate::ray_query::DriverStructures;
use crate::statics::Statics;
use crate::structures::Structures;
use crate::{AccelError, Entry, Geometry, MeshKey, Settings, Structure, Tracer, TracerShader};

/// How many cells the eye may be from the TLAS frame's origin. Within 8, an f32 resolves 61 µm; a smaller number would
/// rebuild the static TLAS more often.
const ROAMING_CELLS: f64 = 8.0;

/// A static TLAS of no more triangles than this is shallow. On an H200, camera rays take a fifth
/// less time in the fixed order in `courtyard`, and a sixth more in `town`, which has four million.
const SHALLOW_TRIANGLES: usize = 1 << 21;

/// The meshes' BLAS, and the two TLAS over them.
///
/// In each frame: make any edits, [`build_static`](Self::build_static), submit what
/// [`build_dynamic`](Self::build_dynamic) returns, and then trace with the [`shader`](Self::shader) and the
/// [`bind_group`](Self::bind_group) as they now are.
#[derive(Debug)]
pub struct Accel {
    device: Device,
    queue: Queue,
    settings: Settings,
    empty_shader: TracerShader,
    structures: Box<dyn Structures>,
    statics: Statics,
    has_static_cutouts: bool,
    has_dynamic_cutouts: bool,
    /// The dynamic TLAS may refer to a BLAS that is gone.
    is_dynamic_stale: bool,
    /// The lowest slot that the dynamic TLAS had no room for, if `stats` counts any.
    first_left_out: Slot,
    origin: Option<Anchor>,
    bound: Option<(TracerShader, BindGroup)>,
    stats: Stats,
}

/// What the structures hold, and running totals of the work done on them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Entries in the static TLAS.
    pub static_instances: u32,
    /// Entries in the dynamic TLAS.
    pub dynamic_instances: u32,
    /// Moving Instances that the dynamic TLAS had no room for.
    pub left_out: u32,
    /// Builds of the static TLAS so far.
    pub static_builds: u64,
    /// Builds of the dynamic TLAS so far.
    pub dynamic_builds: u64,
    /// Bytes uploaded so far.
    pub uploaded_bytes: u64,
    /// GPU memory: exact for the compute tracer, an estimate for ray queries.
    pub memory_bytes: u64,
    /// Whether some BLAS still waits to be compacted, which will rebuild the static TLAS once.
    pub is_compacting: bool,
}

impl Accel {
    /// Empty structures on the caller's device.
    pub fn new(device: &Device, queue: &Queue, settings: Settings) -> Result<Self, AccelError> {
        if !device.features().contains(settings.tracer.features()) {
            return Err(AccelError::NoRayQueries);
        }
        let capacity = settings.dynamic_capacity;
        GpuError::check_limit("the dynamic TLAS's capacity", capacity.into(), Slot::LIMIT.into())?;
        let structures = catch::<Box<dyn Structures>, GpuError>(device, || match settings.tracer {
            Tracer::RayQuery => Ok(Box::new(DriverStructures::new(device, queue, settings)?)),
            Tracer::Compute => Ok(Box::new(Bvhs::new(device, queue, settings)?)),
        })?;
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            settings,
            empty_shader: TracerShader::on(device, settings.tracer),
            structures,
            statics: Statics::default(),
            has_static_cutouts: false,
            has_dynamic_cutouts: false,
            is_dynamic_stale: false,
            first_left_out: Slot(0),
            origin: None,
            bound: None,
            stats: Stats::default(),
        })
    }

    /// Adds, replaces or (with `None`) removes meshes. Give many at once: they are built together.
    pub fn set_meshes<'a>(
        &mut self,
        meshes: impl IntoIterator<Item = (MeshKey, Option<&'a Mesh>)>,
    ) -> Result<(), AccelError> {
        self.set_geometries(meshes.into_iter().map(|(key, mesh)| (key, mesh.map(Geometry::from))))
    }

    /// [`set_meshes`](Self::set_meshes) for bare positions and indices.
    ///
    /// # Errors
    ///
    /// If a key is 2²⁴ or more, the triangles outgrow the device's buffers, or the device fails.
    pub fn set_geometries<'a>(
        &mut self,
        meshes: impl IntoIterator<Item = (MeshKey, Option<Geometry<'a>>)>,
    ) -> Result<(), AccelError> {
        let latest: std::collections::BTreeMap<_, _> = meshes.into_iter().map(|(key, mesh)| (key.0, mesh)).collect();
        latest.keys().try_for_each(|&key| MeshKey(key).check())?;
        let mut added = Vec::new();
        for (key, mesh) in latest.into_iter().map(|(key, mesh)| (MeshKey(key), mesh)) {
            self.is_dynamic_stale |= self.structures.triangle_count(key).is_some();
            self.structures.remove_mesh(key);
            self.statics.mesh_changed(key);
            added.extend(mesh.filter(|mesh| !mesh.triangles.is_empty()).map(|mesh| (key, mesh)));
        }
        if !added.is_empty() {
            self.bound = None;
            self.stats.uploaded_bytes += catch(&self.device, || self.structures.add_meshes(&added))?;
        }
        Ok(())
    }

    /// Gives meshes new shapes: the same triangles in the same order, with their corners elsewhere. That is much cheaper
    /// than replacing them, but still rebuilds the static TLAS if it holds one. It submits its own work.
    pub fn reshape_meshes(&mut self, meshes: &[(MeshKey, &Mesh)]) -> Result<(), AccelError> {
        self.reshape_geometries(&meshes.iter().map(|&(key, mesh)| (key, mesh.into())).collect::<Vec<_>>())
    }

    /// [`reshape_meshes`](Self::reshape_meshes) for bare positions and indices.
    ///
    /// # Errors
    ///
    /// If a key has no mesh or one with another number of triangles, or the device fails.
    pub fn reshape_geometries(&mut self, meshes: &[(MeshKey, Geometry)]) -> Result<(), AccelError> {
        let differs = |(key, mesh): &&(_, Geometry)| self.structures.triangle_count(*key) != Some(mesh.triangles.len());
        if let Some((key, _)) = meshes.iter().find(differs) {
            return Err(AccelError::OtherTriangles(*key));
        }
        meshes.iter().for_each(|(key, _)| self.statics.mesh_changed(*key));
        self.is_dynamic_stale |= !meshes.is_empty();
        self.bound = None;
        catch(&self.device, || {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            self.stats.uploaded_bytes += self.structures.reshape_meshes(meshes, &mut encoder)?;
            self.queue.submit([encoder.finish()]);
            Ok(())
        })
    }

    /// Puts an entry in the static TLAS, in place of any that has its slot. An equal one changes nothing.
    #[inline]
    pub fn set_static(&mut self, entry: Entry) -> Result<(), AccelError> {
        entry.check()?;
        self.statics.set(entry.slot, Some(entry));
        Ok(())
    }

    /// Takes a slot's entry out of the static TLAS, if it has one.
    #[inline]
    pub fn remove_static(&mut self, slot: Slot) {
        self.statics.set(slot, None);
    }

    /// Moves the TLAS frame to `eye` if that has travelled far, takes up compacted BLAS, and builds the static TLAS if
    /// any of this or an edit changed it. It submits its own work.
    pub fn build_static(&mut self, eye: DVec3) -> Result<(), AccelError> {
        let is_near = |origin: Anchor| (eye - origin.position()).abs().max_element() <= ROAMING_CELLS * Anchor::CELL;
        if !self.origin.is_some_and(is_near) {
            self.origin = Some(Anchor::split(eye).0);
            self.statics.is_stale |= self.stats.static_instances > 0;
        }
        if self.structures.is_compacting() {
            let compacted = catch(&self.device, || Ok::<_, GpuError>(self.structures.compact()))?;
            compacted.into_iter().for_each(|mesh| self.statics.mesh_changed(mesh));
        }
        if self.statics.is_stale {
            let entries: Vec<_> = self.statics.iter().filter(|it| self.is_traced(it)).copied().collect();
            let origin = self.origin();
            self.bound = None;
            self.stats.uploaded_bytes += catch(&self.device, || self.structures.build_static(&entries, origin))?;
            self.stats.static_instances = entries.len() as u32;
            self.stats.static_builds += 1;
            let triangles =
                entries.iter().filter_map(|entry| self.structures.triangle_count(entry.mesh)).sum::<usize>();
            self.empty_shader.is_shallow = self.settings.tracer == Tracer::Compute && triangles <= SHALLOW_TRIANGLES;
            self.has_static_cutouts = entries.iter().any(|entry| entry.is_cutout);
            self.statics.is_stale = false;
        }
        Ok(())
    }

    /// Records the dynamic TLAS's build over this frame's Moving Instances, for the caller to submit. There is nothing
    /// to record if it was empty and still is.
    ///
    /// Past its capacity the lowest slots keep their place, whatever the order of `movers`. The rest are
    /// [counted](Stats::left_out), and warned of once until all fit again.
    pub fn build_dynamic(&mut self, movers: &[Entry]) -> Result<Option<CommandBuffer>, AccelError> {
        let (movers, origin) = (self.admit(movers)?, self.origin());
        if movers.is_empty() && self.stats.dynamic_instances == 0 {
            return Ok(None);
        }
        self.stats.dynamic_instances = movers.len() as u32;
        self.stats.dynamic_builds += 1;
        let build = catch(&self.device, || {
            let label = Some("dynamic TLAS");
            let mut encoder = self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
            self.stats.uploaded_bytes += self.structures.build_dynamic(&movers, origin, &mut encoder)?;
            Ok(Some(encoder.finish()))
        });
        self.is_dynamic_stale = build.is_err();
        // Split meshes take more entries than the capacity allows for, so the TLAS may have been replaced.
        self.bound.take_if(|(shader, _)| shader.splits.part_triangles > 0);
        build
    }

    /// The origin of the TLAS frame. A ray's origin is its position in the world less this one's.
    pub fn origin(&self) -> Anchor {
        self.origin.unwrap_or_default()
    }

    /// The shader variant for the structures as they were last built. It leaves out a TLAS that an edit has outdated
    /// since, because a ray that followed its links might never end.
    pub fn shader(&self) -> TracerShader {
        TracerShader {
            has_static: self.stats.static_instances > 0 && !self.statics.is_stale,
            has_dynamic: self.stats.dynamic_instances > 0 && !self.is_dynamic_stale,
            has_cutouts: self.has_static_cutouts || self.has_dynamic_cutouts,
            splits: self.structures.splits(),
            ..self.empty_shader
        }
    }

    /// The bind group for [`shader`](Self::shader). It stays the same until that changes, a mesh is added or reshaped, or the static
    /// TLAS is built. Set it only in passes that trace: wgpu walks a TLAS's entries for each pass that binds it.
    pub fn bind_group(&mut self) -> &BindGroup {
        let shader = self.shader();
        self.bound.take_if(|(bound, _)| *bound != shader);
        let create = || {
            let pages = |binding| shader.numbers(binding).zip(self.structures.resources(binding));
            let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
            let entries: &Vec<_> = &shader.bindings().into_iter().flat_map(pages).map(entry).collect();
            let layout = &shader.layout(&self.device);
            (
                shader,
                self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("tracer"), layout, entries }),
            )
        };
        &self.bound.get_or_insert_with(create).1
    }

    /// The Moving Instances from this slot upward were [left out](Stats::left_out) of the last build.
    pub fn first_left_out(&self) -> Option<Slot> {
        (self.stats.left_out > 0).then_some(self.first_left_out)
    }

    /// What the dynamic TLAS's build writes.
    pub fn dynamic_structure(&self) -> Structure<'_> {
        self.structures.dynamic_structure()
    }

    /// Counts and sizes.
    pub fn stats(&self) -> Stats {
        let structures = &self.structures;
        Stats { memory_bytes: structures.memory_bytes(), is_compacting: structures.is_compacting(), ..self.stats }
    }

    #[inline]
    fn is_traced(&self, entry: &Entry) -> bool {
        self.structures.triangle_count(entry.mesh).is_some() && !entry.pose.is_collapsed()
    }

    /// The movers that go in the dynamic TLAS. Usually that is all of them, which one pass finds out.
    fn admit<'a>(&mut self, movers: &'a [Entry]) -> Result<Cow<'a, [Entry]>, AccelError> {
        let look = |entry: &Entry| [!(entry.is_sound() && self.is_traced(entry)), entry.is_cutout];
        let either = |a: [bool; 2], b: [bool; 2]| [a[0] | b[0], a[1] | b[1]];
        let [has_odd_one, has_cutouts] =
            movers.par_iter().with_min_len(LEAST_SHARE).map(look).reduce(|| [false; 2], either);
        let capacity = self.settings.dynamic_capacity as usize;
        if !has_odd_one && movers.len() <= capacity {
            (self.has_dynamic_cutouts, self.stats.left_out) = (has_cutouts, 0);
            return Ok(Cow::Borrowed(movers));
        }
        movers.iter().try_for_each(Entry::check)?;
        let mut admitted: Vec<_> = movers.iter().filter(|entry| self.is_traced(entry)).copied().collect();
        self.keep_lowest_slots(&mut admitted, capacity);
        self.has_dynamic_cutouts = admitted.iter().any(|entry| entry.is_cutout);
        Ok(Cow::Owned(admitted))
    }

    fn keep_lowest_slots(&mut self, entries: &mut Vec<Entry>, capacity: usize) {
        let movers = entries.len();
        if movers > capacity {
            entries.select_nth_unstable_by_key(capacity, |entry| entry.slot);
            self.first_left_out = entries[capacity].slot;
            entries.truncate(capacity);
            if self.stats.left_out == 0 {
                tracing::warn!(
                    "{movers} instances move, but the dynamic TLAS holds {capacity}: those in the highest slots cast no \
                     shadow. Raise its capacity to include them"
                );
            }
        }
        self.stats.left_out = movers.saturating_sub(capacity) as u32;
    }
}
