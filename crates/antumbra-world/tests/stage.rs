//! The life of an instance, as its frame data tells it.
#![cfg(test)]

use antumbra_data::{LightKind, Material, Slot, shapes};
use antumbra_world::{
    Clock, Expires, Lamp, MaterialOverride, MeshInstance, PreviousWorldTransform, Stage, Transform, WorldTransform,
};
use bevy_ecs::prelude::*;
use glam::{DQuat, DVec3, Vec3};

/// Moves a metre along X in each tick.
#[derive(Component)]
struct Walks;

fn stage() -> (Stage, MeshInstance) {
    let mut stage = Stage::default();
    stage.add_systems(|mut walkers: Query<&mut Transform, With<Walks>>| {
        walkers.iter_mut().for_each(|mut it| it.translation.x += 1.0);
    });
    let assets = stage.assets_mut();
    let mesh = assets.meshes.add(shapes::cuboid(Vec3::ONE).unwrap());
    let instance = MeshInstance::new(mesh, assets.materials.add(Material::default()));
    (stage, instance)
}

fn at(x: f64) -> Transform {
    Transform::at(DVec3::X * x)
}

/// The writes of the frame at a time in ticks: each one's slot, its X, and whether it is moving.
fn writes(stage: &mut Stage, ticks: f64) -> Vec<(u32, f64, bool)> {
    stage.advance_to(ticks / Clock::RATE);
    stage.prepare().writes.iter().map(|(slot, it)| (slot.0, it.pose.position().x, it.moving)).collect()
}

#[test]
fn a_still_instance_is_written_once_and_again_only_when_it_is_edited() {
    let (mut stage, instance) = stage();
    let [_, edited] = [1.0, 2.0].map(|x| stage.world_mut().spawn((instance, at(x))).id());
    assert_eq!(writes(&mut stage, 0.0), [(0, 1.0, false), (1, 2.0, false)]);
    assert_eq!(writes(&mut stage, 3.5), []);
    stage.world_mut().entity_mut(edited).insert(at(5.0));
    assert_eq!(writes(&mut stage, 4.5), [(1, 5.0, false)]);
    assert_eq!(writes(&mut stage, 5.5), []);
}

#[test]
fn a_frame_blends_the_two_newest_ticks_whatever_the_frame_rate() {
    let (mut stage, instance) = stage();
    stage.world_mut().spawn((instance, Walks));
    for ticks in [0.25, 0.75, 1.0, 1.5, 7.125] {
        assert_eq!(writes(&mut stage, ticks), [(0, ticks, true)]);
    }
}

#[test]
fn what_a_tick_moves_becomes_a_moving_instance_with_all_its_children() {
    let (mut stage, instance) = stage();
    let parent = stage.world_mut().spawn(instance).id();
    let child = stage.world_mut().spawn((instance, at(10.0), ChildOf(parent))).id();
    assert_eq!(writes(&mut stage, 1.0), [(0, 0.0, false), (1, 10.0, false)]);
    stage.world_mut().entity_mut(parent).insert(Walks);
    assert_eq!(writes(&mut stage, 1.5), [(0, 0.5, true), (1, 10.5, true)]);
    assert!(stage.world().get::<PreviousWorldTransform>(child).is_some());
}

#[test]
fn a_spawned_mover_is_drawn_unblended_until_the_next_tick() {
    let (mut stage, instance) = stage();
    writes(&mut stage, 0.25);
    stage.world_mut().spawn((instance, at(100.0), Walks, PreviousWorldTransform::default()));
    assert_eq!(writes(&mut stage, 0.5), [(0, 100.0, true)]);
    assert_eq!(writes(&mut stage, 1.5), [(0, 100.5, true)]);
}

#[test]
fn a_teleport_is_never_drawn_part_of_the_way_nor_are_its_children() {
    let (mut stage, instance) = stage();
    let parent = stage.world_mut().spawn((instance, Walks)).id();
    stage.world_mut().spawn((instance, at(10.0), ChildOf(parent)));
    stage.add_systems(move |clock: Res<Clock>, mut all: Query<(&mut Transform, &mut PreviousWorldTransform)>| {
        if let (3, Ok((mut transform, mut previous))) = (clock.tick(), all.get_mut(parent)) {
            transform.translation.y = 1000.0;
            previous.teleport();
        }
    });
    assert_eq!(writes(&mut stage, 1.5), [(0, 1.5, true), (1, 11.5, true)]);
    assert_eq!(writes(&mut stage, 2.5), [(0, 3.0, true), (1, 13.0, true)]);
    assert_eq!(writes(&mut stage, 3.5), [(0, 3.5, true), (1, 13.5, true)]);
}

#[test]
fn a_mover_teleports_with_a_still_parent_that_is_picked_up_by_a_teleport() {
    let (mut stage, instance) = stage();
    let world = stage.world_mut();
    let (carrier, cart) = (world.spawn(PreviousWorldTransform::default()).id(), world.spawn(at(0.0)).id());
    world.spawn((instance, Walks, ChildOf(cart)));
    writes(&mut stage, 1.0);
    stage.add_systems(move |mut commands: Commands| {
        commands.entity(carrier).insert((at(100.0), PreviousWorldTransform::default())).add_child(cart);
    });
    assert_eq!(writes(&mut stage, 1.5), [(0, 102.0, true)]);
}

