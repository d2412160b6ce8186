//! Everything that a scene's nodes refer to by name.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use antumbra_data::{Assets, Material, MaterialId, MeshId, SdfId};
use antumbra_sdf::Relief;

use super::fault::Fault;
use super::format::{Node, SceneFile};
use super::named::Named;
use super::{materials, meshes, sdfs};
use crate::files::Source;
use crate::formats;
use crate::model::{Model, Selection};

/// A model's path, and its variant.
type ModelKey<'a> = (&'a str, Option<&'a str>);

fn model_key(node: &Node) -> Option<ModelKey<'_>> {
    Some((&node.model.as_ref()?.text, node.variant.as_ref().map(|name| &*name.text)))
}

pub(super) struct Library<'a> {
    pub(super) default_material: MaterialId,
    pub(super) materials: Named<'a, MaterialId>,
    pub(super) reliefs: HashMap<MaterialId, Relief>,
    pub(super) meshes: Named<'a, MeshId>,
    pub(super) sdfs: Named<'a, SdfId>,
    models: BTreeMap<ModelKey<'a>, Model>,
    pub(super) prefabs: Named<'a, &'a Node>,
}

impl<'a> Library<'a> {
    /// Makes the file's assets, and checks every name that its nodes use.
    pub(super) fn load(file: &'a SceneFile, source: Source, assets: &mut Assets) -> Result<Self, Fault> {
        // All is counted against the limits before any of it is made.
        let sizes = Named::of("mesh", &file.meshes, |name, mesh| {
            meshes::survey(mesh, source.budget).map_err(|cause| Fault::at(name, cause))
        })?;
        let textures = materials::survey_textures(file, source)?;
        let mut seen = BTreeSet::new();
        let named = file.all_nodes().filter_map(|node| model_key(node).zip(node.model.as_ref()));
        let named: Vec<_> =
            named.filter(|(key, _)| seen.insert(*key)).map(|(key, name)| (key, name, source.beside(key.0))).collect();
        let mut surveyed = Vec::new();
        for (key, name, path) in &named {
            let model = formats::survey(Source { path, ..source }, Selection { scene: None, variant: key.1 });
            surveyed.push(model.map_err(|error| Fault::at(name, error))?);
        }

        let default_material = assets.materials.add(Material::default());
        let materials = materials::load(file, textures, source, assets)?;
        let meshes = Named::of("mesh", &file.meshes, |name, mesh| {
            let made = meshes::make(mesh, *sizes.find(name)?, source.budget);
            Ok(assets.meshes.add(made.map_err(|cause| Fault::at(name, cause))?))
        })?;
        let reliefs = file.materials.0.iter().filter_map(|(name, it)| Some((*materials.get(Some(name))?, it.relief?)));
        let reliefs = reliefs.map(|(material, relief)| (material, sdfs::relief_of(relief))).collect();
        let allows_wgsl = source.importer.custom_wgsl;
        let workshop = sdfs::Workshop { materials: &materials, reliefs: &reliefs, default_material, allows_wgsl };
        let sdfs = Named::of("SDF", &file.sdfs, |name, sdf| Ok(assets.sdfs.add(workshop.make(name, sdf)?)))?;
        let prefabs = Named::of("prefab", &file.prefabs, |_, node| Ok(node))?;
        let mut models = BTreeMap::new();
        for ((key, name, _), make) in named.iter().zip(surveyed) {
            models.insert(*key, make(assets).map_err(|error| Fault::at(name, error))?);
        }
        for node in file.all_nodes() {
            node.material.iter().chain(&node.materials).try_for_each(|name| materials.find(name).map(drop))?;
            node.mesh.iter().try_for_each(|name| meshes.find(name).map(drop))?;
            node.sdf.iter().try_for_each(|name| sdfs.find(name).map(drop))?;
            node.prefab.iter().try_for_each(|name| prefabs.find(name).map(drop))?;
            if let Some(name) = node.material.as_ref().filter(|_| !node.materials.is_empty()) {
                return Err(Fault::at(name, "a node has either a `material` or `materials`"));
            }
            if node.stir.is_some() && node.sdf.is_none() {
                return Err(Fault::anywhere("only a node with an `sdf` has a `stir`"));
            }
            if let Some(name) = node.variant.as_ref().filter(|_| node.model.is_none()) {
                return Err(Fault::at(name, "only a `model` has a `variant`"));
            }
            if let Some(name) = &node.animation {
                let model = model_key(node).and_then(|key| models.get(&key));
                let model = model.ok_or(Fault::at(name, "only a `model` has an `animation`"))?;
                model.clips(Some(&name.text)).map_err(|cause| Fault::at(name, format!("the model {cause}")))?;
            }
        }
        Ok(Self { default_material, materials, reliefs, meshes, sdfs, models, prefabs })
    }

    pub(super) fn model_of(&self, node: &'a Node) -> Option<&Model> {
        self.models.get(&model_key(node)?)
    }
}
