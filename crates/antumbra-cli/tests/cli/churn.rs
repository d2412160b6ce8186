//! A seeded property test, from the world to the pixels. Each cell of a grid may hold one caster, high above the camera
//! and under an upright sun, so the floor shows which instances are in a TLAS and where.

use antumbra_data::{Camera, Material, shapes};
use antumbra_frame::{Options, Renderer, Samples, Settings, Tracer, View};
use antumbra_gpu::Gpu;
use antumbra_world::{Clock, Lamp, MeshInstance, PreviousWorldTransform, Stage, Transform};
use bevy_ecs::prelude::*;
use fastrand::Rng;
use glam::{DQuat, DVec3, Vec2, Vec3};

/// The grid's side in cells, in metres and in pixels.
const SIDE: usize = 12;
const CAPACITY: usize = 55;

/// What should be true, kept apart from the components that make it so.
#[derive(Resource)]
struct Model {
    /// Each cell's entity, and whether it is a Moving Instance.
    cells: Vec<Option<(Entity, bool)>>,
    caster: MeshInstance,
    rng: Rng,
    edits: u32,
}

fn above(cell: usize) -> Transform {
    let centred = |index: usize| index as f64 + 0.5 - SIDE as f64 / 2.0;
    Transform::at(DVec3::new(centred(cell % SIDE), 50.0, centred(cell / SIDE)))
}

impl Model {
    /// Edits some cells, each at most once.
    fn edit(&mut self, world: &mut World, is_tick: bool) {
        let mut cells: Vec<_> = (0..SIDE * SIDE).collect();
        self.rng.shuffle(&mut cells);
        for &[cell, other] in cells.as_chunks().0.iter().take(self.rng.usize(..16)) {
            self.edit_cell(world, is_tick, cell, other);
            self.edits += 1;
        }
    }

    fn edit_cell(&mut self, world: &mut World, is_tick: bool, cell: usize, other: usize) {
        let (is_new, has_room) = (self.cells[cell].is_none(), self.cells[other].is_none());
        let (id, is_moving) =
            self.cells[cell].get_or_insert_with(|| (world.spawn((self.caster, above(cell))).id(), false));
        let mut entity = world.entity_mut(*id);
        match (self.rng.u8(..6), entity.get::<PreviousWorldTransform>().copied()) {
            (0 | 1, _) if !is_new => {
                entity.despawn();
                self.cells[cell] = None;
            }
            (2 | 3, None) => {
                entity.insert(PreviousWorldTransform::default());
                *is_moving = true;
            }
            (2, Some(_)) => {
                entity.remove::<PreviousWorldTransform>();
                *is_moving = false;
            }
            // A step toward the sun. In a tick, it makes a Moving Instance of what was there before the tick.
            (4, _) if !is_new => {
                entity.get_mut::<Transform>().unwrap().translation.y += 0.25;
                *is_moving |= is_tick;
            }
            (5, previous) if (previous.is_some() || !is_tick) && has_room => {
                entity.insert(above(other)).get_mut::<PreviousWorldTransform>().iter_mut().for_each(|it| it.teleport());
                self.cells.swap(cell, other);
            }
            _ => {}
        }
    }
}

fn stage(seed: u64) -> Stage {
    let mut stage = Stage::default();
    let material = stage.assets_mut().materials.add(Material::default());
    let [floor, caster] = [shapes::plane(Vec2::splat(99.0)), shapes::cuboid(Vec3::splat(0.5))]
        .map(|mesh| MeshInstance::new(stage.assets_mut().meshes.add(mesh.unwrap()), material));
    stage.viewpoint_mut().camera = Camera::look_at(DVec3::Y * SIDE as f64 / 2.0, DVec3::ZERO, 90.0);
    let world = stage.world_mut();
    world.spawn(floor);
    let rotation = DQuat::from_rotation_arc(DVec3::Z, DVec3::Y);
    world.spawn((
        Lamp(antumbra_data::Light::directional(Vec3::Z, Vec3::ONE)),
        Transform { rotation, ..Transform::default() },
    ));
    world.insert_resource(Model { cells: vec![None; SIDE * SIDE], caster, rng: Rng::with_seed(seed), edits: 0 });
    stage.add_systems(|world: &mut World| world.resource_scope(|world, mut model: Mut<Model>| model.edit(world, true)));
    stage
}

#[test]
fn after_any_edits_each_instance_is_in_exactly_the_right_tlas_or_counted_as_left_out() {
    let gpu = antumbra_gpu::testing::open();
    let querying = antumbra_gpu::testing::has_ray_queries(&gpu).then_some((Tracer::RayQuery, 2));
    let Gpu { device, queue, .. } = gpu;
    for (tracer, seed) in [(Tracer::Compute, 1)].into_iter().chain(querying) {
        let (mut settings, mut options) = (Settings::default(), Options::default());
        (settings.tracer, settings.dynamic_capacity) = (Some(tracer), CAPACITY as u32);
        (options.view, options.samples) = (View::Shadow, Samples::One);
        let mut renderer = Renderer::new(&device, &queue, settings).unwrap();
        let target = renderer.create_target([SIDE as u32; 2]).unwrap();
        let (mut stage, mut rng, mut ticks, mut frames_over) = (stage(seed), Rng::with_seed(seed), 0.0, 0);
        for frame in 0..400 {
            // A frame may have no tick, or three.
            ticks += rng.f64().powi(2) * 2.5;
            stage.advance_to(ticks / Clock::RATE);
            stage.world_mut().resource_scope(|world, mut model: Mut<Model>| model.edit(world, false));
            let stats = renderer.render(stage.prepare(), &target, &options).unwrap();

            let cells = &stage.world().resource::<Model>().cells;
            let mut movers: Vec<_> = cells.iter().flatten().filter(|it| it.1).map(|it| it.0).collect();
            movers.sort_by_key(|&entity| stage.slot_of(entity));
            let left_out = movers.get(CAPACITY..).unwrap_or_default();
            let statics = 1 + cells.iter().flatten().count() - movers.len();
            let counts = [stats.static_instances, stats.moving_instances, stats.moving_instances_left_out];
            assert_eq!(counts.map(|it| it as usize), [statics, movers.len(), left_out.len()], "frame {frame}");

            let pixels = antumbra_gpu::read_texture(&device, &queue, &target).unwrap();
            for (cell, (held, pixel)) in cells.iter().zip(pixels.chunks(4)).enumerate() {
                let casts = held.is_some_and(|(entity, _)| !left_out.contains(&entity));
                assert_eq!(pixel[0] == 0, casts, "{tracer:?}, frame {frame}, cell {cell}");
            }
            frames_over += usize::from(!left_out.is_empty());
        }
        assert!(stage.world().resource::<Model>().edits > 5000 && (40..360).contains(&frames_over), "{frames_over}");
    }
}
