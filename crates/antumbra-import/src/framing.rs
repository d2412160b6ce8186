//! The camera for a file that brings none.

use antumbra_data::{Aabb, Camera};
use antumbra_sdf::Bounds;
use antumbra_world::{Animation, Deformer, MeshInstance, Motion, SdfInstance, Stage, Transform, WorldTransform};
use bevy_ecs::prelude::Entity;
use glam::{BVec3, DVec3, Vec3};

const FOV: f64 = 35.0;
/// From the front, which in glTF is +Z, and a little from the right and above.
const TOWARD_EYE: DVec3 = DVec3::new(0.45, 0.35, 1.0);
const MARGIN: f64 = 1.05;
/// How many moments of an animation are looked at, beside its start.
const MOMENTS: u8 = 12;

/// A camera that has all of these points within a square picture.
pub(crate) fn around(corners: &[DVec3]) -> Option<Camera> {
    let ((centre, diagonal), back) = (extent(corners), TOWARD_EYE.normalize());
    let to_view = Camera::look_at(back, DVec3::ZERO, FOV).rotation.inverse();
    let needed = |corner: &DVec3| {
        let seen = to_view * (corner - centre);
        seen.z + MARGIN * seen.x.abs().max(seen.y.abs()) / (FOV.to_radians() / 2.0).tan()
    };
    let distance = corners.iter().map(needed).reduce(f64::max)?.max(0.6 * diagonal).max(1e-6);
    Some(Camera::look_at(centre + back * distance, centre, FOV))
}

/// The centre of the box around them, and its diagonal.
pub(crate) fn extent(corners: &[DVec3]) -> (DVec3, f64) {
    let [min, max] = [DVec3::min, DVec3::max].map(|outer| corners.iter().copied().reduce(outer).unwrap_or_default());
    (min.midpoint(max), min.distance(max))
}

/// Those of every object's box, from this many seconds back to 0.
pub(crate) fn corners_within(stage: &mut Stage, seconds: f64) -> Vec<DVec3> {
    let moments = (0..=if seconds > 0.0 { MOMENTS } else { 0 }).rev();
    moments.flat_map(|moment| corners_at(stage, seconds * f64::from(moment) / f64::from(MOMENTS))).collect()
}

/// It poses the world for that time without running a tick, which could despawn something.
pub(crate) fn corners_at(stage: &mut Stage, seconds: f64) -> Vec<DVec3> {
    let world = stage.world_mut();
    for (motion, mut transform) in world.query::<(&Motion, &mut Transform)>().iter_mut(world) {
        *transform = motion.at(seconds);
    }
    for (animation, mut transform, mut deformer) in
        world.query::<(&Animation, &mut Transform, Option<&mut Deformer>)>().iter_mut(world)
    {
        animation.apply(seconds, &mut transform, deformer.as_deref_mut());
    }
    stage.propagate();
    let mut objects =
        stage.world_mut().query::<(Entity, &WorldTransform, Option<&MeshInstance>, Option<&SdfInstance>)>();
    let (assets, mut corners) = (stage.assets(), Vec::new());
    for (entity, place, mesh, sdf) in
        objects.iter(stage.world()).filter(|it| it.1.affine().matrix3.determinant() != 0.0)
    {
        let mesh = mesh.and_then(|it| assets.meshes.get(it.mesh)).map(|mesh| {
            stage.deformation_of(entity).and_then(|shape| mesh.deformed(&shape).ok()).as_ref().unwrap_or(mesh).bounds()
        });
        let sdf = sdf.and_then(|it| assets.sdfs.get(it.0)).and_then(|sdf| match sdf.tree().bounds() {
            Bounds::Box { min, max } => Some(Aabb { min, max }),
            Bounds::Unknown => None,
        });
        for Aabb { min, max } in mesh.into_iter().chain(sdf).filter(|bounds| !bounds.is_empty()) {
            let corner = |bits: u8| Vec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)), max, min);
            corners.extend((0..8).map(|bits| place.affine().transform_point3(corner(bits).as_dvec3())));
        }
    }
    corners
}
