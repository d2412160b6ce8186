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
    /// Only the compute tracer can do this.
    #[error("wgpu's ray queries cannot {0}; the compute tracer can")]
    NeedsComputeTracer(&'static str),
    /// What is said of a caller's buffer does not fit it, or a box is not finite.
    #[error("{0}")]
    Misdescribed(&'static str),
    /// A prefix is not the start of a WGSL name.
    #[error("the prefix {0:?} must be ASCII letters, digits and underscores, and start with a letter")]
    Prefix(String),
    /// The device failed, or one of its limits or ours was passed.
    #[error(transparent)]
    Gpu(#[from] GpuError),
}
