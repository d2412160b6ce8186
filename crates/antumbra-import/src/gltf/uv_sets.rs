//! A material may name any number of sets of texture coordinates, and a vertex has room for two.

use std::collections::BTreeSet;

use antumbra_data::{Material, UvSet, Vertex};
use glam::{Affine2, Mat2, Vec2, Vec4Swizzles};
use gltf::json::mesh::Semantic;
use gltf::json::validation::Checked::Valid;

use super::materials::Loaded;
use super::primitive::Attributes;
use crate::error::Fallible;

/// Two sets are taken as one where they agree within this, which is a quarter of a texel at 8,192 a side.
const TOLERANCE: f32 = 1.0 / 32_768.0;

/// Gives the vertices the sets that the material needs most, and returns the material as it finds them there. Where it
/// needs more than two, a set that is a moved, turned or scaled copy of another becomes a transform of that.
pub(super) fn assign(attributes: &Attributes, loaded: &Loaded, vertices: &mut [Vertex]) -> Fallible<Material> {
    let (source, part, mut material) = (attributes.document.source, attributes.part, loaded.material);
    let set_of = |semantic: &_| if let Valid(Semantic::TexCoords(set)) = *semantic { Some(set) } else { None };
    let present: BTreeSet<_> = attributes.primitive.attributes.keys().filter_map(set_of).collect();
    let stand_in = |set: u32| if present.contains(&set) { set } else { present.first().copied().unwrap_or(0) };
    let read = |set: u32| -> Fallible<Vec<Vec2>> {
        Ok(attributes.optional(Semantic::TexCoords(set))?.into_iter().flatten().map(Vec4Swizzles::xy).collect())
    };
    let is_crowded = loaded.uv_sets.iter().map(|&(_, set)| stand_in(set)).collect::<BTreeSet<_>>().len() > 2;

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
        let mut found = carried.iter().position(|(own, _)| *own == set).map(|place| (place, None));
        if found.is_none() {
            let uvs = read(set)?;
            let mut bases = carried.iter().enumerate().filter(|_| is_crowded);
            found = bases.find_map(|(place, (_, base))| Some((place, Some(transform_between(base, &uvs)?))));
            if found.is_none() && carried.len() < 2 {
                found = Some((carried.len(), None));
                carried.push((set, uvs));
            }
        }
        match (slot(&mut material.maps), found) {
            (Some(map), Some((place, transform))) => {
                map.uv_set = [UvSet::First, UvSet::Second][place];
                map.transform = transform.map_or(map.transform, |transform| map.transform * transform);
            }
            (map, _) => {
                *map = None;
                source.notice(format!(
                    "{part} is drawn without the textures on TEXCOORD_{set}: it has room for two unlike sets"
                ));
            }
        }
    }
    // A scene file may give the mesh another material, so it keeps sets that its own has no use for.
    for set in carried.len() as u32..2 {
        carried.push((set, read(set)?));
    }
    vertices.iter_mut().zip(&carried[0].1).for_each(|(vertex, &uv)| vertex.uv = uv);
    vertices.iter_mut().zip(&carried[1].1).for_each(|(vertex, &uv)| vertex.second_uv = uv);
    Ok(material)
}

/// The affine map that takes each of `from` to its place in `to`, if there is one.
fn transform_between(from: &[Vec2], to: &[Vec2]) -> Option<Affine2> {
    let fits = |transform: &Affine2| {
        from.iter().zip(to).all(|(&from, &to)| transform.transform_point2(from).abs_diff_eq(to, TOLERANCE))
    };
    let (&origin, &image) = from.first().zip(to.first())?;
    // The widest triangle from the first point gives the best conditioned map.
    let widest = |size: &dyn Fn(Vec2) -> f32| {
        (0..from.len()).max_by(|&a, &b| size(from[a] - origin).total_cmp(&size(from[b] - origin)))
    };
    let far = widest(&Vec2::length_squared)?;
    let aside = widest(&|offset| offset.perp_dot(from[far] - origin).abs())?;
    let edges = |points: &[Vec2]| Mat2::from_cols(points[far] - points[0], points[aside] - points[0]);
    let linear = edges(to) * edges(from).inverse_or_zero();
    [Affine2::IDENTITY, Affine2::from_mat2_translation(linear, image - linear * origin)].into_iter().find(fits)
}