#[test]
fn losing_the_previous_transform_forces_one_last_static_write() {
    let (mut stage, instance) = stage();
    let entity = stage.world_mut().spawn((instance, at(4.0), PreviousWorldTransform::default())).id();
    assert_eq!([1.5, 2.5].map(|ticks| writes(&mut stage, ticks)), [[(0, 4.0, true)]; 2]);
    stage.world_mut().entity_mut(entity).remove::<PreviousWorldTransform>();
    assert_eq!(writes(&mut stage, 3.5), [(0, 4.0, false)]);
    assert_eq!(writes(&mut stage, 4.5), []);
}

#[test]
fn gaining_and_losing_a_material_override_each_force_a_write() {
    let (mut stage, instance) = stage();
    let other = stage.assets_mut().materials.add(Material::default());
    let entity = stage.world_mut().spawn(instance).id();
    let written = |stage: &mut Stage| stage.prepare().writes.iter().map(|it| it.1.material).collect::<Vec<_>>();
    written(&mut stage);
    stage.world_mut().entity_mut(entity).insert(MaterialOverride(other));
    assert_eq!(written(&mut stage), [other]);
    stage.world_mut().entity_mut(entity).remove::<MaterialOverride>();
    assert_eq!(written(&mut stage), [instance.material]);
}

#[test]
fn a_slot_is_reused_only_in_a_later_frame_and_the_most_recently_freed_first() {
    let (mut stage, instance) = stage();
    let spawn = |stage: &mut Stage| {
        let entity = stage.world_mut().spawn(instance).id();
        (entity, stage.slot_of(entity).unwrap().0)
    };
    let entities = [(); 3].map(|()| spawn(&mut stage).0);
    stage.prepare();
    stage.world_mut().despawn(entities[2]);
    stage.world_mut().despawn(entities[0]);
    assert_eq!(spawn(&mut stage).1, 3);
    assert_eq!(stage.prepare().removals, [Slot(2), Slot(0)]);
    assert_eq!([(); 3].map(|()| spawn(&mut stage).1), [0, 2, 4]);
    assert_eq!(stage.owner_of(Slot(1)), Some(entities[1]));
    assert_eq!(stage.prepare().removals, []);
}

#[test]
fn what_expires_takes_its_children_along() {
    let (mut stage, instance) = stage();
    let parent = stage.world_mut().spawn((instance, Expires(2.0 / Clock::RATE))).id();
    stage.world_mut().spawn((instance, ChildOf(parent)));
    assert_eq!(writes(&mut stage, 1.0).len(), 2);
    stage.advance_to(2.0 / Clock::RATE);
    assert_eq!(stage.prepare().removals.len(), 2);
}

#[test]
fn transforms_compose_in_f64_and_follow_a_change_of_parent() {
    let (mut stage, _) = stage();
    let rotation = DQuat::from_rotation_y(90_f64.to_radians());
    let parent = stage.world_mut().spawn(Transform { rotation, scale: DVec3::splat(2.0), ..at(1e7) }).id();
    let child = stage.world_mut().spawn(Transform::at(DVec3::Z * 1e-6)).id();
    let x = |stage: &mut Stage| {
        stage.propagate();
        stage.world().get::<WorldTransform>(child).unwrap().affine().translation.x
    };
    assert_eq!(x(&mut stage), 0.0);
    stage.world_mut().entity_mut(child).insert(ChildOf(parent));
    assert!((x(&mut stage) - 1e7 - 2e-6).abs() < 1e-8);
    stage.world_mut().entity_mut(child).remove::<ChildOf>();
    assert_eq!(x(&mut stage), 0.0);
}

#[test]
fn lights_keep_their_order_when_one_starts_to_move() {
    let (mut stage, _) = stage();
    let lamps = [1.0, 2.0, 3.0]
        .map(|range| stage.world_mut().spawn(Lamp(antumbra_data::Light::point(DVec3::ZERO, Vec3::ONE, range))).id());
    stage.world_mut().entity_mut(lamps[0]).insert(Walks);
    stage.advance_to(0.5 / Clock::RATE);
    let kinds: Vec<_> = stage.prepare().lights.iter().map(|light| light.kind).collect();
    assert_eq!(
        kinds,
        [(0.5, 1.0), (0.0, 2.0), (0.0, 3.0)].map(|(x, range)| LightKind::Point { position: DVec3::X * x, range })
    );
}

#[test]
fn a_leap_of_years_ends_and_any_time_that_ticks_cannot_count_is_ignored() {
    let mut stage = Stage::default();
    for seconds in [1e9, 1e300, f64::NAN] {
        stage.advance_to(seconds);
        assert_eq!(stage.world().resource::<antumbra_world::Clock>().seconds(), 1e9);
    }
}
