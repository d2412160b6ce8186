//! The compute tracer's structures.

mod blas;
mod braid;
mod builder;
mod collapse;
mod leaves;
mod pools;
mod quads;
mod rebuild;
mod refit;
mod sah;
mod static_tree;
mod top_level;
mod tree;

use std::ops::Range;

use antumbra_data::Anchor;
use antumbra_gpu::{GpuError, GrowingBuffer, Pages, Pool, Uploader};
use antumbra_shaders::constants::bvh::{BVH_DYNAMIC, BVH_END, BVH_MESH_END, BVH_STATIC};
use rayon::prelude::*;
use wgpu::{BindGroup, BindingResource, Buffer, BufferUsages, CommandEncoder, Device, Queue};

use self::blas::{Blas, Meshes};
use self::builder::{Builder, Header, Items};
use self::leaves::Instance;
use self::pools::Pools;
use self::quads::Quad;
use self::refit::Refitter;
use self::static_tree::StaticTree;
use self::tree::{Node, Tree};
use crate::shader::{Binding, Splits};
use crate::structures::{StaticContents, Structures, Timed};
use crate::{AccelError, Entry, Geometry, GpuMovers, GpuShape, GpuVertices, MeshKey, Settings, Structure};

/// Of a tree with more nodes than this, the CPU keeps only the root, so `braid` never opens its instances.
const LARGE_TREE: usize = 1 << 19;

#[derive(Debug)]
pub(crate) struct Bvhs {
    device: Device,
    queue: Queue,
    dynamic_capacity: u32,
    pools: Pools,
    meshes: Meshes,
    /// For movers on the GPU, which know only their meshes' keys.
    roots: GrowingBuffer,
    statics: StaticTree,
    refitter: Refitter,
    mover_builder: Option<Builder>,
    triangle_builder: Option<Builder>,
    uploader: Uploader,
}

impl Bvhs {
    pub(crate) fn new(device: &Device, queue: &Queue, settings: Settings) -> Result<Self, GpuError> {
        let dynamic_capacity = settings.dynamic_capacity;
        let mut pools = Pools {
            nodes: Pool::new(device, queue, "BVH nodes", BufferUsages::STORAGE).paged(),
            instances: Pool::new(device, queue, "BVH instances", BufferUsages::STORAGE),
            quads: Pool::new(device, queue, "BVH triangles", BufferUsages::STORAGE).paged(),
        };
        pools.allocate((BVH_DYNAMIC + 2 * dynamic_capacity.max(1)) as usize, dynamic_capacity as usize)?;
        pools.nodes.write(BVH_STATIC, &[Node::empty(BVH_DYNAMIC), Node::empty(BVH_END)])?;
        let mut bvhs = Self {
            device: device.clone(),
            queue: queue.clone(),
            dynamic_capacity,
            pools,
            meshes: Meshes::default(),
            roots: GrowingBuffer::new(device, queue, "BVH roots", BufferUsages::STORAGE),
            statics: StaticTree::new(device, queue),
            refitter: Refitter::new(device, queue),
            mover_builder: None,
            triangle_builder: None,
            uploader: Uploader::new(device),
        };
        settings.precompile.then(|| bvhs.prepare_for_movers()).transpose()?;
        Ok(bvhs)
    }

    fn build_meshes(&mut self, meshes: &[(MeshKey, Geometry)], will_be_refitted: bool) -> Result<u64, GpuError> {
        // A lower bound, of two triangles to each quad, so that what cannot fit is refused before it is built.
        let least = meshes.iter().map(|(_, mesh)| (mesh.triangles.len() / 2 * size_of::<Quad>()) as u64).sum();
        let most = Pages::most_bytes::<Quad>(&self.device.limits());
        GpuError::check_limit("bytes of BVH triangles on this adapter", least, most)?;
        let built: Vec<_> = meshes.par_iter().map(|(_, mesh)| Blas::over(mesh)).collect();
        self.pools.quads.reserve(built.iter().map(|blas| blas.pairs.len()).sum())?;
        // Leave room for a small TLAS, or adding one would grow and copy this long buffer again.
        let nodes: usize = built.iter().map(|blas| blas.tree.0.len()).sum();
        self.pools.nodes.reserve(nodes + if nodes > LARGE_TREE { nodes / 256 } else { 0 })?;
        let mut uploaded = 0;
        for (&(key, mesh), mut blas) in meshes.iter().zip(built) {
            let Pools { nodes, quads, .. } = &mut self.pools;
            (blas.nodes, blas.quads) = (nodes.allocate(blas.tree.0.len())?, quads.allocate(blas.pairs.len())?);
            uploaded += nodes.fill(&blas.nodes, |index| blas.tree.node(index, blas.address()))?;
            if blas.tree.0.len() > LARGE_TREE && !will_be_refitted {
                blas.tree = Tree(vec![blas.tree.0[0]]);
            }
            uploaded += quads.fill(&blas.quads, |place| blas.pairs[place].quad(&mesh))?;
            if !will_be_refitted {
                blas.pairs = Vec::new();
            }
            self.remove_mesh(key);
            self.meshes.put(key, blas);
        }
        Ok(uploaded)
    }

