//! The movers' tree: boxes in Morton order, split where their codes first differ (Lauterbach and others, "Fast BVH
//! Construction on GPUs", 2009). It is refitted while that keeps it good, and allocates nothing once it has grown.

use antumbra_gpu::LEAST_SHARE;
use glam::Vec3A;
use rayon::prelude::*;

use super::DYNAMIC_ROOT;
use super::tree::{self, Bounds, Node, Recipe};

/// A key is three 13-bit coordinates, interleaved, above a box's index.
const INDEX_BITS: u32 = 24;
const LAST_CELL: f32 = 8191.0;

/// A refitted tree is built afresh once its boxes' area has grown by this factor. A crowd that gathers spoils a tree
/// without that, so there is also a limit to its age.
const MOST_GROWTH: f32 = 1.2;
const MOST_REFITS: u32 = 31;

#[derive(Debug, Default)]
pub(super) struct MortonTree {
    boxes: Vec<Bounds>,
    keys: Vec<u64>,
    /// For a buffer in which they start at [`DYNAMIC_ROOT`]. A leaf links to its box's own index.
    pub(super) nodes: Vec<Node>,
    area_when_built: f32,
    refits: u32,
}

impl MortonTree {
    pub(super) fn update(&mut self, boxes: impl IndexedParallelIterator<Item = Bounds>) {
        boxes.with_min_len(LEAST_SHARE).collect_into_vec(&mut self.boxes);
        self.refits += 1;
        let may_refit = self.boxes.len() == self.keys.len() && self.refits <= MOST_REFITS;
        if !(may_refit && self.refit() <= self.area_when_built * MOST_GROWTH) {
            self.rebuild();
            (self.area_when_built, self.refits) = (self.refit(), 0);
        }
    }

    fn refit(&mut self) -> f32 {
        tree::refit(&mut self.nodes, DYNAMIC_ROOT, |index| self.boxes[index])
    }

    fn rebuild(&mut self) {
        let centres = self.boxes.iter().map(|it| Bounds::point(it.centre())).fold(Bounds::EMPTY, Bounds::union);
        // Cubic cells, so that a flat scene is not cut across its thin side first.
        let scale = LAST_CELL / (centres.max - centres.min).max_element().max(1e-30);
        self.keys.clear();
        self.keys.extend(self.boxes.iter().zip(0..).map(|(bounds, index)| {
            let cell = ((bounds.centre() - centres.min) * scale).min(Vec3A::splat(LAST_CELL)).as_uvec3();
            (spread(cell.x) << 2 | spread(cell.z) << 1 | spread(cell.y)) << INDEX_BITS | index
        }));
        self.keys.sort_unstable();
        Recipe { leaf_size: 1, bounds: |_: &u64| Bounds::EMPTY, split }.build(&mut self.keys, &mut self.nodes);
        let index_at = |place: u32| self.keys.get(place as usize).map_or(0, |key| (key % (1 << INDEX_BITS)) as u32);
        tree::relink(&mut self.nodes, DYNAMIC_ROOT, index_at);
    }
}

/// Keys are distinct, since they end in an index, so the first and the last always differ.
#[inline]
fn split(keys: &mut [u64]) -> usize {
    let bit = 1 << (keys[0] ^ keys[keys.len() - 1]).ilog2();
    keys.partition_point(|key| key & bit == 0)
}

/// Puts two zeros between each two of the low 16 bits.
#[inline]
fn spread(value: u32) -> u64 {
    let steps = [(16, 0xff00_00ff), (8, 0x00f0_0f00_f00f), (4, 0x0c30_c30c_30c3), (2, 0x2492_4924_9249)];
    steps.into_iter().fold(value.into(), |bits: u64, (shift, mask)| (bits | bits << shift) & mask)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_is_refitted_for_a_small_move_and_built_afresh_for_a_shuffle_or_at_its_age_limit() {
        let mut tree = MortonTree::default();
        let mut refits_after = |stride: u32, shift: f32| {
            let corner = |index: u32| Vec3A::X * (index * stride % 101) as f32 + shift;
            tree.update(
                (0..101_u32).into_par_iter().map(|index| Bounds { min: corner(index), max: corner(index) + 1.0 }),
            );
            tree.refits
        };
        assert_eq!([refits_after(1, 0.0), refits_after(1, 5.0), refits_after(37, 5.0)], [0, 1, 0]);
        assert!((1..=MOST_REFITS).chain([0]).all(|expected| refits_after(37, 5.0) == expected));
    }

    #[test]
    fn each_bit_moves_to_three_times_its_place() {
        assert!((0..16).all(|bit| spread(1 << bit) == 1 << (3 * bit)));
    }
}
