//! Nodes with a `within`, whose meshes exist only while the scene's camera is near.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use antumbra_data::{Assets, MaterialId, Mesh, MeshId};
use antumbra_world::{MeshInstance, Stage, Viewpoint, WorldTransform};
use bevy_ecs::prelude::{Entity, World};
use glam::DVec3;

/// One copy of such a node, with all that is below it. The entities have no instances yet.
pub(super) struct Sector {
    pub(super) entity: Entity,
    pub(super) range: f64,
    pub(super) parts: Vec<(Entity, MeshInstance)>,
}

struct Streamer {
    /// For each sector: its place at the start, its squared range, and whether it is there.
    reaches: Vec<(DVec3, f64, bool)>,
    /// For each sector: its entities, with their meshes' places in the next list.
    parts: Vec<Vec<(Entity, usize, MaterialId)>>,
    meshes: Vec<Residence>,
}

/// A mesh that is among the assets, as `Ok`, while it has users. Otherwise it is held here, as `Err`.
struct Residence {
    stored: Result<MeshId, Arc<Mesh>>,
    users: u32,
}

pub(super) fn start(sectors: Vec<Sector>, stage: &mut Stage) {
    if sectors.is_empty() {
        return;
    }
    stage.propagate();
    let always: HashSet<_> = stage.world_mut().query::<&MeshInstance>().iter(stage.world()).map(|it| it.mesh).collect();
    let (mut streamer, mut places) =
        (Streamer { reaches: Vec::new(), parts: Vec::new(), meshes: Vec::new() }, HashMap::new());
    for Sector { entity, range, parts } in sectors {
        let position = stage.world().get::<WorldTransform>(entity).map_or(DVec3::ZERO, |it| it.affine().translation);
        streamer.reaches.push((position, range * range, false));
        let part = |(entity, MeshInstance { mesh, material, .. })| {
            let place = places.entry(mesh).or_insert_with(|| {
                let users = u32::from(always.contains(&mesh));
                let removed = if users == 0 { stage.assets_mut().meshes.remove(mesh) } else { None };
                streamer.meshes.push(Residence { stored: removed.map_or(Ok(mesh), Err), users });
                streamer.meshes.len() - 1
            });
            (entity, *place, material)
        };
        let parts = parts.into_iter().map(part).collect();
        streamer.parts.push(parts);
    }
    stage.before_each_frame(move |seconds, world, assets| streamer.follow(seconds, world, assets));
}

impl Streamer {
    fn follow(&mut self, seconds: f64, world: &mut World, assets: &mut Assets) {
        let Some(viewpoint) = world.get_resource::<Viewpoint>() else { return };
        let eye = viewpoint.path.as_ref().map_or(viewpoint.camera, |path| path.at(seconds)).eye;
        for ((position, reach, is_there), parts) in self.reaches.iter_mut().zip(&self.parts) {
            if *is_there != (position.distance_squared(eye) <= *reach) {
                *is_there ^= true;
                for &(entity, mesh, material) in parts {
                    let instance =
                        self.meshes[mesh].count(*is_there, assets).map(|mesh| MeshInstance::new(mesh, material));
                    let Ok(mut entity) = world.get_entity_mut(entity) else { continue };
                    match instance {
                        Some(instance) => entity.insert(instance),
                        None => entity.remove::<MeshInstance>(),
                    };
                }
            }
        }
    }
}

impl Residence {
    /// Adds a user and returns the handle if `comes`, and otherwise removes one.
    fn count(&mut self, comes: bool, assets: &mut Assets) -> Option<MeshId> {
        self.users = if comes { self.users + 1 } else { self.users - 1 };
        self.stored = match self.stored.clone() {
            Err(mesh) if comes => Ok(assets.meshes.add_shared(mesh)),
            Ok(id) if self.users == 0 => assets.meshes.remove(id).map_or(Ok(id), Err),
            same => same,
        };
        self.stored.as_ref().ok().copied().filter(|_| comes)
    }
}
