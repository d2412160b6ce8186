//! Spawns a model's entities.

use antumbra_data::MaterialId;
use antumbra_world::{
    Animation, Deformer, MeshInstance, PreviousWorldTransform, RayVisibility, SdfInstance, Stage, Transform,
};
use bevy_ecs::name::Name;
use bevy_ecs::prelude::{Bundle, ChildOf, Entity, World};

use crate::model::{Clip, Model};
use crate::playing::Playing;

/// The options for spawning one copy of a model.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spawning<'a> {
    pub(crate) parent: Option<Entity>,
    /// In place of all the meshes' own.
    pub(crate) material: Option<MaterialId>,
    pub(crate) rays: RayVisibility,
    pub(crate) clips: &'a [&'a Clip],
    /// The share of each clip that has played at time 0.
    pub(crate) phase: f64,
}

impl Model {
    /// Returns each node's entity.
    pub(crate) fn spawn(&self, stage: &mut Stage, spawning: Spawning) -> Vec<Entity> {
        let world = stage.world_mut();
        let upright = self.root.map(|root| spawn_under(world, spawning.parent, root));
        let spawning = Spawning { parent: upright.or(spawning.parent), ..spawning };
        if let Some(sdf) = self.sdf {
            spawn_under(world, spawning.parent, SdfInstance(sdf));
        }
        let mut entities = Vec::with_capacity(self.nodes.len());
        for (index, node) in self.nodes.iter().enumerate() {
            let entity =
                spawn_under(world, node.parent.map(|index| entities[index]).or(spawning.parent), node.transform);
            let mut spawned = world.entity_mut(entity);
            node.name.iter().for_each(|name| _ = spawned.insert(Name::new(name.clone())));
            node.lamp.iter().for_each(|lamp| _ = spawned.insert(*lamp));
            let mut track = spawning.track(index);
            track.weights = None;
            if track.translation.is_some() || track.rotation.is_some() || track.scale.is_some() {
                spawned.insert(track);
            }
            entities.push(entity);
        }
        // A joint may come after the mesh that it moves.
        let mut playing = Playing::of(self, &entities, spawning.clips, spawning.phase);
        for index in 0..self.nodes.len() {
            let note =
                |entity, instance| playing.iter_mut().for_each(|playing| playing.add_part(index, entity, instance));
            self.spawn_parts(stage, index, &entities, spawning, note);
        }
        if let Some(playing) = playing {
            let player = playing.start(stage);
            spawn_under(stage.world_mut(), spawning.parent, player);
        }
        entities
    }

    fn spawn_parts(
        &self,
        stage: &mut Stage,
        index: usize,
        entities: &[Entity],
        spawning: Spawning,
        mut note: impl FnMut(Entity, MeshInstance),
    ) {
        let (node, mut track) = (&self.nodes[index], spawning.track(index));
        (track.translation, track.rotation, track.scale) = (None, None, None);
        let is_morphed = track.weights.is_some() || node.weights.iter().any(|&weight| weight != 0.0);
        // A skin follows its joints alone. Its node's transform is undone for that, which needs it to have an inverse.
        let holder = if node.may_collapse && !node.joints.is_empty() { spawning.parent } else { Some(entities[index]) };
        for part in &node.parts {
            let meshes = &mut stage.assets_mut().meshes;
            let is_morphed = is_morphed && meshes.get(part.mesh).is_some_and(|mesh| mesh.target_count() > 0);
            let mut own = (is_morphed || !node.joints.is_empty()).then(|| meshes.alias(part.mesh)).flatten();
            let instance = MeshInstance::new(own.unwrap_or(part.mesh), spawning.material.unwrap_or(part.material));
            for copy in node.copies.as_deref().unwrap_or(&[Transform::default()]) {
                let entity = spawn_under(stage.world_mut(), holder, (instance, *copy));
                note(entity, instance);
                let mut entity = stage.world_mut().entity_mut(entity);
                if spawning.rays != RayVisibility::default() {
                    entity.insert(spawning.rays);
                }
                // The copies share one deformed mesh, so only the first gets a `Deformer`.
                if own.take().is_some() {
                    let joints = node.joints.iter().map(|&(joint, inverse_bind)| (entities[joint], inverse_bind));
                    entity.insert(Deformer::new(joints.collect(), node.weights.clone()));
                    if track.weights.is_some() {
                        entity.insert(track.clone());
                    } else if spawning.clips.is_empty() {
                        entity.remove::<PreviousWorldTransform>();
                    }
                }
            }
        }
    }
}

impl Spawning<'_> {
    fn track(&self, node: usize) -> Animation {
        let mut track = self.clips.iter().find_map(|clip| clip.tracks.get(&node)).cloned().unwrap_or_default();
        track.head_start = self.phase * track.period;
        track
    }
}

pub(crate) fn spawn_under(world: &mut World, parent: Option<Entity>, bundle: impl Bundle) -> Entity {
    match parent {
        Some(parent) => world.spawn((bundle, ChildOf(parent))).id(),
        None => world.spawn(bundle).id(),
    }
}
