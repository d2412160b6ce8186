//! What the trees' leaves point to: `BvhTriangle` and `BvhInstance` in `trace_compute.wgsl`.

use antumbra_data::{Aabb, Mesh};
use bytemuck::{Pod, Zeroable};
use glam::{Mat3A, Vec3, Vec3A};

use super::tree::Bounds;
use crate::entry::Placed;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Triangle {
    a: Vec3,
    index: u32,
    b: Vec3,
    after_b: u32,
    c: Vec3,
    after_c: u32,
}

impl Triangle {
    pub(super) fn of(mesh: &Mesh, index: u32) -> Self {
        let [a, b, c] = mesh.triangles()[index as usize].map(|corner| mesh.vertices()[corner as usize].position);
        Self { a, index, b, after_b: 0, c, after_c: 0 }
    }

    pub(super) fn bounds(&self) -> Bounds {
        Aabb::around([self.a, self.b, self.c]).into()
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Instance {
    x: Vec3,
    root: u32,
    y: Vec3,
    slot: u32,
    z: Vec3,
    is_cutout: u32,
    translation: Vec3,
    unused: u32,
}

impl Instance {
    #[inline]
    pub(super) fn of(entry: &Placed, root: u32) -> Self {
        let inverse = Mat3A::from(entry.basis).inverse();
        let (x, y, z) = (inverse.x_axis.into(), inverse.y_axis.into(), inverse.z_axis.into());
        let (slot, is_cutout) = (entry.slot.0, entry.is_cutout.into());
        Self { x, root, y, slot, z, is_cutout, translation: entry.translation, unused: 0 }
    }
}

/// The box around an entry whose mesh has the box `mesh`, widened by more than this arithmetic can round away.
#[inline]
pub(super) fn bounds_of(entry: &Placed, mesh: Bounds) -> Bounds {
    let (basis, translation) = (Mat3A::from(entry.basis), Vec3A::from(entry.translation));
    let (centre, half) = (mesh.centre(), (mesh.max - mesh.min) * 0.5);
    let rounding = 4.0 * f32::EPSILON;
    let half = basis.abs() * (half + (half + centre.abs()) * rounding) + translation.abs() * rounding;
    let centre = basis * centre + translation;
    Bounds { min: centre - half, max: centre + half }
}

#[cfg(test)]
mod tests {
    use antumbra_shaders::assert_layout;

    use super::super::tree::Child;
    use super::*;
    use crate::{Tracer, TracerShader};

    #[test]
    fn the_records_are_laid_out_as_the_shader_reads_them() {
        let wgsl = TracerShader { has_static: true, ..TracerShader::new(Tracer::Compute) }.wgsl(0);
        let module = wgpu::naga::front::wgsl::parse_str(&wgsl).unwrap();
        assert_layout!(module, "BvhChild", Child { lower, link, upper });
        assert_layout!(module, "BvhTriangle", Triangle { a, index, b, c });
        assert_layout!(module, "BvhInstance", Instance { x, root, y, slot, z, is_cutout, translation });
    }
}
