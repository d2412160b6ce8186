//! The trees of `bvh.wgsl`, as the CPU builds and keeps them.

use antumbra_data::Aabb;
use antumbra_shaders::constants::bvh::{BVH_CENTRE_PADDING, BVH_LEAF, BVH_SIZE_PADDING};
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3A};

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

    /// The parent of two siblings, of which the first lies at `link`.
    pub(super) fn over(children: [Self; 2], link: u32) -> Self {
        let [a, b] = children.map(|it| Aabb { min: it.centre - it.half_size, max: it.centre + it.half_size });
        let parent = Tree(vec![Branch { bounds: a.union(b), leaves: 2, link, skip: 0 }]);
        parent.node(0, Address { nodes: 0, items: 0, end: children[1].skip })
    }
}

/// A node, wherever its tree may be put.
#[derive(Clone, Copy, Debug)]
pub(super) struct Branch {
    pub(super) bounds: Aabb,
    /// How many leaves are under it. A leaf is 1.
    pub(super) leaves: u32,
    /// Its first child or, for a leaf, its place among all the leaves.
    pub(super) link: u32,
    /// What follows all that is under it, or the root's index if nothing does.
    pub(super) skip: u32,
}

/// The root comes first. Then come the groups of siblings, each after all that is under them.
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
        let Branch { leaves, link, skip, .. } = self.0[index];
        let next =
            move |&child: &usize| Some(self.0[child].skip).filter(|&next| next != skip).map(|next| next as usize);
        std::iter::successors((leaves > 1).then_some(link as usize), next)
    }

    /// Fits the tree around new boxes, which are asked for by their leaves' places.
    pub(super) fn refit(&mut self, leaf: impl Fn(usize) -> Bounds) {
        for index in (1..self.0.len()).chain([0]) {
            let around = self.children(index).map(|child| self.0[child].bounds.into()).reduce(Bounds::union);
            self.0[index].bounds = around.unwrap_or_else(|| leaf(self.0[index].link as usize)).into();
        }
    }

    #[inline]
    pub(super) fn node(&self, index: usize, address: Address) -> Node {
        let Branch { bounds, leaves, link, skip } = self.0[index];
        let bounds = Bounds::from(bounds);
        let centre = bounds.centre();
        let half_size = (bounds.max - centre).max(centre - bounds.min);
        Node {
            centre: centre.into(),
            link: link + if leaves == 1 { BVH_LEAF + address.items } else { address.nodes },
            half_size: (half_size * BVH_SIZE_PADDING + centre.abs() * BVH_CENTRE_PADDING).into(),
            skip: if skip == 0 { address.end } else { address.nodes + skip },
        }
    }

    pub(super) fn nodes(&self, address: Address) -> Vec<Node> {
        (0..self.0.len()).map(|index| self.node(index, address)).collect()
    }
}
