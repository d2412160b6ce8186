use bevy_ecs::prelude::Component;
use glam::{DAffine3, DQuat, DVec3};

/// Where an entity is, from its parent (bevy's `ChildOf`) or else from the origin: scaled, then turned, then moved.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(summary_tick)]
#[require(WorldTransform)]
pub struct Transform {
    /// In metres.
    pub translation: DVec3,
    /// Of unit length.
    pub rotation: DQuat,
    /// Along its own axes. A negative one mirrors.
    pub scale: DVec3,
}

impl Transform {
    /// Moved, but neither turned nor scaled.
    pub fn at(translation: DVec3) -> Self {
        Self { translation, rotation: DQuat::IDENTITY, scale: DVec3::ONE }
    }

    /// The same as a matrix.
    #[inline]
    pub fn affine(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::at(DVec3::ZERO)
    }
}

/// The [`Transform`]s from the root down to this entity, composed. It is brought up to date before and after each tick,
/// and before each frame.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct WorldTransform {
    pub(crate) affine: DAffine3,
    /// Whether it has been composed yet.
    pub(crate) is_placed: bool,
}

impl WorldTransform {
    /// From the entity's own space to the world's.
    pub fn affine(&self) -> DAffine3 {
        self.affine
    }
}

/// Where the entity was one tick ago. Carrying this is what makes a Moving Instance.
///
/// An entity gains it when a tick moves it, or when its parent has it. Spawn a mover with it, to spare the static TLAS
/// two builds, and remove it from one that has come to rest for good.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[component(on_remove = crate::slots::mark_dirty)]
#[require(Transform)]
pub struct PreviousWorldTransform(pub(crate) Option<DAffine3>);

impl PreviousWorldTransform {
    /// The matrix, which is absent after a spawn or a teleport.
    pub fn affine(&self) -> Option<DAffine3> {
        self.0
    }

    /// Call this with a jump in the entity's [`Transform`]: it and its children are then drawn unblended until the next
    /// tick.
    pub fn teleport(&mut self) {
        self.0 = None;
    }
}
