//! What a TLAS's leaves point to: `BvhInstance` in `bvh.wgsl`.

use antumbra_data::{Anchor, Slot};
use antumbra_shaders::constants::bvh::BVH_PLACING_PADDING;
use bytemuck::{Pod, Zeroable};
use glam::{Mat3A, Vec3, Vec3A};

use super::tree::{Bounds, Node};
use crate::Entry;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Instance {
    x: Vec3,
    link: u32,
    y: Vec3,
    skip: u32,
    z: Vec3,
    slot: u32,
    translation: Vec3,
    flags: u32,
}

impl Instance {
    /// As `build_movers.wgsl` takes it: with the basis as it is, and the mesh's root for a link.
    #[inline]
    pub(super) fn raw(entry: &Entry, origin: Anchor, root: u32) -> Self {
        let (basis, translation) = (entry.pose.basis, entry.pose.translation_from(origin));
        let (slot, flags) = (entry.slot.0, entry.flags());
        Self { x: basis.x_axis, link: root, y: basis.y_axis, skip: 0, z: basis.z_axis, slot, translation, flags }
    }

    pub(super) fn slot(&self) -> Slot {
        Slot(self.slot)
    }

    /// As rays take it, of the part of its mesh that is under `node`.
    pub(super) fn of(entry: &Entry, origin: Anchor, node: Node) -> Self {
        let inverse = Mat3A::from(entry.pose.basis).inverse();
        let (x, y, z) = (inverse.x_axis.into(), inverse.y_axis.into(), inverse.z_axis.into());
        Self { x, y, z, skip: node.skip, ..Self::raw(entry, origin, node.link) }
    }
}

/// Around a box in an entry's mesh, and widened by more than this arithmetic can round away.
#[inline]
pub(super) fn placed(entry: &Entry, origin: Anchor, in_mesh: Bounds) -> Bounds {
    let (basis, translation) = (Mat3A::from(entry.pose.basis), Vec3A::from(entry.pose.translation_from(origin)));
    let (centre, half) = (in_mesh.centre(), (in_mesh.max - in_mesh.min) * 0.5);
    let rounding = BVH_PLACING_PADDING;
    let half = basis.abs() * (half + (half + centre.abs()) * rounding) + translation.abs() * rounding;
    let centre = basis * centre + translation;
    Bounds { min: centre - half, max: centre + half }
}

#[cfg(test)]
mod tests {
    use antumbra_shaders::assert_layout;

    use super::super::quads::Quad;
    use super::*;

    #[test]
    fn the_records_are_laid_out_as_the_shaders_read_them() {
        let module = wgpu::naga::front::wgsl::parse_str(antumbra_shaders::BVH).unwrap();
        assert_layout!(module, "BvhNode", Node { centre, link, half_size, skip });
        assert_layout!(module, "BvhQuad", Quad { axes, labels });
        assert_layout!(module, "BvhInstance", Instance { x, link, y, skip, z, slot, translation, flags });
    }
}
