//! The threaded trees of `bvh.wgsl`, as the CPU builds and keeps them.

use antumbra_data::Aabb;
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3A};

/// `BVH_LEAF`, `BVH_STATIC`, `BVH_DYNAMIC`, `BVH_END` and `BVH_PADDING` in the shader.
pub(super) const LEAF: u32 = 1 << 31;
pub(super) const STATIC_ROOT: u32 = 0;
pub(super) const DYNAMIC_ROOT: u32 = 1;
pub(super) const END: u32 = LEAF - 1;
/// A box test's error is at most 3u of the half size and 2u of the centre, where u is half an ulp. The first is widened
/// for the rounding of the half size itself.
const PADDING: [f32; 2] = [1.000_000_6, 1.2e-7];

/// A box in SIMD registers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub(super) min: Vec3A,
    pub(super) max: Vec3A,
}

impl Bounds {
    pub(super) const EMPTY: Self = Self { min: Vec3A::MAX, max: Vec3A::MIN };

    #[inline]
    pub(super) fn point(point: Vec3A) -> Self {
        Self { min: point, max: point }
    }

    #[inline]
    pub(super) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmplt(other.max) & other.min.cmplt(self.max)).all()
    }

    #[inline]
    pub(super) fn centre(&self) -> Vec3A {
        (self.min + self.max) * 0.5
    }

    #[inline]
    pub(super) fn half_area(&self) -> f32 {
        let size = (self.max - self.min).max(Vec3A::ZERO);
        size.dot(Vec3A::new(size.y, size.z, size.x))
    }
}

impl From<Aabb> for Bounds {
    #[inline]
    fn from(Aabb { min, max }: Aabb) -> Self {
        Self { min: min.into(), max: max.into() }
    }
}

impl From<Bounds> for Aabb {
    #[inline]
    fn from(Bounds { min, max }: Bounds) -> Self {
        Self { min: min.into(), max: max.into() }
    }
}

/// `BvhNode` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Node {
    pub(super) centre: Vec3,
    pub(super) link: u32,
    pub(super) half_size: Vec3,
    pub(super) skip: u32,
}

impl Node {
    /// A tree with nothing in it: whether a ray enters or not, it goes on to `skip`.
    pub(super) fn empty(skip: u32) -> Self {
        Self { link: skip, skip, ..Self::zeroed() }
    }
}

/// A node, wherever its tree may be put.
#[derive(Clone, Copy, Debug)]
pub(super) struct Branch {
    pub(super) bounds: Aabb,
    /// How many nodes it and those under it are. A leaf is 1.
    pub(super) size: u32,
    /// The place of its first leaf among all the leaves.
    pub(super) first_leaf: u32,
}

/// Each node comes directly before those that are under it.
#[derive(Clone, Debug, Default)]
pub(super) struct Tree(pub(super) Vec<Branch>);

/// Where a tree's nodes and its leaves' items start in their buffers, and the link that follows it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Address {
    pub(super) nodes: u32,
    pub(super) items: u32,
    pub(super) end: u32,
}

impl Tree {
    pub(super) fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        let (after, end) = (|at: usize| at + self.0[at].size as usize, index + self.0[index].size as usize);
        let within = move |at: usize| Some(at).filter(|&at| at < end);
        std::iter::successors(within(index + 1), move |&at| within(after(at)))
    }

    /// Fits the tree around new boxes, which are asked for by their leaves' places.
    pub(super) fn refit(&mut self, leaf: impl Fn(usize) -> Bounds) {
        for index in (0..self.0.len()).rev() {
            let around = self.children(index).map(|child| self.0[child].bounds.into()).reduce(Bounds::union);
            self.0[index].bounds = around.unwrap_or_else(|| leaf(self.0[index].first_leaf as usize)).into();
        }
    }

    #[inline]
    pub(super) fn node(&self, index: usize, address: Address) -> Node {
        let Branch { bounds, size, first_leaf } = self.0[index];
        let (bounds, at) = (Bounds::from(bounds), address.nodes + index as u32);
        let centre = bounds.centre();
        let half_size = (bounds.max - centre).max(centre - bounds.min) * PADDING[0] + centre.abs() * PADDING[1];
        Node {
            centre: centre.into(),
            link: if size == 1 { LEAF + address.items + first_leaf } else { at + 1 },
            half_size: half_size.into(),
            skip: if index + size as usize == self.0.len() { address.end } else { at + size },
        }
    }

    pub(super) fn nodes(&self, address: Address) -> Vec<Node> {
        (0..self.0.len()).map(|index| self.node(index, address)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shader_has_the_same_constants() {
        for text in [
            format!("BVH_LEAF: u32 = {LEAF:#x}u"),
            format!("BVH_STATIC: u32 = {STATIC_ROOT}u"),
            format!("BVH_DYNAMIC: u32 = {DYNAMIC_ROOT}u"),
            format!("BVH_END: u32 = {END:#x}u"),
            format!("BVH_PADDING: vec2f = vec2f({}, {:e})", PADDING[0], PADDING[1]),
        ] {
            assert!(antumbra_shaders::BVH.contains(&text), "{text}");
        }
    }
}
