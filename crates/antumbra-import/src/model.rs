use antumbra_data::{Assets, Camera, MaterialId, SdfId};
use antumbra_world::{Lamp, MeshInstance, SdfInstance, Transform};
use bevy_ecs::prelude::{Bundle, ChildOf, Entity, World};

use crate::files::Source;
use crate::{ImportError, blob_tree, gltf};

/// A model whose assets are loaded, and which can be spawned any number of times.
#[derive(Debug, Default)]
pub(crate) struct Model {
    /// Each comes after its parent.
    pub(crate) nodes: Vec<ModelNode>,
    /// Its first camera.
    pub(crate) camera: Option<Camera>,
    /// All that a blob tree holds.
    pub(crate) sdf: Option<SdfId>,
}

#[derive(Debug)]
pub(crate) struct ModelNode {
    pub(crate) parent: Option<usize>,
    pub(crate) transform: Transform,
    pub(crate) parts: Vec<MeshInstance>,
    pub(crate) lamp: Option<Lamp>,
}

impl Model {
    /// A blob tree if it is a `.json` file, and otherwise glTF.
    pub(crate) fn load(source: Source, assets: &mut Assets) -> Result<Self, ImportError> {
        if source.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")) {
            return Ok(Self { sdf: Some(blob_tree::load(source, assets)?), ..Self::default() });
        }
        gltf::load(source, assets).map_err(|cause| ImportError::new(source.path, cause))
    }

    pub(crate) fn entity_count(&self) -> u64 {
        self.nodes.iter().map(|node| 1 + node.parts.len() as u64).sum::<u64>() + u64::from(self.sdf.is_some())
    }

    /// `material` replaces all of the meshes' own.
    pub(crate) fn spawn(&self, world: &mut World, root: Option<Entity>, material: Option<MaterialId>) {
        if let Some(sdf) = self.sdf {
            spawn_under(world, root, SdfInstance(sdf));
        }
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
