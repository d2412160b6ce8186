use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use antumbra_accel::{Entry, MeshKey};
use antumbra_data::{Alpha, Assets, FrameData, Instance, Material, Pose, Slot, Store};
use antumbra_gpu::{GrowingBuffer, LEAST_SHARE, Uploader};
use antumbra_shaders::constants::frame::{CAMERA_MASK, SHADOW_MASK};
use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};
use rayon::prelude::*;
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, Queue};

use super::draw_list::{DrawList, DrawState, Faces, Kind};
use crate::casters::Casters;
use crate::error::Result;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct GpuInstance {
    x: Vec3,
    mesh: u32,
    y: Vec3,
    material: u32,
    z: Vec3,
    after_z: u32,
    offset: Vec3,
    after_offset: u32,
    anchor: IVec3,
    after_anchor: u32,
}

impl From<&Instance> for GpuInstance {
    #[inline]
    fn from(instance: &Instance) -> Self {
        let Pose { basis, offset, anchor } = instance.pose;
        let (mesh, material) = (instance.mesh.index() as u32, instance.material.index() as u32);
        Self {
            x: basis.x_axis,
            mesh,
            y: basis.y_axis,
            material,
            z: basis.z_axis,
            offset,
            anchor: anchor.0,
            ..Self::zeroed()
        }
    }
}

/// The instance buffer, and what it holds.
#[derive(Debug)]
pub(crate) struct Instances {
    /// The static instances, by slot. Moving ones come again in every frame.
    statics: Vec<Option<Instance>>,
    largest_radius: f32,
    buffer: GrowingBuffer,
}

impl Instances {
    /// Runs of more records than this come from loading a scene. They go through the queue, which frees its staging
    /// memory afterwards.
    const LONGEST_STAGED_RUN: usize = 1 << 17;

    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        Self {
            statics: Vec::new(),
            largest_radius: 0.0,
            buffer: GrowingBuffer::new(device, queue, "instances", BufferUsages::STORAGE),
        }
    }

    /// Uploads the frame's writes, and tells the draw list and the casters of every instance that came, went or changed.
    pub(super) fn update(
        &mut self,
        (frame, earlier): (&FrameData, &Assets),
        (draw_list, casters): (&mut DrawList, &mut Casters),
        uploader: &mut Uploader,
        encoder: &mut CommandEncoder,
    ) -> Result<u64> {
        let mut lists = Lists { statics: &mut self.statics, draw_list, casters };
        lists.drop_and_review(frame, earlier)?;
        let Survey { has_news, has_gaps } = lists.survey(frame);
        if has_news {
            let slot_limit =
                frame.writes.iter().map(|(slot, _)| slot.index() + 1).fold(lists.statics.len(), usize::max);
            self.buffer.reserve((slot_limit * size_of::<GpuInstance>()) as u64)?;
            lists.statics.resize(slot_limit, None);
            lists.take_in(frame)?;
            let radius = |(_, instance): &(Slot, Instance)| {
                let mesh = frame.assets.meshes.get(instance.mesh).filter(|mesh| !mesh.triangles().is_empty())?;
                Some((instance.pose.basis.abs() * mesh.bounds().half_size()).length())
            };
            self.largest_radius = frame.writes.iter().filter_map(radius).fold(self.largest_radius, f32::max);
        }
        // One copy for each run of neighbouring slots.
        let mut upload = |run: &[(Slot, Instance)]| {
            let Some((first, _)) = run.first() else { return Ok(0) };
            let record = |index: usize| GpuInstance::from(&run[index].1);
            if run.len() > Self::LONGEST_STAGED_RUN && has_news {
                return Ok(self.buffer.write(first.index(), &(0..run.len()).map(record).collect::<Vec<_>>())?);
            }
            Ok(uploader.write_each(encoder, self.buffer.buffer(), first.index(), run.len(), record))
        };
        if has_gaps {
            frame.writes.chunk_by(|a, b| a.0.0 + 1 == b.0.0).map(upload).sum()
        } else {
            upload(&frame.writes)
        }
    }

    /// One more than the highest slot that was ever written.
    pub(crate) fn slot_limit(&self) -> u64 {
        self.statics.len() as u64
    }

    /// The static instances that are drawn.
    pub(super) fn statics<'a>(&'a self, draw_list: &'a DrawList) -> impl Iterator<Item = (Slot, &'a Instance)> {
        let all = (0..).map(Slot).zip(&self.statics).filter_map(|(slot, instance)| Some((slot, instance.as_ref()?)));
        all.filter(|(slot, _)| draw_list.kind(*slot).is_some())
    }

    /// No instance's box had a longer half diagonal when it came, in metres.
    pub(crate) fn largest_radius(&self) -> f32 {
        self.largest_radius
    }

    pub(super) fn buffer(&self) -> &Buffer {
        self.buffer.buffer()
    }
}

