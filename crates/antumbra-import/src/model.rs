use std::collections::{HashMap, HashSet};

use antumbra_data::{Assets, Camera, MaterialId, SdfId};
use antumbra_world::{Animation, Deformer, Lamp, MeshInstance, PreviousWorldTransform, SdfInstance, Stage, Transform};
use bevy_ecs::name::Name;
use bevy_ecs::prelude::{Bundle, ChildOf, Entity, World};
use glam::{Affine3A, DVec3};

use crate::choice::choose;
use crate::error::Fallible;
use crate::files::Source;
use crate::{ImportError, blob_tree, gltf};

/// A model whose assets are loaded, and which can be spawned any number of times.
#[derive(Debug, Default)]
pub(crate) struct Model {
    /// Each comes after its parent.
    pub(crate) nodes: Vec<ModelNode>,
    pub(crate) cameras: Vec<ModelCamera>,
    pub(crate) clips: Vec<Clip>,
    /// All that a blob tree holds.
    pub(crate) sdf: Option<SdfId>,
}

#[derive(Debug)]
pub(crate) struct ModelNode {
    pub(crate) name: Option<String>,
    pub(crate) parent: Option<usize>,
    pub(crate) transform: Transform,
    pub(crate) parts: Vec<MeshInstance>,
    /// Where the parts stand, if not just once at the node.
    pub(crate) copies: Option<Vec<Transform>>,
    /// Nodes, and their inverse bind matrices.
    pub(crate) joints: Vec<(usize, Affine3A)>,
    pub(crate) weights: Vec<f64>,
    pub(crate) lamp: Option<Lamp>,
}

#[derive(Debug)]
pub(crate) struct ModelCamera {
    pub(crate) name: Option<String>,
    /// The first node that carries it, and the camera in that node's space.
    pub(crate) placed: Option<(usize, Camera)>,
}

/// One of a model's animations.
#[derive(Debug)]
pub(crate) struct Clip {
    pub(crate) name: Option<String>,
    /// By node.
    pub(crate) tracks: HashMap<usize, Animation>,
}

/// How one copy of a model differs from another.
#[derive(Clone, Copy, Default)]
pub(crate) struct Casting<'a> {
    pub(crate) parent: Option<Entity>,
    /// In place of all the meshes' own.
    pub(crate) material: Option<MaterialId>,
    pub(crate) clips: &'a [&'a Clip],
    /// The share of each clip that has played at time 0.
    pub(crate) phase: f64,
}

impl Model {
    /// A blob tree if it is a `.json` file, and otherwise glTF.
    pub(crate) fn load(source: Source, scene: Option<&str>, assets: &mut Assets) -> Result<Self, ImportError> {
        let is = |kind| source.path.extension().is_some_and(|it| it.eq_ignore_ascii_case(kind));
        if is("ron") {
            return Err(ImportError::new(source.path, "a scene file is not a model; share nodes as `prefabs`"));
        }
        if is("json") {
            return Ok(Self { sdf: Some(blob_tree::load(source, assets)?), ..Self::default() });
        }
        gltf::load(source, scene, assets).map_err(|cause| ImportError::new(source.path, cause))
    }

    pub(crate) fn entity_count(&self) -> u64 {
        let of_node = |node: &ModelNode| 1 + node.parts.len() as u64 * node.copies.as_ref().map_or(1, Vec::len) as u64;
        self.nodes.iter().map(of_node).sum::<u64>() + u64::from(self.sdf.is_some())
    }

    /// The one that is `wanted`, or `none`. Unasked: the first, and each later one that moves only other nodes. Exporters
    /// write a character's alternatives as they do a scene's separate objects.
    pub(crate) fn clips(&self, wanted: Option<&str>) -> Fallible<Vec<&Clip>> {
        let (names, mut moved): (Vec<_>, HashSet<usize>) =
            (self.clips.iter().map(|it| it.name.as_deref()).collect(), HashSet::new());
        let is_apart = |clip: &&Clip| {
            let is_apart = clip.tracks.keys().all(|node| !moved.contains(node));
            moved.extend(clip.tracks.keys().filter(|_| is_apart));
            is_apart
        };
        match wanted.map(|wanted| choose("animation", wanted, &names)) {
            None => Ok(self.clips.iter().filter(is_apart).collect()),
            Some(Err(_)) if wanted == Some("none") => Ok(Vec::new()),
            Some(index) => Ok(vec![&self.clips[index?]]),
        }
    }

