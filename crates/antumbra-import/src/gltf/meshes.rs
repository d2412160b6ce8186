use std::collections::{BTreeSet, HashMap};

use antumbra_data::{Assets, Displacement, Influence, Mesh, Vertex};
use antumbra_world::MeshInstance;
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};
use gltf::json::Index;
use gltf::json::mesh::{Mode, MorphTarget, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use rayon::prelude::*;

use super::accessor::{self, Wanted};
use super::{Document, item, known, materials};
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
        primitives.extend(mesh.primitives.iter().map(|it| (index, it, it.material.map(|it| it.value()))));
    }
    let used_materials = primitives.iter().map(|&(.., material)| material).collect();
    let materials = materials::load(document, &used_materials, assets)?;
    let ids: HashMap<_, _> = used_materials.iter().map(|it| (it, assets.materials.add(materials[it].0))).collect();
    let read = |(index, primitive, material): &(usize, &Primitive, _)| {
        read(document, primitive, &materials[material]).map_err(|cause| format!("mesh {index}: {cause}"))
    };
    let meshes = primitives.par_iter().map(read).collect::<Vec<_>>().into_iter().collect::<Fallible<Vec<_>>>()?;
    if primitives.iter().any(|(_, primitive, _)| !has_triangles(primitive)) {
        tracing::warn!("{}: drawn without its points and lines", document.source.path.display());
    }
    let mut parts = HashMap::<_, Vec<_>>::new();
    for ((index, _, material), mesh) in primitives.iter().zip(meshes) {
        parts.entry(*index).or_default().extend(mesh.map(|it| MeshInstance::new(assets.meshes.add(it), ids[material])));
    }
    Ok(parts)
}

fn has_triangles(primitive: &Primitive) -> bool {
    matches!(primitive.mode, Valid(Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan))
}

/// `None` for a primitive that has no triangles to draw.
fn read(document: &Document, primitive: &Primitive, (material, uv_sets): &materials::Loaded) -> Fallible<Option<Mesh>> {
    let mode = known(primitive.mode, "mode")?;
    let find = |semantic| primitive.attributes.get(&Valid(semantic)).copied();
    let Some(positions) = find(Semantic::Positions).filter(|_| has_triangles(primitive)) else { return Ok(None) };
    let total = accessor::count(document, positions)?;
    let (triangles, picks) = topology(document, primitive, mode, total)?;
    let wanted = Wanted { of: total, picks: picks.as_deref() };
    let vertex = |position: Vec4| Vertex::new(position.xyz(), Vec3::ZERO, Vec2::ZERO);
    let mut vertices: Vec<_> = accessor::vectors(document, positions, wanted)?.into_iter().map(vertex).collect();
    let count = vertices.len();
    let values = |semantic| find(semantic).map(|index| accessor::vectors(document, index, wanted)).transpose();
    let mut attribute = |semantic: Semantic, set: fn(&mut Vertex, Vec4)| -> Fallible<bool> {
        let set_all = |values: Vec<_>| vertices.iter_mut().zip(values).for_each(|(vertex, value)| set(vertex, value));
        Ok(values(semantic)?.map(set_all).is_some())
    };
    // Exporters leave NaN in the normals and tangents of triangles that have no area. Zero stands for none.
    fn or_zero(value: Vec4) -> Vec4 {
        if value.is_finite() { value } else { Vec4::ZERO }
    }
    let has_normals = attribute(Semantic::Normals, |vertex, value| vertex.normal = or_zero(value).xyz())?;
    // glTF says to ignore tangents that come without normals.
    let has_tangents = has_normals && attribute(Semantic::Tangents, |vertex, value| vertex.tangent = or_zero(value))?;
    attribute(Semantic::TexCoords(uv_sets[0]), |vertex, value| vertex.uv = value.xy())?;
    attribute(Semantic::TexCoords(uv_sets[1]), |vertex, value| vertex.second_uv = value.xy())?;
    attribute(Semantic::Colors(0), |vertex, value| vertex.color = value)?;

    let mut sets = Vec::new();
    while let Some(set) =
        values(Semantic::Joints(sets.len() as u32))?.zip(values(Semantic::Weights(sets.len() as u32))?)
    {
        sets.push(set);
    }
    let mesh = Mesh::new(vertices, triangles).and_then(|it| it.with_skin(influences(&sets, count)));
    let mut mesh = mesh.map_err(|error| error.to_string())?;
    for target in primitive.targets.iter().flatten() {
        let displacements = displacements(document, target, wanted, count, has_normals)?;
        mesh = mesh.with_target(&displacements).map_err(|error| error.to_string())?;
    }
    Ok(Some(match material.maps.normal.or(material.maps.clearcoat_normal).filter(|_| !has_tangents) {
        Some(map) => mesh.with_tangents(|vertex| map.uv_of(vertex)),
        None => mesh,
    }))
}

