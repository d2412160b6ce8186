use antumbra_data::{Assets, Camera, Deformation, FrameData, Sky, Slot};
use bevy_ecs::prelude::*;
use bevy_ecs::system::ScheduleSystem;

use crate::objects::{Births, Seniority};
use crate::prepare::{self, Prepared};
use crate::slots::{OwnedSlot, Slots};
use crate::{CameraPath, Clock, animation, deformer, hierarchy, motion};

/// How the world is seen. It is a resource, so systems can change it.
#[derive(Resource, Clone, Debug, Default)]
#[non_exhaustive]
pub struct Viewpoint {
    /// The camera, while there is no path.
    pub camera: Camera,
    /// A path for the camera, which is followed at each frame's own time.
    pub path: Option<CameraPath>,
    /// An entity that carries the camera, which is then in that entity's own space.
    pub carrier: Option<Entity>,
    /// In stops.
    pub exposure: f32,
    /// The background.
    pub sky: Sky,
}

/// A world, its assets, and the fixed schedule that advances it.
pub struct Stage {
    world: World,
    schedule: Schedule,
    propagate: Box<dyn System<In = In<bool>, Out = bool>>,
    place_leaves: Box<dyn System<In = In<bool>, Out = ()>>,
    remember: Box<dyn System<In = (), Out = ()>>,
    prepare: [Box<dyn System<In = (), Out = ()>>; 4],
    edits: Vec<FrameEdit>,
    assets: Assets,
    /// The time of the next frame, once one has been set.
    seconds: Option<f64>,
}

type FrameEdit = Box<dyn FnMut(f64, &mut World, &mut Assets) + Send + Sync>;

impl Default for Stage {
    fn default() -> Self {
        fn ready<I: SystemInput + 'static, O: 'static, M>(
            world: &mut World,
            system: impl IntoSystem<I, O, M>,
        ) -> Box<dyn System<In = I, Out = O>> {
            let mut system = IntoSystem::into_system(system);
            system.initialize(world);
            Box::new(system)
        }
        let mut world = World::new();
        world.init_resource::<Clock>();
        world.init_resource::<Viewpoint>();
        world.init_resource::<Slots>();
        world.init_resource::<Births>();
        world.init_resource::<Prepared>();
        hierarchy::watch_parents(&mut world);
        let mut schedule = Schedule::default();
        schedule.add_systems(
            (motion::expire, deformer::remember_weights, motion::apply_motion, animation::animate)
                .chain()
                .in_set(BuiltIn),
        );
        Self {
            propagate: ready(&mut world, hierarchy::propagate),
            place_leaves: ready(&mut world, hierarchy::place_leaves),
            remember: ready(&mut world, hierarchy::remember),
            prepare: [
                ready(&mut world, prepare::prepare_instances),
                ready(&mut world, prepare::prepare_lights_and_sdfs),
                ready(&mut world, prepare::prepare_viewpoint),
                ready(&mut world, deformer::prepare_deformations),
            ],
            world,
            schedule,
            edits: Vec::new(),
            assets: Assets::default(),
            seconds: None,
        }
    }
}

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct BuiltIn;

/// The most ticks that one `advance_to` runs: an hour's.
const LONGEST_LEAP: i64 = 3600 * Clock::RATE as i64;

/// The first tick at or after `seconds`. `None` for NaN, and from about 2⁵³ ticks, where adding one changes no time.
fn tick_at(seconds: f64) -> Option<i64> {
    Some((seconds * Clock::RATE).ceil()).filter(|it| it.abs() < 9e15).map(|it| it as i64)
}

impl Stage {
    /// The entities and the resources.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The same, to edit between ticks. What is moved here does not become a Moving Instance.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// The meshes, materials, textures and SDFs.
    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// The same, to edit.
    pub fn assets_mut(&mut self) -> &mut Assets {
        &mut self.assets
    }

    /// The camera, the exposure and the sky.
    pub fn viewpoint_mut(&mut self) -> &mut Viewpoint {
        self.world.get_resource_or_init::<Viewpoint>().into_inner()
    }

    /// Adds systems that run in every tick, after [`Motion`](crate::Motion) and [`Animation`](crate::Animation).
    pub fn add_systems<M>(&mut self, systems: impl IntoScheduleConfigs<ScheduleSystem, M>) {
        self.schedule.add_systems(systems.after(BuiltIn));
    }

    /// Adds an edit that [`prepare`](Self::prepare) makes first, given the frame's time in seconds. Unlike a system it
    /// reaches the assets, so it can animate a material.
    pub fn before_each_frame(&mut self, edit: impl FnMut(f64, &mut World, &mut Assets) + Send + Sync + 'static) {
        self.edits.push(Box::new(edit));
    }