/// What a frame's writes call for. Usually they are the same movers as before, and call for neither.
struct Survey {
    /// Whether some write is static, is not drawn, or changes the kind of its slot.
    has_news: bool,
    /// Whether their slots are not one run.
    has_gaps: bool,
}

/// The lists that must agree on each slot.
struct Lists<'a> {
    statics: &'a mut Vec<Option<Instance>>,
    draw_list: &'a mut DrawList,
    casters: &'a mut Casters,
}

impl Lists<'_> {
    /// Applies the removals, and what edits to the assets do to the static instances.
    fn drop_and_review(&mut self, frame: &FrameData, earlier: &Assets) -> Result<()> {
        for &slot in &frame.removals {
            self.draw_list.set(slot, None);
            self.forget_static(slot);
        }
        let Some(concerns) = Concerns::of(&frame.assets, earlier) else { return Ok(()) };
        self.draw_list.invalidate();
        // A mesh that is streamed out goes with its instances, and then no other needs a look.
        if concerns.are_only_removed_meshes && !self.draw_list.may_use(|mesh| concerns.meshes.get(mesh) == Some(&true))
        {
            return Ok(());
        }
        for index in 0..self.statics.len() {
            if let Some(instance) = self.statics[index].filter(|instance| concerns.touch(instance)) {
                self.set(Slot(index as u32), &instance, &frame.assets)?;
            }
        }
        Ok(())
    }

    /// Lists every write as a mover, on all threads.
    fn survey(&mut self, FrameData { writes, assets, .. }: &FrameData) -> Survey {
        let (has_news, has_gaps) = (AtomicBool::new(false), AtomicBool::new(false));
        // Reading first keeps the threads from fighting over a flag that is set already.
        let raise = |flag: &AtomicBool, is_so: bool| (is_so && !flag.load(Relaxed)).then(|| flag.store(true, Relaxed));
        let entry = |(index, (slot, instance)): (usize, &(Slot, Instance))| {
            let kind = kind_of(instance, assets);
            raise(&has_news, !instance.moving || kind.is_none() || kind != self.draw_list.kind(*slot));
            raise(&has_gaps, slot.index() != writes[0].0.index() + index);
            entry_of(*slot, kind, instance)
        };
        writes.par_iter().enumerate().with_min_len(LEAST_SHARE).map(entry).collect_into_vec(self.casters.movers_mut());
        Survey { has_news: has_news.into_inner(), has_gaps: has_gaps.into_inner() }
    }

    /// Goes through the writes one by one, and leaves only the true movers in the survey's list.
    fn take_in(&mut self, frame: &FrameData) -> Result<()> {
        frame.writes.iter().try_for_each(|(slot, instance)| self.set(*slot, instance, &frame.assets))?;
        let movers = self.casters.movers_mut();
        movers.retain(|entry| self.draw_list.kind(entry.slot).is_some_and(|kind| kind.is_moving));
        // Loading a scene writes far more instances than ever move.
        movers.shrink_to(4 * movers.len().max(LEAST_SHARE));
        Ok(())
    }

    /// Puts an instance in the draw list, and in the static TLAS or out of it.
    #[inline]
    fn set(&mut self, slot: Slot, instance: &Instance, assets: &Assets) -> Result<()> {
        let kind = kind_of(instance, assets);
        // What was this kind of mover before is not among the statics, whose tables are too large to visit for nothing.
        if self.draw_list.set(slot, kind) && instance.moving || kind.is_none() {
            self.forget_static(slot);
        }
        if !instance.moving {
            self.statics[slot.index()] = Some(*instance);
            if kind.is_some() {
                self.casters.accel.set_static(entry_of(slot, kind, instance))?;
            }
        }
        Ok(())
    }

    fn forget_static(&mut self, slot: Slot) {
        self.statics.get_mut(slot.index()).and_then(Option::take);
        self.casters.accel.remove_static(slot);
    }
}

