use antumbra_accel::{Entry, MeshKey};
use antumbra_data::{Alpha, Assets, FrameData, Instance, Material, Mesh, Pose, Slot};
use antumbra_gpu::{GpuError, GrowingBuffer, Uploader};
use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};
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

/// The instance buffer, and what each slot of it holds.
#[derive(Debug)]
pub(crate) struct Instances {
    held: Vec<Option<Instance>>,
    records: Vec<GpuInstance>,
    buffer: GrowingBuffer,
}

impl Instances {
    /// Runs of more records than this come from loading a scene. They go through the queue, which frees its staging
    /// memory afterwards.
    const LONGEST_STAGED_RUN: usize = 1 << 17;

    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        let buffer = GrowingBuffer::new(device, queue, "instances", BufferUsages::STORAGE);
        Self { held: Vec::new(), records: Vec::new(), buffer }
    }

    /// Tells the draw list and the casters of every instance that came, went or changed.
    pub(super) fn update(
        &mut self,
        frame: &FrameData,
        earlier: &Assets,
        draw_list: &mut DrawList,
        casters: &mut Casters,
    ) -> Result<()> {
        for &slot in &frame.removals {
            if self.held.get_mut(slot.index()).and_then(Option::take).is_some() {
                draw_list.set(slot, None);
                casters.remove(slot);
            }
        }
        if concerns_instances(&frame.assets, earlier) {
            draw_list.invalidate();
            let held = (0..).map(Slot).zip(&self.held).filter_map(|(slot, instance)| Some((slot, instance.as_ref()?)));
            for (slot, instance) in held {
                // A Moving Instance reaches the casters with its write, below.
                announce(slot, instance, &frame.assets, draw_list, Some(&mut *casters).filter(|_| !instance.moving))?;
            }
        }
        let slot_limit = frame.writes.iter().map(|(slot, _)| slot.index() + 1).fold(self.held.len(), usize::max);
        self.buffer.reserve((slot_limit * size_of::<GpuInstance>()) as u64)?;
        self.held.resize(slot_limit, None);
        for (slot, instance) in &frame.writes {
            self.held[slot.index()] = Some(*instance);
            announce(*slot, instance, &frame.assets, draw_list, Some(casters))?;
        }
        Ok(())
    }

    /// Uploads the frame's writes, with one copy for each run of neighbouring slots.
    pub(super) fn upload(
        &mut self,
        frame: &FrameData,
        uploader: &mut Uploader,
        encoder: &mut CommandEncoder,
    ) -> std::result::Result<u64, GpuError> {
        let mut uploaded = 0;
        for run in frame.writes.chunk_by(|a, b| a.0.0 + 1 == b.0.0) {
            let (first, records) = (run[0].0.index(), run.iter().map(|(_, instance)| GpuInstance::from(instance)));
            uploaded += if run.len() > Self::LONGEST_STAGED_RUN {
                self.buffer.write(first, &records.collect::<Vec<_>>())?
            } else {
                self.records.clear();
                self.records.extend(records);
                uploader.write(encoder, self.buffer.buffer(), first, &self.records)
            };
        }
        Ok(uploaded)
    }

    /// One more than the highest slot that was ever written.
    pub(crate) fn slot_limit(&self) -> u64 {
        self.held.len() as u64
    }

    pub(super) fn buffer(&self) -> &Buffer {
        self.buffer.buffer()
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

#[inline]
fn announce(
    slot: Slot,
    instance: &Instance,
    assets: &Assets,
    draw_list: &mut DrawList,
    casters: Option<&mut Casters>,
) -> Result<()> {
    let kind = kind_of(instance, assets);
    draw_list.set(slot, kind);
    match (casters, kind) {
        (Some(casters), Some(kind)) => {
            let mut entry = Entry::new(slot, MeshKey(kind.mesh), instance.pose);
            entry.is_cutout = kind.state.is_cutout;
            casters.set(entry, kind.is_moving)?;
        }
        (Some(casters), None) => casters.remove(slot),
        (None, _) => {}
    }
    Ok(())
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
