use std::fmt::Debug;
use std::ops::Range;

use antumbra_data::{Anchor, Slot};
use antumbra_gpu::GpuError;
use wgpu::{BindingResource, Buffer, CommandEncoder, ComputePass, ComputePassTimestampWrites, Tlas};

use crate::shader::{Binding, Splits};
use crate::statics::Entries;
use crate::tlas_frame::TlasFrame;
use crate::{AccelError, Entry, Geometry, GpuMovers, GpuShape, GpuVertices, MeshKey};

/// From this many entries on, the static TLAS is edited where it can be, and rebuilt ahead of need.
pub(crate) const MANY_STATICS: usize = 2048;

/// What the static TLAS should be.
#[derive(Clone, Copy)]
pub(crate) struct StaticContents<'a> {
    /// Those whose key has no mesh are passed over. `count` is the number of the rest.
    pub(crate) entries: &'a Entries,
    pub(crate) count: usize,
    /// The slots that were edited since the last call, each once.
    pub(crate) edited: &'a [Slot],
    pub(crate) frame: TlasFrame,
    /// Whether there is any edit, or the entries are at another origin.
    pub(crate) is_changed: bool,
}

/// Where a pass is recorded, and what times it.
pub(crate) struct Timed<'a> {
    pub(crate) encoder: &'a mut CommandEncoder,
    pub(crate) timestamp_writes: Option<ComputePassTimestampWrites<'a>>,
}

impl<'a> Timed<'a> {
    pub(crate) fn begin(self) -> ComputePass<'a> {
        self.encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes: self.timestamp_writes })
    }
}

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
    /// Builds a BLAS for each mesh. No mesh is empty, and no key has a BLAS yet.
    fn add_meshes(&mut self, meshes: &[(MeshKey, Geometry)]) -> Result<u64, GpuError>;

    /// Fits a mesh's BLAS to the same triangles in other places. What it records comes before any TLAS's build.
    fn reshape_meshes(&mut self, meshes: &[(MeshKey, Geometry)], encoder: &mut CommandEncoder)
    -> Result<u64, GpuError>;

    /// None of the keys has a BLAS, and none will until it is refitted.
    fn add_deformable(&mut self, keys: &[MeshKey], typical: &Geometry) -> Result<u64, GpuError>;

    /// How many vertices a deformable mesh has.
    fn deformable_vertices(&self, mesh: MeshKey) -> Option<u32>;

    fn refit(&mut self, vertices: GpuVertices, shapes: &[GpuShape], pass: Timed) -> Result<u64, GpuError>;

    /// Builds a BLAS for a key that has none.
    fn add_gpu_mesh(
        &mut self,
        vertices: GpuVertices,
        shape: GpuShape,
        triangles: (&Buffer, Range<u32>),
        encoder: &mut CommandEncoder,
    ) -> Result<u64, GpuError>;

    fn remove_mesh(&mut self, mesh: MeshKey);

    /// `None` if it has no BLAS.
    fn triangle_count(&self, mesh: MeshKey) -> Option<usize>;

    /// Compacts what is ready for it, and returns the meshes whose BLAS was replaced.
    fn compact(&mut self) -> Vec<MeshKey>;

    fn is_compacting(&self) -> bool;

    /// It submits its own work. It is called on a change and, for the compute tracer with many statics, in every frame.
    fn update_static(&mut self, contents: StaticContents) -> Result<u64, GpuError>;

    /// Every entry has a BLAS, and a basis with an inverse.
    fn build_dynamic(&mut self, entries: &[Entry], origin: Anchor, pass: Timed) -> Result<u64, GpuError>;

    fn build_dynamic_from(&mut self, movers: GpuMovers, pass: Timed) -> Result<u64, AccelError>;

    fn dynamic_structure(&self) -> Structure<'_>;

    fn splits(&self) -> Splits;

    /// One for each page.
    fn resources(&self, binding: Binding) -> Vec<BindingResource<'_>>;

    fn memory_bytes(&self) -> u64;
}
