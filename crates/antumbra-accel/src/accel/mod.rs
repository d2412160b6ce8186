mod dynamic;
mod meshes;

use antumbra_data::{Anchor, Slot};
use antumbra_gpu::{GpuError, catch};
use glam::DVec3;
use wgpu::{BindGroup, Device, Queue};

use self::dynamic::Dynamic;
use crate::compute::Bvhs;
use crate::ray_query::DriverStructures;
use crate::statics::{Census, Statics};
use crate::structures::{MANY_STATICS, StaticContents, Structures};
use crate::tlas_frame::TlasFrame;
use crate::{AccelError, Entry, Settings, Structure, Tracer, TracerShader};

/// A static TLAS of no more triangles than this is shallow. On an H200, camera rays take a fifth
/// less time in the fixed order in `courtyard`, and a sixth more in `town`, which has four million.
const SHALLOW_TRIANGLES: u64 = 1 << 21;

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
    /// Of the static TLAS as it was last built.
    census: Census,
    dynamic: Dynamic,
    frame: TlasFrame,
    /// The last bind group, keyed by its shader and by the structures' size, which changes when a buffer is replaced.
    bound: Option<((TracerShader, u64), BindGroup)>,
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
    /// Builds and edits of the static TLAS so far. Those in the background are not counted.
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
    ///
    /// # Errors
    ///
    /// If the device lacks the tracer's features, or has no room for the dynamic capacity.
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
            census: Census::default(),
            dynamic: Dynamic::default(),
            frame: TlasFrame::default(),
            bound: None,
            stats: Stats::default(),
        })
    }

    /// Puts an entry in the static TLAS, in place of any that has its slot. An equal one changes nothing.
    ///
    /// # Errors
    ///
    /// If its slot or its key is 2²⁴ or more, or its pose is unsound.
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

    /// Moves the TLAS frame to `eye` if that has travelled far, takes up compacted BLAS, and brings the static TLAS up to date. It
    /// submits its own work. Call it in every frame, before the dynamic TLAS's build: a move of the frame outdates that.
    ///
    /// With the compute tracer, an edit to a large TLAS costs by its own size. Once edits have aged the tree, or the eye nears the
    /// frame's edge, a new one is built on a thread of its own. No answer depends on when that ends.
    ///
    /// # Errors
    ///
    /// If the entries outgrow the device's buffers, or the device fails. The next call tries again.
    pub fn build_static(&mut self, eye: DVec3) -> Result<(), AccelError> {
        if self.structures.is_compacting() {
            let compacted = catch(&self.device, || Ok::<_, GpuError>(self.structures.compact()))?;
            compacted.into_iter().for_each(|mesh| self.statics.mesh_changed(mesh));
        }
        let counted = self.statics.is_stale().then(|| self.statics.census(|mesh| self.structures.triangle_count(mesh)));
        let census = counted.map_or(self.census, |(census, _)| census);
        let frame = self.frame.following(eye, census.entries as usize >= MANY_STATICS);
        let has_moved = frame.origin != self.frame.origin;
        let is_changed = counted.is_some() || has_moved && census.entries > 0;
        self.dynamic.is_stale |= has_moved;
        if is_changed || census.entries as usize >= MANY_STATICS && self.settings.tracer == Tracer::Compute {
            let (edited, entries) = (&self.statics.edits(), std::mem::take(&mut self.statics.entries));
            let contents =
                StaticContents { entries: &entries, count: census.entries as usize, edited, frame, is_changed };
            let updated = self.edit(|structures| structures.update_static(contents));
            self.statics.entries = entries;
            updated?;
        }
        if let Some((_, triangles)) = counted {
            // A world that streams near the limit must not flip between two shaders.
            let most = if self.empty_shader.is_shallow { SHALLOW_TRIANGLES } else { SHALLOW_TRIANGLES / 2 };
            self.empty_shader.is_shallow = self.settings.tracer == Tracer::Compute && triangles <= most;
        }
        self.bound.take_if(|_| is_changed && self.settings.tracer == Tracer::RayQuery);
        self.statics.note_built();
        (self.frame, self.census, self.stats.static_instances) = (frame, census, census.entries);
        self.stats.static_builds += u64::from(is_changed);
        Ok(())
    }

    /// The origin of the TLAS frame. A ray's origin is its position in the world less this one's.
    pub fn origin(&self) -> Anchor {
        self.frame.origin
    }

    /// The shader variant for the structures as they were last built. It leaves out a TLAS that an edit has outdated
    /// since, because a ray that followed its links might never end.
    pub fn shader(&self) -> TracerShader {
        TracerShader {
            has_static: self.stats.static_instances > 0 && !self.statics.is_stale(),
            has_dynamic: self.stats.dynamic_instances > 0 && !self.dynamic.is_stale,
            has_cutouts: self.census.cutouts > 0 || self.dynamic.has_cutouts,
            has_masks: self.census.masked > 0 || self.dynamic.has_masks,
            splits: self.structures.splits(),
            ..self.empty_shader
        }
    }

    /// The bind group for [`shader`](Self::shader). Ask for it after each frame's builds; it is made anew only when it must
    /// be. Set it only in passes that trace: wgpu walks a TLAS's entries for each pass that binds it.
    pub fn bind_group(&mut self) -> &BindGroup {
        let key @ (shader, _) = (self.shader(), self.structures.memory_bytes());
        self.bound.take_if(|(bound, _)| *bound != key);
        let create = || {
            let pages = |binding| shader.numbers(binding).zip(self.structures.resources(binding));
            let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
            let entries: &Vec<_> = &shader.bindings().into_iter().flat_map(pages).map(entry).collect();
            let layout = &shader.layout(&self.device);
            (key, self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("tracer"), layout, entries }))
        };
        &self.bound.get_or_insert_with(create).1
    }

    /// The Moving Instances from this slot upward were [left out](Stats::left_out) of the last build.
    pub fn first_left_out(&self) -> Option<Slot> {
        self.dynamic.first_left_out.filter(|_| self.stats.left_out > 0)
    }

    /// What the dynamic TLAS's build writes.
    pub fn dynamic_structure(&self) -> Structure<'_> {
        self.structures.dynamic_structure()
    }

    /// The counts as of the last builds, and the memory as it is now.
    pub fn stats(&self) -> Stats {
        let structures = &self.structures;
        Stats { memory_bytes: structures.memory_bytes(), is_compacting: structures.is_compacting(), ..self.stats }
    }

    /// Makes any change but a build of the dynamic TLAS. `change` returns the bytes that it uploaded.
    fn edit(&mut self, change: impl FnOnce(&mut dyn Structures) -> Result<u64, GpuError>) -> Result<(), AccelError> {
        let before = self.structures.memory_bytes();
        let uploaded = catch(&self.device, || change(&mut *self.structures));
        if self.settings.tracer == Tracer::Compute && self.structures.memory_bytes() != before {
            self.rebuild_dynamic()?;
        }
        self.stats.uploaded_bytes += uploaded?;
        Ok(())
    }
}
