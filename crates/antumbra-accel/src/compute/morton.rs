//! The tree that is built in every frame: boxes in Morton order, split where their codes first differ (Lauterbach and
//! others, "Fast BVH Construction on GPUs", 2009). It allocates nothing once it has grown.

use glam::Vec3A;

use super::tree::{Bounds, Node, Recipe};

/// A key is three 13-bit coordinates, interleaved, above a box's index.
const INDEX_BITS: u32 = 24;
const LAST_CELL: f32 = 8191.0;

#[derive(Debug, Default)]
pub(super) struct MortonTree {
    boxes: Vec<Bounds>,
    keys: Vec<u64>,
    pub(super) nodes: Vec<Node>,
}

impl MortonTree {
    pub(super) fn rebuild(&mut self, boxes: impl Iterator<Item = Bounds>) {
        self.boxes.clear();
        self.boxes.extend(boxes);
        let centres = self.boxes.iter().map(|it| Bounds::point(it.centre())).fold(Bounds::EMPTY, Bounds::union);
        // Cubic cells, so that a flat scene is not cut across its thin side first.
        let scale = LAST_CELL / (centres.max - centres.min).max_element().max(1e-30);
        self.keys.clear();
        self.keys.extend(self.boxes.iter().zip(0..).map(|(bounds, index)| {
            let cell = ((bounds.centre() - centres.min) * scale).min(Vec3A::splat(LAST_CELL)).as_uvec3();
            (spread(cell.x) << 2 | spread(cell.z) << 1 | spread(cell.y)) << INDEX_BITS | index
        }));
        self.keys.sort_unstable();
        let bounds = |key: &u64| self.boxes[index_of(key)];
        Recipe { leaf_size: 1, bounds, split }.build(&mut self.keys, &mut self.nodes);
    }

    /// The boxes' indices, in the order of the leaves.
    pub(super) fn order(&self) -> impl Iterator<Item = usize> {
        self.keys.iter().map(index_of)
    }
}

#[inline]
fn index_of(key: &u64) -> usize {
    (key % (1 << INDEX_BITS)) as usize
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
    #[test]
    fn each_bit_moves_to_three_times_its_place() {
        assert!((0..16).all(|bit| super::spread(1 << bit) == 1 << (3 * bit)));
    }
}
