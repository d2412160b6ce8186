use std::collections::BTreeMap;
use std::ops::Range;

use antumbra_data::{Deformation, FrameData, Mesh, MeshId, Store, Vertex};
use antumbra_gpu::{GpuError, GrowingBuffer, Pool, Uploader};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, Queue};

use crate::RenderError;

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
struct GpuMesh {
    centre: Vec3,
    first_vertex: u32,
    half_size: Vec3,
    first_triangle: u32,
}

impl GpuMesh {
    fn of(mesh: &Mesh, place: &Place) -> Self {
        let (first_vertex, first_triangle, bounds) = (place.vertices.start, place.triangles.start, mesh.bounds());
        Self { centre: bounds.centre(), first_vertex, half_size: bounds.half_size(), first_triangle }
    }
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
    triangle_count: u64,
}

impl Meshes {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        Self {
            vertices: Pool::new(device, queue, "vertices", BufferUsages::STORAGE | BufferUsages::VERTEX),
            triangles: Pool::new(device, queue, "triangles", BufferUsages::STORAGE | BufferUsages::INDEX),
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
            let packed: Vec<_> = mesh.vertices().iter().map(GpuVertex::from).collect();
            let place =
                Place { vertices: self.vertices.insert(&packed)?, triangles: self.triangles.insert(mesh.triangles())? };
            uploaded += self.records.write(index, &[GpuMesh::of(mesh, &place)])?
                + (size_of_val(&*packed) + size_of_val(mesh.triangles())) as u64;
            self.triangle_count += place.triangles.len() as u64;
            self.places[index] = place;
        }
        Ok(uploaded)
    }

    /// Refuses meshes that no buffer holds, and makes the frame's new shapes, by their meshes' indices. They are made on the CPU,
    /// where the BLAS need them too.
    pub(super) fn stage(
        frame: &FrameData,
        earlier: &Store<Mesh>,
        most_bytes: u64,
    ) -> Result<Vec<(usize, Mesh)>, RenderError> {
        let meshes = &frame.assets.meshes;
        if meshes.changes_since(earlier).next().is_some() {
            let bytes = |of: fn(&Mesh) -> usize| meshes.iter().map(|(_, mesh)| of(mesh) as u64).sum();
            let vertices = bytes(|mesh| mesh.vertices().len() * size_of::<GpuVertex>());
            GpuError::check_limit("bytes of vertices on this adapter", vertices, most_bytes)?;
            GpuError::check_limit(
                "bytes of triangles on this adapter",
                bytes(|mesh| size_of_val(mesh.triangles())),
                most_bytes,
            )?;
        }
        let posed = |(id, deformation): &(MeshId, Deformation)| {
            let shape = meshes.get(*id).filter(|mesh| !mesh.triangles().is_empty())?.deformed(deformation);
            let invalid = |_| RenderError::Unsound(format!("the deformation of mesh {}", id.index()));
            Some(shape.map(|shape| (id.index(), shape)).map_err(invalid))
        };
        frame.deformations.par_iter().filter_map(posed).collect::<Vec<_>>().into_iter().collect()
    }

    /// Follows [`update`](Self::update). The staged shapes are added to `shapes`.
    pub(super) fn deform(
        &mut self,
        staged: Vec<(usize, Mesh)>,
        shapes: &mut BTreeMap<usize, Mesh>,
        uploader: &mut Uploader,
        encoder: &mut CommandEncoder,
    ) -> u64 {
        let mut uploaded = 0;
        for (index, shape) in staged {
            let (place, vertex) = (&self.places[index], |at: usize| GpuVertex::from(&shape.vertices()[at]));
            let (first, count) = (place.vertices.start as usize, place.vertices.len());
            uploaded += uploader.write_each(encoder, self.vertices.buffer(), first, count, vertex)
                + uploader.write(encoder, self.records.buffer(), index, &[GpuMesh::of(&shape, place)]);
            shapes.insert(index, shape);
        }
        uploaded
    }

    /// Of all meshes, each counted once.
    pub(crate) fn triangle_count(&self) -> u64 {
        self.triangle_count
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
        antumbra_shaders::assert_layout!(module, "Vertex", GpuVertex { position, tangent, uvs, normal, color });
        antumbra_shaders::assert_layout!(module, "Mesh", GpuMesh { centre, first_vertex, half_size, first_triangle });
    }
}
