//! From the world to frame data.

use antumbra_data::{FrameData, Instance, Pose, Slot};
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use rayon::prelude::*;

use crate::blend::blend;
use crate::objects::Seniority;
use crate::slots::{OwnedSlot, Slots};
use crate::{
    LEAST_SHARE, Lamp, MaterialOverride, MeshInstance, PreviousWorldTransform, RayVisibility, SdfInstance, Viewpoint,
    WorldTransform,
};

/// The frame that is being filled, and how far it is from the previous tick to the newest.
#[derive(Resource, Debug, Default)]
pub(crate) struct Prepared {
    pub(crate) frame: FrameData,
    pub(crate) share: f64,
    pub(crate) seconds: f64,
}

#[derive(QueryData)]
pub(crate) struct Placement {
    world: &'static WorldTransform,
    previous: Option<&'static PreviousWorldTransform>,
}

impl PlacementItem<'_, '_> {
    #[inline]
    pub(crate) fn pose(&self, share: f64) -> Pose {
        blend(self.previous.and_then(|previous| previous.0.as_ref()), &self.world.affine, share)
    }
}

type Renderable<'a> =
    (&'a OwnedSlot, &'a MeshInstance, Option<&'a MaterialOverride>, &'a WorldTransform, Option<&'a RayVisibility>);

#[inline]
fn write((slot, instance, material, _, rays): Renderable, pose: Pose, moving: bool) -> (Slot, Instance) {
    let mut written = Instance::new(pose, instance.mesh, material.map_or(instance.material, |material| material.0));
    let RayVisibility { casts_shadow, is_visible } = rays.copied().unwrap_or_default();
    (written.moving, written.casts_shadow, written.is_visible) = (moving, casts_shadow, is_visible);
    // A `MeshInstance` always has a slot. The fallback is out of range, so that a renderer would refuse it.
    (slot.0.unwrap_or(Slot(Slot::LIMIT)), written)
}

pub(crate) fn prepare_instances(
    mut prepared: ResMut<Prepared>,
    mut slots: ResMut<Slots>,
    still: Query<Renderable, Without<PreviousWorldTransform>>,
    moving: Query<(Renderable, &PreviousWorldTransform)>,
) {
    let Prepared { frame, share, .. } = &mut *prepared;
    frame.writes.clear();
    let edited = slots.end_frame(&mut frame.removals).filter_map(|entity| still.get(entity).ok());
    frame.writes.extend(edited.map(|it| write(it, it.3.affine.into(), false)));
    for ((slots, instances, materials, worlds, rays), previous) in moving.contiguous_iter().into_iter().flatten() {
        frame.writes.par_extend((0..slots.len()).into_par_iter().with_min_len(LEAST_SHARE / 2).map(|row| {
            let pose = blend(previous[row].0.as_ref(), &worlds[row].affine, *share);
            write(
                (&slots[row], &instances[row], materials.map(|it| &it[row]), &worlds[row], rays.map(|it| &it[row])),
                pose,
                true,
            )
        }));
    }
    if frame.writes.par_windows(2).with_min_len(LEAST_SHARE).any(|pair| pair[0].0 > pair[1].0) {
        frame.writes.sort_unstable_by_key(|(slot, _)| *slot);
    }
}

pub(crate) fn prepare_lights_and_sdfs(
    mut prepared: ResMut<Prepared>,
    lamps: Query<(&Seniority, &Lamp, Placement)>,
    sdfs: Query<(&Seniority, &SdfInstance, Placement)>,
) {
    let Prepared { frame, share, .. } = &mut *prepared;
    frame.lights.clear();
    let lamps = lamps.iter().sort_unstable::<&Seniority>();
    frame.lights.extend(lamps.filter_map(|(_, lamp, placement)| lamp.0.placed(&placement.pose(*share))));
    frame.sdfs.clear();
    frame
        .sdfs
        .extend(sdfs.iter().sort_unstable::<&Seniority>().map(|(_, sdf, placement)| (sdf.0, placement.pose(*share))));
}

pub(crate) fn prepare_viewpoint(mut prepared: ResMut<Prepared>, viewpoint: Res<Viewpoint>, places: Query<Placement>) {
    let Prepared { frame, share, seconds } = &mut *prepared;
    let camera = viewpoint.path.as_ref().map_or(viewpoint.camera, |path| path.at(*seconds));
    let carrier = viewpoint.carrier.and_then(|entity| places.get(entity).ok());
    frame.camera = carrier.map_or(camera, |carrier| camera.placed(&carrier.pose(*share)));
    (frame.exposure, frame.sky) = (viewpoint.exposure, viewpoint.sky.clone());
}
