//! Plays what a model's clips change beside transforms: materials, lamps, lenses, and which nodes show.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use antumbra_data::{Assets, MaterialId};
use antumbra_world::{Animation, Lamp, MeshInstance, Stage, Viewpoint};
use bevy_ecs::prelude::{Component, Entity, Resource, World};

use crate::model::{Change, Clip, Model};

/// One copy of a model. Like a transform's animation, all that it sets is a function of time.
pub(crate) struct Playing {
    /// Each with an empty `Animation` that serves as its clock. Of two with one subject, the first wins.
    changes: Vec<(Animation, Change)>,
    nodes: Vec<PlayedNode>,
}

struct PlayedNode {
    entity: Entity,
    parent: Option<usize>,
    is_hidden: bool,
    lamp: Option<Lamp>,
    parts: Vec<(Entity, MeshInstance)>,
}

/// Shared, so that it can be read while the world is edited.
#[derive(Component, Clone)]
pub(crate) struct Player(Arc<Playing>);

/// Marks a stage that already plays them.
#[derive(Resource)]
struct Enabled;

impl Playing {
    /// `None` if there is nothing to play. `phase` is the share of each clip that has played at time 0.
    pub(crate) fn of(model: &Model, entities: &[Entity], clips: &[&Clip], phase: f64) -> Option<Self> {
        let mut changes = Vec::new();
        for clip in clips {
            let mut clock = Animation::default();
            (clock.period, clock.head_start) = (clip.period, phase * clip.period);
            changes.extend(clip.changes.iter().map(|change| (clock.clone(), change.clone())));
        }
        let nodes = model.nodes.iter().zip(entities).map(|(node, &entity)| PlayedNode {
            entity,
            parent: node.parent,
            is_hidden: node.is_hidden,
            lamp: node.lamp,
            parts: Vec::new(),
        });
        let is_needed = !changes.is_empty() || model.nodes.iter().any(|node| node.is_hidden);
        is_needed.then(|| Self { changes, nodes: nodes.collect() })
    }

    pub(crate) fn add_part(&mut self, node: usize, entity: Entity, instance: MeshInstance) {
        self.nodes[node].parts.push((entity, instance));
    }

    /// The stage plays it for as long as an entity has what this returns.
    pub(crate) fn start(self, stage: &mut Stage) -> Player {
        if !stage.world().contains_resource::<Enabled>() {
            stage.world_mut().insert_resource(Enabled);
            stage.before_each_frame(play_all);
        }
        Player(Arc::new(self))
    }

    /// Copies of a model share its materials, so those that are `settled` are left alone.
    fn play(&self, seconds: f64, world: &mut World, assets: &mut Assets, settled: &mut HashSet<MaterialId>) {
        let mut states: Vec<_> = self.nodes.iter().map(|node| (node.is_hidden, node.lamp)).collect();
        let mut materials = Vec::new();
        for (clock, change) in self.changes.iter().rev() {
            let time = clock.own_time(seconds);
            match change {
                Change::Material(id, _) if settled.contains(id) => {}
                Change::Material(id, at) => materials.extend(at(time).map(|material| (*id, material))),
                Change::Lamp(node, at) => states[*node].1 = states[*node].1.map(|lamp| at(time).unwrap_or(lamp)),
                Change::Visibility(node, curve) => states[*node].0 = curve.at(time, 0) == 0.0,
                Change::Lens(node, at) => {
                    let mut viewpoint = world.get_resource_or_init::<Viewpoint>();
                    if viewpoint.carrier == Some(self.nodes[*node].entity) {
                        viewpoint.camera = at(time).unwrap_or(viewpoint.camera);
                    }
                }
            }
        }
        for (id, material) in materials.into_iter().rev().filter(|(id, _)| settled.insert(*id)) {
            if assets.materials.get(id) != Some(&material) {
                assets.materials.replace(id, material);
            }
        }
        for (index, node) in self.nodes.iter().enumerate() {
            states[index].0 |= node.parent.is_some_and(|parent| states[parent].0);
            let (is_hidden, lamp) = states[index];
            node.parts.iter().for_each(|&(entity, instance)| set(world, entity, instance, is_hidden));
            lamp.into_iter().for_each(|lamp| set(world, node.entity, lamp, is_hidden));
        }
    }
}

fn play_all(seconds: f64, world: &mut World, assets: &mut Assets) {
    let players = world
        .query::<(Entity, &Player)>()
        .iter(world)
        .map(|(entity, player)| (entity.index_u32(), player.clone()))
        .collect::<BTreeMap<_, _>>();
    let mut settled = HashSet::new();
    players.values().for_each(|player| player.0.play(seconds, world, assets, &mut settled));
}

/// Touches the entity only if that changes it, as an edit costs the renderer work.
fn set<T: Component + PartialEq>(world: &mut World, entity: Entity, component: T, is_hidden: bool) {
    let Ok(mut entity) = world.get_entity_mut(entity) else { return };
    if is_hidden {
        entity.remove::<T>();
    } else if entity.get() != Some(&component) {
        entity.insert(component);
    }
}
