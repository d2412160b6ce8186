//! Everything that a scene's nodes refer to by name.

use std::collections::{BTreeMap, HashMap};

use antumbra_data::{Alpha, Assets, Map, Material, MaterialId, MeshId, SdfId, TextureId};
use antumbra_sdf::Relief;
use glam::{Affine2, DVec2, Vec3};

use super::format::{self, Name, Node, Positive, SceneFile, Table};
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
            Ok(assets.meshes.add(meshes::make(mesh, source.budget).map_err(|cause| Fault::at(name, cause))?))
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
                let model =
                    Model::load(Source { path, ..source }, None, assets).map_err(|error| Fault::at(name, error))?;
                models.items.insert(&name.text, model);
            }
            if let Some(name) = &node.animation {
                let model =
                    models.get(node.model.as_ref()).ok_or(Fault::at(name, "only a `model` has an `animation`"))?;
                model.clips(Some(&name.text)).map_err(|cause| Fault::at(name, format!("the model {cause}")))?;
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
    Named::of("material", &file.materials, |name, it| {
        if it.blend && it.cutout.is_some() {
            return Err(Fault::at(name, "a material has either a `cutout` or `blend`"));
        }
        let uv_scale = it.uv_scale.map_or(DVec2::ONE, |(u, v)| DVec2::new(u.0, v.0)).as_vec2();
        let mut texture = |name: &'a Option<Name>, role| -> Result<_, Fault> {
            let Some(name) = name else { return Ok(None) };
            if !made.contains_key(&(name.text.as_str(), role)) {
                let (definition, texture) = described.find(name)?;
                let texture = textures::make(texture, role, source).map_err(|cause| Fault::at(definition, cause))?;
                made.insert((&name.text, role), assets.textures.add(texture));
            }
            let mut map = Map::new(made[&(name.text.as_str(), role)]);
            map.transform = Affine2::from_scale(uv_scale);
            map.strength = it.normal_scale.filter(|_| role == Role::Normal).map_or(1.0, |scale| scale.0 as f32);
            Ok(Some(map))
        };
        let mut material = factors_of(it);
        material.maps.color = texture(&it.color_texture, Role::Color)?;
        material.maps.metallic_roughness = texture(&it.metallic_roughness_texture, Role::Data)?;
        material.maps.normal = texture(&it.normal_texture, Role::Normal)?;
        material.maps.occlusion = texture(&it.occlusion_texture, Role::Data)?;
        material.maps.emissive = texture(&it.emissive_texture, Role::Color)?;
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
    let uncut = if it.blend { Alpha::Blend } else { Alpha::Opaque };
    material.alpha = it.cutout.map_or(uncut, |cutoff| Alpha::Cutout(cutoff.0 as f32));
    material.ior = it.ior.map_or(material.ior, |ior| ior.0 as f32);
    material.specular = it.specular.map_or(material.specular, |specular| specular.0 as f32);
    (material.clearcoat, material.clearcoat_roughness) = (it.clearcoat.0 as f32, it.clearcoat_roughness.0 as f32);
    (material.transmission, material.unlit) = (it.transmission.0 as f32, it.unlit);
    (material.thickness, material.dispersion) = (it.thickness.0 as f32, it.dispersion.0 as f32);
    material.attenuation_color = it.attenuation_color.0.truncate();
    material.attenuation_distance = it.attenuation_distance.map_or(f32::INFINITY, Positive::as_f32);
    material.double_sided = it.double_sided;
    material
}
