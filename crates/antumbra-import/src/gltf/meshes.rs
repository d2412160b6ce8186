use std::collections::{BTreeSet, HashMap};

use antumbra_data::{Assets, Mesh, Vertex};
use antumbra_world::MeshInstance;
use glam::{Vec2, Vec3, Vec4};
use gltf::json::Index;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use rayon::prelude::*;

use super::{Document, accessor, item, known, materials};
use crate::error::Fallible;

/// Loads the meshes that are `used`, and their materials. Returns each one's parts, by its index in the file.
pub(super) fn load(
    document: &Document,
    used: &BTreeSet<usize>,
    assets: &mut Assets,
) -> Fallible<HashMap<usize, Vec<MeshInstance>>> {
    let mut primitives = Vec::new();
    for &index in used {
        let mesh = item(&document.root.meshes, Index::new(index as u32), "mesh")?;
        primitives.extend(mesh.primitives.iter().map(|primitive| (index, primitive)));
    }
    let used_materials = primitives.iter().map(|(_, primitive)| primitive.material.map(|it| it.value())).collect();
    let read =
        |&(index, primitive): &(usize, _)| read(document, primitive).map_err(|cause| format!("mesh {index}: {cause}"));
    let (materials, meshes) = rayon::join(
        || materials::load(document, &used_materials, assets),
        || primitives.par_iter().map(read).collect::<Vec<_>>(),
    );
    let (materials, meshes) = (materials?, meshes.into_iter().collect::<Fallible<Vec<_>>>()?);
    if meshes.iter().any(Option::is_none) {
        tracing::warn!("{}: drawn without its points and lines", document.source.path.display());
    }
    let mut parts = HashMap::<_, Vec<_>>::new();
    for ((index, primitive), mesh) in primitives.into_iter().zip(meshes) {
        let material = materials[&primitive.material.map(|it| it.value())];
        parts.entry(index).or_default().extend(mesh.map(|mesh| MeshInstance::new(assets.meshes.add(mesh), material)));
    }
    Ok(parts)
}

/// `None` for a primitive that has no triangles to draw.
fn read(document: &Document, primitive: &Primitive) -> Fallible<Option<Mesh>> {
    let mode = known(primitive.mode, "mode")?;
    let positions = primitive.attributes.get(&Valid(Semantic::Positions));
    let (Some(&positions), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) = (positions, mode) else {
        return Ok(None);
    };
    let vertex = |position| Vertex::new(Vec4::from(position).truncate(), Vec3::ZERO, Vec2::ZERO);
    let mut vertices: Vec<_> = accessor::vectors(document, positions, [0.0; 4])?.into_iter().map(vertex).collect();
    let mut attribute = |semantic: Semantic, set: fn(&mut Vertex, Vec4)| {
        let Some(&index) = primitive.attributes.get(&Valid(semantic)) else { return Ok(false) };
        let values = accessor::vectors(document, index, [0.0, 0.0, 0.0, 1.0])?;
        if values.len() != vertices.len() {
            return Err(format!("accessor {index} has {} elements for {} vertices", values.len(), vertices.len()));
        }
        vertices.iter_mut().zip(values).for_each(|(vertex, value)| set(vertex, value.into()));
        Ok(true)
    };
    let has_normals = attribute(Semantic::Normals, |vertex, value| vertex.normal = value.truncate())?;
    // glTF says to ignore tangents that come without normals.
    let has_tangents = has_normals && attribute(Semantic::Tangents, |vertex, value| vertex.tangent = value)?;
    attribute(Semantic::TexCoords(0), |vertex, value| vertex.uv = Vec2::new(value.x, value.y))?;
    attribute(Semantic::Colors(0), |vertex, value| vertex.color = value)?;

    let indices = match primitive.indices {
        Some(index) => accessor::indices(document, index)?,
        None => (0..vertices.len() as u32).collect(),
    };
    let mesh = Mesh::new(vertices, triangles(&indices, mode)).map_err(|error| error.to_string())?;
    let material = primitive.material.and_then(|index| document.root.materials.get(index.value()));
    let needs_tangents = !has_tangents && material.is_some_and(|material| material.normal_texture.is_some());
    Ok(Some(if needs_tangents { mesh.with_tangents() } else { mesh }))
}

fn triangles(indices: &[u32], mode: Mode) -> Vec<[u32; 3]> {
    let windows = indices.windows(3);
    match mode {
        Mode::TriangleStrip => windows.enumerate().map(|(at, it)| [it[0], it[1 + at % 2], it[2 - at % 2]]).collect(),
        Mode::TriangleFan => windows.map(|it| [it[1], it[2], indices[0]]).collect(),
        _ => indices.as_chunks().0.to_vec(),
    }
}
