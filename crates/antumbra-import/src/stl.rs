//! STL files, binary or text: bare triangles, with no units and no materials.

use antumbra_data::Vertex;
use glam::{Vec2, Vec3};

use crate::error::Fallible;
use crate::files::{Source, lossy_text_of};
use crate::geometry::Geometry;
use crate::geometry::normals::places;
use crate::model::{Model, Surveyed, plain_material};

/// A binary file has 80 bytes of comment, the number of its triangles, and then this many bytes for each.
const HEADER: usize = 84;
const TRIANGLE: usize = 50;

pub(crate) fn survey(source: Source) -> Fallible<Surveyed> {
    let bytes = source.bytes()?;
    let (bytes, triangles) = if is_binary(&bytes) { tidy_binary(bytes, source) } else { tidy_text(&bytes)? };
    source.budget.triangles.spend(triangles)?;
    Ok(Box::new(move |assets| {
        let solids = mesh_loader::stl::from_slice(&bytes).map_err(|error| format!("not a valid STL file: {error}"))?;
        drop(bytes);
        let corners: Vec<_> = solids.meshes.into_iter().flat_map(|solid| solid.vertices).map(Vec3::from).collect();
        // Each triangle has corners of its own, and a normal that its winding already gives.
        let indices = places(corners.len(), |index| corners[index]);
        let count = indices.iter().max().map_or(0, |&last| last as usize + 1);
        source.budget.vertices.spend(count as u64)?;
        let mut vertices = vec![Vertex::new(Vec3::ZERO, Vec3::ZERO, Vec2::ZERO); count];
        indices.iter().zip(corners).for_each(|(&index, corner)| vertices[index as usize].position = corner);

        let mut geometry = Geometry { vertices, indices, ..Geometry::default() };
        geometry.mend("its mesh", source);
        geometry.make_missing_normals(source.budget)?;
        let (mut model, material) = (Model::default(), assets.materials.add(plain_material(false)));
        let part = geometry.finish(None, true)?.map(|finished| finished.add(material, &mut model.thin, assets));
        Ok(model.with_only(Vec::from_iter(part.transpose()?), glam::DVec3::ZERO))
    }))
}

fn declared_count(bytes: &[u8]) -> Option<u64> {
    Some(u32::from_le_bytes(*bytes.get(HEADER - 4..)?.first_chunk()?).into())
}

/// Binary files too may start with `solid`, so they are known by a length that matches their count. Otherwise a file
/// is text if its start has no NUL, or says `facet normal`.
fn is_binary(bytes: &[u8]) -> bool {
    let Some(count) = declared_count(bytes) else { return false };
    let start = &bytes[..bytes.len().min(4096)];
    let is_text = || !start.contains(&0) || lossy_text_of(start).to_lowercase().contains("facet normal");
    bytes.len() as u64 == HEADER as u64 + count * TRIANGLE as u64 || !is_text()
}

/// Whole triangles under an empty comment, and how many. Some writers leave the count at 0.
fn tidy_binary(mut bytes: Vec<u8>, source: Source) -> (Vec<u8>, u64) {
    let (declared, held) = (declared_count(&bytes).unwrap_or(0), ((bytes.len() - HEADER) / TRIANGLE) as u64);
    if declared > held {
        source.flaw(format!("it has {held} of its {declared} triangles; is it cut short?"), "those are drawn");
    }
    let count = if declared == 0 { held } else { declared.min(held) };
    bytes.truncate(HEADER + count as usize * TRIANGLE);
    bytes[..HEADER].fill(0);
    (bytes, count)
}

/// The same lines in lower case, without the solids' names, which may be in any encoding. It also counts the triangles.
fn tidy_text(bytes: &[u8]) -> Fallible<(Vec<u8>, u64)> {
    let mut text = lossy_text_of(bytes).into_owned();
    text.make_ascii_lowercase();
    if !text.trim_start().starts_with("solid") {
        return Err("not a valid STL file: it is not binary, and does not start with `solid`".to_owned());
    }
    let mut tidy = Vec::with_capacity(text.len());
    for line in text.lines().flat_map(|line| line.split('\r')).map(str::trim) {
        let unnamed = ["solid ", "endsolid "].into_iter().find(|word| line.starts_with(word.trim_end()));
        tidy.extend(unnamed.unwrap_or(line).bytes().chain([b'\n']));
    }
    Ok((tidy, text.matches("endfacet").count() as u64))
}