    /// Runs every tick up to the first at or after `seconds`, and makes that the time of the next frame. The clock
    /// starts at 0 and never runs backward here. Of a leap of over an hour, only the last hour's ticks are run.
    pub fn advance_to(&mut self, seconds: f64) {
        let Some(newest) = tick_at(seconds) else { return };
        self.world.insert_resource(Clock { tick: self.clock().tick.max(newest - LONGEST_LEAP) });
        while self.clock().seconds() < seconds {
            self.tick();
        }
        self.seconds = Some(seconds);
    }

    /// Goes to any time, forward or back, and runs only the two ticks around it. That is enough where all that moves is a
    /// function of the [`Clock`]. What has expired does not come back.
    pub fn seek(&mut self, seconds: f64) {
        let Some(newest) = tick_at(seconds) else { return };
        if self.seconds.is_none() || !(0..=2).contains(&(newest - self.clock().tick)) {
            self.world.insert_resource(Clock { tick: newest - 2 });
        }
        self.advance_to(seconds);
    }

    /// Brings every [`WorldTransform`](crate::WorldTransform) up to date with edits made between ticks. Ticks and frames
    /// do this themselves.
    pub fn propagate(&mut self) {
        self.compose(false);
    }

    /// The next frame. It lists only the instances that are new, changed or moving, so give every one to the renderer.
    /// An edit to it lasts for that frame.
    pub fn prepare(&mut self) -> &mut FrameData {
        let (seconds, newest) = (self.seconds.unwrap_or(0.0), self.clock().seconds());
        self.edits.iter_mut().for_each(|edit| edit(seconds, &mut self.world, &mut self.assets));
        self.propagate();
        self.world.init_resource::<Viewpoint>();
        let Prepared { frame, share, seconds: frame_time } = self.world.resource_mut::<Prepared>().into_inner();
        (frame.assets, *frame_time) = (self.assets.clone(), seconds);
        *share = (1.0 - (newest - seconds) * Clock::RATE).clamp(0.0, 1.0);
        for system in &mut self.prepare {
            let _ = system.run((), &mut self.world);
        }
        // bevy logs every removal of a component until it is told that a frame has ended.
        self.world.clear_trackers();
        &mut self.world.resource_mut::<Prepared>().into_inner().frame
    }

    /// Makes the next frame list every instance and every shape, for a renderer that has seen none: one that replaces
    /// another, as after a lost device.
    pub fn resend(&mut self) {
        self.world.resource_mut::<Slots>().mark_all_dirty();
        let mut shapes = self.world.query::<&mut deformer::Sent>();
        shapes.iter_mut(&mut self.world).for_each(|mut sent| *sent = Default::default());
    }

    /// The shape of an entity with a [`Deformer`](crate::Deformer), as the world now stands.
    pub fn deformation_of(&self, entity: Entity) -> Option<Deformation> {
        let pose_of = |entity| Some(self.world.get::<crate::WorldTransform>(entity)?.affine.into());
        self.world.get::<crate::Deformer>(entity)?.shape(pose_of(entity)?, 1.0, pose_of)
    }

    /// The slot that an entity with a [`MeshInstance`](crate::MeshInstance) owns.
    pub fn slot_of(&self, entity: Entity) -> Option<Slot> {
        self.world.get::<OwnedSlot>(entity)?.0
    }

    /// The entity that owns a slot, such as one that was picked.
    pub fn owner_of(&self, slot: Slot) -> Option<Entity> {
        self.world.resource::<Slots>().owner(slot)
    }

    /// The entities that have an [`SdfInstance`](crate::SdfInstance), in the order of the frame data's list.
    pub fn sdf_owners(&self) -> Vec<Entity> {
        let Some(mut objects) = self.world.try_query::<(&Seniority, Entity, &crate::SdfInstance)>() else {
            return Vec::new();
        };
        let mut owners: Vec<_> = objects.iter(&self.world).map(|(&seniority, entity, _)| (seniority, entity)).collect();
        owners.sort_unstable();
        owners.into_iter().map(|(_, entity)| entity).collect()
    }

    /// The names of an entity and of all above it, nearest first. Those without one are passed over.
    pub fn names_of(&self, entity: Entity) -> impl Iterator<Item = &str> {
        let lineage = std::iter::successors(Some(entity), |&child| Some(self.world.get::<ChildOf>(child)?.parent()));
        // A circle of parents would never end.
        let bounded = lineage.take(self.world.entity_count() as usize);
        bounded.filter_map(|entity| Some(self.world.get::<Name>(entity)?.as_str()))
    }

    fn clock(&self) -> Clock {
        self.world.get_resource().copied().unwrap_or_default()
    }

    fn tick(&mut self) {
        self.propagate();
        let _ = self.remember.run((), &mut self.world);
        self.world.get_resource_or_init::<Clock>().tick += 1;
        self.schedule.run(&mut self.world);
        self.compose(true);
    }

    fn compose(&mut self, is_tick: bool) {
        // None of our own systems can fail: their resources are private, and made with the world.
        let has_parent_changed = self.propagate.run(is_tick, &mut self.world).unwrap_or(true);
        let _ = self.place_leaves.run(has_parent_changed, &mut self.world);
    }
}
