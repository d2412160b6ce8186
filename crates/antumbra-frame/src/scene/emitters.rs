use std::collections::HashMap;

use antumbra_data::{Assets, FrameData, Sdf, SdfId};
use antumbra_gpu::{GpuError, GrowingBuffer, Uploader};
use antumbra_sdf::stretch;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, Queue};

use crate::{Options, View};

/// Each surface weighs every emitter, so past this many, neighbours share one. That adds noise, and no bias.
const MOST: usize = 1024;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Emitter {
    centre: Vec3,
    radius: f32,
    brightness: f32,
    unused: Vec3,
}

/// Balls around what glows in the SDFs, placed from the eye. There are none unless their light is wanted.
#[derive(Debug)]
pub(crate) struct Emitters {
    /// In each tree's own space, and how many each may have.
    by_tree: HashMap<SdfId, Vec<Emitter>>,
    share: usize,
    records: Vec<Emitter>,
    buffer: GrowingBuffer,
}

impl Emitters {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        let buffer = GrowingBuffer::new(device, queue, "emitters", BufferUsages::STORAGE);
        Self { by_tree: HashMap::new(), share: 0, records: Vec::new(), buffer }
    }

    pub(super) fn update(
        &mut self,
        (frame, earlier): (&FrameData, &Assets),
        options: &Options,
        uploader: &mut Uploader,
        encoder: &mut CommandEncoder,
    ) -> Result<u64, GpuError> {
        let (assets, is_wanted) = (&frame.assets, options.sdf_glow && options.shadows && options.view == View::Lit);
        let objects = frame.sdfs.iter().filter(|(_, pose)| is_wanted && !pose.is_collapsed());
        let objects = objects.filter_map(|(id, pose)| Some((*id, assets.sdfs.get(*id)?, pose)));
        let share = MOST / objects.clone().map(|(_, sdf, _)| glowing(sdf, assets).count()).sum::<usize>().max(1);
        let is_edited = assets.sdfs.changes_since(&earlier.sdfs).next().is_some()
            || assets.materials.changes_since(&earlier.materials).next().is_some();
        if std::mem::replace(&mut self.share, share) != share || is_edited {
            self.by_tree.clear();
        }
        self.records.clear();
        for (id, sdf, pose) in objects {
            let (origin, growth) = ((pose.position() - frame.camera.eye).as_vec3(), stretch(pose.basis));
            let placed =
                |it: &Emitter| Emitter { centre: origin + pose.basis * it.centre, radius: it.radius * growth, ..*it };
            self.records.extend(self.by_tree.entry(id).or_insert_with(|| find(sdf, assets, share)).iter().map(placed));
        }
        self.buffer.reserve(size_of_val(&*self.records) as u64)?;
        Ok(uploader.write(encoder, self.buffer.buffer(), 0, &self.records))
    }

    pub(crate) fn count(&self) -> u32 {
        self.records.len() as u32
    }

    pub(super) fn buffer(&self) -> &Buffer {
        self.buffer.buffer()
    }
}

/// The tree's indices of the materials that glow, and how brightly.
fn glowing(sdf: &Sdf, assets: &Assets) -> impl Iterator<Item = (u16, f32)> {
    let brightness = |(index, id): (u16, &_)| Some((index, assets.materials.get(*id)?.emissive.element_sum()));
    (0..=u16::MAX).zip(sdf.materials()).filter_map(brightness).filter(|(_, brightness)| *brightness > 0.0)
}

fn find(sdf: &Sdf, assets: &Assets, most: usize) -> Vec<Emitter> {
    let of_material = |(material, brightness)| {
        let emitter = move |(centre, radius)| Emitter { centre, radius, brightness, unused: Vec3::ZERO };
        sdf.tree().balls_around(material, most).into_iter().map(emitter)
    };
    glowing(sdf, assets).flat_map(of_material).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_are_laid_out_as_the_shaders_read_them() {
        let module = crate::recording::module_with_everything("glow");
        antumbra_shaders::assert_layout!(module, "Emitter", Emitter { centre, radius, brightness });
    }
}
