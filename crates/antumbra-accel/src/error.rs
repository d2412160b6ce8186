use antumbra_data::Slot;
use antumbra_gpu::GpuError;

use crate::MeshKey;

/// Why an [`Accel`](crate::Accel) refused a call.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AccelError {
    /// The ray-query tracer was asked of a device without ray queries.
    #[error("this adapter has no ray queries; the compute tracer runs without them")]
    NoRayQueries,
    /// An entry's pose is not [sound](antumbra_data::Pose::is_sound).
    #[error("the instance in slot {} has a transform that is not finite, or is out of reach", .0.0)]
    UnsoundPose(Slot),
    /// A new shape was given for a key that has no mesh, or one with another number of triangles.
    #[error("mesh {} cannot be reshaped, because it does not have those triangles", .0.0)]
    OtherTriangles(MeshKey),
    /// The device failed, or one of its limits or ours was passed.
    #[error(transparent)]
    Gpu(#[from] GpuError),
}
