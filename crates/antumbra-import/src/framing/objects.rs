//! A world's objects, as they stand at one moment.

use std::collections::HashMap;

use antumbra_data::{Aabb, Mesh, Sdf, SdfId};
use antumbra_sdf::Bounds;
use antumbra_world::{Animation, Deformer, MeshInstance, Motion, SdfInstance, Stage, Transform, WorldTransform};
use bevy_ecs::prelude::Entity;
use glam::{BVec3, DAffine3, DVec3, Vec3};

pub(super) struct Object<'a> {
    pub(super) entity: Entity,
    pub(super) place: DAffine3,
    /// In its own space.
    pub(super) bounds: Aabb,
    /// As it is deformed. An SDF has none.
    pub(super) mesh: Option<&'a Mesh>,
    pub(super) sdf: Option<(SdfId, &'a Sdf)>,
}

/// Poses the world for this time without running a tick, which could despawn something.
pub(super) fn pose(stage: &mut Stage, seconds: f64) {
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

/// Leaves out those that are collapsed, and endless SDFs.
pub(super) fn for_each_object(stage: &mut Stage, mut visit: impl FnMut(Object)) {
    let mut objects =
        stage.world_mut().query::<(Entity, &WorldTransform, Option<&MeshInstance>, Option<&SdfInstance>)>();
    let assets = stage.assets();
    let box_of = |(id, sdf): (_, &Sdf)| match sdf.tree().bounds_without_the_endless() {
        Bounds::Box { min, max } => Some((id, Aabb { min, max })),
        Bounds::Unknown => None,
    };
    let sdf_boxes: HashMap<_, _> = assets.sdfs.iter().filter_map(box_of).collect();
    for (entity, place, instance, sdf) in objects.iter(stage.world()) {
        let place = place.affine();
        if place.matrix3.determinant() == 0.0 {
            continue;
        }
        if let Some(stored) = instance.and_then(|instance| assets.meshes.get(instance.mesh)) {
            let deformed = stage.deformation_of(entity).and_then(|shape| stored.deformed(&shape).ok());
            let mesh = deformed.as_ref().unwrap_or(stored);
            visit(Object { entity, place, bounds: mesh.bounds(), mesh: Some(mesh), sdf: None });
        }
        if let Some(&bounds) = sdf.and_then(|sdf| sdf_boxes.get(&sdf.0)) {
            visit(Object {
                entity,
                place,
                bounds,
                mesh: None,
                sdf: sdf.and_then(|sdf| Some((sdf.0, assets.sdfs.get(sdf.0)?))),
            });
        }
    }
}

/// All eight, or none if the box is empty.
pub(crate) fn corners_of(bounds: Aabb, place: DAffine3) -> impl Iterator<Item = DVec3> + Clone {
    let corner =
        move |bits: u8| Vec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)), bounds.max, bounds.min);
    (0..if bounds.is_empty() { 0 } else { 8 }).map(move |bits| place.transform_point3(corner(bits).as_dvec3()))
}
