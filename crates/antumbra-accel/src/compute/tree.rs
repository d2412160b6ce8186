//! The binary BVH that `trace_compute.wgsl` walks, and the top-down build that both ways of splitting share.

use antumbra_data::Aabb;
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3A};

/// `BVH_LEAF`, `BVH_FIRST` and `BVH_DEPTH` in the shader.
const LEAF: u32 = 1 << 31;
const FIRST: u32 = (1 << 28) - 1;
pub(super) const MAX_DEPTH: u32 = 32;

/// A box in SIMD registers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub(super) min: Vec3A,
    pub(super) max: Vec3A,
}

impl Bounds {
    /// Inverted, so that no ray enters it, and small enough for the shader's products with it to stay finite.
    pub(super) const EMPTY: Self = Self { min: Vec3A::splat(1e18), max: Vec3A::splat(-1e18) };

    #[inline]
    pub(super) fn point(point: Vec3A) -> Self {
        Self { min: point, max: point }
    }

    #[inline]
    pub(super) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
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

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Child {
    pub(super) lower: Vec3,
    pub(super) link: u32,
    pub(super) upper: Vec3,
    unused: u32,
}

impl Child {
    #[inline]
    fn new((bounds, link): (Bounds, u32)) -> Self {
        Self { lower: bounds.min.into(), link, upper: bounds.max.into(), unused: 0 }
    }

    #[inline]
    fn bounds(&self) -> Bounds {
        Bounds { min: self.lower.into(), max: self.upper.into() }
    }
}

/// A node holds its children's boxes, so that one fetch decides about both.
pub(super) type Node = [Child; 2];

/// How a tree is built over items of the type `T`.
pub(super) struct Recipe<B, S> {
    /// The most items in a leaf.
    pub(super) leaf_size: usize,
    /// An item's box.
    pub(super) bounds: B,
    /// Reorders some items, and says how many go to the left: neither none nor all.
    pub(super) split: S,
}

impl<B, S> Recipe<B, S> {
    /// Replaces `nodes` by a tree whose root comes first, and whose leaves are runs of `items` as it leaves them.
    pub(super) fn build<T>(&self, items: &mut [T], nodes: &mut Vec<Node>)
    where
        B: Fn(&T) -> Bounds,
        S: Fn(&mut [T]) -> usize,
    {
        nodes.clear();
        let root = self.subtree(items, 0, 0, nodes);
        if nodes.is_empty() {
            nodes.push([root, (Bounds::EMPTY, LEAF)].map(Child::new));
        }
    }

    /// Inlined, so that half of all calls, those for leaves, are no calls.
    #[inline(always)]
    fn subtree<T>(&self, items: &mut [T], first: usize, depth: u32, nodes: &mut Vec<Node>) -> (Bounds, u32)
    where
        B: Fn(&T) -> Bounds,
        S: Fn(&mut [T]) -> usize,
    {
        if items.len() > self.leaf_size {
            return self.branch(items, first, depth, nodes);
        }
        let bounds = items.iter().map(&self.bounds).fold(Bounds::EMPTY, Bounds::union);
        (bounds, LEAF | (items.len() as u32) << 28 | first as u32)
    }

    fn branch<T>(&self, items: &mut [T], first: usize, depth: u32, nodes: &mut Vec<Node>) -> (Bounds, u32)
    where
        B: Fn(&T) -> Bounds,
        S: Fn(&mut [T]) -> usize,
    {
        // Halving takes ⌈log₂ n⌉ more levels. Once no level is left to spare, only halving keeps within the depth.
        let must_halve = depth + items.len().next_power_of_two().ilog2() >= MAX_DEPTH;
        let middle = if must_halve || items.len() == 2 { items.len() / 2 } else { (self.split)(items) };
        let index = nodes.len();
        nodes.push(Node::zeroed());
        let (left, right) = items.split_at_mut(middle);
        let left = self.subtree(left, first, depth + 1, nodes);
        let right = self.subtree(right, first + middle, depth + 1, nodes);
        nodes[index] = [Child::new(left), Child::new(right)];
        (left.0.union(right.0), index as u32)
    }
}

/// Makes a new tree's links right for a buffer in which its nodes start at `first_node`. `item` says where the item at a
/// place in the leaves' order is kept.
pub(super) fn relink(nodes: &mut [Node], first_node: u32, item: impl Fn(u32) -> u32) {
    for Child { link, .. } in nodes.as_flattened_mut() {
        *link = if *link < LEAF { *link + first_node } else { *link & !FIRST | item(*link & FIRST) };
    }
}

/// Fits a tree around its items' boxes, and returns the sum of its nodes' half areas.
pub(super) fn refit(nodes: &mut [Node], first_node: u32, item: impl Fn(usize) -> Bounds) -> f32 {
    let around = |[left, right]: &Node| left.bounds().union(right.bounds());
    let mut area = 0.0;
    // A node comes before its children.
    for index in (0..nodes.len()).rev() {
        let fitted = |&Child { link, .. }: &Child| match link {
            LEAF => (Bounds::EMPTY, link),
            ..LEAF => (around(&nodes[(link - first_node) as usize]), link),
            _ => {
                let (first, count) = ((link & FIRST) as usize, (link & !LEAF) as usize >> 28);
                ((first + 1..first + count).map(&item).fold(item(first), Bounds::union), link)
            }
        };
        let (left, right) = (fitted(&nodes[index][0]), fitted(&nodes[index][1]));
        area += left.0.union(right.0).half_area();
        nodes[index] = [Child::new(left), Child::new(right)];
    }
    area
}

#[cfg(test)]
mod tests {
    use super::*;

    fn depth(nodes: &[Node], link: u32) -> u32 {
        let below = |node: &Node| 1 + depth(nodes, node[0].link).max(depth(nodes, node[1].link));
        nodes.get(link as usize).map_or(0, below)
    }

    #[test]
    fn the_most_lopsided_splits_cannot_overflow_the_shaders_stack() {
        let recipe = Recipe { leaf_size: 1, bounds: |(): &()| Bounds::EMPTY, split: |_: &mut [()]| 1 };
        let mut nodes = Vec::new();
        recipe.build(&mut [(); 5000], &mut nodes);
        assert_eq!((nodes.len(), depth(&nodes, 0)), (4999, MAX_DEPTH));
        assert!(antumbra_shaders::TRACE_COMPUTE.contains(&format!("BVH_DEPTH: u32 = {MAX_DEPTH}u")));
    }
}