    /// The one that is `wanted`, by its own name or its node's, or else the first. `auto` is none.
    pub(crate) fn camera(&self, wanted: Option<&str>) -> Fallible<Option<(usize, Camera)>> {
        let mut placed = self.cameras.iter().filter_map(|it| it.placed);
        let Some(wanted) = wanted else { return Ok(placed.next()) };
        let by_node = placed.find(|(node, _)| self.nodes[*node].name.as_deref() == Some(wanted));
        let names: Vec<_> = self.cameras.iter().map(|it| it.name.as_deref()).collect();
        match choose("camera", wanted, &names) {
            Err(_) if by_node.is_some() || wanted == "auto" => Ok(by_node),
            index => self.cameras[index?]
                .placed
                .map(Some)
                .ok_or(format!("its camera {wanted:?} is not in the scene, or has no view")),
        }
    }

    /// Returns each node's entity.
    pub(crate) fn spawn(&self, stage: &mut Stage, casting: Casting) -> Vec<Entity> {
        let world = stage.world_mut();
        if let Some(sdf) = self.sdf {
            spawn_under(world, casting.parent, SdfInstance(sdf));
        }
        let mut entities = Vec::with_capacity(self.nodes.len());
        for (index, node) in self.nodes.iter().enumerate() {
            let entity =
                spawn_under(world, node.parent.map(|index| entities[index]).or(casting.parent), node.transform);
            let mut spawned = world.entity_mut(entity);
            node.name.iter().for_each(|name| _ = spawned.insert(Name::new(name.clone())));
            node.lamp.iter().for_each(|lamp| _ = spawned.insert(*lamp));
            let mut track = casting.track(index);
            track.weights = None;
            if track.translation.is_some() || track.rotation.is_some() || track.scale.is_some() {
                spawned.insert(track);
            }
            entities.push(entity);
        }
        // A joint may come after the mesh that it moves.
        (0..self.nodes.len()).for_each(|index| self.spawn_parts(stage, index, &entities, casting));
        entities
    }

    fn spawn_parts(&self, stage: &mut Stage, index: usize, entities: &[Entity], casting: Casting) {
        let (node, mut track) = (&self.nodes[index], casting.track(index));
        (track.translation, track.rotation, track.scale) = (None, None, None);
        let is_morphed = track.weights.is_some() || node.weights.iter().any(|&weight| weight != 0.0);
        for part in &node.parts {
            let meshes = &mut stage.assets_mut().meshes;
            let is_morphed = is_morphed && meshes.get(part.mesh).is_some_and(|mesh| mesh.target_count() > 0);
            let mut own = (is_morphed || !node.joints.is_empty()).then(|| meshes.alias(part.mesh)).flatten();
            let instance = MeshInstance::new(own.unwrap_or(part.mesh), casting.material.unwrap_or(part.material));
            for copy in node.copies.as_deref().unwrap_or(&[Transform::default()]) {
                let mut entity = stage.world_mut().spawn((instance, *copy, ChildOf(entities[index])));
                // The first copy shapes the mesh for all.
                if own.take().is_some() {
                    let joints = node.joints.iter().map(|&(joint, inverse_bind)| (entities[joint], inverse_bind));
                    entity.insert(Deformer::new(joints.collect(), node.weights.clone()));
                    if track.weights.is_some() {
                        entity.insert(track.clone());
                    } else if casting.clips.is_empty() {
                        entity.remove::<PreviousWorldTransform>();
                    }
                }
            }
        }
    }
}

impl Casting<'_> {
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

/// What is flattened along one axis keeps this share of its size there, so that its transform can be inverted.
pub(crate) const THINNEST: f64 = 1e-5;

pub(crate) fn thickened(scale: DVec3) -> DVec3 {
    let is_zero = scale.cmpeq(DVec3::ZERO);
    let thickness = if is_zero.bitmask().count_ones() == 1 { THINNEST * scale.abs().max_element() } else { 0.0 };
    DVec3::select(is_zero, DVec3::splat(thickness), scale)
}
