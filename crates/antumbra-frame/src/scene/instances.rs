use antumbra_accel::{Entry, MeshKey};
use antumbra_data::{Alpha, Assets, FrameData, Instance, Material, Mesh, Pose, Slot};
use antumbra_gpu::{GrowingBuffer, LEAST_SHARE, Uploader};
use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};
use rayon::prelude::*;
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, Queue};

use super::draw_list::{DrawList, DrawState, Faces, Kind};
use crate::casters::Casters;
use crate::error::Result;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct GpuInstance {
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
    /// The kinds of this frame's writes.
    written: Vec<Option<Kind>>,
    buffer: GrowingBuffer,
}

impl Instances {
    /// Runs of more records than this come from loading a scene. They go through the queue, which frees its staging
    /// memory afterwards.
    const LONGEST_STAGED_RUN: usize = 1 << 17;

    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        Self {
            statics: Vec::new(),
            written: Vec::new(),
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
        let slot_limit = frame.writes.iter().map(|(slot, _)| slot.index() + 1).fold(self.statics.len(), usize::max);
        self.buffer.reserve((slot_limit * size_of::<GpuInstance>()) as u64)?;
        self.statics.resize(slot_limit, None);
        Lists { statics: &mut self.statics, draw_list, casters }.update(frame, earlier, &mut self.written)?;
        upload(&mut self.buffer, frame, uploader, encoder)
    }

    /// One more than the highest slot that was ever written.
    pub(crate) fn slot_limit(&self) -> u64 {
        self.statics.len() as u64
    }

    pub(super) fn buffer(&self) -> &Buffer {
        self.buffer.buffer()
    }
}

/// One copy for each run of neighbouring slots.
fn upload(
    buffer: &mut GrowingBuffer,
    frame: &FrameData,
    uploader: &mut Uploader,
    encoder: &mut CommandEncoder,
) -> Result<u64> {
    let mut uploaded = 0;
    for run in frame.writes.chunk_by(|a, b| a.0.0 + 1 == b.0.0) {
        let (first, record) = (run[0].0.index(), |index: usize| GpuInstance::from(&run[index].1));
        uploaded += if run.len() > Instances::LONGEST_STAGED_RUN {
            buffer.write(first, &(0..run.len()).map(record).collect::<Vec<_>>())?
        } else {
            uploader.write_each(encoder, buffer.buffer(), first, run.len(), record)
        };
    }
    Ok(uploaded)
}

/// All that lists instances.
struct Lists<'a> {
    statics: &'a mut [Option<Instance>],
    draw_list: &'a mut DrawList,
    casters: &'a mut Casters,
}

impl Lists<'_> {
    fn update(&mut self, frame: &FrameData, earlier: &Assets, written: &mut Vec<Option<Kind>>) -> Result<()> {
        for &slot in &frame.removals {
            self.draw_list.set(slot, None);
            self.forget_static(slot);
        }
        if concerns_instances(&frame.assets, earlier) {
            self.draw_list.invalidate();
            for index in 0..self.statics.len() {
                if let Some(instance) = self.statics[index] {
                    self.set(Slot(index as u32), &instance, kind_of(&instance, &frame.assets))?;
                }
            }
        }
        let kinds =
            frame.writes.par_iter().with_min_len(LEAST_SHARE).map(|(_, instance)| kind_of(instance, &frame.assets));
        kinds.collect_into_vec(written);
        frame.writes.iter().zip(written).try_for_each(|((slot, instance), kind)| self.set(*slot, instance, *kind))
    }

    /// Puts an instance in exactly one of the two TLAS, or in neither if it is not drawn.
    #[inline]
    fn set(&mut self, slot: Slot, instance: &Instance, kind: Option<Kind>) -> Result<()> {
        // What was this kind of mover before is not among the statics, whose tables are too large to visit for nothing.
        if self.draw_list.set(slot, kind) && instance.moving || kind.is_none() {
            self.forget_static(slot);
        }
        if !instance.moving {
            self.statics[slot.index()] = Some(*instance);
        }
        let Some(kind) = kind else { return Ok(()) };
        let mut entry = Entry::new(slot, MeshKey(kind.mesh), instance.pose);
        entry.is_cutout = kind.state.is_cutout;
        if instance.moving {
            self.casters.add_mover(entry);
        } else {
            self.casters.accel.set_static(entry)?;
        }
        Ok(())
    }

    fn forget_static(&mut self, slot: Slot) {
        self.statics.get_mut(slot.index()).and_then(Option::take);
        self.casters.accel.remove_static(slot);
    }
}

/// Whether an edit to the assets can change how an instance that was not written is drawn or traced. An addition cannot.
fn concerns_instances(assets: &Assets, earlier: &Assets) -> bool {
    let traits = |material: &Material| (material.double_sided, material.alpha == Alpha::Opaque);
    let is_other_mesh = |(id, old): (_, &Mesh)| assets.meshes.get(id).is_none_or(|mesh| !std::ptr::eq(mesh, old));
    let is_other_material = |(id, old): (_, &Material)| assets.materials.get(id).map(traits) != Some(traits(old));
    assets.meshes.changes_since(&earlier.meshes).next().is_some() && earlier.meshes.iter().any(is_other_mesh)
        || assets.materials.changes_since(&earlier.materials).next().is_some()
            && earlier.materials.iter().any(is_other_material)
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
    let state = DrawState { is_cutout: material.alpha != Alpha::Opaque, faces };
    Some(Kind { is_moving: instance.moving, state, mesh: instance.mesh.index() as u32 })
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
