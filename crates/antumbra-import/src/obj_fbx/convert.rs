//! Between `ufbx`'s types and ours.

use glam::{Affine3A, DVec3};
use ufbx::AllocatorOpts;

use crate::files::Source;

/// Lets `ufbx` take as much memory as the limit on files leaves.
pub(super) fn allocator(source: Source) -> AllocatorOpts {
    AllocatorOpts {
        memory_limit: usize::try_from(source.budget.bytes.left().max(1)).unwrap_or(usize::MAX),
        ..Default::default()
    }
}

pub(super) fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}

pub(super) fn affine(matrix: &ufbx::Matrix) -> Affine3A {
    let ufbx::Matrix { m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23 } = *matrix;
    Affine3A::from_cols_array(&[m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23].map(|number| number as f32))
}
