//! What the CPU keeps of the meshes' trees.

use std::ops::Range;
use std::sync::Arc;

use antumbra_data::Aabb;
use antumbra_shaders::constants::bvh::BVH_MESH_END;

use super::quads::{self, Pair};
use super::sah;
use super::tree::{Address, Branch, Tree};
use crate::{Geometry, MeshKey};

#[derive(Clone, Debug, Default)]
pub(super) struct Blas {
    pub(super) tree: Tree,
    /// In the order of the leaves. They are kept only for refitting.
    pub(super) pairs: Vec<Pair>,
    /// It is 0 until the nodes have been written.
    pub(super) triangle_count: usize,
    pub(super) is_reshaped: bool,
    pub(super) nodes: Range<u32>,
    pub(super) quads: Range<u32>,
}

impl Blas {
    /// It has no place in the pools yet.
    pub(super) fn over(mesh: &Geometry) -> Self {
        let pairs = quads::pair_up(mesh);
        let (tree, order) = sah::build(pairs.iter().map(|pair| pair.bounds(mesh)));
        let pairs = order.iter().map(|&index| pairs[index as usize]).collect();
        Self { tree, pairs, triangle_count: mesh.triangles.len(), ..Self::default() }
    }

    /// For a tree that the GPU wrote. The CPU keeps one stand-in node, with `bounds`, whose link is the real root.
    pub(super) fn note_written(&mut self, bounds: Aabb, triangle_count: usize) {
        self.tree.0.clear();
        self.tree.0.push(Branch { bounds, leaves: 2, link: 0, skip: 0 });
        self.triangle_count = triangle_count;
    }

    pub(super) fn address(&self) -> Address {
        Address { nodes: self.nodes.start, items: self.quads.start, end: BVH_MESH_END }
    }
}

/// Each key's BLAS. A clone is a snapshot.
#[derive(Clone, Debug, Default)]
pub(super) struct Meshes(Vec<Option<Arc<Blas>>>);

impl Meshes {
    /// `None` if the key has no mesh, or its nodes have yet to be written.
    #[inline]
    pub(super) fn get(&self, key: MeshKey) -> Option<&Blas> {
        self.0.get(key.index())?.as_deref().filter(|blas| blas.triangle_count > 0)
    }

    pub(super) fn get_mut(&mut self, key: MeshKey) -> &mut Blas {
        Arc::make_mut(self.0[key.index()].get_or_insert_default())
    }

    pub(super) fn put(&mut self, key: MeshKey, blas: Blas) {
        self.0.resize(self.0.len().max(key.index() + 1), None);
        self.0[key.index()] = Some(Arc::new(blas));
    }

    pub(super) fn take(&mut self, key: MeshKey) -> Option<Arc<Blas>> {
        self.0.get_mut(key.index())?.take()
    }

    /// The node that is a mesh's root, or 0 if there is no such mesh.
    #[inline]
    pub(super) fn root_of(&self, key: MeshKey) -> u32 {
        self.get(key).map_or(0, |blas| blas.nodes.start)
    }

    /// Every key's root. A last 0 keeps the list from being empty.
    pub(super) fn roots(&self) -> Vec<u32> {
        (0..=self.0.len() as u32).map(|key| self.root_of(MeshKey(key))).collect()
    }
}
