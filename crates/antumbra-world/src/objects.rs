//! The components that put something in the picture.

use antumbra_data::{Light, MaterialId, MeshId, SdfId};
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::{Component, Resource};
use bevy_ecs::world::DeferredWorld;

use crate::Transform;
use crate::slots::{self, OwnedSlot};

/// Draws a mesh. The entity owns a slot for as long as it has this. To change it, insert another.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable, on_add = slots::take_slot, on_insert = slots::mark_dirty, on_remove = slots::free_slot)]
#[require(Transform, OwnedSlot)]
#[non_exhaustive]
pub struct MeshInstance {
    /// Its triangles.
    pub mesh: MeshId,
    /// Its surface.
    pub material: MaterialId,
}

impl MeshInstance {
    /// An instance of `mesh`.
    pub fn new(mesh: MeshId, material: MaterialId) -> Self {
        Self { mesh, material }
    }
}

/// Stands in for a [`MeshInstance`]'s material while the entity has this.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable, on_insert = slots::mark_dirty, on_remove = slots::mark_dirty)]
pub struct MaterialOverride(pub MaterialId);

/// Which rays meet an entity's [`MeshInstance`]. Without this, all do. To change it, insert another.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable, on_insert = slots::mark_dirty, on_remove = slots::mark_dirty)]
#[non_exhaustive]
pub struct RayVisibility {
    /// Whether it stops rays toward lights.
    pub casts_shadow: bool,
    /// Whether the camera sees it. Mirrors do either way.
    pub is_visible: bool,
}

impl Default for RayVisibility {
    fn default() -> Self {
        Self { casts_shadow: true, is_visible: true }
    }
}

/// Draws an SDF tree.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[require(Transform, Seniority)]
pub struct SdfInstance(pub SdfId);

/// Gives light, whose places and directions are in the entity's own space.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform, Seniority)]
pub struct Lamp(pub Light);

/// Lights and SDF objects are listed oldest first. A query's own order shifts whenever an entity changes archetype.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[component(on_add = take_number)]
pub(crate) struct Seniority(u64);

#[derive(Resource, Debug, Default)]
pub(crate) struct Births(u64);

fn take_number(mut world: DeferredWorld, context: HookContext) {
    let Some(mut births) = world.get_resource_mut::<Births>() else { return };
    births.0 += 1;
    let number = Seniority(births.0);
    if let Some(mut seniority) = world.get_mut(context.entity) {
        *seniority = number;
    }
}
