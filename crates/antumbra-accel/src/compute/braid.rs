//! Opens the large instances that lie among many others, such as all the walls of a house, so that the static TLAS can
//! sort their parts (Benthin and others, "Improved Two-Level BVHs using Partial Re-Braiding", 2017).

use std::collections::BinaryHeap;

use antumbra_data::Anchor;

use super::leaves::placed;
use super::tree::{Bounds, Tree};
use crate::Entry;

/// How many of the largest parts are looked at. Each look may go through all entries.
const LOOKS: usize = 96;
/// Each look may replace one part by four.
pub(super) const MOST_EXTRA_PARTS: usize = 3 * LOOKS;
/// A part is opened if it overlaps this many other entries.
const CROWD: usize = 8;
/// One with fewer leaves is quick to get through as it is.
const FEWEST_LEAVES: u32 = 20;

/// What is under one node of an entry's mesh.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    pub(super) bounds: Bounds,
    pub(super) entry: u32,
    pub(super) node: u32,
}

/// Parts that together are all of the entries. `tree_of` takes an entry's index.
pub(super) fn parts<'a>(entries: &[Entry], origin: Anchor, tree_of: impl Fn(usize) -> &'a Tree) -> Vec<Part> {
    let part = |entry: u32, node: usize| {
        let of = &entries[entry as usize];
        Part { bounds: placed(of, origin, tree_of(entry as usize).0[node].bounds.into()), entry, node: node as u32 }
    };
    let tree = |part: &Part| tree_of(part.entry as usize);
    // Positive floats sort as their bits do.
    let ranked = |(index, part): (usize, &Part)| {
        let Tree(branches) = tree(part);
        let is_openable = branches.len() > 1 && branches[part.node as usize].leaves >= FEWEST_LEAVES;
        is_openable.then(|| (part.bounds.half_area().to_bits(), index))
    };
    let mut parts: Vec<_> = (0..entries.len() as u32).map(|entry| part(entry, 0)).collect();
    let mut largest: BinaryHeap<_> = parts.iter().enumerate().filter_map(ranked).collect();
    for _ in 0..LOOKS {
        let Some((_, index)) = largest.pop() else { break };
        let whole = parts[index];
        let neighbours = parts.iter().filter(|it| it.bounds.overlaps(&whole.bounds) && it.entry != whole.entry);
        if neighbours.take(CROWD).count() == CROWD {
            let first_new = parts.len();
            parts.extend(tree(&whole).children(whole.node as usize).map(|node| part(whole.entry, node)));
            parts.swap_remove(index);
            largest.extend((first_new..parts.len()).chain([index]).filter_map(|at| ranked((at, &parts[at]))));
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    use antumbra_data::{Pose, Slot, shapes};
    use glam::{DVec3, Mat3};

    use super::super::blas::Blas;
    use super::*;
    use crate::MeshKey;

    #[test]
    fn only_crowded_instances_are_opened_and_their_parts_hold_each_leaf_once() {
        let Blas { tree, pairs, .. } = Blas::over(&(&shapes::sphere(1.0, 32).unwrap()).into());
        let in_a_row = |spacing: f64| {
            let entry = |slot| {
                Entry::new(Slot(slot), MeshKey(0), Pose::new(Mat3::IDENTITY, DVec3::X * f64::from(slot) * spacing))
            };
            parts(&(0..20).map(entry).collect::<Vec<_>>(), Anchor::default(), |_| &tree)
        };
        assert_eq!(in_a_row(1.5).len(), 20);
        let (crowded, mut leaves) = (in_a_row(0.01), Vec::new());
        let mut open: Vec<_> = crowded.iter().map(|part| (part.entry as usize, part.node as usize)).collect();
        while let Some((entry, node)) = open.pop() {
            open.extend(tree.children(node).map(|child| (entry, child)));
            leaves.extend((tree.0[node].leaves == 1).then_some(entry * pairs.len() + tree.0[node].link as usize));
        }
        leaves.sort_unstable();
        assert!(crowded.len() >= 20 + LOOKS && leaves.into_iter().eq(0..20 * pairs.len()));
    }
}