#[inline]
fn entry_of(slot: Slot, kind: Option<Kind>, instance: &Instance) -> Entry {
    let mut entry = Entry::new(slot, MeshKey(instance.mesh.index() as u32), instance.pose);
    entry.is_cutout = kind.is_some_and(|kind| kind.state.is_cutout);
    entry.is_one_sided = kind.is_some_and(|kind| kind.state.faces != Faces::Both);
    entry.mask =
        !(u32::from(!instance.is_visible) * CAMERA_MASK + u32::from(!instance.casts_shadow) * SHADOW_MASK) as u8;
    entry
}

/// The assets whose edits can change how an instance that was not written is drawn or traced, by index. An addition cannot.
struct Concerns {
    meshes: Vec<bool>,
    materials: Vec<bool>,
    are_only_removed_meshes: bool,
}

impl Concerns {
    fn of(assets: &Assets, earlier: &Assets) -> Option<Self> {
        fn marked<T>(now: &Store<T>, earlier: &Store<T>, differs: impl Fn(&T, &T) -> bool) -> Vec<bool> {
            let mut marks = Vec::new();
            let olds = now.changes_since(earlier).next().into_iter().flat_map(|_| earlier.iter());
            for (id, _) in olds.filter(|&(id, old)| now.get(id).is_none_or(|new| differs(old, new))) {
                marks.resize(id.index(), false);
                marks.push(true);
            }
            marks
        }
        let traits = |material: &Material| (material.double_sided, is_cutout(material));
        let meshes = marked(&assets.meshes, &earlier.meshes, |old, new| !std::ptr::eq(old, new));
        let materials = marked(&assets.materials, &earlier.materials, |old, new| traits(old) != traits(new));
        (meshes.len() + materials.len() > 0).then(|| {
            let are_only_removed_meshes =
                materials.is_empty() && meshes == marked(&assets.meshes, &earlier.meshes, |_, _| false);
            Self { meshes, materials, are_only_removed_meshes }
        })
    }

    fn touch(&self, instance: &Instance) -> bool {
        [self.meshes.get(instance.mesh.index()), self.materials.get(instance.material.index())].contains(&Some(&true))
    }
}

/// Whether the camera and the rays must ask, at each point, if there is a surface.
#[inline]
fn is_cutout(material: &Material) -> bool {
    material.alpha != Alpha::Opaque || material.transmission > 0.0
}

/// `None` for an instance that is neither drawn nor traced.
#[inline]
fn kind_of(instance: &Instance, assets: &Assets) -> Option<Kind> {
    assets.meshes.get(instance.mesh).filter(|mesh| !mesh.triangles().is_empty() && !instance.pose.is_collapsed())?;
    let material = assets.materials.get(instance.material)?;
    let faces = match (material.double_sided, instance.pose.basis.determinant() < 0.0) {
        (true, _) => Faces::Both,
        (false, true) => Faces::Clockwise,
        (false, false) => Faces::CounterClockwise,
    };
    let state = DrawState { is_cutout: is_cutout(material), faces };
    Some(Kind {
        is_moving: instance.moving,
        state,
        mesh: instance.mesh.index() as u32,
        is_visible: instance.is_visible,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_are_laid_out_as_the_shaders_read_them() {
        let module = crate::recording::module_with_everything("shade");
        antumbra_shaders::assert_layout!(module, "Instance", GpuInstance { x, mesh, y, material, z, offset, anchor });
    }
}
