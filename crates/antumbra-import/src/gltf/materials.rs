use std::collections::{BTreeSet, HashMap};

use antumbra_data::{Alpha, Assets, ColorSpace, Filter, Map, Maps, Material, Sampler, Texture, UvSet, Wrap};
use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::texture::{MagFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use rayon::prelude::*;
use serde::Deserialize;

use super::document::read_uri;
use super::{Document, extensions, item, schema};
use crate::error::Fallible;
use crate::images::decode_image;

/// An image, a sampler, and whether it holds colours. Files often have many textures that are the same in these.
type Use = (u32, Option<u32>, bool);

/// A material, and the two `TEXCOORD`s that its vertices are to carry.
pub(super) type Loaded = (Material, [u32; 2]);

/// Makes the materials that are `used`, by their index in the file, and adds their textures. `None` is glTF's default.
pub(super) fn load(
    document: &Document,
    used: &BTreeSet<Option<usize>>,
    assets: &mut Assets,
) -> Fallible<HashMap<Option<usize>, Loaded>> {
    let default = schema::Material::default();
    let find = |index: &Option<usize>| {
        index.map_or(Ok(&default), |it| item(&document.materials, Index::new(it as u32), "material"))
    };
    let sources = used.iter().map(find).collect::<Fallible<Vec<_>>>()?;

    let maps = sources.iter().flat_map(|source| maps_of(source));
    let uses = maps.map(|(map, is_color, _)| use_of(document, map, is_color)).collect::<Fallible<BTreeSet<_>>>()?;
    let uses: Vec<_> = uses.into_iter().flatten().collect();
    let decode = |&used: &Use| read_texture(document, used).map_err(|cause| format!("image {}: {cause}", used.0));
    let mut textures = HashMap::new();
    for (used, texture) in uses.iter().zip(uses.par_iter().map(decode).collect::<Vec<_>>()) {
        textures.insert(*used, assets.textures.add(texture?));
    }

    let make = |(&index, source): (&Option<usize>, &schema::Material)| {
        let (mut material, mut uv_sets) = (factors_of(source), Vec::new());
        for (source, is_color, slot) in maps_of(source) {
            let Some(used) = use_of(document, source, is_color)? else { continue };
            uv_sets.extend(Some(source.uv_set()).filter(|set| !uv_sets.contains(set)));
            let Some(set) = uv_sets.iter().take(2).position(|&set| set == source.uv_set()) else { continue };
            let (mut map, transform) = (Map::new(textures[&used]), &source.extensions.transform);
            (map.uv_set, map.strength) = ([UvSet::First, UvSet::Second][set], source.strength.unwrap_or(1.0));
            // The turn is counter-clockwise, and v runs down.
            let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
            map.transform = Affine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into());
            *slot(&mut material.maps) = Some(map);
        }
        if uv_sets.len() > 2 {
            let (file, index) = (document.source.path.display(), index.unwrap_or_default());
            tracing::warn!("{file}: material {index} is drawn without the textures on its third set of coordinates");
        }
        Ok((index, (material, [0, 1].map(|at| uv_sets.get(at).copied().unwrap_or(at as u32)))))
    };
    used.iter().zip(sources).map(make).collect()
}

type Slot = fn(&mut Maps) -> &mut Option<Map>;

/// Each map, whether it holds colours, and where it belongs. The more important come first.
fn maps_of(it: &schema::Material) -> impl Iterator<Item = (&schema::Map, bool, Slot)> {
    let (pbr, schema::Extensions { clearcoat, specular, transmission, .. }) =
        (&it.pbr_metallic_roughness, &it.extensions);
    let all: [(_, _, Slot); 11] = [
        (&pbr.base_color_texture, true, |it| &mut it.color),
        (&it.normal_texture, false, |it| &mut it.normal),
        (&pbr.metallic_roughness_texture, false, |it| &mut it.metallic_roughness),
        (&it.emissive_texture, true, |it| &mut it.emissive),
        (&transmission.transmission_texture, false, |it| &mut it.transmission),
        (&it.occlusion_texture, false, |it| &mut it.occlusion),
        (&specular.specular_texture, false, |it| &mut it.specular),
        (&specular.specular_color_texture, true, |it| &mut it.specular_color),
        (&clearcoat.clearcoat_texture, false, |it| &mut it.clearcoat),
        (&clearcoat.clearcoat_roughness_texture, false, |it| &mut it.clearcoat_roughness),
        (&clearcoat.clearcoat_normal_texture, false, |it| &mut it.clearcoat_normal),
    ];
    all.into_iter().filter_map(|(map, is_color, slot)| Some((map.as_ref()?, is_color, slot)))
}

