use crate::{Assets, Camera, Deformation, Light, MaterialId, MeshId, Pose, Sky};

/// The place in the instance buffer that a renderable owns for as long as it lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(pub u32);

impl Slot {
    /// How many slots there can be: a TLAS entry has 24 bits for one.
    pub const LIMIT: u32 = 1 << 24;

    /// The slot as an index.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A mesh, placed in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// Where it is in this frame.
    pub pose: Pose,
    /// Its triangles.
    pub mesh: MeshId,
    /// Its surface.
    pub material: MaterialId,
    /// Whether it is a Moving Instance. One of those is in the dynamic TLAS of each frame that writes it, so it must be
    /// written in every frame, and once more, as static, when it comes to rest.
    pub moving: bool,
    /// Whether it stops rays toward lights. Bounces meet it either way.
    pub casts_shadow: bool,
    /// Whether the camera sees it. Mirrors do either way.
    pub is_visible: bool,
}

impl Instance {
    /// A static instance.
    #[inline]
    pub fn new(pose: Pose, mesh: MeshId, material: MaterialId) -> Self {
        Self { pose, mesh, material, moving: false, casts_shadow: true, is_visible: true }
    }
}

/// What a renderer needs for one frame.
///
/// Instances and deformations come as changes, so a renderer must be given every frame, in order. All else is complete each time.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FrameData {
    /// The meshes, materials, textures and SDFs that exist.
    pub assets: Assets,
    /// The point of view.
    pub camera: Camera,
    /// In stops: radiance is multiplied by 2 to this power before tone mapping.
    pub exposure: f32,
    /// The background.
    pub sky: Sky,
    /// Every light.
    pub lights: Vec<Light>,
    /// Every SDF object.
    #[cfg(feature = "sdf")]
    pub sdfs: Vec<(crate::SdfId, Pose)>,
    /// The slots that were emptied since the last frame. They are applied before the writes.
    pub removals: Vec<Slot>,
    /// The instances that are new, changed or moving, each slot at most once. Writes to consecutive slots are uploaded
    /// as one, so sort them.
    pub writes: Vec<(Slot, Instance)>,
    /// The meshes that take a new shape, each at most once, and keep it until the next. All instances of a mesh have its
    /// shape, so one that moves on its own needs an [alias](crate::Store::alias), and should be a Moving Instance.
    pub deformations: Vec<(MeshId, Deformation)>,
}

impl FrameData {
    /// This frame's Moving Instances.
    pub fn moving(&self) -> impl Iterator<Item = &(Slot, Instance)> + Clone {
        self.writes.iter().filter(|(_, instance)| instance.moving)
    }
}
