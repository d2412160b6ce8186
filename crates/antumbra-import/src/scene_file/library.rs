//! Everything that a scene's nodes refer to by name.

use std::collections::{BTreeMap, HashMap};

use antumbra_data::{Alpha, Assets, Material, MaterialId, MeshId, SdfId, TextureId};
use antumbra_sdf::Relief;
use glam::{DVec2, Vec3};

use super::format::{self, Name, Node, SceneFile, Table};
use super::textures::{self, Role};
use super::{Fault, meshes, sdfs};
use crate::error::suggestion;
use crate::files::Source;
use crate::model::Model;

/// The items of one kind.
pub(super) struct Named<'a, T> {
    kind: &'static str,
    items: BTreeMap<&'a str, T>,
}

impl<'a, T> Named<'a, T> {
    fn of<D>(
        kind: &'static str,
        table: &'a Table<D>,
        mut make: impl FnMut(&'a Name, &'a D) -> Result<T, Fault>,
    ) -> Result<Self, Fault> {
        let items = table.0.iter().map(|(name, described)| Ok((name.text.as_str(), make(name, described)?)));
        Ok(Self { kind, items: items.collect::<Result<_, _>>()? })
    }

    pub(super) fn find(&self, name: &Name) -> Result<&T, Fault> {
        self.items.get(name.text.as_str()).ok_or_else(|| {
            let hint = suggestion(&name.text, self.items.keys().copied());
            Fault::at(name, format!("no {} is called {:?}{hint}", self.kind, name.text))
        })
    }

    /// For names that [`Library::load`] has checked.
    pub(super) fn get(&self, name: Option<&Name>) -> Option<&T> {
        self.items.get(name?.text.as_str())
    }
}

pub(super) struct Library<'a> {
    pub(super) default_material: MaterialId,
    pub(super) materials: Named<'a, MaterialId>,
    pub(super) reliefs: HashMap<MaterialId, Relief>,
    pub(super) meshes: Named<'a, MeshId>,
    pub(super) sdfs: Named<'a, SdfId>,
    pub(super) models: Named<'a, Model>,
    pub(super) prefabs: Named<'a, &'a Node>,
}

impl<'a> Library<'a> {
    /// Makes the file's assets, and checks every name that its nodes use.
    pub(super) fn load(file: &'a SceneFile, source: Source, assets: &mut Assets) -> Result<Self, Fault> {
        let default_material = assets.materials.add(Material::default());
        let materials = load_materials(file, source, assets)?;
        let meshes = Named::of("mesh", &file.meshes, |name, mesh| {
            Ok(assets.meshes.add(meshes::make(mesh).map_err(|cause| Fault::at(name, cause))?))
        })?;
        let reliefs = file.materials.0.iter().filter_map(|(name, it)| Some((*materials.get(Some(name))?, it.relief?)));
        let reliefs = reliefs.map(|(material, relief)| (material, sdfs::relief_of(relief))).collect();
        let allows_wgsl = source.importer.custom_wgsl;
        let workshop = sdfs::Workshop { materials: &materials, reliefs: &reliefs, default_material, allows_wgsl };
        let sdfs = Named::of("SDF", &file.sdfs, |name, sdf| Ok(assets.sdfs.add(workshop.make(name, sdf)?)))?;
        let prefabs = Named::of("prefab", &file.prefabs, |_, node| Ok(node))?;
        let mut models = Named { kind: "model", items: BTreeMap::new() };
        for node in file.all_nodes() {
            node.material.iter().chain(&node.materials).try_for_each(|name| materials.find(name).map(drop))?;
            node.mesh.iter().try_for_each(|name| meshes.find(name).map(drop))?;
            node.sdf.iter().try_for_each(|name| sdfs.find(name).map(drop))?;
            node.prefab.iter().try_for_each(|name| prefabs.find(name).map(drop))?;
            if let Some(name) = node.material.as_ref().filter(|_| !node.materials.is_empty()) {
                return Err(Fault::at(name, "a node has either a `material` or `materials`"));
            }
            if let Some(name) = node.model.as_ref().filter(|name| models.get(Some(name)).is_none()) {
                let path = &source.beside(&name.text);
                let model = Model::load(Source { path, ..source }, assets).map_err(|error| Fault::at(name, error))?;
                models.items.insert(&name.text, model);
            }
        }
        Ok(Self { default_material, materials, reliefs, meshes, sdfs, models, prefabs })
    }
}

fn load_materials<'a>(
    file: &'a SceneFile,
    source: Source,
    assets: &mut Assets,
) -> Result<Named<'a, MaterialId>, Fault> {
    let described = Named::of("texture", &file.textures, |name, texture| Ok((name, texture)))?;
    let mut made = HashMap::<(&str, Role), TextureId>::new();
    Named::of("material", &file.materials, |_, it| {
        let mut texture = |name: &'a Option<Name>, role| -> Result<_, Fault> {
            let Some(name) = name else { return Ok(None) };
            if !made.contains_key(&(name.text.as_str(), role)) {
                let (definition, texture) = described.find(name)?;
                let texture = textures::make(texture, role, source).map_err(|cause| Fault::at(definition, cause))?;
                made.insert((&name.text, role), assets.textures.add(texture));
            }
            Ok(made.get(&(name.text.as_str(), role)).copied())
        };
        let mut material = factors_of(it);
        material.color_texture = texture(&it.color_texture, Role::Color)?;
        material.metallic_roughness_texture = texture(&it.metallic_roughness_texture, Role::Data)?;
        material.normal_texture = texture(&it.normal_texture, Role::Normal)?;
        material.occlusion_texture = texture(&it.occlusion_texture, Role::Data)?;
        material.emissive_texture = texture(&it.emissive_texture, Role::Color)?;
        Ok(assets.materials.add(material))
    })
}

fn factors_of(it: &format::Material) -> Material {
    let mut material = Material::default();
    material.color = it.color.0;
    material.metallic = it.metallic.0 as f32;
    material.roughness = it.roughness.map_or(material.roughness, |roughness| roughness.0 as f32);
    let glow = it.emissive.map_or(Vec3::splat(it.emissive_texture.is_some().into()), |color| color.0.truncate());
    material.emissive = glow * it.emissive_strength.map_or(1.0, |strength| strength.0 as f32);
    material.normal_scale = it.normal_scale.map_or(1.0, |scale| scale.0 as f32);
    material.uv_scale = it.uv_scale.map_or(DVec2::ONE, |(u, v)| DVec2::new(u.0, v.0)).as_vec2();
    material.alpha = it.cutout.map_or(Alpha::Opaque, |cutoff| Alpha::Cutout(cutoff.0 as f32));
    material.double_sided = it.double_sided;
    material
}
