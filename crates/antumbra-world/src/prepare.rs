//! From the world to frame data.

use antumbra_data::{FrameData, Instance, Light, Pose};
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use glam::Vec3;

use crate::blend::blend;
use crate::objects::Seniority;
use crate::slots::{OwnedSlot, Slots};
use crate::{Lamp, MaterialOverride, MeshInstance, PreviousWorldTransform, SdfInstance, WorldTransform};

/// The frame that is being filled, and how far it is from the previous tick to the newest.
#[derive(Resource, Debug, Default)]
pub(crate) struct Prepared {
    pub(crate) frame: FrameData,
    pub(crate) share: f64,
}

#[derive(QueryData)]
pub(crate) struct Placement {
    world: &'static WorldTransform,
    previous: Option<&'static PreviousWorldTransform>,
}

impl PlacementItem<'_, '_> {
    #[inline]
    fn pose(&self, share: f64) -> Pose {
        blend(self.previous.and_then(|previous| previous.0.as_ref()), &self.world.affine, share)
    }
}

#[derive(QueryData)]
pub(crate) struct Renderable {
    slot: &'static OwnedSlot,
    instance: &'static MeshInstance,
    material: Option<&'static MaterialOverride>,
    placement: Placement,
}

pub(crate) fn prepare_instances(
    mut prepared: ResMut<Prepared>,
    mut slots: ResMut<Slots>,
    still: Query<Renderable, Without<PreviousWorldTransform>>,
    moving: Query<Renderable, With<PreviousWorldTransform>>,
) {
    let Prepared { frame, share } = &mut *prepared;
    frame.writes.clear();
    let mut write = |it: RenderableItem| {
        let material = it.material.map_or(it.instance.material, |material| material.0);
        let mut instance = Instance::new(it.placement.pose(*share), it.instance.mesh, material);
        instance.moving = it.placement.previous.is_some();
        frame.writes.extend(it.slot.0.map(|slot| (slot, instance)));
    };
    slots.end_frame(&mut frame.removals).filter_map(|entity| still.get(entity).ok()).for_each(&mut write);
    moving.iter().for_each(write);
    frame.writes.sort_unstable_by_key(|(slot, _)| *slot);
}

pub(crate) fn prepare_lights_and_sdfs(
    mut prepared: ResMut<Prepared>,
    lamps: Query<(&Seniority, &Lamp, Placement)>,
    sdfs: Query<(&Seniority, &SdfInstance, Placement)>,
) {
    let Prepared { frame, share } = &mut *prepared;
    frame.lights.clear();
    frame.lights.extend(lamps.iter().sort_unstable::<&Seniority>().filter_map(|(_, lamp, placement)| {
        let pose = placement.pose(*share);
        Some(match *lamp {
            // One that was scaled to nothing has no direction, and is off.
            Lamp::Directional { .. } if pose.basis.z_axis == Vec3::ZERO => return None,
            Lamp::Directional { intensity } => Light::directional(pose.basis.z_axis, intensity),
            Lamp::Point { intensity, range } => Light::point(pose.position(), intensity, range),
        })
    }));
    frame.sdfs.clear();
    frame
        .sdfs
        .extend(sdfs.iter().sort_unstable::<&Seniority>().map(|(_, sdf, placement)| (sdf.0, placement.pose(*share))));
}
