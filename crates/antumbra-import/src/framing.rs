//! The camera for a file that brings none.

use std::collections::HashMap;

use antumbra_data::{Aabb, Camera, Sdf};
use antumbra_sdf::Bounds;
use antumbra_world::{Animation, Deformer, MeshInstance, Motion, SdfInstance, Stage, Transform, WorldTransform};
use bevy_ecs::prelude::Entity;
use glam::{BVec3, DVec3, Vec3};

use crate::Importer;

const FOV: f64 = 35.0;
/// From the front, which in glTF is +Z, and a little from the right and above.
const TOWARD_EYE: DVec3 = DVec3::new(0.45, 0.35, 1.0);
const MARGIN: f64 = 1.05;
/// How many moments of an animation are looked at, beside its start.
const MOMENTS: u8 = 12;

/// How far a world's objects reach.
pub(crate) struct Extent {
    /// The box around them.
    corners: Option<[DVec3; 2]>,
    /// For each side of the view, its outward normal and the farthest reach along that. A normal is as long as it takes to
    /// be 1 toward the eye, so a reach is a distance for the eye.
    sides: [(DVec3, f64); 4],
    /// The least distance for the eye, in diagonals of the box.
    clearance: f64,
}

impl Extent {
    /// Over these moments. The world is left posed for the last. The frame is square, or as narrow as the picture.
    pub(crate) fn at(stage: &mut Stage, moments: impl IntoIterator<Item = f64>, importer: &Importer) -> Self {
        let rotation = Camera::look_at(TOWARD_EYE, DVec3::ZERO, FOV).rotation;
        let up = MARGIN / (FOV.to_radians() / 2.0).tan();
        let right = up / importer.aspect.filter(|it| (1e-6..1.0).contains(it)).unwrap_or(1.0);
        let sides = [(right, 0.0), (-right, 0.0), (0.0, up), (0.0, -up)];
        let clearance = if importer.frames_all_sides { right.hypot(1.0) / 2.0 } else { 0.6 };
        let mut it =
            Self { corners: None, clearance, sides: sides.map(|(x, y)| (rotation * DVec3::new(x, y, 1.0), f64::MIN)) };
        for seconds in moments {
            pose(stage, seconds);
            for_each_corner(stage, |corner| {
                it.corners = Some(it.corners.map_or([corner; 2], |[min, max]| [min.min(corner), max.max(corner)]));
                it.sides.iter_mut().for_each(|(normal, reach)| *reach = reach.max(normal.dot(corner)));
            });
        }
        it
    }

    /// Over the time from this many seconds back to 0.
    pub(crate) fn within(stage: &mut Stage, seconds: f64, importer: &Importer) -> Self {
        let moments = (0..=if seconds > 0.0 { MOMENTS } else { 0 }).rev();
        Self::at(stage, moments.map(|moment| seconds * f64::from(moment) / f64::from(MOMENTS)), importer)
    }

    pub(crate) fn diagonal(&self) -> f64 {
        self.corners.map_or(0.0, |[min, max]| min.distance(max))
    }

    pub(crate) fn centre(&self) -> DVec3 {
        self.corners.map_or(DVec3::ZERO, |[min, max]| min.midpoint(max))
    }

    /// One that has all of it in view.
    pub(crate) fn camera(&self) -> Camera {
        let Some(centre) = self.corners.map(|_| self.centre()) else { return Camera::default() };
        let needed = self.sides.iter().map(|(normal, reach)| reach - normal.dot(centre));
        let distance = needed.fold(self.clearance * self.diagonal(), f64::max).max(1e-6);
        Camera::look_at(centre + TOWARD_EYE.normalize() * distance, centre, FOV)
    }
}

/// Without running a tick, which could despawn something.
fn pose(stage: &mut Stage, seconds: f64) {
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
}

/// Those of every object's box.
fn for_each_corner(stage: &mut Stage, mut visit: impl FnMut(DVec3)) {
    let mut objects =
        stage.world_mut().query::<(Entity, &WorldTransform, Option<&MeshInstance>, Option<&SdfInstance>)>();
    let assets = stage.assets();
    let box_of = |(id, sdf): (_, &Sdf)| match sdf.tree().bounds_without_the_endless() {
        Bounds::Box { min, max } => Some((id, Aabb { min, max })),
        Bounds::Unknown => None,
    };
    let sdf_boxes: HashMap<_, _> = assets.sdfs.iter().filter_map(box_of).collect();
    for (entity, place, mesh, sdf) in
        objects.iter(stage.world()).filter(|it| it.1.affine().matrix3.determinant() != 0.0)
    {
        let mesh = mesh.and_then(|it| assets.meshes.get(it.mesh)).map(|mesh| {
            stage.deformation_of(entity).and_then(|shape| mesh.deformed(&shape).ok()).as_ref().unwrap_or(mesh).bounds()
        });
        let sdf = sdf.and_then(|it| sdf_boxes.get(&it.0).copied());
        for Aabb { min, max } in mesh.into_iter().chain(sdf).filter(|bounds| !bounds.is_empty()) {
            let corner = |bits: u8| Vec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)), max, min);
            (0..8).for_each(|bits| visit(place.affine().transform_point3(corner(bits).as_dvec3())));
        }
    }
}
