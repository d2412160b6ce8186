//! Points and lines, as small solids. Being triangles, they are lit, shadowed and traced like any mesh.

use std::collections::HashMap;
use std::f32::consts::TAU;

use antumbra_data::{Aabb, Assets, MeshId};
use glam::{DAffine3, DVec3, Vec3, Vec4, vec3};

use crate::error::Fallible;
use crate::files::Source;
use crate::framing::objects::corners_of;
use crate::geometry::{Geometry, Topology};
use crate::model::Model;

/// Radii, as shares of the model's diagonal. A line is about two pixels wide in a framed picture 720 high.
const LINE_RADIUS: f64 = 1.0 / 500.0;
const POINT_RADII: [f64; 2] = [1.0 / 1500.0, 1.0 / 100.0];
/// n points on a surface lie about diagonal / √n apart. A radius of this share of that nearly closes the gaps.
const POINT_SPACINGS: f64 = 0.6;
/// More points than this are tetrahedra, and fewer are octahedra.
const MOST_ROUND_POINTS: usize = 100_000;
/// More are thinned to about this many, which is as many as a picture has pixels to show.
const MOST_POINTS: usize = 750_000;

/// The directions to a solid's corners, and its faces.
type Solid = (&'static [Vec3], &'static [[u32; 3]]);

const OCTAHEDRON: Solid = (
    &[Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z],
    &[[0, 1, 2], [1, 3, 2], [3, 4, 2], [4, 0, 2], [1, 0, 5], [3, 1, 5], [4, 3, 5], [0, 4, 5]],
);
/// With these corners it covers about as much as the octahedron does.
const TETRAHEDRON: Solid = (
    &[vec3(0.8, 0.8, 0.8), vec3(0.8, -0.8, -0.8), vec3(-0.8, 0.8, -0.8), vec3(-0.8, -0.8, 0.8)],
    &[[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]],
);
/// The faces of a closed prism, whose ends are the corners 0 to 2 and 3 to 5.
const PRISM: [[u32; 3]; 8] = [[0, 1, 4], [0, 4, 3], [1, 2, 5], [1, 5, 4], [2, 0, 3], [2, 3, 5], [0, 2, 1], [3, 4, 5]];

/// Fills in the meshes of the model's points and lines. All are sized from the whole model, so that they look alike.
pub(crate) fn make(model: &mut Model, assets: &mut Assets, source: Source) -> Fallible<()> {
    let thin = std::mem::take(&mut model.thin);
    if thin.is_empty() {
        return Ok(());
    }
    let (diagonal, scales) = measure(model, &thin, assets);
    let clouds = thin.iter().filter(|(_, geometry)| geometry.topology == Topology::Points);
    let points: usize = clouds.map(|(_, geometry)| geometry.indices.len()).sum();
    if points > MOST_POINTS {
        source.notice(format!("drawn with about {MOST_POINTS} of its {points} points"));
    }
    let point_radius = (POINT_SPACINGS / (points.min(MOST_POINTS) as f64).sqrt()).clamp(POINT_RADII[0], POINT_RADII[1]);
    for (mesh, mut geometry) in thin {
        let scale = scales.get(&mesh).copied().filter(|&scale| scale > 0.0).unwrap_or(1.0);
        let radius = |share: f64| (share * diagonal / scale).min(1e30) as f32;
        if geometry.topology == Topology::Points {
            thin_out(&mut geometry.indices, MOST_POINTS as f64 / points as f64);
            let (corners, faces) = if points > MOST_ROUND_POINTS { TETRAHEDRON } else { OCTAHEDRON };
            let corner = |_: &[Vec3], corner: usize| (0, corners[corner]);
            inflate(&mut geometry, radius(point_radius), (corners.len(), faces), corner, source)?;
        } else {
            inflate(&mut geometry, radius(LINE_RADIUS), (6, &PRISM), prism_corner, source)?;
        }
        assets.meshes.replace(mesh, geometry.into_mesh()?);
    }
    Ok(())
}

