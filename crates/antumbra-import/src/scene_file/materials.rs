//! A scene's materials, and the textures that they use.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use antumbra_data::{Alpha, Assets, Map, Maps, Material, MaterialId, TextureId};
use glam::{Affine2, DVec2, Vec3};

use super::fault::Fault;
use super::format::{self, Name, Positive, SceneFile};
use super::named::Named;
use super::textures::{self, Role};
use crate::error::Fallible;
use crate::files::Source;

const LEFT_OUT: &str = "drawn without that texture";

/// For each texture and each use of it: where it is defined, how, and its file's bytes if they can be read.
pub(super) type SurveyedTextures<'a> = HashMap<(&'a str, Role), (&'a Name, &'a format::Texture, Option<Vec<u8>>)>;

pub(super) fn survey_textures<'a>(file: &'a SceneFile, source: Source) -> Result<SurveyedTextures<'a>, Fault> {
    let described = Named::of("texture", &file.textures, |name, texture| Ok((name, texture)))?;
    let mut surveyed = SurveyedTextures::new();
    for (name, role, _) in file.materials.0.iter().flat_map(|(_, material)| maps_of(material)) {
        if let Entry::Vacant(place) = surveyed.entry((&name.text, role)) {
            let &(definition, texture) = described.find(name)?;
            if texture.file.is_some() == texture.pattern.is_some() {
                return Err(Fault::at(definition, "a texture has either a `file` or a `pattern`"));
            }
            let bytes = tolerate(textures::survey(texture, source), definition, source)?;
            place.insert((definition, texture, bytes));
        }
    }
    Ok(surveyed)
}

/// An image that is missing or broken is a flaw.
fn tolerate<T>(read: Fallible<T>, texture: &Name, source: Source) -> Result<Option<T>, Fault> {
    let named = read.map_err(|cause| format!("texture {:?}: {cause}", texture.text));
    source.tolerate(named, LEFT_OUT).map_err(|cause| Fault::at(texture, cause))
}

type Slot = fn(&mut Maps) -> &mut Option<Map>;

/// Each texture that a material names, what it is used as, and where it belongs.
fn maps_of(material: &format::Material) -> impl Iterator<Item = (&Name, Role, Slot)> {
    let all: [(_, _, Slot); 12] = [
        (&material.color_texture, Role::Color, |maps| &mut maps.color),
        (&material.metallic_roughness_texture, Role::Data, |maps| &mut maps.metallic_roughness),
        (&material.normal_texture, Role::Normal, |maps| &mut maps.normal),
        (&material.occlusion_texture, Role::Data, |maps| &mut maps.occlusion),
        (&material.emissive_texture, Role::Color, |maps| &mut maps.emissive),
        (&material.sheen_color_texture, Role::Color, |maps| &mut maps.sheen_color),
        (&material.sheen_roughness_texture, Role::Data, |maps| &mut maps.sheen_roughness),
        (&material.iridescence_texture, Role::Data, |maps| &mut maps.iridescence),
        (&material.iridescence_thickness_texture, Role::Data, |maps| &mut maps.iridescence_thickness),
        (&material.anisotropy_texture, Role::Data, |maps| &mut maps.anisotropy),
        (&material.diffuse_transmission_texture, Role::Data, |maps| &mut maps.diffuse_transmission),
        (&material.diffuse_transmission_color_texture, Role::Color, |maps| &mut maps.diffuse_transmission_color),
    ];
    all.into_iter().filter_map(|(name, role, slot)| Some((name.as_ref()?, role, slot)))
}

pub(super) fn load<'a>(
    file: &'a SceneFile,
    mut textures: SurveyedTextures<'a>,
    source: Source,
    assets: &mut Assets,
) -> Result<Named<'a, MaterialId>, Fault> {
    let mut made = HashMap::<(&str, Role), TextureId>::new();
    Named::of("material", &file.materials, |name, described| {
        if described.blend && described.cutout.is_some() {
            return Err(Fault::at(name, "a material has either a `cutout` or `blend`"));
        }
        let uv_scale = described.uv_scale.map_or(DVec2::ONE, |(u, v)| DVec2::new(u.0, v.0)).as_vec2();
        let mut material = factors_of(described);
        for (name, role, slot) in maps_of(described) {
            let key = (name.text.as_str(), role);
            if let Some((definition, texture, Some(bytes))) = textures.remove(&key) {
                let texture = tolerate(textures::make(texture, &bytes, role, source), definition, source)?;
                made.extend(texture.map(|texture| (key, assets.textures.add(texture))));
            }
            let Some(mut map) = made.get(&key).copied().map(Map::new) else { continue };
            map.transform = Affine2::from_scale(uv_scale);
            map.strength = described.normal_scale.filter(|_| role == Role::Normal).map_or(1.0, |scale| scale.0 as f32);
            *slot(&mut material.maps) = Some(map);
        }
        if described.emissive_texture.is_some() && material.maps.emissive.is_none() {
            material.emissive = Vec3::ZERO;
        }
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
    let fuzz = Vec3::splat(it.sheen_color_texture.is_some().into());
    material.sheen_color = it.sheen_color.map_or(fuzz, |color| color.0.truncate());
    (material.sheen_roughness, material.iridescence) = (it.sheen_roughness.0 as f32, it.iridescence.0 as f32);
    material.iridescence_ior = it.iridescence_ior.map_or(material.iridescence_ior, |ior| ior.0.max(1.0) as f32);
    if let Some((thinnest, thickest)) = it.iridescence_thickness {
        material.iridescence_thickness = [thinnest.0 as f32, thickest.0 as f32];
    }
    material.anisotropy = it.anisotropy.0 as f32;
    material.anisotropy_rotation = it.anisotropy_rotation.0.to_radians() as f32;
    material.diffuse_transmission = it.diffuse_transmission.0 as f32;
    material.diffuse_transmission_color = it.diffuse_transmission_color.0.truncate();
    material.double_sided = it.double_sided;
    material
}
