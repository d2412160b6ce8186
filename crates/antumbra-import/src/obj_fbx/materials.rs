//! Phong, Lambert and the physical materials of modelling programs, as glTF's.

use std::collections::{BTreeMap, HashMap, HashSet};

use antumbra_data::{Alpha, Assets, Map, Maps, Material, MaterialId, UvSet};
use glam::{Affine2, DVec4, Mat2, Vec2, Vec3, Vec4Swizzles};
use ufbx::{MaterialMap, ShaderType};

use super::textures::{Images, Made, Recipe, Use};
use crate::error::Fallible;
use crate::files::Source;
use crate::model::plain_material;

type Slot = fn(&mut Maps) -> &mut Option<Map>;

/// A map whose texture is yet to be made.
struct PlannedMap {
    slot: Slot,
    used: Use,
    uv_set: UvSet,
    transform: Affine2,
    strength: f32,
}

/// Materials whose images have been measured.
pub(super) struct Planned {
    images: Images,
    materials: BTreeMap<u32, (Material, Vec<PlannedMap>)>,
}

pub(super) struct Materials {
    by_id: HashMap<u32, (MaterialId, Material)>,
    /// For what has none: without vertex colours, and with them.
    plain: [MaterialId; 2],
}

impl Materials {
    pub(super) fn get(&self, material: &ufbx::Material) -> Option<(MaterialId, &Material)> {
        self.by_id.get(&material.element.typed_id).map(|(id, material)| (*id, material))
    }

    pub(super) fn plain(&self, is_colored: bool) -> MaterialId {
        self.plain[usize::from(is_colored)]
    }
}

/// Plans the nodes' materials. Their images are named from `folder`.
pub(super) fn survey<'a>(
    scene: &ufbx::Scene,
    nodes: impl Iterator<Item = &'a ufbx::Node>,
    folder: &str,
    source: Source,
) -> Fallible<Planned> {
    let names_at = |place: usize| scene.meshes.iter().filter_map(move |mesh| Some(&*mesh.uv_sets.get(place)?.name));
    let firsts: HashSet<_> = names_at(0).chain([""]).collect();
    let seconds: HashSet<_> = names_at(1).filter(|name| !firsts.contains(name)).collect();
    let mut planned = Planned { images: Images::new(folder), materials: BTreeMap::new() };
    // An OBJ file may name materials that nothing defines.
    let is_defined = |material: &&ufbx::Material| {
        material.shader_type != ShaderType::WavefrontMtl
            || material.element.props.props.len() + material.textures.len() > 0
    };
    for material in nodes.flat_map(|node| &node.materials).filter(is_defined) {
        if !planned.materials.contains_key(&material.element.typed_id) {
            let maps = maps_of(material, &seconds, &mut planned.images, source)?;
            planned.materials.insert(material.element.typed_id, (factors_of(material), maps));
        }
    }
    Ok(planned)
}

impl Planned {
    pub(super) fn load(self, source: Source, assets: &mut Assets) -> Fallible<Materials> {
        let (textures, mut by_id) = (self.images.load(source, assets)?, HashMap::new());
        for (id, (mut material, maps)) in self.materials {
            for PlannedMap { slot, used, uv_set, transform, strength } in maps {
                let Some(&Made { texture, alpha }) = textures.get(&used) else { continue };
                let mut map = Map::new(texture);
                (map.uv_set, map.transform, map.strength) = (uv_set, transform, strength);
                *slot(&mut material.maps) = Some(map);
                give_way(&mut material, used.recipe, alpha);
            }
            if material.maps.emissive.is_some() && material.emissive == Vec3::ZERO {
                material.emissive = Vec3::ONE;
            }
            by_id.insert(id, (assets.materials.add(material), material));
        }
        Ok(Materials { by_id, plain: [false, true].map(|is_colored| assets.materials.add(plain_material(is_colored))) })
    }
}

/// In these formats a texture replaces its factor, and in ours it multiplies it.
fn give_way(material: &mut Material, recipe: Recipe, alpha: Alpha) {
    match recipe {
        Recipe::Surface { color, opacity } => {
            if color.is_some() {
                material.color = Vec3::ONE.extend(material.color.w);
            }
            if opacity.is_some() {
                (material.color.w, material.alpha) = (1.0, alpha);
            }
        }
        Recipe::Finish { roughness, metalness, .. } => {
            material.roughness = if roughness.is_some() { 1.0 } else { material.roughness };
            material.metallic = if metalness.is_some() { 1.0 } else { material.metallic };
        }
        Recipe::Glow(_) | Recipe::Data(_) | Recipe::Normal(_) => {}
    }
}