/// What glTF keeps from 0 to 1 is brought into that range.
fn factors_of(source: &schema::Material) -> Material {
    let (pbr, extensions, mut it) = (&source.pbr_metallic_roughness, &source.extensions, Material::default());
    let (share, positive) =
        (|number: f32| number.clamp(0.0, 1.0), |color: Vec3| color.clamp(Vec3::ZERO, Vec3::splat(1e18)));
    it.color = pbr.base_color_factor.map_or(Vec4::ONE, Vec4::from).map(share);
    it.metallic = pbr.metallic_factor.map_or(1.0, share);
    it.roughness = pbr.roughness_factor.map_or(1.0, share);
    it.emissive = positive(Vec3::from(source.emissive_factor) * extensions.emission.emissive_strength.unwrap_or(1.0));
    it.ior = extensions.refraction.ior.map_or(it.ior, |ior| ior.clamp(0.0, 1e6));
    it.specular = extensions.specular.specular_factor.map_or(1.0, share);
    it.specular_color = positive(extensions.specular.specular_color_factor.map_or(Vec3::ONE, Vec3::from));
    it.clearcoat = share(extensions.clearcoat.clearcoat_factor);
    it.clearcoat_roughness = share(extensions.clearcoat.clearcoat_roughness_factor);
    it.unlit = extensions.unlit.is_some();
    it.transmission = if it.unlit { 0.0 } else { share(extensions.transmission.transmission_factor) };
    let volume = &extensions.volume;
    it.thickness = volume.thickness_factor.clamp(0.0, 1e18);
    it.attenuation_color = volume.attenuation_color.map_or(Vec3::ONE, Vec3::from).map(share);
    it.attenuation_distance = volume.attenuation_distance.filter(|&metres| metres > 0.0).unwrap_or(f32::INFINITY);
    it.dispersion = extensions.dispersion.dispersion.clamp(0.0, 1e6);
    it.double_sided = source.double_sided;
    it.alpha = match source.alpha_mode.as_str() {
        "MASK" => Alpha::Cutout(source.alpha_cutoff.unwrap_or(0.5)),
        "BLEND" => Alpha::Blend,
        _ => Alpha::Opaque,
    };
    it
}

/// `None` for a texture whose only image is in an extension that we lack.
fn use_of(document: &Document, map: &schema::Map, is_color: bool) -> Fallible<Option<Use>> {
    #[derive(Deserialize)]
    struct Webp {
        source: u32,
    }
    let texture = item(&document.root.textures, map.index, "texture")?;
    let webp = extensions::find::<Webp>(texture.extensions.as_ref().map(|it| &it.others), "EXT_texture_webp")?;
    // The schema's stand-in for none.
    let image = webp.map(|it| it.source).or(Some(texture.source.value() as u32).filter(|&it| it != u32::MAX));
    Ok(image.map(|image| (image, texture.sampler.map(|it| it.value() as u32), is_color)))
}

fn read_texture(document: &Document, (image, sampler, is_color): Use) -> Fallible<Texture> {
    let image = item(&document.root.images, Index::new(image), "image")?;
    let color_space = if is_color { ColorSpace::Srgb } else { ColorSpace::Linear };
    let budget = document.source.budget;
    let mut texture = match (image.buffer_view, &image.uri) {
        (Some(view), _) => decode_image(document.view(view)?.0, color_space, budget)?,
        (None, Some(uri)) => decode_image(&read_uri(document.source, uri)?, color_space, budget)?,
        (None, None) => return Err("it has neither a URI nor a buffer view".to_owned()),
    };
    if let Some(sampler) = sampler {
        texture.sampler = sampler_of(item(&document.root.samplers, Index::new(sampler), "sampler")?);
    }
    Ok(texture)
}

fn sampler_of(source: &json::texture::Sampler) -> Sampler {
    let mut sampler = Sampler::default();
    sampler.wrap = [source.wrap_s, source.wrap_t].map(|wrap| match wrap {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    sampler.magnify =
        if source.mag_filter == Some(Valid(MagFilter::Nearest)) { Filter::Nearest } else { Filter::Linear };
    sampler
}
