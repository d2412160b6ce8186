//! A material may name any number of sets of texture coordinates, and a vertex has room for two.

use std::collections::BTreeSet;

use antumbra_data::{Material, UvSet, Vertex};
use glam::{Vec2, Vec4Swizzles};
use gltf::json::mesh::Semantic;
use gltf::json::validation::Checked::Valid;

use super::materials::Loaded;
use super::primitive::Attributes;
use crate::error::Fallible;

/// Gives the vertices the two sets that the material needs most. Returns the material, with each map's `uv_set` filled
/// in, and any further sets that it needs.
pub(super) fn assign(
    attributes: &Attributes,
    loaded: &Loaded,
    vertices: &mut [Vertex],
) -> Fallible<(Material, Vec<Vec<Vec2>>)> {
    let (source, part, mut material) = (attributes.document.source, attributes.part, loaded.material);
    let set_of = |semantic: &_| if let Valid(Semantic::TexCoords(set)) = *semantic { Some(set) } else { None };
    let present: BTreeSet<_> = attributes.primitive.attributes.keys().filter_map(set_of).collect();
    let stand_in = |set: u32| if present.contains(&set) { set } else { present.first().copied().unwrap_or(0) };
    let read = |set: u32| -> Fallible<Vec<Vec2>> {
        Ok(attributes.optional(Semantic::TexCoords(set))?.into_iter().flatten().map(Vec4Swizzles::xy).collect())
    };

    let mut carried = Vec::<(u32, Vec<Vec2>)>::new();
    for &(slot, wanted) in &loaded.uv_sets {
        let set = stand_in(wanted);
        if !present.contains(&wanted) {
            let remedy = match present.is_empty() {
                true => "it takes the colour of the texture's corner".to_owned(),
                false => format!("TEXCOORD_{set} is used instead"),
            };
            source.flaw(format!("{part}: TEXCOORD_{wanted} is absent, and its material needs that"), remedy);
        }
        let place = carried.iter().position(|(own, _)| *own == set).unwrap_or(carried.len());
        if place == carried.len() {
            carried.push((set, read(set)?));
        }
        if let Some(map) = slot(&mut material.maps) {
            map.uv_set = if place == 1 { UvSet::Second } else { UvSet::First };
            map.extra_uv_set = place.checked_sub(2).map(|extra| extra as u8);
        }
    }
    // A scene file may give the mesh another material, so it keeps sets that its own has no use for.
    for set in carried.len() as u32..2 {
        carried.push((set, read(set)?));
    }
    vertices.iter_mut().zip(&carried[0].1).for_each(|(vertex, &uv)| vertex.uv = uv);
    vertices.iter_mut().zip(&carried[1].1).for_each(|(vertex, &uv)| vertex.second_uv = uv);
    let whole = |(_, uvs): (u32, Vec<Vec2>)| {
        let finite = uvs.into_iter().map(|uv| Vec2::select(uv.is_finite_mask(), uv, Vec2::ZERO));
        finite.chain(std::iter::repeat(Vec2::ZERO)).take(vertices.len()).collect()
    };
    Ok((material, carried.into_iter().skip(2).map(whole).collect()))
}
