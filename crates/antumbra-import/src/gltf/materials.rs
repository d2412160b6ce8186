use std::collections::HashMap;

use antumbra_data::{Alpha, Map, Maps, Material, TextureId};
use glam::{Affine2, Vec2, Vec3, Vec4};

use super::document::Document;
use super::maps::{Slot, Use, maps_of, use_of};
use super::schema;

/// `f0` of a dielectric with the default index of refraction.
const USUAL_REFLECTANCE: f32 = 0.04;

/// A material whose maps have no `uv_set` yet, as that depends on the primitive.
pub(super) struct Loaded {
    pub(super) material: Material,
    /// The `TEXCOORD` of each map. The more important come first.
    pub(super) uv_sets: Vec<(Slot, u32)>,
}

/// The material with this index, which is in range, or glTF's default. It does without what `textures` lacks.
pub(super) fn load(document: &Document, index: Option<usize>, textures: &HashMap<Use, TextureId>) -> Loaded {
    let default = schema::Material::default();
    let source = index.map_or(&default, |index| &document.materials[index]);
    let (mut maps, mut uv_sets) = (Maps::default(), Vec::new());
    for (source, role, slot) in maps_of(source) {
        if let Some(&texture) = use_of(document, source, role).ok().flatten().and_then(|used| textures.get(&used)) {
            let map = slot(&mut maps).insert(Map::new(texture));
            (map.strength, map.transform) = (source.strength.unwrap_or(1.0), transform_of(source));
            uv_sets.push((slot, source.uv_set()));
        }
    }
    Loaded { material: with_maps(source, maps), uv_sets }
}

/// What a material with these `maps` becomes when its numbers are `now`'s.
pub(super) fn animated(mut maps: Maps, now: &schema::Material) -> Material {
    for (now, _, slot) in maps_of(now) {
        if let Some(map) = slot(&mut maps) {
            map.transform = Some(transform_of(now)).filter(Affine2::is_finite).unwrap_or(map.transform);
            map.strength = now.strength.unwrap_or(1.0);
        }
    }
    with_maps(now, maps)
}

fn transform_of(map: &schema::Map) -> Affine2 {
    let transform = &map.extensions.transform;
    // The turn is counter-clockwise, and v runs down.
    let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
    Affine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into())
}

fn with_maps(source: &schema::Material, maps: Maps) -> Material {
    let mut material = factors_of(source);
    material.maps = maps;
    // The factor is already in a texture that was made from glossiness.
    if source.extensions.glossy.is_some() && maps.metallic_roughness.is_some() {
        material.roughness = 1.0;
    }
    // What glows only in the few bright texels of a texture must not glow all over without it.
    if source.emissive_texture.is_some() && maps.emissive.is_none() {
        material.emissive = Vec3::ZERO;
    }
    material
}

/// What glTF keeps from 0 to 1 is brought into that range.
fn factors_of(source: &schema::Material) -> Material {
    let (pbr, extensions, mut material) = (&source.pbr_metallic_roughness, &source.extensions, Material::default());
    let (share, positive) =
        (|number: f32| number.clamp(0.0, 1.0), |color: Vec3| color.clamp(Vec3::ZERO, Vec3::splat(1e18)));
    material.color = pbr.base_color_factor.map_or(Vec4::ONE, Vec4::from).map(share);
    material.metallic = pbr.metallic_factor.map_or(1.0, share);
    material.roughness = pbr.roughness_factor.map_or(1.0, share);
    material.emissive =
        positive(Vec3::from(source.emissive_factor) * extensions.emission.emissive_strength.unwrap_or(1.0));
    material.ior = extensions.refraction.ior.map_or(material.ior, |ior| ior.clamp(0.0, 1e6));
    material.specular = extensions.specular.specular_factor.map_or(1.0, share);
    material.specular_color = positive(extensions.specular.specular_color_factor.map_or(Vec3::ONE, Vec3::from));
    material.clearcoat = share(extensions.clearcoat.clearcoat_factor);
    material.clearcoat_roughness = share(extensions.clearcoat.clearcoat_roughness_factor);
    material.unlit = extensions.unlit.is_some();
    material.transmission = if material.unlit { 0.0 } else { share(extensions.transmission.transmission_factor) };
    let volume = &extensions.volume;
    material.thickness = volume.thickness_factor.clamp(0.0, 1e18);
    material.attenuation_color = volume.attenuation_color.map_or(Vec3::ONE, Vec3::from).map(share);
    material.attenuation_distance = volume.attenuation_distance.filter(|&metres| metres > 0.0).unwrap_or(f32::INFINITY);
    material.dispersion = extensions.dispersion.dispersion.clamp(0.0, 1e6);
    material.sheen_color = Vec3::from(extensions.sheen.sheen_color_factor).map(share);
    material.sheen_roughness = share(extensions.sheen.sheen_roughness_factor);
    let (film, [thinnest, thickest]) = (&extensions.iridescence, material.iridescence_thickness);
    material.iridescence = share(film.iridescence_factor);
    material.iridescence_ior = film.iridescence_ior.map_or(material.iridescence_ior, |ior| ior.clamp(1.0, 1e6));
    material.iridescence_thickness = [
        film.iridescence_thickness_minimum.unwrap_or(thinnest),
        film.iridescence_thickness_maximum.unwrap_or(thickest),
    ]
    .map(|nanometres| nanometres.clamp(0.0, 1e9));
    material.anisotropy = share(extensions.anisotropy.anisotropy_strength);
    material.anisotropy_rotation = extensions.anisotropy.anisotropy_rotation.clamp(-1e6, 1e6);
    let leaf = &extensions.diffuse_transmission;
    material.diffuse_transmission = share(leaf.diffuse_transmission_factor);
    material.diffuse_transmission_color =
        leaf.diffuse_transmission_color_factor.map_or(Vec3::ONE, Vec3::from).map(share);
    // Specular-glossiness is a dielectric whose `f0` may be any colour, and `specular_color` scales `f0`.
    if let Some(glossy) = &extensions.glossy {
        material.color = glossy.diffuse_factor.map_or(Vec4::ONE, Vec4::from).map(share);
        material.specular_color = glossy.specular_factor.map_or(Vec3::ONE, Vec3::from).map(share) / USUAL_REFLECTANCE;
        (material.metallic, material.roughness, material.specular) = (0.0, 1.0 - glossy.glossiness(), 1.0);
        material.ior = Material::default().ior;
    }
    material.double_sided = source.double_sided;
    material.alpha = match source.alpha_mode.as_str() {
        "MASK" => Alpha::Cutout(source.alpha_cutoff.unwrap_or(0.5)),
        "BLEND" => Alpha::Blend,
        _ => Alpha::Opaque,
    };
    material
}
