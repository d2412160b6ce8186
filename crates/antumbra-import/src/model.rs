use antumbra_data::{Camera, MaterialId};
use antumbra_world::{Lamp, MeshInstance, Transform};
use bevy_ecs::prelude::{Bundle, ChildOf, Entity, World};

/// A model whose assets are loaded, and which can be spawned any number of times.
#[derive(Debug, Default)]
pub(crate) struct Model {
    /// Each comes after its parent.
    pub(crate) nodes: Vec<ModelNode>,
    /// Its first camera.
    pub(crate) camera: Option<Camera>,
}

#[derive(Debug)]
pub(crate) struct ModelNode {
    pub(crate) parent: Option<usize>,
    pub(crate) transform: Transform,
    pub(crate) parts: Vec<MeshInstance>,
    pub(crate) lamp: Option<Lamp>,
}

impl Model {
    pub(crate) fn entity_count(&self) -> u64 {
        self.nodes.iter().map(|node| 1 + node.parts.len() as u64).sum()
    }

    /// `material` replaces all of the model's own.
    pub(crate) fn spawn(&self, world: &mut World, root: Option<Entity>, material: Option<MaterialId>) {
        let mut entities = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let entity = spawn_under(world, node.parent.map(|index| entities[index]).or(root), node.transform);
            if let Some(lamp) = node.lamp {
                world.entity_mut(entity).insert(lamp);
            }
            for part in &node.parts {
                spawn_under(world, Some(entity), MeshInstance::new(part.mesh, material.unwrap_or(part.material)));
            }
            entities.push(entity);
        }
    }
}

pub(crate) fn spawn_under(world: &mut World, parent: Option<Entity>, bundle: impl Bundle) -> Entity {
    match parent {
        Some(parent) => world.spawn((bundle, ChildOf(parent))).id(),
        None => world.spawn(bundle).id(),
    }
}