    fn prepare_for_movers(&mut self) -> Result<BindGroup, GpuError> {
        let builder = self.mover_builder.get_or_insert_with(|| Builder::new(&self.device, &self.queue));
        builder.prepare(self.dynamic_capacity, Items::Movers { roots: self.roots.buffer() }, &self.pools)
    }

    /// Builds the dynamic tree over the first `count` instances. Their links are mesh keys if `are_keyed`, else roots.
    fn build_movers(
        &mut self,
        count: u32,
        are_keyed: bool,
        Timed { encoder, timestamp_writes }: Timed,
    ) -> Result<u64, GpuError> {
        let group = (count > 0).then(|| self.prepare_for_movers()).transpose()?;
        let pass = Timed { encoder: &mut *encoder, timestamp_writes };
        let uploaded = if let Some((builder, group)) = self.mover_builder.as_ref().zip(group) {
            let header =
                Header { count, root: BVH_DYNAMIC, first_item: 0, end: BVH_END, source: [are_keyed.into(); 3] };
            builder.record(header, &group, &mut self.uploader, pass)
        } else {
            // Timestamps that were handed out must be written.
            drop(pass.begin());
            self.uploader.write(encoder, self.pools.nodes.buffer(), BVH_DYNAMIC as usize, &[Node::empty(BVH_END)])
        };
        self.uploader.finish(encoder);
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
        let is_first = |(key, _): &(MeshKey, Geometry)| self.meshes.get(*key).is_some_and(|blas| !blas.is_reshaped);
        let firsts: Vec<_> = meshes.iter().copied().filter(is_first).collect();
        let mut uploaded = self.build_meshes(&firsts, true)?;
        let refit = |&(key, mesh): &(MeshKey, Geometry)| {
            let Blas { tree, pairs, .. } = self.meshes.get(key)?;
            let mut tree = tree.clone();
            tree.refit(|place| pairs[place].bounds(&mesh));
            Some(tree)
        };
        let trees: Vec<_> = meshes.par_iter().map(refit).collect();
        for (&(key, mesh), tree) in meshes.iter().zip(trees).filter_map(|(mesh, tree)| Some((mesh, tree?))) {
            let blas = self.meshes.get_mut(key);
            (blas.tree, blas.is_reshaped) = (tree, true);
            let blas @ Blas { tree, pairs, nodes, quads, .. } = &*blas;
            let (node, quad) = (|index| tree.node(index, blas.address()), |place: usize| pairs[place].quad(&mesh));
            uploaded +=
                self.uploader.write_each(encoder, self.pools.nodes.buffer(), nodes.start as usize, nodes.len(), node)
                    + self.uploader.write_each(
                        encoder,
                        self.pools.quads.buffer(),
                        quads.start as usize,
                        quads.len(),
                        quad,
                    );
        }
        self.uploader.finish(encoder);
        Ok(uploaded)
    }

    fn add_deformable(&mut self, keys: &[MeshKey], typical: &Geometry) -> Result<u64, GpuError> {
        self.refitter.add(keys, typical, &mut self.meshes, &mut self.pools)
    }

    fn deformable_vertices(&self, mesh: MeshKey) -> Option<u32> {
        self.refitter.vertices_of(mesh)
    }

    fn refit(&mut self, vertices: GpuVertices, shapes: &[GpuShape], pass: Timed) -> Result<u64, GpuError> {
        Ok(self.refitter.record(vertices, shapes, &mut self.meshes, &self.pools, pass))
    }

