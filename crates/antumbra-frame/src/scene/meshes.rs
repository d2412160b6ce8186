use std::ops::Range;

use antumbra_data::{Mesh, Store, Vertex};
use antumbra_gpu::{GpuError, GrowingBuffer, Pool};
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use wgpu::{Buffer, BufferUsages, Device, Queue};

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct GpuVertex {
    pub(crate) position: Vec3,
    pub(crate) u: f32,
    normal: Vec3,
    pub(crate) v: f32,
    tangent: [i16; 4],
    pub(crate) color: [u16; 4],
}

impl From<&Vertex> for GpuVertex {
    fn from(vertex: &Vertex) -> Self {
        let tangent = vertex.tangent.truncate().normalize_or_zero().extend(vertex.tangent.w.clamp(-1.0, 1.0));
        Self {
            position: vertex.position,
            u: vertex.uv.x,
            normal: vertex.normal.normalize_or_zero(),
            v: vertex.uv.y,
            tangent: (tangent * 32767.0).to_array().map(|fraction| fraction as i16),
            color: (vertex.color * 65535.0 + Vec4::splat(0.5)).to_array().map(|fraction| fraction as u16),
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct GpuMesh {
    centre: Vec3,
    first_vertex: u32,
    half_size: Vec3,
    first_triangle: u32,
}

/// Where a mesh lies in the pools.
#[derive(Clone, Debug, Default)]
pub(super) struct Place {
    pub(super) vertices: Range<u32>,
    pub(super) triangles: Range<u32>,
}

/// All meshes, in one buffer of vertices and one of indices.
#[derive(Debug)]
pub(crate) struct Meshes {
    vertices: Pool<GpuVertex>,
    triangles: Pool<[u32; 3]>,
    records: GrowingBuffer,
    places: Vec<Place>,
}

impl Meshes {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        Self {
            vertices: Pool::new(device, queue, "vertices", BufferUsages::STORAGE | BufferUsages::VERTEX),
            triangles: Pool::new(device, queue, "triangles", BufferUsages::STORAGE | BufferUsages::INDEX),
            records: GrowingBuffer::new(device, queue, "meshes", BufferUsages::STORAGE),
            places: Vec::new(),
        }
    }

    pub(super) fn update(&mut self, meshes: &Store<Mesh>, earlier: &Store<Mesh>) -> Result<u64, GpuError> {
        self.places.resize(self.places.len().max(meshes.index_limit()), Place::default());
        for (index, _) in meshes.changes_since(earlier) {
            let Place { vertices, triangles } = std::mem::take(&mut self.places[index]);
            self.vertices.free(vertices);
            self.triangles.free(triangles);
        }
        let added = || meshes.changes_since(earlier).filter_map(|(index, mesh)| Some((index, mesh?)));
        self.vertices.reserve(added().map(|(_, mesh)| mesh.vertices().len()).sum())?;
        self.triangles.reserve(added().map(|(_, mesh)| mesh.triangles().len()).sum())?;
        let mut uploaded = 0;
        for (index, mesh) in added() {
            let packed: Vec<_> = mesh.vertices().iter().map(GpuVertex::from).collect();
            let place =
                Place { vertices: self.vertices.insert(&packed)?, triangles: self.triangles.insert(mesh.triangles())? };
            let (first_vertex, first_triangle, bounds) = (place.vertices.start, place.triangles.start, mesh.bounds());
            let record =
                GpuMesh { centre: bounds.centre(), first_vertex, half_size: bounds.half_size(), first_triangle };
            uploaded +=
                self.records.write(index, &[record])? + (size_of_val(&*packed) + size_of_val(mesh.triangles())) as u64;
            self.places[index] = place;
        }
        Ok(uploaded)
    }

    pub(super) fn place(&self, index: usize) -> &Place {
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
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_are_laid_out_as_the_shaders_read_them() {
        let module = crate::recording::module_with_everything("shade");
        antumbra_shaders::assert_layout!(module, "Vertex", GpuVertex { position, u, normal, v, tangent, color });
        antumbra_shaders::assert_layout!(module, "Mesh", GpuMesh { centre, first_vertex, half_size, first_triangle });
    }
}