/// The diagonal of the model at rest, and the most that each of its thin meshes is scaled by.
fn measure(model: &Model, thin: &[(MeshId, Geometry)], assets: &Assets) -> (f64, HashMap<MeshId, f64>) {
    let boxes: HashMap<_, _> = thin.iter().map(|(mesh, geometry)| (*mesh, bulk_of(geometry))).collect();
    let (mut worlds, mut scales) = (Vec::<DAffine3>::new(), HashMap::<_, f64>::new());
    let (mut min, mut max) = (DVec3::MAX, DVec3::MIN);
    for node in &model.nodes {
        let world = node.parent.map_or(DAffine3::IDENTITY, |parent| worlds[parent]) * node.transform.affine();
        worlds.push(world);
        let copies = node.copies.iter().flatten().map(|copy| world * copy.affine());
        for place in copies.chain(node.copies.is_none().then_some(world)) {
            for mesh in node.parts.iter().map(|part| part.mesh) {
                let bounds = boxes.get(&mesh).copied().or_else(|| Some(assets.meshes.get(mesh)?.bounds()));
                for corner in bounds.into_iter().flat_map(|bounds| corners_of(bounds, place)) {
                    (min, max) = (min.min(corner), max.max(corner));
                }
                let scale = scales.entry(mesh).or_default();
                *scale = (0..3).map(|axis| place.matrix3.col(axis).length()).fold(*scale, f64::max);
            }
        }
    }
    (Some(min.distance(max)).filter(|diagonal| diagonal.is_normal()).unwrap_or(1.0), scales)
}

/// The box around it, without the outermost hundredth of a cloud's points: scans have strays.
fn bulk_of(geometry: &Geometry) -> Aabb {
    let positions = geometry.indices.iter().map(|&index| geometry.vertices[index as usize].position);
    if geometry.topology != Topology::Points {
        return Aabb::around(positions);
    }
    let ends = [0, 1, 2].map(|axis| {
        let mut along: Vec<_> = positions.clone().map(|position| position[axis]).collect();
        let ranks = [along.len() / 100, along.len() - 1 - along.len() / 100];
        ranks.map(|rank| *along.select_nth_unstable_by(rank, f32::total_cmp).1)
    });
    Aabb { min: ends.map(|[min, _]| min).into(), max: ends.map(|[_, max]| max).into() }
}

/// Keeps this share of the points. Steps of the golden ratio fall evenly, and form no stripes with a scanner's rows.
fn thin_out(points: &mut Vec<u32>, share: f64) {
    let mut steps = (0_u32..).map(|step| (f64::from(step) * std::f64::consts::GOLDEN_RATIO).fract());
    points.retain(|_| steps.next().is_some_and(|step| step < share));
}

/// Which of a line's ends a corner of its prism is at, and the direction to it from there.
fn prism_corner(ends: &[Vec3], corner: usize) -> (usize, Vec3) {
    let along = (ends[1] - ends[0]).normalize_or(Vec3::Z);
    let (across, (sine, cosine)) = (along.any_orthonormal_vector(), ((corner % 3) as f32 * TAU / 3.0).sin_cos());
    (corner / 3, across * cosine + along.cross(across) * sine)
}

/// Puts a solid of so many `corners` and these `faces` in place of each point or line.
fn inflate(
    geometry: &mut Geometry,
    radius: f32,
    (corners, faces): (usize, &[[u32; 3]]),
    corner_of: impl Fn(&[Vec3], usize) -> (usize, Vec3),
    source: Source,
) -> Fallible<()> {
    let items = geometry.indices.chunks_exact(geometry.topology.corners());
    source.budget.vertices.spend((items.len() * corners) as u64)?;
    source.budget.triangles.spend((items.len() * faces.len()) as u64)?;
    let (mut vertices, mut origins, mut indices) = (Vec::with_capacity(items.len() * corners), Vec::new(), Vec::new());
    for item in items {
        let ends = [item[0], item[item.len() - 1]].map(|index| geometry.vertices[index as usize].position);
        indices.extend(faces.as_flattened().iter().map(|corner| vertices.len() as u32 + corner));
        for (end, outward) in (0..corners).map(|corner| corner_of(&ends, corner)) {
            let mut vertex = geometry.vertices[item[end] as usize];
            vertex.position += outward * radius;
            (vertex.normal, vertex.tangent) = (outward.normalize(), Vec4::ZERO);
            vertices.push(vertex);
            origins.push(item[end]);
        }
    }
    geometry.rig_as(geometry.vertices.len(), origins.iter().copied());
    (geometry.topology, geometry.vertices, geometry.indices) = (Topology::Triangles, vertices, indices);
    Ok(())
}
