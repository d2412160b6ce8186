//! Models for a world that already exists.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use antumbra_data::{Assets, Id, Material, MaterialId, MeshId, Sdf, SdfId, Store, TextureId};
use antumbra_world::{Deformer, MeshInstance, Stage, Transform};
use bevy_ecs::prelude::{Children, Entity};

use crate::budget::Budget;
use crate::files::Source;
use crate::model::{Change, Model, Selection};
use crate::spawning::Spawning;
use crate::warnings::Warnings;
use crate::{ImportError, Importer, formats};

/// A model that has been read, and belongs to no world yet. So it can be made on any thread.
///
/// ```no_run
/// use antumbra_import::Importer;
/// use antumbra_import::antumbra_world::{Stage, Transform, glam::DVec3};
///
/// let mut stage = Stage::default();
/// let loading = std::thread::spawn(|| Importer::default().load("fox.glb".as_ref()));
/// // Frames go on until `loading.is_finished()`.
/// let mut fox = loading.join().map_err(|_| "the loader panicked")??.add_to(&mut stage);
/// let first = fox.spawn(&mut stage, Transform::default(), Some("Run"))?;
/// fox.spawn(&mut stage, Transform::at(DVec3::X), None)?;
/// fox.despawn(&mut stage, first);
/// fox.unload(&mut stage);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct LoadedModel {
    path: PathBuf,
    model: Model,
    assets: Assets,
    warnings: Vec<ImportError>,
}

/// A model whose assets are in a stage, to be spawned any number of times. They stay until it is [unloaded](Self::unload).
pub struct Prefab {
    path: PathBuf,
    model: Model,
    owned: (Vec<MeshId>, Vec<MaterialId>, Vec<TextureId>, Vec<SdfId>),
    /// Each copy's root, and the aliases that its skins and morphs have.
    copies: Vec<(Entity, Vec<MeshId>)>,
}

impl Importer {
    /// Reads a model or a blob tree, for a stage of your own. It adds no light, sky or camera.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open), and if it is a scene file.
    pub fn load(&self, path: &Path) -> Result<LoadedModel, ImportError> {
        let (budget, opened, warnings) = (&Budget::new(self.thrift), &Mutex::default(), &Warnings::default());
        let source = Source { path, read: None, importer: self, budget, opened, warnings };
        let (selection, mut assets) =
            (Selection { scene: self.scene.as_deref(), variant: self.variant.as_deref() }, Assets::default());
        let mut model = formats::survey(source, selection)?(&mut assets)?;
        model.nodes.iter_mut().filter(|_| self.without_lights).for_each(|node| node.lamp = None);
        Ok(LoadedModel { path: path.to_owned(), model, assets, warnings: warnings.settle(self.strict)? })
    }
}

/// Moves all items, and returns their new handles by their old.
fn move_all<T>(from: &mut Store<T>, mut add: impl FnMut(Arc<T>) -> Option<Id<T>>) -> Vec<(Id<T>, Id<T>)> {
    let ids: Vec<_> = from.iter().map(|(id, _)| id).collect();
    ids.into_iter().filter_map(|id| Some((id, add(from.remove(id)?)?))).collect()
}

fn renamed<T>(moves: &[(Id<T>, Id<T>)]) -> impl Fn(Id<T>) -> Id<T> + Clone + use<T> {
    let table: Arc<HashMap<_, _>> = Arc::new(moves.iter().copied().collect());
    move |id| table.get(&id).copied().unwrap_or(id)
}

impl LoadedModel {
    /// Its flaws, and what it is drawn without.
    pub fn warnings(&self) -> &[ImportError] {
        &self.warnings
    }

