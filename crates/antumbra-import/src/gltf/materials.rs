use std::collections::{BTreeSet, HashMap};

use antumbra_data::{Alpha, Assets, ColorSpace, Filter, Material, MaterialId, Sampler, Texture, Wrap};
use gltf::json::material::AlphaMode;
use gltf::json::texture::{MagFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use rayon::prelude::*;

use super::document::read_uri;
use super::{Document, item};
use crate::error::Fallible;
use crate::files::decode_image;

/// A texture of the file, and whether it holds colours.
type Use = (u32, bool);

/// Loads the materials that are `used`, by their index in the file. `None` is glTF's default material.
pub(super) fn load(
    document: &Document,
    used: &BTreeSet<Option<usize>>,
    assets: &mut Assets,
) -> Fallible<HashMap<Option<usize>, MaterialId>> {
    let default = json::Material::default();
    let find = |index: &Option<usize>| {
        index.map_or(Ok(&default), |it| item(&document.root.materials, Index::new(it as u32), "material"))
    };
    let materials = used.iter().map(find).collect::<Fallible<Vec<_>>>()?;
    let file = document.source.path.display();
    if materials.iter().any(|material| material.alpha_mode == Valid(AlphaMode::Blend)) {
        tracing::warn!("{file}: blended materials are drawn as cut-outs");
    }
    if materials.iter().flat_map(|material| textures_of(material)).flatten().any(|(_, uv_set)| uv_set > 0) {
        tracing::warn!("{file}: drawn without the textures that use a second set of coordinates");
    }

    let uses_of =
        |material| textures_of(material).map(|it| it.filter(|(_, uv_set)| *uv_set == 0).map(|(used, _)| used));
    let uses: BTreeSet<Use> = materials.iter().flat_map(|material| uses_of(material)).flatten().collect();
    let decode = |&used: &Use| read_texture(document, used).map_err(|cause| format!("texture {}: {cause}", used.0));
    let decoded: Vec<_> = uses.par_iter().map(decode).collect();
    let mut textures = HashMap::new();
    for (used, texture) in uses.into_iter().zip(decoded) {
        textures.insert(used, assets.textures.add(texture?));
    }

    let add = |source| {
        let mut it = factors_of(source);
        [
            it.color_texture,
            it.emissive_texture,
            it.metallic_roughness_texture,
            it.normal_texture,
            it.occlusion_texture,
        ] = uses_of(source).map(|used| Some(textures[&used?]));
        assets.materials.add(it)
    };
    Ok(used.iter().copied().zip(materials.into_iter().map(add)).collect())
}

/// Colour, emissive, metallic-roughness, normal and occlusion, each with its set of coordinates.
fn textures_of(material: &json::Material) -> [Option<(Use, u32)>; 5] {
    let used = |index: Index<json::Texture>, uv_set, is_color| ((index.value() as u32, is_color), uv_set);
    let pbr = &material.pbr_metallic_roughness;
    [
        pbr.base_color_texture.as_ref().map(|it| used(it.index, it.tex_coord, true)),
        material.emissive_texture.as_ref().map(|it| used(it.index, it.tex_coord, true)),
        pbr.metallic_roughness_texture.as_ref().map(|it| used(it.index, it.tex_coord, false)),
        material.normal_texture.as_ref().map(|it| used(it.index, it.tex_coord, false)),
        material.occlusion_texture.as_ref().map(|it| used(it.index, it.tex_coord, false)),
    ]
}

fn factors_of(source: &json::Material) -> Material {
    let pbr = &source.pbr_metallic_roughness;
    let mut material = Material::default();
    material.color = pbr.base_color_factor.0.into();
    material.metallic = pbr.metallic_factor.0;
    material.roughness = pbr.roughness_factor.0;
    material.emissive = source.emissive_factor.0.into();
    material.normal_scale = source.normal_texture.as_ref().map_or(1.0, |it| it.scale);
    material.occlusion_strength = source.occlusion_texture.as_ref().map_or(1.0, |it| it.strength.0);
    material.double_sided = source.double_sided;
    material.alpha = match source.alpha_mode {
        Valid(AlphaMode::Mask) => Alpha::Cutout(source.alpha_cutoff.map_or(0.5, |it| it.0)),
        Valid(AlphaMode::Blend) => Alpha::Cutout(0.5),
        _ => Alpha::Opaque,
    };
    material
}

fn read_texture(document: &Document, (index, is_color): Use) -> Fallible<Texture> {
    let root = &document.root;
    let source = item(&root.textures, Index::new(index), "texture")?;
    let image = item(&root.images, source.source, "image")?;
    let color_space = if is_color { ColorSpace::Srgb } else { ColorSpace::Linear };
    let mut texture = match (image.buffer_view, &image.uri) {
        (Some(view), _) => decode_image(document.view(view)?.0, color_space)?,
        (None, Some(uri)) => decode_image(&read_uri(document.source, uri)?, color_space)?,
        (None, None) => return Err("its image has neither a URI nor a buffer view".to_owned()),
    };
    if let Some(sampler) = source.sampler {
        texture.sampler = sampler_of(item(&root.samplers, sampler, "sampler")?);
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
