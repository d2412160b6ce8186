//! A small game with its own systems: a collector fetches coins. Each frame's data is what a renderer would be given.

use antumbra_world::antumbra_data::{Material, shapes};
use antumbra_world::bevy_ecs::prelude::*;
use antumbra_world::glam::DVec3;
// bevy's derives look for their crate by this name.
use antumbra_world::bevy_ecs;
use antumbra_world::{Clock, MeshInstance, PreviousWorldTransform, Stage, Transform};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// In metres a second.
const SPEED: f64 = 4.0;
const REACH: f64 = 0.5;

#[derive(Component)]
struct Collector;

#[derive(Component)]
struct Coin;

/// The tick in which each coin was taken.
#[derive(Resource, Default)]
struct Score(Vec<i64>);

fn chase(mut collector: Single<&mut Transform, Without<Coin>>, coins: Query<&Transform, With<Coin>>) {
    let offsets = coins.iter().map(|coin| coin.translation - collector.translation);
    if let Some(nearest) = offsets.min_by(|a, b| a.length().total_cmp(&b.length())) {
        collector.translation += nearest.clamp_length_max(SPEED / Clock::RATE);
    }
}

fn collect(
    collector: Single<&Transform, With<Collector>>,
    coins: Query<(Entity, &Transform), With<Coin>>,
    (clock, mut score): (Res<Clock>, ResMut<Score>),
    mut commands: Commands,
) {
    for (coin, _) in coins.iter().filter(|(_, it)| it.translation.distance(collector.translation) < REACH) {
        commands.entity(coin).despawn();
        score.0.push(clock.tick());
    }
}

fn main() -> Result<()> {
    println!("coins were taken in the ticks {:?}", play(60)?);
    Ok(())
}

fn play(frames_a_second: u32) -> Result<Vec<i64>> {
    let mut stage = Stage::default();
    let assets = stage.assets_mut();
    let ball =
        MeshInstance::new(assets.meshes.add(shapes::sphere(0.3, 16)?), assets.materials.add(Material::default()));
    let world = stage.world_mut();
    world.init_resource::<Score>();
    world.spawn((Collector, ball, PreviousWorldTransform::default()));
    for (x, z) in [(3.0, 0.0), (-2.0, 4.0), (5.0, -5.0)] {
        world.spawn((Coin, ball, Transform::at(DVec3::new(x, 0.0, z))));
    }
    stage.add_systems((chase, collect).chain());

    for number in 0..8 * frames_a_second {
        stage.advance_to(f64::from(number) / f64::from(frames_a_second));
        // Here an engine calls `Renderer::render`.
        stage.prepare().removals.iter().for_each(|slot| println!("frame {number} frees slot {}", slot.0));
    }
    Ok(stage.world().resource::<Score>().0.clone())
}

#[test]
fn the_game_goes_the_same_at_any_frame_rate() -> Result<()> {
    assert_eq!((play(144)?.len(), play(144)?), (3, play(7)?));
    Ok(())
}
