//! The compute tracer's structures. One buffer holds every tree's nodes: first the static root, then room for the
//! dynamic tree at its capacity, then the rest as they come.

mod braid;
mod collapse;
mod leaves;
mod movers;
mod quads;
mod sah;
mod tree;

use std::ops::Range;

use antumbra_data::Anchor;
use antumbra_gpu::{GpuError, Pages, Pool, Uploader};
use antumbra_shaders::constants::bvh::{BVH_DYNAMIC, BVH_END, BVH_MESH_END, BVH_STATIC};
use rayon::prelude::*;
use wgpu::{BindingResource, BufferUsages, CommandEncoder, Device, Queue};

use self::leaves::Instance;
use self::movers::MoverBuilder;
use self::quads::{Pair, Quad};
use self::tree::{Address, Node, Tree};
use crate::shader::{Binding, Splits};
use crate::structures::Structures;
use crate::{Entry, Geometry, MeshKey, Settings, Structure};

/// Of a tree with more nodes, the CPU keeps only the root, and so its instances are never opened.
const LARGE_TREE: usize = 1 << 19;

#[derive(Debug)]
pub(crate) struct Bvhs {
    device: Device,
    queue: Queue,
    dynamic_capacity: u32,
    nodes: Pool<Node>,
    instances: Pool<Instance>,
    quads: Pool<Quad>,
    /// By key. One that has no mesh is empty.
    meshes: Vec<Blas>,
    static_nodes: Range<u32>,
    static_instances: Range<u32>,
    mover_builder: Option<MoverBuilder>,
    uploader: Uploader,
}

#[derive(Clone, Debug, Default)]
struct Blas {
    tree: Tree,
    /// In the order of the leaves. They are kept only for refitting.
    pairs: Vec<Pair>,
    triangle_count: usize,
    is_reshaped: bool,
    nodes: Range<u32>,
    quads: Range<u32>,
}

impl Blas {
    /// It has no place in the pools yet.
    fn over(mesh: &Geometry) -> Self {
        let pairs = quads::pair_up(mesh);
        let (tree, order) = sah::build(pairs.iter().map(|pair| pair.bounds(mesh)));
        let pairs = order.iter().map(|&index| pairs[index as usize]).collect();
        Self { tree, pairs, triangle_count: mesh.triangles.len(), ..Self::default() }
    }

    fn address(&self) -> Address {
        Address { nodes: self.nodes.start, items: self.quads.start, end: BVH_MESH_END }
    }
}

impl Bvhs {
    pub(crate) fn new(device: &Device, queue: &Queue, settings: Settings) -> Result<Self, GpuError> {
        let dynamic_capacity = settings.dynamic_capacity;
        let mut nodes = Pool::new(device, queue, "BVH nodes", BufferUsages::STORAGE).paged();
        let mut instances = Pool::new(device, queue, "BVH instances", BufferUsages::STORAGE);
        instances.allocate(dynamic_capacity as usize)?;
        nodes.allocate((BVH_DYNAMIC + 2 * dynamic_capacity.max(1)) as usize)?;
        nodes.write(BVH_STATIC, &[Node::empty(BVH_DYNAMIC), Node::empty(BVH_END)])?;
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            dynamic_capacity,
            nodes,
            instances,
            quads: Pool::new(device, queue, "BVH triangles", BufferUsages::STORAGE).paged(),
            meshes: Vec::new(),
            static_nodes: 0..0,
            static_instances: 0..0,
            mover_builder: settings
                .precompile
                .then(|| MoverBuilder::new(device, queue, dynamic_capacity, Pages::default()))
                .transpose()?,
            uploader: Uploader::new(device),
        })
    }

    fn build_meshes(&mut self, meshes: &[(MeshKey, Geometry)], will_be_refitted: bool) -> Result<u64, GpuError> {
        // At the least, so that what cannot fit is refused before it is built.
        let least = meshes.iter().map(|(_, mesh)| (mesh.triangles.len() / 2 * size_of::<Quad>()) as u64).sum();
        let most = Pages::most_bytes::<Quad>(&self.device.limits());
        GpuError::check_limit("bytes of BVH triangles on this adapter", least, most)?;
        let built: Vec<_> = meshes.par_iter().map(|(_, mesh)| Blas::over(mesh)).collect();
        self.quads.reserve(built.iter().map(|blas| blas.pairs.len()).sum())?;
        // With room for a small TLAS, so that a long buffer is not copied at once.
        let nodes: usize = built.iter().map(|blas| blas.tree.0.len()).sum();
        self.nodes.reserve(nodes + if nodes > LARGE_TREE { nodes / 256 } else { 0 })?;
        let mut uploaded = 0;
        for (&(key, mesh), mut blas) in meshes.iter().zip(built) {
            (blas.nodes, blas.quads) =
                (self.nodes.allocate(blas.tree.0.len())?, self.quads.allocate(blas.pairs.len())?);
            uploaded += self.nodes.fill(&blas.nodes, |index| blas.tree.node(index, blas.address()))?;
            if blas.tree.0.len() > LARGE_TREE && !will_be_refitted {
                blas.tree = Tree(vec![blas.tree.0[0]]);
            }
            uploaded += self.quads.fill(&blas.quads, |place| blas.pairs[place].quad(&mesh))?;
            if !will_be_refitted {
                blas.pairs = Vec::new();
            }
            self.meshes.resize(self.meshes.len().max(key.index() + 1), Blas::default());
            self.remove_mesh(key);
            self.meshes[key.index()] = blas;
        }
        Ok(uploaded)
    }
}

impl Structures for Bvhs {
    fn add_meshes(&mut self, meshes: &[(MeshKey, Geometry)]) -> Result<u64, GpuError> {
        self.build_meshes(meshes, false)
    }

