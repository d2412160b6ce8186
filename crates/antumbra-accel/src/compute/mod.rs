//! The compute tracer's structures. One buffer holds every tree's nodes: first the static root, then room for the
//! dynamic tree at its capacity, then the rest as they come.

mod leaves;
mod morton;
mod sah;
mod tree;

use std::ops::Range;

use antumbra_data::Mesh;
use antumbra_gpu::{GpuError, Pool, Uploader};
use rayon::prelude::*;
use wgpu::{BindingResource, BufferUsages, CommandEncoder, Device, Queue};

use self::leaves::{Instance, Triangle};
use self::morton::MortonTree;
use self::tree::{Bounds, Node};
use crate::entry::Placed;
use crate::shader::Binding;
use crate::structures::Structures;
use crate::{MeshKey, Structure};

pub(crate) const STATIC_ROOT: u32 = 0;
pub(crate) const DYNAMIC_ROOT: u32 = 1;

/// Two triangles are often a quad, whose halves have the same box.
const TRIANGLES_IN_A_LEAF: usize = 2;

#[derive(Debug)]
pub(crate) struct Bvhs {
    nodes: Pool<Node>,
    instances: Pool<Instance>,
    triangles: Pool<Triangle>,
    meshes: Vec<Option<Blas>>,
    static_nodes: Range<u32>,
    static_instances: Range<u32>,
    dynamic_tree: MortonTree,
    uploader: Uploader,
}

#[derive(Clone, Debug)]
struct Blas {
    nodes: Range<u32>,
    triangles: Range<u32>,
    bounds: Bounds,
    /// Once it has been reshaped: its nodes, linked from 0, and its triangles' indices in the order of its leaves.
    kept: Option<(Vec<Node>, Vec<u32>)>,
}

impl Blas {
    /// Its nodes as they go in the pool, and its triangles, for a new shape.
    fn refitted(&self, mesh: &Mesh) -> Option<(Vec<Node>, Vec<Triangle>)> {
        let (nodes, order) = self.kept.as_ref()?;
        let (mut nodes, triangles): (_, Vec<_>) =
            (nodes.clone(), order.iter().map(|&it| Triangle::of(mesh, it)).collect());
        tree::refit(&mut nodes, 0, |place| triangles[place].bounds());
        tree::relink(&mut nodes, self.nodes.start, |place| self.triangles.start + place);
        Some((nodes, triangles))
    }
}

fn tree_over(mesh: &Mesh) -> (Vec<Node>, Vec<u32>) {
    sah::build((0..mesh.triangles().len() as u32).map(|index| Triangle::of(mesh, index).bounds()), TRIANGLES_IN_A_LEAF)
}

impl Bvhs {
    pub(crate) fn new(device: &Device, queue: &Queue, dynamic_capacity: u32) -> Result<Self, GpuError> {
        let mut nodes = Pool::new(device, queue, "BVH nodes", BufferUsages::STORAGE);
        let mut instances = Pool::new(device, queue, "BVH instances", BufferUsages::STORAGE);
        nodes.allocate((DYNAMIC_ROOT + dynamic_capacity.max(1)) as usize)?;
        instances.allocate(dynamic_capacity as usize)?;
        Ok(Self {
            nodes,
            instances,
            triangles: Pool::new(device, queue, "BVH triangles", BufferUsages::STORAGE),
            meshes: Vec::new(),
            static_nodes: 0..0,
            static_instances: 0..0,
            dynamic_tree: MortonTree::default(),
            uploader: Uploader::new(device),
        })
    }
}

#[inline]
fn bounds_of(meshes: &[Option<Blas>], entry: &Placed) -> Bounds {
    meshes[entry.mesh.index()].as_ref().map_or(Bounds::EMPTY, |blas| leaves::bounds_of(entry, blas.bounds))
}

#[inline]
fn instance_of(meshes: &[Option<Blas>], entry: &Placed) -> Instance {
    Instance::of(entry, meshes[entry.mesh.index()].as_ref().map_or(u32::MAX, |blas| blas.nodes.start))
}

impl Structures for Bvhs {
    fn add_meshes(&mut self, meshes: &[(MeshKey, &Mesh)]) -> Result<u64, GpuError> {
        self.triangles.reserve(meshes.iter().map(|(_, mesh)| mesh.triangles().len()).sum())?;
        let build = |&(_, mesh): &(MeshKey, &Mesh)| {
            let (nodes, order) = tree_over(mesh);
            (nodes, order.into_iter().map(|index| Triangle::of(mesh, index)).collect::<Vec<_>>())
        };
        let built: Vec<_> = meshes.par_iter().map(build).collect();
        self.nodes.reserve(built.iter().map(|(nodes, _)| nodes.len()).sum())?;
        let mut uploaded = 0;
        for (&(key, mesh), (mut nodes, triangles)) in meshes.iter().zip(built) {
            let blas = Blas {
                nodes: self.nodes.allocate(nodes.len())?,
                triangles: self.triangles.allocate(triangles.len())?,
                bounds: mesh.bounds().into(),
                kept: None,
            };
            tree::relink(&mut nodes, blas.nodes.start, |place| blas.triangles.start + place);
            uploaded += self.nodes.write(blas.nodes.start, &nodes)?;
            uploaded += self.triangles.write(blas.triangles.start, &triangles)?;
            self.meshes.resize(self.meshes.len().max(key.index() + 1), None);
            self.meshes[key.index()] = Some(blas);
        }
        Ok(uploaded)
    }

