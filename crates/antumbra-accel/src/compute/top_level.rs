//! A tree over some static entries.

use antumbra_data::{Anchor, Slot};
use antumbra_gpu::LEAST_SHARE;
use antumbra_shaders::constants::bvh::BVH_DYNAMIC;
use rayon::prelude::*;

use super::blas::Meshes;
use super::leaves::Instance;
use super::pools::Place;
use super::tree::{Address, Node, Tree};
use super::{braid, sah};
use crate::Entry;

pub(super) struct TopLevel {
    pub(super) tree: Tree,
    /// In the order of the leaves.
    pub(super) instances: Vec<Instance>,
}

/// A tree that lies in the pools. Its first node is spare, so that another tree's root can be its root's sibling.
#[derive(Debug, Default)]
pub(super) struct Base {
    pub(super) origin: Anchor,
    pub(super) place: Place,
    /// `None` if it is empty.
    pub(super) root: Option<Node>,
    /// Each leaf's slot and its node, sorted.
    pub(super) leaves: Vec<(Slot, u32)>,
}

impl TopLevel {
    /// The most nodes and instances that it takes as a base, for so many entries.
    pub(super) fn most_records(entries: usize) -> [usize; 2] {
        [2, 1].map(|each| each * (entries + braid::MOST_EXTRA_PARTS))
    }

    /// Entries whose key has no mesh are passed over.
    pub(super) fn over<'a>(entries: impl Iterator<Item = &'a Entry>, origin: Anchor, meshes: &Meshes) -> Self {
        let (entries, blases): (Vec<Entry>, Vec<_>) =
            entries.filter_map(|entry| Some((*entry, meshes.get(entry.mesh)?))).unzip();
        let parts = braid::parts(&entries, origin, |entry| &blases[entry].tree);
        let (tree, order) = sah::build(parts.iter().map(|part| part.bounds));
        let instance = |&index: &u32| {
            let part = parts[index as usize];
            let blas = blases[part.entry as usize];
            Instance::of(&entries[part.entry as usize], origin, blas.tree.node(part.node as usize, blas.address()))
        };
        Self { instances: order.par_iter().with_min_len(LEAST_SHARE).map(instance).collect(), tree }
    }

    /// What stays on the CPU, and the nodes that go in `place`.
    pub(super) fn as_base(&self, origin: Anchor, place: Place) -> (Base, Vec<Node>) {
        let address = Address { nodes: place.nodes.start + 1, items: place.instances.start, end: BVH_DYNAMIC };
        let nodes: Vec<_> = [Node::empty(BVH_DYNAMIC)].into_iter().chain(self.tree.nodes(address)).collect();
        let leaves = self.tree.0.iter().zip(address.nodes..).filter(|(branch, _)| branch.leaves == 1);
        let mut leaves: Vec<_> = leaves.map(|(leaf, node)| (self.instances[leaf.link as usize].slot(), node)).collect();
        leaves.sort_unstable();
        (Base { origin, place, root: nodes.get(1).copied(), leaves }, nodes)
    }
}

impl Base {
    pub(super) fn leaves_of(&self, slot: Slot) -> impl Iterator<Item = u32> {
        let from = &self.leaves[self.leaves.partition_point(|leaf| leaf.0 < slot)..];
        from.iter().take_while(move |leaf| leaf.0 == slot).map(|leaf| leaf.1)
    }
}
