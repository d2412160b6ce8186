use std::ops::Range;

use antumbra_data::{Aabb, Deformation, FrameData, Mesh, MeshId, Store, Vertex};
use antumbra_gpu::{GpuError, GrowingBuffer, Pages, Pool};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;
use wgpu::{BindingResource, Buffer, BufferUsages, Device, Limits, Queue};

use crate::RenderError;
use crate::recording::Bindings;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct GpuVertex {
    pub(crate) position: Vec3,
    tangent: [i8; 4],
    pub(crate) uvs: [Vec2; 2],
    normal: [i16; 4],
    pub(crate) color: [u16; 4],
}

impl From<&Vertex> for GpuVertex {
    fn from(vertex: &Vertex) -> Self {
        let tangent = vertex.tangent.truncate().normalize_or_zero().extend(vertex.tangent.w.clamp(-1.0, 1.0));
        let normal = vertex.normal.normalize_or_zero().extend(0.0);
        Self {
            position: vertex.position,
            tangent: (tangent * 127.0).round().to_array().map(|fraction| fraction as i8),
            uvs: [vertex.uv, vertex.second_uv],
            normal: (normal * 32767.0).round().to_array().map(|fraction| fraction as i16),
            color: (vertex.color * 65535.0 + Vec4::splat(0.5)).to_array().map(|fraction| fraction as u16),
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct GpuMesh {
    centre: Vec3,
    first_vertex: u32,
    half_size: Vec3,
    first_triangle: u32,
}

impl GpuMesh {
    pub(super) fn of(bounds: Aabb, place: &Place) -> Self {
        let (first_vertex, first_triangle) = (place.vertices.start, place.triangles.start);
        Self { centre: bounds.centre(), first_vertex, half_size: bounds.half_size(), first_triangle }
    }
}

/// Where a mesh lies in the pools.
#[derive(Clone, Debug, Default)]
pub(crate) struct Place {
    pub(crate) vertices: Range<u32>,
    pub(super) triangles: Range<u32>,
}

/// All meshes, in one buffer of vertices and one of indices.
#[derive(Debug)]
pub(crate) struct Meshes {
    vertices: Pool<GpuVertex>,
    triangles: Pool<[u32; 3]>,
    records: GrowingBuffer,
    places: Vec<Place>,
    triangle_count: u64,
}

impl Meshes {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        let mut usage = BufferUsages::STORAGE | BufferUsages::VERTEX;
        usage.set(BufferUsages::BLAS_INPUT, device.features().contains(crate::Tracer::RayQuery.features()));
        Self {
            vertices: Pool::new(device, queue, "vertices", usage).paged(),
            triangles: Pool::new(device, queue, "triangles", BufferUsages::STORAGE | BufferUsages::INDEX).paged(),
            records: GrowingBuffer::new(device, queue, "meshes", BufferUsages::STORAGE),
            places: Vec::new(),
            triangle_count: 0,
        }
    }

    pub(super) fn update(&mut self, meshes: &Store<Mesh>, earlier: &Store<Mesh>) -> Result<u64, GpuError> {
        self.places.resize(self.places.len().max(meshes.index_limit()), Place::default());
        for (index, _) in meshes.changes_since(earlier) {
            let Place { vertices, triangles } = std::mem::take(&mut self.places[index]);
            self.vertices.free(vertices);
            self.triangle_count -= triangles.len() as u64;
            self.triangles.free(triangles);
        }
        let added = || meshes.changes_since(earlier).filter_map(|(index, mesh)| Some((index, mesh?)));
        self.vertices.reserve(added().map(|(_, mesh)| mesh.vertices().len()).sum())?;
        self.triangles.reserve(added().map(|(_, mesh)| mesh.triangles().len()).sum())?;
        let mut uploaded = 0;
        for (index, mesh) in added() {
            let (vertices, triangles) = (mesh.vertices(), mesh.triangles());
            let place = Place {
                vertices: self.vertices.allocate(vertices.len())?,
                triangles: self.triangles.allocate(triangles.len())?,
            };
            uploaded += self.records.write(index, &[GpuMesh::of(mesh.bounds(), &place)])?
                + self.vertices.fill(&place.vertices, |at| GpuVertex::from(&vertices[at]))?
                + self.triangles.fill(&place.triangles, |at| triangles[at])?;
            self.triangle_count += place.triangles.len() as u64;
            self.places[index] = place;
        }
        Ok(uploaded)
    }

    /// Refuses meshes that no buffer holds, and finds a box for each of the frame's deformations.
    pub(super) fn stage(frame: &FrameData, earlier: &Store<Mesh>, limits: &Limits) -> Result<Vec<Aabb>, RenderError> {
        let meshes = &frame.assets.meshes;
        if meshes.changes_since(earlier).next().is_some() {
            let count = |of: fn(&Mesh) -> usize| meshes.iter().map(|(_, mesh)| of(mesh) as u64).sum();
            let most = Pages::most_bytes::<GpuVertex>(limits) / size_of::<GpuVertex>() as u64;
            GpuError::check_limit("vertices on this adapter", count(|mesh| mesh.vertices().len()), most)?;
            let most = Pages::most_bytes::<[u32; 3]>(limits) / size_of::<[u32; 3]>() as u64;
            GpuError::check_limit("triangles on this adapter", count(|mesh| mesh.triangles().len()), most)?;
        }
        let bounds = |(id, deformation): &(MeshId, Deformation)| {
            let bounds = meshes.get(*id).and_then(|mesh| mesh.bounds_when(deformation));
            bounds.ok_or_else(|| RenderError::Unsound(format!("the deformation of mesh {}", id.index())))
        };
        frame.deformations.par_iter().with_min_len(128).map(bounds).collect::<Vec<_>>().into_iter().collect()
    }

    /// Of all meshes, each counted once.
    pub(crate) fn triangle_count(&self) -> u64 {
        self.triangle_count
    }

    pub(crate) fn place(&self, index: usize) -> &Place {
        &self.places[index]
    }

    pub(super) fn records(&self) -> &Buffer {
        self.records.buffer()
    }

    pub(crate) fn vertices(&self) -> &Buffer {
        self.vertices.buffer()
    }

    pub(crate) fn indices(&self) -> &Buffer {
        self.triangles.buffer()
    }

    pub(crate) fn pages(&self) -> MeshPages {
        MeshPages { vertices: self.vertices.pages(), indices: self.triangles.pages() }
    }
}

impl Bindings for Meshes {
    fn find(&self, name: &str) -> Option<BindingResource<'_>> {
        let (first, pages, buffer) = match name.split('_').next()? {
            first @ "vertices" => (first, self.vertices.pages(), self.vertices()),
            first @ "indices" => (first, self.triangles.pages(), self.indices()),
            _ => return None,
        };
        pages.resources(buffer).nth(if name == first { 0 } else { pages.names(first).position(|page| page == name)? })
    }
}

/// How shaders reach the vertices and the indices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct MeshPages {
    pub(super) vertices: Pages,
    indices: Pages,
}

impl MeshPages {
    /// The module `mesh_pages`.
    pub(crate) fn wgsl(self) -> String {
        "#import antumbra::vertex::Vertex\n".to_owned()
            + &self.vertices.declarations([0, 3], "storage", "vertices", "Vertex")
            + &self.indices.declarations([0, 4], "storage", "indices", "array<u32, 3>")
            + &self.vertices.reader("vertex_at(index: u32) -> Vertex", "vertices", "")
            + &self.indices.reader("corners_at(index: u32) -> array<u32, 3>", "indices", "")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_are_laid_out_as_the_shaders_read_them() {
        let module = crate::recording::module_with_everything("shade");
        antumbra_shaders::assert_layout!(module, "Vertex", GpuVertex { position, tangent, uvs, normal, color });
        antumbra_shaders::assert_layout!(module, "Mesh", GpuMesh { centre, first_vertex, half_size, first_triangle });
    }
}
