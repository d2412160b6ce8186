//! Which images a material uses, and as what.

use antumbra_data::{Map, Maps};
use serde::Deserialize;

use super::document::Document;
use super::lookup::item;
use super::{extensions, schema};
use crate::error::Fallible;

pub(super) type Slot = fn(&mut Maps) -> &mut Option<Map>;

/// What an image is taken as.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Role {
    Data,
    Color,
    /// Glossiness in alpha, times a factor with these bits. It becomes roughness in green.
    Glossiness(u32),
}

/// What identifies a texture. Files often list many that agree in all three, and those are made once.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Use {
    pub(super) image: u32,
    pub(super) sampler: Option<usize>,
    pub(super) role: Role,
}

/// Each map, what its image is taken as, and where it belongs. Colour and transmission come first: they decide where
/// there is a surface, so they need the two sets of coordinates that a vertex holds.
pub(super) fn maps_of(source: &schema::Material) -> impl Iterator<Item = (&schema::Map, Role, Slot)> {
    let (pbr, schema::Extensions { clearcoat, specular, transmission, glossy, .. }) =
        (&source.pbr_metallic_roughness, &source.extensions);
    let schema::Extensions { sheen, iridescence, anisotropy, diffuse_transmission: leaf, .. } = &source.extensions;
    let (color, finish, finish_role, specular, tint) = match glossy {
        Some(glossy) => {
            let (both, role) = (&glossy.specular_glossiness_texture, Role::Glossiness(glossy.glossiness().to_bits()));
            (&glossy.diffuse_texture, both, role, &None, both)
        }
        None => {
            let (finish, tint) = (&pbr.metallic_roughness_texture, &specular.specular_color_texture);
            (&pbr.base_color_texture, finish, Role::Data, &specular.specular_texture, tint)
        }
    };
    let all: [(_, _, Slot); 18] = [
        (color, Role::Color, |maps| &mut maps.color),
        (&transmission.transmission_texture, Role::Data, |maps| &mut maps.transmission),
        (&source.normal_texture, Role::Data, |maps| &mut maps.normal),
        (finish, finish_role, |maps| &mut maps.metallic_roughness),
        (&source.emissive_texture, Role::Color, |maps| &mut maps.emissive),
        (&source.occlusion_texture, Role::Data, |maps| &mut maps.occlusion),
        (specular, Role::Data, |maps| &mut maps.specular),
        (tint, Role::Color, |maps| &mut maps.specular_color),
        (&clearcoat.clearcoat_texture, Role::Data, |maps| &mut maps.clearcoat),
        (&clearcoat.clearcoat_roughness_texture, Role::Data, |maps| &mut maps.clearcoat_roughness),
        (&clearcoat.clearcoat_normal_texture, Role::Data, |maps| &mut maps.clearcoat_normal),
        (&sheen.sheen_color_texture, Role::Color, |maps| &mut maps.sheen_color),
        (&sheen.sheen_roughness_texture, Role::Data, |maps| &mut maps.sheen_roughness),
        (&iridescence.iridescence_texture, Role::Data, |maps| &mut maps.iridescence),
        (&iridescence.iridescence_thickness_texture, Role::Data, |maps| &mut maps.iridescence_thickness),
        (&anisotropy.anisotropy_texture, Role::Data, |maps| &mut maps.anisotropy),
        (&leaf.diffuse_transmission_texture, Role::Data, |maps| &mut maps.diffuse_transmission),
        (&leaf.diffuse_transmission_color_texture, Role::Color, |maps| &mut maps.diffuse_transmission_color),
    ];
    all.into_iter().filter_map(|(map, role, slot)| Some((map.as_ref()?, role, slot)))
}

/// `None` for a texture whose only image is in an extension that we lack. Basis Universal loses detail, so a plain image
/// is taken before it.
pub(super) fn use_of(document: &Document, map: &schema::Map, role: Role) -> Fallible<Option<Use>> {
    #[derive(Deserialize)]
    struct Other {
        source: u32,
    }
    let texture = item(&document.root.textures, map.index, "texture")?;
    let other = |name| {
        let found = extensions::find::<Other>(texture.extensions.as_ref().map(|own| &own.others), name);
        found.map(|other| other.map(|other| other.source))
    };
    // The schema's stand-in for none.
    let plain = Some(texture.source.value() as u32).filter(|&image| image != u32::MAX);
    let image = other("EXT_texture_webp")?.or(plain).or(other(extensions::BASISU)?);
    Ok(image.map(|image| Use { image, sampler: texture.sampler.map(|index| index.value()), role }))
}