/// Triangles, and which vertices they use if not all.
type Topology = (Vec<[u32; 3]>, Option<Vec<u32>>);

/// Exporters may give a thousand primitives the same million vertices, of which each uses few.
fn topology(document: &Document, primitive: &Primitive, mode: Mode, total: u64) -> Fallible<Topology> {
    let budget = document.source.budget;
    let corners = primitive.indices.map_or(Ok(total), |index| accessor::count(document, index))?;
    budget.triangles.spend(if mode == Mode::Triangles { corners / 3 } else { corners.saturating_sub(2) })?;
    let mut indices = primitive
        .indices
        .map_or_else(|| Ok((0..total as u32).collect()), |index| accessor::indices(document, index))?;
    if let Some(index) = indices.iter().find(|&&index| u64::from(index) >= total) {
        return Err(format!("a triangle uses vertex {index}, but there are only {total}"));
    }
    let picks = (corners < total).then(|| {
        let mut picks = indices.clone();
        picks.sort_unstable();
        picks.dedup();
        indices.iter_mut().for_each(|index| *index = picks.partition_point(|pick| pick < index) as u32);
        picks
    });
    budget.vertices.spend(picks.as_ref().map_or(total, |picks| picks.len() as u64))?;
    Ok((triangles(&indices, mode), picks))
}

/// From sets of four joints and their weights.
fn influences(sets: &[(Vec<Vec4>, Vec<Vec4>)], vertices: usize) -> Vec<Influence> {
    let of_vertex = |vertex: usize| {
        let four = move |(joints, weights): &(Vec<Vec4>, Vec<Vec4>)| {
            [0, 1, 2, 3].map(|lane| Influence { joint: joints[vertex][lane] as u16, weight: weights[vertex][lane] })
        };
        sets.iter().flat_map(four)
    };
    (0..vertices).flat_map(of_vertex).collect()
}

fn displacements(
    document: &Document,
    target: &MorphTarget,
    wanted: Wanted,
    count: usize,
    has_normals: bool,
) -> Fallible<Vec<Displacement>> {
    document.source.budget.numbers.spend(count as u64)?;
    let mut all = vec![Displacement::default(); count];
    let mut attribute = |index: Option<_>, part: fn(&mut Displacement) -> &mut Vec3| -> Fallible<()> {
        let values = index.map(|index| accessor::vectors(document, index, wanted)).transpose()?;
        all.iter_mut().zip(values.into_iter().flatten()).for_each(|(it, value)| *part(it) = value.xyz());
        Ok(())
    };
    attribute(target.positions, |it| &mut it.position)?;
    attribute(target.normals.filter(|_| has_normals), |it| &mut it.normal)?;
    attribute(target.tangents, |it| &mut it.tangent)?;
    Ok(all)
}

fn triangles(indices: &[u32], mode: Mode) -> Vec<[u32; 3]> {
    let windows = indices.windows(3);
    match mode {
        Mode::TriangleStrip => windows.enumerate().map(|(at, it)| [it[0], it[1 + at % 2], it[2 - at % 2]]).collect(),
        Mode::TriangleFan => windows.map(|it| [it[1], it[2], indices[0]]).collect(),
        _ => indices.as_chunks().0.to_vec(),
    }
}
