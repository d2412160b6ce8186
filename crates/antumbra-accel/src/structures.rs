use std::fmt::Debug;

use antumbra_data::Anchor;
use antumbra_gpu::GpuError;
use wgpu::{BindingResource, Buffer, CommandEncoder, Tlas};

use crate::shader::{Binding, Splits};
use crate::{Entry, Geometry, MeshKey};

/// What a build writes. To time the build, a pass must read it before and after.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Structure<'a> {
    /// The ray-query tracer's.
    Tlas(&'a Tlas),
    /// The compute tracer's.
    Buffer(&'a Buffer),
}

/// One tracer's BLAS pool and its two TLAS. The methods that upload return how many bytes.
pub(crate) trait Structures: Debug + Send + Sync {
    /// Builds a BLAS for each mesh, none of which is empty or has one.
    fn add_meshes(&mut self, meshes: &[(MeshKey, Geometry)]) -> Result<u64, GpuError>;

    /// Fits a mesh's BLAS to the same triangles in other places. What it records comes before any TLAS's build.
    fn reshape_meshes(&mut self, meshes: &[(MeshKey, Geometry)], encoder: &mut CommandEncoder)
    -> Result<u64, GpuError>;

    fn remove_mesh(&mut self, mesh: MeshKey);

    /// `None` if it has no BLAS.
    fn triangle_count(&self, mesh: MeshKey) -> Option<usize>;

    /// Compacts what is ready for it, and returns the meshes whose BLAS was replaced.
    fn compact(&mut self) -> Vec<MeshKey>;

    fn is_compacting(&self) -> bool;

    /// Builds and submits, in the frame of `origin`. Here and below, every entry has a BLAS and a basis with an inverse.
    fn build_static(&mut self, entries: &[Entry], origin: Anchor) -> Result<u64, GpuError>;

    fn build_dynamic(
        &mut self,
        entries: &[Entry],
        origin: Anchor,
        encoder: &mut CommandEncoder,
    ) -> Result<u64, GpuError>;

    fn dynamic_structure(&self) -> Structure<'_>;

    fn splits(&self) -> Splits;

    /// One for each page.
    fn resources(&self, binding: Binding) -> Vec<BindingResource<'_>>;

    fn memory_bytes(&self) -> u64;
}
