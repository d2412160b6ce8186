//! The part of `Accel` that adds, reshapes and removes meshes' BLAS.

use std::ops::Range;

use antumbra_data::{Mesh, Slot};
use antumbra_gpu::GpuError;
use wgpu::{Buffer, CommandEncoder, ComputePassTimestampWrites};

use super::Accel;
use crate::structures::{Structures, Timed};
use crate::{AccelError, Geometry, GpuShape, GpuVertices, MeshKey};

impl Accel {
    /// Adds, replaces or (with `None`) removes meshes. Give many at once: they are built together.
    ///
    /// # Errors
    ///
    /// As for [`set_geometries`](Self::set_geometries).
    pub fn set_meshes<'a>(
        &mut self,
        meshes: impl IntoIterator<Item = (MeshKey, Option<&'a Mesh>)>,
    ) -> Result<(), AccelError> {
        self.set_geometries(meshes.into_iter().map(|(key, mesh)| (key, mesh.map(Geometry::from))))
    }

    /// [`set_meshes`](Self::set_meshes) for bare positions and indices.
    ///
    /// # Errors
    ///
    /// If a key is 2²⁴ or more, the triangles outgrow the device's buffers, or the device fails.
    pub fn set_geometries<'a>(
        &mut self,
        meshes: impl IntoIterator<Item = (MeshKey, Option<Geometry<'a>>)>,
    ) -> Result<(), AccelError> {
        let latest: std::collections::BTreeMap<_, _> = meshes.into_iter().map(|(key, mesh)| (key.0, mesh)).collect();
        latest.keys().try_for_each(|&key| MeshKey(key).check())?;
        let mut added = Vec::new();
        for (key, mesh) in latest.into_iter().map(|(key, mesh)| (MeshKey(key), mesh)) {
            self.note_new_blas(key);
            self.structures.remove_mesh(key);
            added.extend(mesh.filter(|mesh| !mesh.triangles.is_empty()).map(|mesh| (key, mesh)));
        }
        if added.is_empty() { Ok(()) } else { self.edit(|structures| structures.add_meshes(&added)) }
    }

    /// Gives meshes new shapes: the same triangles in the same order, with their corners elsewhere. That is much cheaper
    /// than replacing them, but still edits the static TLAS if it holds one. It submits its own work.
    ///
    /// # Errors
    ///
    /// As for [`reshape_geometries`](Self::reshape_geometries).
    pub fn reshape_meshes(&mut self, meshes: &[(MeshKey, &Mesh)]) -> Result<(), AccelError> {
        self.reshape_geometries(&meshes.iter().map(|&(key, mesh)| (key, mesh.into())).collect::<Vec<_>>())
    }

    /// [`reshape_meshes`](Self::reshape_meshes) for bare positions and indices.
    ///
    /// # Errors
    ///
    /// If a key has no mesh or one with another number of triangles, or the device fails.
    pub fn reshape_geometries(&mut self, meshes: &[(MeshKey, Geometry)]) -> Result<(), AccelError> {
        let differs = |(key, mesh): &&(_, Geometry)| self.structures.triangle_count(*key) != Some(mesh.triangles.len());
        if let Some((key, _)) = meshes.iter().find(differs) {
            return Err(AccelError::OtherTriangles(*key));
        }
        meshes.iter().for_each(|(key, _)| self.note_new_blas(*key));
        self.submit_edit(|structures, encoder| structures.reshape_meshes(meshes, encoder))
    }

    /// Gives each key the triangles of `typical`, for meshes whose vertices a shader moves. A key has no mesh until its
    /// first [`refit`](Self::refit). The keys share one tree layout, which is made to suit the positions of `typical`.
    ///
    /// # Errors
    ///
    /// If a key is 2²⁴ or more, the triangles outgrow the device's buffers, or the device fails.
    pub fn set_deformable(&mut self, keys: &[MeshKey], typical: Geometry) -> Result<(), AccelError> {
        let mut keys = keys.to_vec();
        keys.sort_unstable_by_key(|key| key.0);
        keys.dedup();
        self.set_geometries(keys.iter().map(|&key| (key, None)))?;
        if typical.triangles.is_empty() || keys.is_empty() {
            return Ok(());
        }
        self.edit(|structures| structures.add_deformable(&keys, &typical))
    }

    /// Fits the BLAS of [deformable](Self::set_deformable) meshes to their vertices, on the GPU and all together. It submits its
    /// own work. With ray queries each is built anew, as wgpu cannot refit.
    ///
    /// # Errors
    ///
    /// If a key is not deformable, its vertices are not all in the buffer, or the device fails.
    pub fn refit(&mut self, vertices: GpuVertices, shapes: &[GpuShape]) -> Result<(), AccelError> {
        self.refit_timed(vertices, shapes, None)
    }

    /// [`refit`](Self::refit), timed. Only the compute tracer writes the timestamps, and only if there are shapes.
    #[doc(hidden)]
    pub fn refit_timed(
        &mut self,
        vertices: GpuVertices,
        shapes: &[GpuShape],
        timestamp_writes: Option<ComputePassTimestampWrites>,
    ) -> Result<(), AccelError> {
        for shape in shapes {
            let count = self.structures.deformable_vertices(shape.key).ok_or(AccelError::OtherTriangles(shape.key))?;
            vertices.count_from(shape, count)?;
        }
        if shapes.is_empty() {
            return Ok(());
        }
        shapes.iter().for_each(|shape| self.note_new_blas(shape.key));
        self.submit_edit(|structures, encoder| structures.refit(vertices, shapes, Timed { encoder, timestamp_writes }))
    }

    /// Adds or replaces a mesh that only the GPU has seen, and builds its BLAS there. It submits its own work.
    ///
    /// `indices` has three `u32` for each triangle, and the usage that `vertices` needs. No index may lie past the last vertex.
    /// Rays are slower in such a tree, so for triangles that keep their indices, [`refit`](Self::refit) is better.
    ///
    /// # Errors
    ///
    /// If the key or the number of triangles is 2²⁴ or more, something lies outside its buffer, or the device fails.
    pub fn set_gpu_geometry(
        &mut self,
        vertices: GpuVertices,
        shape: GpuShape,
        indices: &Buffer,
        triangles: Range<u32>,
    ) -> Result<(), AccelError> {
        vertices.count_from(&shape, 1)?;
        GpuError::check_limit("triangles in a mesh on the GPU", triangles.len() as u64, (Slot::LIMIT - 1).into())?;
        if 12 * u64::from(triangles.end) > indices.size() {
            return Err(AccelError::Misdescribed("a mesh's triangles run past the end of their buffer"));
        }
        self.set_geometries([(shape.key, None)])?;
        if triangles.is_empty() {
            return Ok(());
        }
        self.submit_edit(|structures, encoder| structures.add_gpu_mesh(vertices, shape, (indices, triangles), encoder))
    }

    fn note_new_blas(&mut self, key: MeshKey) {
        self.dynamic.is_stale |= self.structures.triangle_count(key).is_some();
        self.statics.mesh_changed(key);
    }

    fn submit_edit(
        &mut self,
        record: impl FnOnce(&mut dyn Structures, &mut CommandEncoder) -> Result<u64, GpuError>,
    ) -> Result<(), AccelError> {
        let (device, queue) = (self.device.clone(), self.queue.clone());
        self.edit(|structures| {
            let mut encoder = device.create_command_encoder(&Default::default());
            record(structures, &mut encoder).inspect(|_| _ = queue.submit([encoder.finish()]))
        })
    }
}