    fn add_gpu_mesh(
        &mut self,
        vertices: GpuVertices,
        shape: GpuShape,
        (indices, triangles): (&Buffer, Range<u32>),
        encoder: &mut CommandEncoder,
    ) -> Result<u64, GpuError> {
        let (count, stride) = (triangles.len(), vertices.stride / 4);
        let nodes = self.pools.nodes.allocate(2 * count - 1)?;
        let quads = self.pools.quads.allocate(count).inspect_err(|_| self.pools.nodes.free(nodes.clone()))?;
        let source = [shape.first_vertex * stride, stride, triangles.start];
        let header =
            Header { count: count as u32, root: nodes.start, first_item: quads.start, end: BVH_MESH_END, source };
        self.meshes.put(shape.key, Blas { nodes, quads, ..Blas::default() });
        let builder = self.triangle_builder.get_or_insert_with(|| Builder::new(&self.device, &self.queue));
        let group =
            builder.prepare(header.count, Items::Triangles { vertices: vertices.buffer, indices }, &self.pools)?;
        let uploaded = builder.record(header, &group, &mut self.uploader, Timed { encoder, timestamp_writes: None });
        self.uploader.finish(encoder);
        self.meshes.get_mut(shape.key).note_written(shape.bounds, count);
        Ok(uploaded)
    }

    fn remove_mesh(&mut self, mesh: MeshKey) {
        self.refitter.remove(mesh);
        if let Some(blas) = self.meshes.take(mesh) {
            self.pools.nodes.free(blas.nodes.clone());
            self.pools.quads.free(blas.quads.clone());
        }
    }

    fn triangle_count(&self, mesh: MeshKey) -> Option<usize> {
        Some(self.meshes.get(mesh)?.triangle_count)
    }

    fn compact(&mut self) -> Vec<MeshKey> {
        Vec::new()
    }

    fn is_compacting(&self) -> bool {
        false
    }

    fn update_static(&mut self, contents: StaticContents) -> Result<u64, GpuError> {
        self.statics.update(contents, &self.meshes, &mut self.pools)
    }

    fn build_dynamic(&mut self, entries: &[Entry], origin: Anchor, pass: Timed) -> Result<u64, GpuError> {
        let raw = |at: usize| Instance::raw(&entries[at], origin, self.meshes.root_of(entries[at].mesh));
        let uploaded = self.uploader.write_each(pass.encoder, self.pools.instances.buffer(), 0, entries.len(), raw);
        Ok(uploaded + self.build_movers(entries.len() as u32, false, pass)?)
    }

    fn build_dynamic_from(&mut self, movers: GpuMovers, pass: Timed) -> Result<u64, AccelError> {
        let (roots, bytes) = (self.meshes.roots(), u64::from(movers.count) * GpuMovers::BYTES);
        self.roots.reserve(size_of_val(&*roots) as u64)?;
        let uploaded = self.uploader.write(pass.encoder, self.roots.buffer(), 0, &roots);
        pass.encoder.copy_buffer_to_buffer(movers.buffer, 0, self.pools.instances.buffer(), 0, bytes);
        Ok(uploaded + self.build_movers(movers.count, true, pass)?)
    }

    fn dynamic_structure(&self) -> Structure<'_> {
        Structure::Buffer(self.pools.nodes.buffer())
    }

    fn splits(&self) -> Splits {
        Splits { nodes: self.pools.nodes.pages(), quads: self.pools.quads.pages(), part_triangles: 0 }
    }

    fn resources(&self, binding: Binding) -> Vec<BindingResource<'_>> {
        let Pools { nodes, instances, quads } = &self.pools;
        match binding {
            Binding::Instances => vec![instances.buffer().as_entire_binding()],
            Binding::Quads => quads.pages().resources(quads.buffer()).collect(),
            _ => nodes.pages().resources(nodes.buffer()).collect(),
        }
    }

    fn memory_bytes(&self) -> u64 {
        let builders = self.mover_builder.iter().chain(&self.triangle_builder).map(Builder::memory_bytes);
        self.pools.memory_bytes() + self.roots.buffer().size() + self.refitter.memory_bytes() + builders.sum::<u64>()
    }
}
