use antumbra_data::{Aabb, Pose, SdfId};
use antumbra_gpu::{GpuError, GrowingBuffer, Uploader};
use antumbra_shaders::constants::frame::SDF_TALLIES;
use glam::{DAffine3, DMat4, DVec3, Vec4};
use rayon::prelude::*;
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, Queue};

use super::sdf_bvh::SdfBvh;
use crate::scene::{GpuSdfObject, Scene};

/// Up to this many, a ray tests each one's box.
const FEW: usize = 16;
/// This many are worth another thread.
const LEAST_SHARE: usize = 2048;

/// The SDF objects, which are placed from the eye whenever either moves. Each part of an object's tree has a record.
#[derive(Debug)]
pub(crate) struct SdfObjects {
    records: Vec<GpuSdfObject>,
    /// Each record's index in the frame data, and its tree.
    sources: Vec<(usize, SdfId)>,
    boxes: Vec<Aabb>,
    bvh: SdfBvh,
    /// The eye and the scene's count of placings, as the buffers have them.
    placed_for: Option<(DVec3, u64)>,
    objects: GrowingBuffer,
    nodes: GrowingBuffer,
    tallies: GrowingBuffer,
}

impl SdfObjects {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        let labels = ["SDF objects", "the SDF objects' BVH", "SDF tallies"];
        let [objects, nodes, tallies] =
            labels.map(|label| GrowingBuffer::new(device, queue, label, BufferUsages::STORAGE));
        let (records, sources, boxes, bvh, placed_for) = Default::default();
        Self { records, sources, boxes, bvh, placed_for, objects, nodes, tallies }
    }

    /// Makes the next update upload again, because what was recorded may never have been submitted.
    pub(super) fn start_over(&mut self) {
        self.placed_for = None;
    }

    pub(super) fn update(
        &mut self,
        scene: &Scene,
        eye: DVec3,
        uploader: &mut Uploader,
        encoder: &mut CommandEncoder,
    ) -> Result<u64, GpuError> {
        let asked = Some((eye, scene.sdf_placings));
        if self.has_bvh() && self.placed_for == asked {
            return Ok(0);
        }
        self.records.clear();
        self.sources.clear();
        for (index, part) in scene.sdf_parts() {
            self.records.push(*part);
            self.sources.push((index, scene.sdfs[index].0));
        }
        self.boxes.resize(self.records.len(), Aabb { min: glam::Vec3::ZERO, max: glam::Vec3::ZERO });
        let all = self.records.par_iter_mut().zip(&mut self.boxes).zip(&self.sources).with_min_len(LEAST_SHARE);
        all.for_each(|((record, bounds), &(index, _))| {
            let pose = &scene.sdfs[index].1;
            *record = record.placed(index as u32, pose, eye);
            *bounds = record.bounds(pose);
        });
        let tally_bytes = u64::from(SDF_TALLIES) * size_of::<[u32; 3]>() as u64;
        self.tallies.reserve(if self.records.is_empty() { 0 } else { tally_bytes })?;
        self.objects.reserve(size_of_val(&*self.records) as u64)?;
        let nodes = if self.has_bvh() { self.bvh.update(&self.boxes) } else { &[] };
        self.nodes.reserve(size_of_val(nodes) as u64)?;
        self.placed_for = asked;
        let uploaded = uploader.write(encoder, self.nodes.buffer(), 0, nodes);
        Ok(uploaded + uploader.write(encoder, self.objects.buffer(), 0, &self.records))
    }

    pub(crate) fn has_bvh(&self) -> bool {
        self.records.len() > FEW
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

    pub(super) fn buffers(&self) -> [(&str, &Buffer); 3] {
        [("sdf_objects", self.objects.buffer()), ("sdf_nodes", self.nodes.buffer()), ("sdf_tallies", self.tallies())]
    }
}
