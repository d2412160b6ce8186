use antumbra_data::{Assets, FrameData, Pose, SdfId};
use antumbra_gpu::{GpuError, GrowingBuffer, Uploader};
use antumbra_sdf::{Bounds, Part, stretch};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, UVec3, Vec3};
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, Queue};

use super::sdf_trees::{SdfCode, SdfTrees};
use crate::Options;

/// How far a part without bounds is marched, in its own units.
const UNBOUNDED: f32 = 1e5;
/// The size of `sdf_tallies` in the shaders.
const TALLY_BYTES: u64 = 1024 * 3 * 4;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct GpuSdfObject {
    x: Vec3,
    code: u32,
    y: Vec3,
    first_number: u32,
    z: Vec3,
    first_material: u32,
    translation: Vec3,
    least_scale: f32,
    lower: Vec3,
    cell: f32,
    upper: Vec3,
    pub(super) first_cell: u32,
    grid_corner: Vec3,
    after_grid_corner: u32,
    grid_size: UVec3,
    after_grid_size: u32,
}

impl GpuSdfObject {
    pub(super) fn of(part: &Part, first_material: u32) -> Self {
        let (lower, upper) = match part.bounds {
            // A little room for the rays that pass within the tolerance.
            Bounds::Box { min, max } => (min - min.distance(max) / 256.0, max + min.distance(max) / 256.0),
            Bounds::Unknown => (Vec3::splat(-UNBOUNDED), Vec3::splat(UNBOUNDED)),
        };
        let object =
            Self { code: part.code, first_number: part.first_number, first_material, lower, upper, ..Self::zeroed() };
        part.cache.map_or(object, |it| Self {
            cell: it.cell,
            first_cell: it.first_cell,
            grid_corner: it.corner,
            grid_size: it.counts,
            ..object
        })
    }

    fn placed(self, pose: &Pose, eye: DVec3) -> Self {
        let (inverse, least_scale) = (pose.basis.inverse(), stretch(pose.basis).recip());
        let translation = (pose.position() - eye).as_vec3();
        Self { x: inverse.x_axis, y: inverse.y_axis, z: inverse.z_axis, translation, least_scale, ..self }
    }

    /// Those of its step cache.
    pub(super) fn cells(&self) -> u32 {
        self.grid_size.element_product()
    }
}

/// The SDF objects, which are placed from the eye in every frame. Each part of an object's tree has a record.
#[derive(Debug)]
pub(crate) struct Sdfs {
    trees: SdfTrees,
    records: Vec<GpuSdfObject>,
    /// Each record's index in the frame data, and its tree.
    sources: Vec<(usize, SdfId)>,
    objects: GrowingBuffer,
    tallies: GrowingBuffer,
}

impl Sdfs {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        let [objects, tallies] =
            ["SDF objects", "SDF tallies"].map(|label| GrowingBuffer::new(device, queue, label, BufferUsages::STORAGE));
        Self { trees: SdfTrees::new(device, queue), records: Vec::new(), sources: Vec::new(), objects, tallies }
    }

    pub(super) fn update(
        &mut self,
        (frame, earlier): (&FrameData, &Assets),
        options: &Options,
        uploader: &mut Uploader,
        encoder: &mut CommandEncoder,
    ) -> Result<u64, GpuError> {
        let assets = &frame.assets;
        let uploaded = self.trees.update(&assets.sdfs, &earlier.sdfs, options)?;
        self.records.clear();
        self.sources.clear();
        for (index, (id, pose)) in frame.sdfs.iter().enumerate() {
            for part in self.trees.parts.get(id).filter(|_| !pose.is_collapsed()).into_iter().flatten() {
                self.records.push(part.placed(pose, frame.camera.eye));
                self.sources.push((index, *id));
            }
        }
        self.tallies.reserve(if self.records.is_empty() { 0 } else { TALLY_BYTES })?;
        self.objects.reserve(size_of_val(&*self.records) as u64)?;
        Ok(uploaded + uploader.write(encoder, self.objects.buffer(), 0, &self.records))
    }

    /// A frame that marches fills the step caches first.
    pub(crate) fn note_drawn(&mut self) {
        if !self.records.is_empty() {
            self.trees.stale.clear();
        }
    }

    /// `None` if there is nothing to march.
    pub(crate) fn code(&self) -> Option<SdfCode> {
        self.trees.code.clone().filter(|_| !self.records.is_empty())
    }

    pub(crate) fn trees(&self) -> &SdfTrees {
        &self.trees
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

    pub(super) fn buffers(&self) -> impl Iterator<Item = (&str, &Buffer)> {
        [("sdf_objects", self.objects.buffer()), ("sdf_tallies", self.tallies())]
            .into_iter()
            .chain(self.trees.buffers())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_are_laid_out_as_the_shaders_read_them() {
        let module = crate::recording::module_with_everything("sdf_march");
        antumbra_shaders::assert_layout!(
            module,
            "SdfObject",
            GpuSdfObject {
                x,
                code,
                y,
                first_number,
                z,
                first_material,
                translation,
                least_scale,
                lower,
                cell,
                upper,
                first_cell,
                grid_corner,
                grid_size
            }
        );
    }
}
