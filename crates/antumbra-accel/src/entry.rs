use antumbra_data::{Pose, Slot};
use antumbra_gpu::GpuError;
use antumbra_shaders::constants::tracer::{TRACER_CUTOUT, TRACER_MASK_SHIFT, TRACER_ONE_SIDED};

use crate::AccelError;

/// The caller's number for a mesh. It indexes a table, so keep the numbers small.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MeshKey(pub u32);

impl MeshKey {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn check(self) -> Result<(), GpuError> {
        GpuError::check_limit("a mesh's key", self.0.into(), (Slot::LIMIT - 1).into())
    }
}

/// An instance of a mesh in a TLAS.
///
/// An entry is passed over while its key has no mesh, or its pose is [collapsed](Pose::is_collapsed).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// The caller's number for it, which a hit reports.
    pub slot: Slot,
    /// Its triangles.
    pub mesh: MeshKey,
    /// Where it is.
    pub pose: Pose,
    /// Whether each hit must first pass the host shader's
    /// `fn accept_hit(slot: u32, triangle: u32, barycentrics: vec2f) -> bool`.
    pub is_cutout: bool,
    /// Whether a ray that culls back faces passes through its triangles from behind. A front winds counter-clockwise in the
    /// mesh's own space, so a mirroring pose does not turn it.
    pub is_one_sided: bool,
    /// A ray meets it if their masks share a bit. With ray queries, an entry that lacks any bit is as slow as a cut-out.
    pub mask: u8,
}

impl Entry {
    /// An opaque entry.
    #[inline]
    pub fn new(slot: Slot, mesh: MeshKey, pose: Pose) -> Self {
        Self { slot, mesh, pose, is_cutout: false, is_one_sided: false, mask: u8::MAX }
    }

    #[inline]
    pub(crate) fn flags(&self) -> u32 {
        (u32::from(self.is_cutout) * TRACER_CUTOUT)
            | (u32::from(self.is_one_sided) * TRACER_ONE_SIDED)
            | u32::from(!self.mask) << TRACER_MASK_SHIFT
    }

    #[inline]
    pub(crate) fn is_masked(&self) -> bool {
        self.mask != u8::MAX
    }

    #[inline]
    pub(crate) fn is_sound(&self) -> bool {
        self.slot.0.max(self.mesh.0) < Slot::LIMIT && self.pose.is_sound()
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<(), AccelError> {
        GpuError::check_limit("a slot", self.slot.0.into(), (Slot::LIMIT - 1).into())?;
        self.mesh.check()?;
        if self.pose.is_sound() { Ok(()) } else { Err(AccelError::UnsoundPose(self.slot)) }
    }
}