    /// Hands its assets to the stage. No vertex or texel is copied.
    pub fn add_to(self, stage: &mut Stage) -> Prefab {
        let (Self { path, mut model, mut assets, .. }, into) = (self, stage.assets_mut());
        let meshes = move_all(&mut assets.meshes, |mesh| Some(into.meshes.add_shared(mesh)));
        let textures = move_all(&mut assets.textures, |texture| Some(into.textures.add_shared(texture)));
        let new_texture = renamed(&textures);
        let retextured = move |mut material: Material| {
            material.maps.iter_mut().for_each(|map| map.texture = new_texture(map.texture));
            material
        };
        let materials = move_all(&mut assets.materials, |material| Some(into.materials.add(retextured(*material))));
        let (new_mesh, new_material) = (renamed(&meshes), renamed(&materials));
        let repainted =
            |sdf: &Sdf| Sdf::new(sdf.tree().clone(), sdf.materials().iter().copied().map(&new_material).collect()).ok();
        let sdfs = move_all(&mut assets.sdfs, |sdf| Some(into.sdfs.add(repainted(&sdf)?)));

        model.sdf = model.sdf.map(renamed(&sdfs));
        for part in model.nodes.iter_mut().flat_map(|node| &mut node.parts) {
            *part = MeshInstance::new(new_mesh(part.mesh), new_material(part.material));
        }
        for change in model.clips.iter_mut().flat_map(|clip| &mut clip.changes) {
            if let Change::Material(id, at) = change.clone() {
                let retextured = retextured.clone();
                *change = Change::Material(new_material(id), Arc::new(move |time| at(time).map(&retextured)));
            }
        }
        fn new_ids<T>(moves: Vec<(Id<T>, Id<T>)>) -> Vec<Id<T>> {
            moves.into_iter().map(|(_, new)| new).collect()
        }
        Prefab {
            path,
            model,
            owned: (new_ids(meshes), new_ids(materials), new_ids(textures), new_ids(sdfs)),
            copies: Vec::new(),
        }
    }
}

impl Prefab {
    /// Makes a copy under a new entity, which it returns. `animation` is as [`Importer::animation`].
    ///
    /// # Errors
    ///
    /// If the model has no such animation.
    pub fn spawn(
        &mut self,
        stage: &mut Stage,
        transform: Transform,
        animation: Option<&str>,
    ) -> Result<Entity, ImportError> {
        let clips = &self.model.clips(animation).map_err(|cause| ImportError::new(&self.path, cause))?;
        let root = stage.world_mut().spawn(transform).id();
        self.model.spawn(stage, Spawning { parent: Some(root), clips, ..Spawning::default() });
        let (mut pending, mut aliases) = (vec![root], Vec::new());
        while let Some(entity) = pending.pop().map(|entity| stage.world().entity(entity)) {
            pending.extend(entity.get::<Children>().into_iter().flatten());
            aliases.extend(entity.get::<MeshInstance>().filter(|_| entity.contains::<Deformer>()).map(|it| it.mesh));
        }
        self.copies.push((root, aliases));
        Ok(root)
    }

    /// Despawns a copy. It also frees what was held for any that you despawned yourself.
    pub fn despawn(&mut self, stage: &mut Stage, copy: Entity) {
        let _ = stage.world_mut().try_despawn(copy);
        let gone: Vec<_> = self.copies.extract_if(.., |(root, _)| stage.world().get_entity(*root).is_err()).collect();
        gone.into_iter()
            .flat_map(|(_, aliases)| aliases)
            .for_each(|alias| drop(stage.assets_mut().meshes.remove(alias)));
    }

    /// Despawns all copies, and removes its assets. A renderer frees their memory for others in its next frame.
    pub fn unload(self, stage: &mut Stage) {
        let (meshes, materials, textures, sdfs) = self.owned;
        self.copies.iter().for_each(|(root, _)| _ = stage.world_mut().try_despawn(*root));
        let (assets, aliases) = (stage.assets_mut(), self.copies.into_iter().flat_map(|(_, aliases)| aliases));
        aliases.chain(meshes).for_each(|id| drop(assets.meshes.remove(id)));
        materials.into_iter().for_each(|id| drop(assets.materials.remove(id)));
        textures.into_iter().for_each(|id| drop(assets.textures.remove(id)));
        sdfs.into_iter().for_each(|id| drop(assets.sdfs.remove(id)));
    }
}
