//! `KHR_materials_variants`: other materials for the same meshes.

use gltf::json::mesh::Primitive;
use serde::Deserialize;

use super::document::Document;
use super::extensions;
use crate::choice::choose;
use crate::error::Fallible;

const NAME: &str = "KHR_materials_variants";

pub(super) fn names<'a>(document: &'a Document) -> Vec<Option<&'a str>> {
    let own = document.root.extensions.as_ref().and_then(|extensions| extensions.others.get(NAME));
    let variants = own.and_then(|own| own["variants"].as_array()).into_iter().flatten();
    variants.map(|variant| variant["name"].as_str()).collect()
}

/// The number of the variant that is `wanted`. A refusal lists them.
pub(super) fn choose_in(document: &Document, wanted: Option<&str>) -> Fallible<Option<usize>> {
    wanted.map(|wanted| choose("variant", wanted, &names(document))).transpose()
}

/// The material that a variant gives a primitive in place of its own, if it does.
pub(super) fn material_of(primitive: &Primitive, variant: usize) -> Fallible<Option<usize>> {
    #[derive(Deserialize)]
    struct Mappings {
        mappings: Vec<Mapping>,
    }
    #[derive(Deserialize)]
    struct Mapping {
        material: u32,
        variants: Vec<usize>,
    }
    let found: Option<Mappings> = extensions::find(primitive.extensions.as_ref().map(|own| &own.others), NAME)?;
    let mut mappings = found.into_iter().flat_map(|found| found.mappings);
    Ok(mappings.find(|mapping| mapping.variants.contains(&variant)).map(|mapping| mapping.material as usize))
}