    fn reshape_meshes(&mut self, meshes: &[(MeshKey, &Mesh)], encoder: &mut CommandEncoder) -> Result<u64, GpuError> {
        // A first new shape gets a new tree. Room for those comes before any copy, since growing replaces the buffer.
        for &(key, mesh) in meshes {
            if let Some(blas) = self.meshes[key.index()].as_mut().filter(|blas| blas.kept.is_none()) {
                self.nodes.free(std::mem::take(&mut blas.nodes));
                blas.nodes = self.nodes.allocate(blas.kept.insert(tree_over(mesh)).0.len())?;
            }
        }
        let refit = |&(key, mesh): &(MeshKey, &Mesh)| self.meshes[key.index()].as_ref()?.refitted(mesh);
        let refitted: Vec<_> = meshes.par_iter().map(refit).collect();
        let mut uploaded = 0;
        for (&(key, mesh), refitted) in meshes.iter().zip(refitted) {
            let Some((blas, (nodes, triangles))) = self.meshes[key.index()].as_mut().zip(refitted) else { continue };
            blas.bounds = mesh.bounds().into();
            uploaded += self.uploader.write(encoder, self.nodes.buffer(), blas.nodes.start as usize, &nodes)
                + self.uploader.write(encoder, self.triangles.buffer(), blas.triangles.start as usize, &triangles);
        }
        self.uploader.finish(encoder);
        Ok(uploaded)
    }

    fn remove_mesh(&mut self, mesh: MeshKey) {
        if let Some(blas) = self.meshes.get_mut(mesh.index()).and_then(Option::take) {
            self.nodes.free(blas.nodes);
            self.triangles.free(blas.triangles);
        }
    }

    fn triangle_count(&self, mesh: MeshKey) -> Option<usize> {
        Some(self.meshes.get(mesh.index())?.as_ref()?.triangles.len())
    }

    fn compact(&mut self) -> Vec<MeshKey> {
        Vec::new()
    }

    fn is_compacting(&self) -> bool {
        false
    }

    fn build_static(&mut self, entries: &[Placed]) -> Result<u64, GpuError> {
        self.nodes.free(std::mem::take(&mut self.static_nodes));
        self.instances.free(std::mem::take(&mut self.static_instances));
        self.static_instances = self.instances.allocate(entries.len())?;
        let (mut nodes, order) = sah::build(entries.iter().map(|entry| bounds_of(&self.meshes, entry)), 1);
        let instances: Vec<_> =
            order.iter().map(|&index| instance_of(&self.meshes, &entries[index as usize])).collect();
        self.static_nodes = self.nodes.allocate(nodes.len())?;
        tree::relink(&mut nodes, self.static_nodes.start, |place| self.static_instances.start + place);
        Ok(self.nodes.write(STATIC_ROOT, &nodes[..1])?
            + self.nodes.write(self.static_nodes.start, &nodes)?
            + self.instances.write(self.static_instances.start, &instances)?)
    }

    fn build_dynamic(&mut self, entries: &[Placed], encoder: &mut CommandEncoder) -> u64 {
        let Self { meshes, dynamic_tree: tree, uploader, .. } = self;
        tree.update(entries.par_iter().map(|entry| bounds_of(meshes, entry)));
        let instance = |index| instance_of(meshes, &entries[index]);
        let uploaded = uploader.write(encoder, self.nodes.buffer(), DYNAMIC_ROOT as usize, &tree.nodes)
            + uploader.write_each(encoder, self.instances.buffer(), 0, entries.len(), instance);
        uploader.finish(encoder);
        uploaded
    }

    fn dynamic_structure(&self) -> Structure<'_> {
        Structure::Buffer(self.nodes.buffer())
    }

    fn resource(&self, binding: Binding) -> BindingResource<'_> {
        match binding {
            Binding::Instances => self.instances.buffer(),
            Binding::Triangles => self.triangles.buffer(),
            Binding::Nodes | Binding::StaticTlas | Binding::DynamicTlas => self.nodes.buffer(),
        }
        .as_entire_binding()
    }

    fn memory_bytes(&self) -> u64 {
        self.nodes.buffer().size() + self.instances.buffer().size() + self.triangles.buffer().size()
    }
}
