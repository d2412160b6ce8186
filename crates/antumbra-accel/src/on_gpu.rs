//! Vertices and movers that the caller's own shaders write.

use antumbra_data::Aabb;
use wgpu::Buffer;

use crate::{AccelError, MeshKey};

/// A buffer in which each vertex starts with its position, as three `f32`.
///
/// It needs `STORAGE` for the compute tracer, and `BLAS_INPUT` for ray queries. Submit what writes it before you hand it over.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GpuVertices<'a> {
    /// It holds any number of meshes.
    pub buffer: &'a Buffer,
    /// The bytes from one vertex to the next: a multiple of 4, from 12 up.
    pub stride: u32,
}

/// One mesh among [`GpuVertices`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GpuShape {
    /// Whose shape it is.
    pub key: MeshKey,
    /// The vertex in the buffer that its index 0 means.
    pub first_vertex: u32,
    /// Any box around it. The static TLAS is built on the CPU, which has only this to go by.
    pub bounds: Aabb,
}

/// Moving Instances in a buffer that has `COPY_SRC`. Each is a `Mover` of [`WGSL`](Self::WGSL).
///
/// One whose key has no mesh, or whose numbers are not finite, is passed over. So a shader can leave gaps.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GpuMovers<'a> {
    /// They lie at its start.
    pub buffer: &'a Buffer,
    /// Up to the dynamic TLAS's capacity.
    pub count: u32,
    /// Whether any may be a [cut-out](crate::Entry::is_cutout).
    pub has_cutouts: bool,
    /// Whether any may have a [mask](crate::Entry::mask).
    pub has_masks: bool,
}

impl<'a> GpuVertices<'a> {
    /// Vertices that are `stride` bytes apart.
    pub fn new(buffer: &'a Buffer, stride: u32) -> Self {
        Self { buffer, stride }
    }

    /// How many there are from a shape's first onward, which must be `least` or more.
    pub(crate) fn count_from(&self, shape: &GpuShape, least: u32) -> Result<u32, AccelError> {
        if self.stride < 12 || !self.stride.is_multiple_of(4) {
            return Err(AccelError::Misdescribed("a vertex's stride must be a multiple of 4 bytes, from 12 up"));
        }
        if shape.bounds.is_empty() || !(shape.bounds.min.is_finite() && shape.bounds.max.is_finite()) {
            return Err(AccelError::Misdescribed("a shape's bounds must be finite, and not empty"));
        }
        let all = u32::try_from(self.buffer.size() / u64::from(self.stride)).unwrap_or(u32::MAX);
        let left = all.checked_sub(shape.first_vertex).filter(|&left| left >= least);
        left.ok_or(AccelError::Misdescribed("a shape's vertices run past the end of their buffer"))
    }
}

impl GpuShape {
    /// The mesh whose vertices start at `first_vertex`.
    pub fn new(key: MeshKey, first_vertex: u32, bounds: Aabb) -> Self {
        Self { key, first_vertex, bounds }
    }
}

impl<'a> GpuMovers<'a> {
    /// The size of one `Mover`, which is also their stride.
    pub const BYTES: u64 = 64;

    /// For the shader that writes them. `translation` is in the [TLAS frame](crate::Accel::origin). In `flags`, add 1 for a
    /// cut-out, 2 if it is one-sided, and `(~mask & 0xffu) << 8u`.
    pub const WGSL: &'static str = "
struct Mover {
    x: vec3f,
    mesh: u32,
    y: vec3f,
    z: vec3f,
    slot: u32,
    translation: vec3f,
    flags: u32,
}

fn mover(slot: u32, mesh: u32, basis: mat3x3f, translation: vec3f) -> Mover {
    return Mover(basis[0], mesh, basis[1], basis[2], slot, translation, 0u);
}
";

    /// Opaque movers, which every ray meets.
    pub fn new(buffer: &'a Buffer, count: u32) -> Self {
        Self { buffer, count, has_cutouts: false, has_masks: false }
    }
}
