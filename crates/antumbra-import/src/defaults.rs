//! The camera and the light for a file that brings none.

use antumbra_data::{Aabb, Camera};
use antumbra_sdf::Bounds;
use antumbra_world::{Lamp, MeshInstance, Motion, SdfInstance, Stage, Transform, WorldTransform};
use glam::{BVec3, DQuat, DVec3, Vec3};

const FOV: f64 = 35.0;
/// From the front, which in glTF is +Z, and a little from the right and above.
const TOWARD_EYE: DVec3 = DVec3::new(0.45, 0.35, 1.0);
/// From the eye's left, so that shadows fall where it can see them.
const TOWARD_SUN: DVec3 = DVec3::new(-0.45, 0.75, 0.6);
const SUNLIGHT: Vec3 = Vec3::new(3.0, 2.85, 2.6);
const MARGIN: f64 = 1.05;

/// Places the camera so that every object's box is within a square picture at that time.
pub(crate) fn frame_everything(stage: &mut Stage, seconds: f64) {
    let world = stage.world_mut();
    for (motion, mut transform) in world.query::<(&Motion, &mut Transform)>().iter_mut(world) {
        *transform = motion.at(seconds);
    }
    let corners = corners(stage);
    let Some(&first) = corners.first() else { return };
    let (min, max) = corners.iter().fold((first, first), |(min, max), &corner| (min.min(corner), max.max(corner)));
    let (centre, back) = (min.midpoint(max), TOWARD_EYE.normalize());
    let to_view = Camera::look_at(back, DVec3::ZERO, FOV).rotation.inverse();
    let needed = |corner: &DVec3| {
        let seen = to_view * (corner - centre);
        seen.z + MARGIN * seen.x.abs().max(seen.y.abs()) / (FOV.to_radians() / 2.0).tan()
    };
    let distance = corners.iter().map(needed).fold(0.6 * min.distance(max), f64::max).max(1e-6);
    stage.viewpoint_mut().camera = Camera::look_at(centre + back * distance, centre, FOV);
}

fn corners(stage: &mut Stage) -> Vec<DVec3> {
    stage.propagate();
    let assets = stage.assets().clone();
    let mut corners = Vec::new();
    let mut objects = stage.world_mut().query::<(&WorldTransform, Option<&MeshInstance>, Option<&SdfInstance>)>();
    for (place, mesh, sdf) in objects.iter(stage.world()) {
        let mesh = mesh.and_then(|it| assets.meshes.get(it.mesh)).map(|mesh| mesh.bounds());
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

pub(crate) fn light_if_dark(stage: &mut Stage) {
    let world = stage.world_mut();
    if world.query::<&Lamp>().iter(world).next().is_none() {
        let rotation = DQuat::from_rotation_arc(DVec3::Z, TOWARD_SUN.normalize());
        world.spawn((Lamp::Directional { intensity: SUNLIGHT }, Transform { rotation, ..Transform::default() }));
    }
}
