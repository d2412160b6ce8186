use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::{Arc, LazyLock};

use antumbra_data::{Assets, FrameData, Pose, Sdf, SdfId};
use antumbra_gpu::{GpuError, GrowingBuffer, Uploader};
use antumbra_sdf::{Bounds, Program};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, Queue};

/// How far a tree without bounds is marched, in its own units.
const UNBOUNDED: f32 = 1e5;

/// The compiled trees' WGSL. It is part of a pipeline's key, so its hash is worked out once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SdfCode(Arc<(u64, String)>);

impl SdfCode {
    pub(crate) fn of(program: &Program) -> Self {
        static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        Self(Arc::new((HASHER.hash_one(program.wgsl()), program.wgsl().to_owned())))
    }

    pub(crate) fn wgsl(&self) -> &str {
        &self.0.1
    }
}

impl Hash for SdfCode {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.0.hash(state);
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct GpuSdfObject {
    x: Vec3,
    code: u32,
    y: Vec3,
    first_number: u32,
    z: Vec3,
    first_material: u32,
    translation: Vec3,
    least_scale: f32,
    lower: Vec3,
    after_lower: u32,
    upper: Vec3,
    after_upper: u32,
}

impl GpuSdfObject {
    fn placed(self, pose: &Pose, eye: DVec3) -> Self {
        let (basis, inverse) = (pose.basis, pose.basis.inverse());
        let least_scale = basis.x_axis.length().max(basis.y_axis.length()).max(basis.z_axis.length()).recip();
        let translation = (pose.position() - eye).as_vec3();
        Self { x: inverse.x_axis, y: inverse.y_axis, z: inverse.z_axis, translation, least_scale, ..self }
    }
}

/// The SDF trees, compiled when one is edited, and their objects, which are placed from the eye in every frame.
#[derive(Debug)]
pub(crate) struct Sdfs {
    code: Option<SdfCode>,
    /// Each tree's part of an object's record.
    trees: HashMap<SdfId, GpuSdfObject>,
    records: Vec<GpuSdfObject>,
    /// Each record's index in the frame data.
    indices: Vec<usize>,
    objects: GrowingBuffer,
    numbers: GrowingBuffer,
    materials: GrowingBuffer,
}

impl Sdfs {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        let [objects, numbers, materials] = ["SDF objects", "SDF numbers", "SDF materials"]
            .map(|label| GrowingBuffer::new(device, queue, label, BufferUsages::STORAGE));
        Self {
            code: None,
            trees: HashMap::new(),
            records: Vec::new(),
            indices: Vec::new(),
            objects,
            numbers,
            materials,
        }
    }

    pub(super) fn update(
        &mut self,
        frame: &FrameData,
        earlier: &Assets,
        uploader: &mut Uploader,
        encoder: &mut CommandEncoder,
    ) -> Result<u64, GpuError> {
        let assets = &frame.assets;
        let is_edited = assets.sdfs.changes_since(&earlier.sdfs).next().is_some();
        let uploaded = if is_edited { self.compile(assets)? } else { 0 };
        let has_materials = |sdf: &Sdf| sdf.materials().iter().all(|&id| assets.materials.get(id).is_some());
        self.records.clear();
        self.indices.clear();
        for (index, (id, pose)) in frame.sdfs.iter().enumerate() {
            let is_drawn = assets.sdfs.get(*id).is_some_and(has_materials) && !pose.is_collapsed();
            if let Some(tree) = self.trees.get(id).filter(|_| is_drawn) {
                self.records.push(tree.placed(pose, frame.camera.eye));
                self.indices.push(index);
            }
        }
        self.objects.reserve(size_of_val(&*self.records) as u64)?;
        Ok(uploaded + uploader.write(encoder, self.objects.buffer(), 0, &self.records))
    }

    fn compile(&mut self, assets: &Assets) -> Result<u64, GpuError> {
        let program = Program::compile(assets.sdfs.iter().map(|(_, sdf)| sdf.tree()));
        self.code =
            self.code.take().filter(|code| code.wgsl() == program.wgsl()).or_else(|| Some(SdfCode::of(&program)));
        self.trees.clear();
        let mut materials = Vec::new();
        for ((id, sdf), tree) in assets.sdfs.iter().zip(program.trees()) {
            let (lower, upper) = match sdf.tree().bounds() {
                Bounds::Box { min, max } if min.cmpgt(max).any() => continue,
                // A little room, so that a march meets a face that lies on the box from outside.
                Bounds::Box { min, max } => (min - min.distance(max) / 256.0, max + min.distance(max) / 256.0),
                Bounds::Unknown => (Vec3::splat(-UNBOUNDED), Vec3::splat(UNBOUNDED)),
            };
            let (code, first_number, first_material) = (tree.code, tree.first_number, materials.len() as u32);
            self.trees
                .insert(id, GpuSdfObject { code, first_number, first_material, lower, upper, ..Zeroable::zeroed() });
            materials.extend(sdf.materials().iter().map(|id| id.index() as u32));
        }
        let highest = materials.iter().copied().max().unwrap_or(0);
        GpuError::check_limit("the index of an SDF's material", highest.into(), u16::MAX.into())?;
        Ok(self.numbers.write(0, program.numbers())? + self.materials.write(0, &materials)?)
    }

    /// `None` if there is nothing to march.
    pub(crate) fn code(&self) -> Option<SdfCode> {
        self.code.clone().filter(|_| !self.records.is_empty())
    }

    pub(super) fn count(&self) -> u32 {
        self.records.len() as u32
    }

    pub(crate) fn index_in_frame(&self, object: u32) -> Option<usize> {
        self.indices.get(object as usize).copied()
    }

    pub(super) fn objects(&self) -> &Buffer {
        self.objects.buffer()
    }

    pub(super) fn numbers(&self) -> &Buffer {
        self.numbers.buffer()
    }

    pub(super) fn materials(&self) -> &Buffer {
        self.materials.buffer()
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
            GpuSdfObject { x, code, y, first_number, z, first_material, translation, least_scale, lower, upper }
        );
    }
}