fn value_of(map: &MaterialMap) -> Option<glam::Vec4> {
    let ufbx::Vec4 { x, y, z, w } = map.value_vec4;
    let value = if map.value_components == 1 { DVec4::splat(x) } else { DVec4::new(x, y, z, w) }.as_vec4();
    (map.has_value && value.is_finite()).then(|| value.clamp(glam::Vec4::ZERO, glam::Vec4::splat(1e9)))
}

fn number_of(map: &MaterialMap) -> Option<f32> {
    value_of(map).map(|value| value.x)
}

fn share_of(map: &MaterialMap) -> Option<f32> {
    number_of(map).map(|number| number.min(1.0))
}

/// Whether it is of the kind that has a highlight's exponent in place of a roughness.
fn is_phong(source: &ufbx::Material) -> bool {
    match source.shader_type {
        ShaderType::WavefrontMtl => source.element.props.find_prop("Pr").is_none(),
        kind => matches!(kind, ShaderType::FbxPhong | ShaderType::FbxLambert | ShaderType::Unknown),
    }
}

fn factors_of(source: &ufbx::Material) -> Material {
    let (pbr, mut material) = (&source.pbr, plain_material(false));
    let scaled = |color, factor| Some(value_of(color)?.xyz() * number_of(factor).unwrap_or(1.0));
    let color = value_of(&pbr.base_color).map_or(material.color.xyz(), |color| color.xyz().min(Vec3::ONE));
    material.color = (color * share_of(&pbr.base_factor).unwrap_or(1.0)).extend(opacity_of(source));
    material.alpha = if material.color.w < 1.0 { Alpha::Blend } else { Alpha::Opaque };
    material.emissive = scaled(&pbr.emission_color, &pbr.emission_factor).unwrap_or_default();
    material.metallic = share_of(&pbr.metalness).unwrap_or(0.0);
    material.clearcoat = share_of(&pbr.coat_factor).unwrap_or(0.0);
    material.clearcoat_roughness = share_of(&pbr.coat_roughness).unwrap_or(0.0);
    if is_phong(source) {
        // α = √(2 / (exponent + 2)) matches Blinn's highlight (Walter and others, 2007), and roughness is √α.
        let matching = |exponent: f32| (2.0 / (exponent + 2.0)).powf(0.25);
        material.roughness = number_of(&source.fbx.specular_exponent).map_or(material.roughness, matching);
        let is_matte = source.shader_type == ShaderType::FbxLambert
            || scaled(&pbr.specular_color, &pbr.specular_factor) == Some(Vec3::ZERO);
        material.specular = if is_matte { 0.0 } else { 1.0 };
    } else {
        material.roughness = share_of(&pbr.roughness).unwrap_or(material.roughness);
        material.ior = number_of(&pbr.specular_ior).filter(|&ior| ior > 1.0).map_or(material.ior, |ior| ior.min(1e6));
        // An MTL's `Tf` is written for opaque materials too.
        let is_clear = source.features.transmission.enabled && source.shader_type != ShaderType::WavefrontMtl;
        material.transmission = share_of(&pbr.transmission_factor).filter(|_| is_clear).unwrap_or(0.0);
    }
    material
}

fn opacity_of(source: &ufbx::Material) -> f32 {
    let named = |name| {
        source.element.props.find_prop(name).map(|prop| prop.value_vec4.x as f32).filter(|number| number.is_finite())
    };
    let opacity = match source.shader_type {
        // Programs disagree on whether `Tr` is opacity or its opposite, so its two ends both mean opaque.
        ShaderType::WavefrontMtl => {
            share_of(&source.pbr.opacity).or(named("Tr").filter(|&clear| clear < 1.0).map(|clear| 1.0 - clear))
        }
        _ if is_phong(source) => named("Opacity").or_else(|| {
            let clear = value_of(&source.fbx.transparency_color)?.xyz().element_sum() / 3.0;
            // Some write white and 1 for an opaque material, and none means a material to be invisible.
            Some(1.0 - clear * number_of(&source.fbx.transparency_factor)?).filter(|&opacity| opacity > 0.0)
        }),
        _ => share_of(&source.pbr.opacity),
    };
    opacity.unwrap_or(1.0).clamp(0.0, 1.0)
}

