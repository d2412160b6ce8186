//! The buffers that rays read, and how kernels reach them.

use std::ops::Range;

use antumbra_gpu::kernels::{READ, WRITTEN};
use antumbra_gpu::{GpuError, Pages, Pool};
use antumbra_shaders::{BVH, constants};
use wgpu::{BindingResource, Buffer, BufferBindingType, Device};

use super::leaves::Instance;
use super::quads::Quad;
use super::tree::Node;

const NODES: u32 = 4;
const QUADS: u32 = 5;
const VERTICES: u32 = 6;

/// One buffer holds every tree's nodes: first the static root, then room for the dynamic tree at its capacity, then the rest as
/// they come.
#[derive(Debug)]
pub(super) struct Pools {
    pub(super) nodes: Pool<Node>,
    pub(super) instances: Pool<Instance>,
    pub(super) quads: Pool<Quad>,
}

/// Where a top-level tree lies.
#[derive(Clone, Debug, Default)]
pub(super) struct Place {
    pub(super) nodes: Range<u32>,
    pub(super) instances: Range<u32>,
}

/// All that a kernel which writes trees is specialised by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Paging {
    nodes: Pages,
    /// The pages of the quads and of the caller's vertices, if the kernel writes triangles.
    corners: Option<[Pages; 2]>,
}

impl Pools {
    pub(super) fn allocate(&mut self, nodes: usize, instances: usize) -> Result<Place, GpuError> {
        let nodes = self.nodes.allocate(nodes)?;
        let instances = self.instances.allocate(instances).inspect_err(|_| self.nodes.free(nodes.clone()))?;
        Ok(Place { nodes, instances })
    }

    pub(super) fn free(&mut self, place: Place) {
        self.nodes.free(place.nodes);
        self.instances.free(place.instances);
    }

    pub(super) fn paging(&self, device: &Device, vertices: Option<&Buffer>) -> Paging {
        let corners = vertices.map(|buffer| [self.quads.pages(), Pages::of::<f32>(buffer.size(), &device.limits())]);
        Paging { nodes: self.nodes.pages(), corners }
    }

    pub(super) fn resources<'a>(
        &'a self,
        paging: Paging,
        vertices: Option<&'a Buffer>,
    ) -> impl Iterator<Item = (u32, BindingResource<'a>)> {
        let corners = paging.corners.zip(vertices).into_iter().flat_map(|([quads, words], vertices)| {
            quads.numbered(QUADS, self.quads.buffer()).chain(words.numbered(VERTICES, vertices))
        });
        paging.nodes.numbered(NODES, self.nodes.buffer()).chain(corners)
    }

    pub(super) fn memory_bytes(&self) -> u64 {
        self.nodes.buffer().size() + self.instances.buffer().size() + self.quads.buffer().size()
    }
}

impl Paging {
    /// A whole module, of `kernels` and all that they expect.
    pub(super) fn wgsl(self, kernels: &str) -> String {
        let mut text = [constants::bvh::WGSL, constants::movers::WGSL, BVH, kernels].concat();
        text += &self.nodes.declarations([0, NODES], "storage, read_write", "nodes", "BvhNode");
        text += &self.nodes.reader("node_at(index: u32) -> BvhNode", "nodes", "");
        text += &self.nodes.writer("set_node(index: u32, value: BvhNode)", "nodes");
        if let Some([quads, words]) = self.corners {
            text += &quads.declarations([0, QUADS], "storage, read_write", "quads", "BvhQuad");
            text += &quads.writer("set_quad(index: u32, value: BvhQuad)", "quads");
            text += &words.declarations([0, VERTICES], "storage", "vertex_words", "f32");
            text += &words.reader("vertex_word(index: u32) -> f32", "vertex_words", "");
        }
        text
    }

    pub(super) fn bindings(self) -> impl Iterator<Item = (u32, BufferBindingType)> {
        let of = |pages: Pages, first, ty| pages.numbers(first).map(move |number| (number, ty));
        let corners = self
            .corners
            .into_iter()
            .flat_map(move |[quads, words]| of(quads, QUADS, WRITTEN).chain(of(words, VERTICES, READ)));
        of(self.nodes, NODES, WRITTEN).chain(corners)
    }
}
