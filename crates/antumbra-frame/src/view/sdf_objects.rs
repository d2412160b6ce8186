use antumbra_data::{Pose, SdfId};
use antumbra_gpu::{GpuError, GrowingBuffer, Uploader};
use antumbra_shaders::constants::frame::SDF_TALLIES;
use glam::{DAffine3, DMat4, DVec3, Vec4};
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, Queue};

use crate::scene::{GpuSdfObject, Scene};

/// The SDF objects, which are placed from the eye in every frame. Each part of an object's tree has a record.
#[derive(Debug)]
pub(crate) struct SdfObjects {
    records: Vec<GpuSdfObject>,
    /// Each record's index in the frame data, and its tree.
    sources: Vec<(usize, SdfId)>,
    objects: GrowingBuffer,
    tallies: GrowingBuffer,
}

impl SdfObjects {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        let [objects, tallies] =
            ["SDF objects", "SDF tallies"].map(|label| GrowingBuffer::new(device, queue, label, BufferUsages::STORAGE));
        Self { records: Vec::new(), sources: Vec::new(), objects, tallies }
    }

    pub(super) fn update(
        &mut self,
        scene: &Scene,
        eye: DVec3,
        uploader: &mut Uploader,
        encoder: &mut CommandEncoder,
    ) -> Result<u64, GpuError> {
        self.records.clear();
        self.sources.clear();
        for (index, part) in scene.sdf_parts() {
            let (id, pose) = &scene.sdfs[index];
            self.records.push(part.placed(index as u32, pose, eye));
            self.sources.push((index, *id));
        }
        let tally_bytes = u64::from(SDF_TALLIES) * size_of::<[u32; 3]>() as u64;
        self.tallies.reserve(if self.records.is_empty() { 0 } else { tally_bytes })?;
        self.objects.reserve(size_of_val(&*self.records) as u64)?;
        Ok(uploader.write(encoder, self.objects.buffer(), 0, &self.records))
    }

    /// `sdf_motions` in the shaders. An object is the one that had its index in the frame before, if that had its tree.
    pub(crate) fn motions(&self, scene: &Scene, eye: DVec3) -> Vec<[Vec4; 3]> {
        let from_eye = |pose: &Pose| DAffine3::from_mat3_translation(pose.basis.as_dmat3(), pose.position() - eye);
        let motion = |&(index, id): &(usize, SdfId)| {
            let before = scene.history.sdfs.get(index).filter(|(tree, _)| *tree == id);
            let back = before
                .map_or(DAffine3::IDENTITY, |(_, pose)| from_eye(pose) * from_eye(&scene.sdfs[index].1).inverse());
            [0, 1, 2].map(|row| DMat4::from(back).row(row).as_vec4())
        };
        self.sources.iter().map(motion).collect()
    }

    pub(super) fn count(&self) -> u32 {
        self.records.len() as u32
    }

    pub(crate) fn source_of(&self, record: u32) -> Option<(usize, SdfId)> {
        self.sources.get(record as usize).copied()
    }

    pub(crate) fn tallies(&self) -> &Buffer {
        self.tallies.buffer()
    }

    pub(super) fn buffers(&self) -> [(&str, &Buffer); 2] {
        [("sdf_objects", self.objects.buffer()), ("sdf_tallies", self.tallies())]
    }
}