/// `seconds` are the names of the meshes' second sets of texture coordinates.
fn maps_of(
    material: &ufbx::Material,
    seconds: &HashSet<&str>,
    images: &mut Images,
    source: Source,
) -> Fallible<Vec<PlannedMap>> {
    // A layered or a procedural texture is taken as its first image.
    fn first<'a>(maps: &[&'a MaterialMap]) -> Option<&'a ufbx::Texture> {
        let texture = maps.iter().find_map(|map| map.texture.as_deref().filter(|_| map.texture_enabled))?;
        texture.file_textures.first().map(|file| &**file)
    }
    let (pbr, fbx) = (&material.pbr, &material.fbx);
    // Phong's own map of exponents has no agreed scale. Blender writes roughness there.
    let roughness = first(&[&pbr.roughness]).filter(|_| material.shader_type != ShaderType::FbxPhong);
    let is_glossiness = roughness.is_none();
    let textures = [
        first(&[&pbr.base_color, &fbx.diffuse_color]),
        first(&[&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor]),
        roughness.or(first(&[&pbr.glossiness])),
        first(&[&pbr.metalness]),
        first(&[&pbr.normal_map, &fbx.normal_map, &fbx.bump]),
        first(&[&pbr.emission_color]),
        first(&[&pbr.ambient_occlusion]),
    ];
    let mut found = [None; 7];
    for (found, texture) in found.iter_mut().zip(textures) {
        *found = texture.map_or(Ok(None), |texture| images.find(texture, source))?;
    }
    let [color, opacity, roughness, metalness, normal, glow, occlusion] = found;
    let recipes: [(_, _, Slot); 5] = [
        (color.or(opacity).map(|_| Recipe::Surface { color, opacity }), textures[0].or(textures[1]), |maps| {
            &mut maps.color
        }),
        (
            roughness.or(metalness).map(|_| Recipe::Finish { roughness, is_glossiness, metalness }),
            textures[2].or(textures[3]),
            |maps| &mut maps.metallic_roughness,
        ),
        (normal.map(Recipe::Normal), textures[4], |maps| &mut maps.normal),
        (glow.map(Recipe::Glow), textures[5], |maps| &mut maps.emissive),
        (occlusion.map(Recipe::Data), textures[6], |maps| &mut maps.occlusion),
    ];
    let mut maps = Vec::new();
    for (recipe, texture, slot) in recipes {
        let Some((recipe, texture)) = recipe.zip(texture) else { continue };
        let option = |name| texture.element.props.find_prop(name).map(|prop| prop.value_vec4);
        let is_clamped = texture.element.props.find_prop("clamp").is_some_and(|clamp| clamp.value_str == "on");
        let clamps = [texture.wrap_u, texture.wrap_v].map(|wrap| is_clamped || wrap == ufbx::WrapMode::Clamp);
        maps.push(PlannedMap {
            slot,
            used: images.plan(Use { recipe, clamps }, source)?,
            uv_set: if seconds.contains(&*texture.uv_set) { UvSet::Second } else { UvSet::First },
            transform: transform_of(texture),
            strength: option("bm")
                .map(|strength| strength.x as f32)
                .filter(|strength| strength.is_finite())
                .unwrap_or(1.0),
        });
    }
    Ok(maps)
}

/// FBX's placement of a texture, or MTL's `-s` and `-o`.
fn transform_of(texture: &ufbx::Texture) -> Affine2 {
    let option = |name| {
        texture.element.props.find_prop(name).map(|prop| Vec2::new(prop.value_vec4.x as f32, prop.value_vec4.y as f32))
    };
    let scale = option("s").map_or(Vec2::ONE, |scale| Vec2::select(scale.cmpeq(Vec2::ZERO), Vec2::ONE, scale));
    let mut own = Affine2::from_scale_angle_translation(scale, 0.0, option("o").unwrap_or_default());
    if texture.has_uv_transform {
        let whole = super::convert::affine(&texture.texture_to_uv);
        own = Affine2::from_cols(whole.x_axis.truncate(), whole.y_axis.truncate(), whole.translation.truncate());
    }
    // It is given for coordinates that run up the image.
    let flip = Affine2::from_mat2_translation(Mat2::from_diagonal(Vec2::new(1.0, -1.0)), Vec2::Y);
    Some(flip * own * flip).filter(Affine2::is_finite).unwrap_or_default()
}