    fn reshape_meshes(
        &mut self,
        meshes: &[(MeshKey, Geometry)],
        encoder: &mut CommandEncoder,
    ) -> Result<u64, GpuError> {
        // A first new shape gets a new tree, since a mesh at rest may look nothing like it. That comes before any copy
        // is recorded, because growing replaces a buffer.
        let firsts: Vec<_> = meshes.iter().copied().filter(|(key, _)| !self.meshes[key.index()].is_reshaped).collect();
        let mut uploaded = self.build_meshes(&firsts, true)?;
        let refit = |&(key, mesh): &(MeshKey, Geometry)| {
            let Blas { tree, pairs, .. } = &self.meshes[key.index()];
            let mut tree = tree.clone();
            tree.refit(|place| pairs[place].bounds(&mesh));
            tree
        };
        let trees: Vec<_> = meshes.par_iter().map(refit).collect();
        for (&(key, mesh), tree) in meshes.iter().zip(trees) {
            (self.meshes[key.index()].tree, self.meshes[key.index()].is_reshaped) = (tree, true);
            let blas @ Blas { tree, pairs, nodes, quads, .. } = &self.meshes[key.index()];
            let (node, quad) = (|index| tree.node(index, blas.address()), |place: usize| pairs[place].quad(&mesh));
            uploaded += self.uploader.write_each(encoder, self.nodes.buffer(), nodes.start as usize, nodes.len(), node)
                + self.uploader.write_each(encoder, self.quads.buffer(), quads.start as usize, quads.len(), quad);
        }
        self.uploader.finish(encoder);
        Ok(uploaded)
    }

    fn remove_mesh(&mut self, mesh: MeshKey) {
        if let Some(blas) = self.meshes.get_mut(mesh.index()).map(std::mem::take) {
            self.nodes.free(blas.nodes);
            self.quads.free(blas.quads);
        }
    }

    fn triangle_count(&self, mesh: MeshKey) -> Option<usize> {
        Some(self.meshes.get(mesh.index())?.triangle_count).filter(|&count| count > 0)
    }

    fn compact(&mut self) -> Vec<MeshKey> {
        Vec::new()
    }

    fn is_compacting(&self) -> bool {
        false
    }

    fn build_static(&mut self, entries: &[Entry], origin: Anchor) -> Result<u64, GpuError> {
        self.nodes.free(std::mem::take(&mut self.static_nodes));
        self.instances.free(std::mem::take(&mut self.static_instances));
        let parts = braid::parts(entries, origin, |entry| &self.meshes[entry.mesh.index()].tree);
        self.static_instances = self.instances.allocate(parts.len())?;
        let (tree, order) = sah::build(parts.iter().map(|part| part.bounds));
        self.static_nodes = self.nodes.allocate(tree.0.len())?;

        let instance = |&index: &u32| {
            let (part, entry) = (parts[index as usize], &entries[parts[index as usize].entry as usize]);
            let blas = &self.meshes[entry.mesh.index()];
            Instance::of(entry, origin, blas.tree.node(part.node as usize, blas.address()))
        };
        let instances: Vec<_> = order.par_iter().with_min_len(antumbra_gpu::LEAST_SHARE).map(instance).collect();
        let (first_node, items) = (self.static_nodes.start, self.static_instances.start);
        let nodes = tree.nodes(Address { nodes: first_node, items, end: BVH_DYNAMIC });
        Ok(self.nodes.write(BVH_STATIC, &[nodes.first().copied().unwrap_or(Node::empty(BVH_DYNAMIC))])?
            + self.nodes.write(first_node, &nodes)?
            + self.instances.write(items, &instances)?)
    }

    fn build_dynamic(
        &mut self,
        entries: &[Entry],
        origin: Anchor,
        encoder: &mut CommandEncoder,
    ) -> Result<u64, GpuError> {
        let Self { meshes, uploader, .. } = self;
        let buffers @ [nodes, instances] = [self.nodes.buffer(), self.instances.buffer()];
        let uploaded = if entries.is_empty() {
            uploader.write(encoder, nodes, BVH_DYNAMIC as usize, &[Node::empty(BVH_END)])
        } else {
            let pages = self.nodes.pages();
            self.mover_builder.take_if(|builder| builder.pages != pages);
            let builder = match &mut self.mover_builder {
                Some(builder) => builder,
                none => none.insert(MoverBuilder::new(&self.device, &self.queue, self.dynamic_capacity, pages)?),
            };
            let raw = |at: usize| Instance::raw(&entries[at], origin, meshes[entries[at].mesh.index()].nodes.start);
            uploader.write_each(encoder, instances, 0, entries.len(), raw)
                + builder.record(entries.len() as u32, buffers, uploader, encoder)
        };
        uploader.finish(encoder);
        Ok(uploaded)
    }

    fn dynamic_structure(&self) -> Structure<'_> {
        Structure::Buffer(self.nodes.buffer())
    }

    fn splits(&self) -> Splits {
        Splits { nodes: self.nodes.pages(), quads: self.quads.pages(), part_triangles: 0 }
    }

    fn resources(&self, binding: Binding) -> Vec<BindingResource<'_>> {
        match binding {
            Binding::Instances => vec![self.instances.buffer().as_entire_binding()],
            Binding::Quads => self.quads.pages().resources(self.quads.buffer()).collect(),
            _ => self.nodes.pages().resources(self.nodes.buffer()).collect(),
        }
    }

    fn memory_bytes(&self) -> u64 {
        let pools = self.nodes.buffer().size() + self.instances.buffer().size() + self.quads.buffer().size();
        pools + self.mover_builder.as_ref().map_or(0, MoverBuilder::memory_bytes)
    }
}
