//! Built-in meshes, with normals, texture coordinates and tangents. Each is centred on the origin.
//!
//! A texture wraps once around a shape that is turned about Y, and repeats every metre on the flat-faced ones.
//! A number of segments is brought within 3 to 4,096.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec4, vec2};

use crate::{InvalidMesh, Mesh, Vertex};

/// Neighbouring edges of a profile or an outline are shaded as one curve where they turn by less than 40°.
const CREASE_COSINE: f32 = 0.766;
const MOST_SEGMENTS: u32 = 4096;

/// A rectangle in the XZ plane, facing up. A texture starts at its −X, −Z corner.
///
/// # Errors
///
/// If a number is not finite.
pub fn plane(size: Vec2) -> Result<Mesh, InvalidMesh> {
    let vertices = [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X].map(|corner| {
        let at = (corner - 0.5) * size;
        flat(Vec3::new(at.x, 0.0, at.y), Vec3::Y, Vec3::X, corner * size)
    });
    Mesh::new(vertices.into(), vec![[0, 1, 2], [0, 2, 3]])
}

/// A box of full `size`.
///
/// # Errors
///
/// If a number is not finite.
pub fn cuboid(size: Vec3) -> Result<Mesh, InvalidMesh> {
    let (x, y) = (size.x / 2.0, size.y / 2.0);
    extrude(&[vec2(-x, -y), vec2(x, -y), vec2(x, y), vec2(-x, y)], size.z)
}

/// A sphere with `segments` around it, and half as many from pole to pole.
///
/// # Errors
///
/// If a number is not finite.
pub fn sphere(radius: f32, segments: u32) -> Result<Mesh, InvalidMesh> {
    let rings = (segments / 2).clamp(2, MOST_SEGMENTS / 2);
    let ring = |index: u32| {
        let v = 1.0 - index as f32 / rings as f32;
        let at_pole = index == 0 || index == rings;
        let normal = vec2(if at_pole { 0.0 } else { (v * PI).sin() }, (v * PI).cos());
        Ring { at: normal * radius, normal, v }
    };
    revolve(&(0..=rings).map(ring).collect::<Vec<_>>(), segments)
}

/// A ring of `radius` in the XZ plane, whose tube has the radius `tube` and half as many segments.
///
/// # Errors
///
/// If a number is not finite.
pub fn torus(radius: f32, tube: f32, segments: u32) -> Result<Mesh, InvalidMesh> {
    let rings = (segments / 2).clamp(3, MOST_SEGMENTS / 2);
    let ring = |index: u32| {
        let normal = -Vec2::from_angle((index % rings) as f32 / rings as f32 * TAU);
        Ring { at: vec2(radius, 0.0) + normal * tube, normal, v: 1.0 - index as f32 / rings as f32 }
    };
    revolve(&(0..=rings).map(ring).collect::<Vec<_>>(), segments)
}

/// A `profile` of (radius, height) points, turned about Y. Its outside is on the right, so list a vase bottom first.
///
/// # Errors
///
/// If a number is not finite.
pub fn lathe(profile: &[Vec2], segments: u32) -> Result<Mesh, InvalidMesh> {
    let edges = edges(profile, false);
    let length = edges.last().map_or(1.0, |edge| edge[1].along);
    let mut rings: Vec<_> = edges
        .as_flattened()
        .iter()
        .map(|end| Ring { at: end.at, normal: end.normal, v: 1.0 - end.along / length })
        .collect();
    rings.dedup();
    revolve(&rings, segments)
}

/// An `outline` in the XY plane, in either winding, given a full `depth` along Z.
///
/// # Errors
///
/// If a number is not finite, or the outline has under three points, encloses nothing, or crosses itself.
pub fn extrude(outline: &[Vec2], depth: f32) -> Result<Mesh, InvalidMesh> {
    let mut outline = outline.to_vec();
    outline.dedup();
    if outline.first() == outline.last() {
        outline.pop();
    }
    let area: f32 = outline.iter().zip(outline.iter().cycle().skip(1)).map(|(a, b)| a.perp_dot(*b)).sum();
    if area < 0.0 {
        outline.reverse();
    }
    let cap = clip_ears(&outline).filter(|cap| !cap.is_empty()).ok_or(InvalidMesh::Outline)?;

    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for side in [1.0, -1.0] {
        let first = vertices.len() as u32;
        let vertex =
            |at: &Vec2| flat(at.extend(side * depth / 2.0), Vec3::Z * side, Vec3::X * side, *at * vec2(side, -1.0));
        vertices.extend(outline.iter().map(vertex));
        triangles
            .extend(cap.iter().map(|&[a, b, c]| if side > 0.0 { [a, b, c] } else { [a, c, b] }.map(|i| first + i)));
    }
    for [from, to] in edges(&outline, true) {
        // Textures stand upright on the sides, and meet the caps' rows on upright ones.
        let rising = if to.at.y >= from.at.y { 1.0 } else { -1.0 };
        let upright = from.at.x == to.at.x;
        let first = vertices.len() as u32;
        for (end, z) in [(from, depth / 2.0), (from, -depth / 2.0), (to, -depth / 2.0), (to, depth / 2.0)] {
            let uv = vec2(-z * rising, if upright { -end.at.y } else { -end.along * rising });
            vertices.push(flat(end.at.extend(z), end.normal.extend(0.0), -Vec3::Z * rising, uv));
        }
        triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
    }
    Mesh::new(vertices, triangles)
}

fn flat(position: Vec3, normal: Vec3, tangent: Vec3, uv: Vec2) -> Vertex {
    Vertex { tangent: tangent.extend(1.0), ..Vertex::new(position, normal, uv) }
}

#[derive(PartialEq)]
struct Ring {
    at: Vec2,
    normal: Vec2,
    v: f32,
}

fn revolve(rings: &[Ring], segments: u32) -> Result<Mesh, InvalidMesh> {
    let segments = segments.clamp(3, MOST_SEGMENTS);
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for ring in rings {
        vertices.extend((0..=segments).map(|segment| {
            // The seam lies at −Z, and its two sides get the very same position.
            let (sin, cos) = ((segment % segments) as f32 / segments as f32 * TAU).sin_cos();
            let turn = |p: Vec2| Vec3::new(-sin * p.x, p.y, -cos * p.x);
            let uv = vec2(segment as f32 / segments as f32, ring.v);
            Vertex { tangent: Vec4::new(-cos, 0.0, sin, 1.0), ..Vertex::new(turn(ring.at), turn(ring.normal), uv) }
        }));
    }
    for (row, pair) in (0..).zip(rings.windows(2)).filter(|(_, pair)| pair[0].at != pair[1].at) {
        for below in (0..segments).map(|segment| row * (segments + 1) + segment) {
            let above = below + segments + 1;
            triangles.extend((pair[0].at.x != 0.0).then_some([below, below + 1, above + 1]));
            triangles.extend((pair[1].at.x != 0.0).then_some([below, above + 1, above]));
        }
    }
    Mesh::new(vertices, triangles)
}

#[derive(Clone, Copy)]
struct EdgeEnd {
    at: Vec2,
    normal: Vec2,
    along: f32,
}

/// Both ends of each edge of a line, with normals on its right that are shared where the line bends gently.
fn edges(points: &[Vec2], closed: bool) -> Vec<[EdgeEnd; 2]> {
    let ends = points.iter().skip(1).chain(points.first().filter(|_| closed));
    let lines: Vec<(Vec2, Vec2)> = points.iter().copied().zip(ends.copied()).filter(|(a, b)| a != b).collect();
    let count = lines.len();
    let normal = |index: usize| -(lines[index % count].1 - lines[index % count].0).perp().normalize_or_zero();
    let blend = |own: Vec2, other: Option<Vec2>| match other {
        Some(other) if own.dot(other) > CREASE_COSINE => (own + other).normalize(),
        _ => own,
    };
    let mut along = 0.0;
    let edge = |(index, &(from, to)): (usize, &(Vec2, Vec2))| {
        let before = (closed || index > 0).then(|| normal(index + count - 1));
        let after = (closed || index + 1 < count).then(|| normal(index + 1));
        let start = EdgeEnd { at: from, normal: blend(normal(index), before), along };
        along += from.distance(to);
        [start, EdgeEnd { at: to, normal: blend(normal(index), after), along }]
    };
    lines.iter().enumerate().map(edge).collect()
}

/// Fills a counter-clockwise polygon, or returns `None` if it crosses itself.
fn clip_ears(outline: &[Vec2]) -> Option<Vec<[u32; 3]>> {
    let turn = |a: Vec2, b: Vec2, c: Vec2| (b - a).perp_dot(c - a);
    let mut left: Vec<u32> = (0..outline.len() as u32).collect();
    let mut triangles = Vec::new();
    while left.len() >= 3 {
        let corner = |at: usize| [at + left.len() - 1, at, at + 1].map(|i| left[i % left.len()]);
        let is_ear = |&at: &usize| {
            let [a, b, c] = corner(at).map(|i| outline[i as usize]);
            let inside = |p: Vec2| turn(a, b, p) >= 0.0 && turn(b, c, p) >= 0.0 && turn(c, a, p) >= 0.0;
            turn(a, b, c) > 0.0
                && !left.iter().map(|&i| outline[i as usize]).any(|p| ![a, b, c].contains(&p) && inside(p))
        };
        let ear = (0..left.len()).find(is_ear)?;
        triangles.push(corner(ear));
        left.remove(ear);
    }
    Some(triangles)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn solids() -> [(Mesh, f32); 5] {
        let ell = [(0, 0), (0, 2), (1, 2), (1, 1), (2, 1), (2, 0)].map(|(x, y)| vec2(x as f32, y as f32));
        let can = [vec2(0.0, 0.0), vec2(1.0, 0.0), vec2(1.0, 2.0), vec2(0.0, 2.0)];
        [
            (cuboid(Vec3::new(1.0, 2.0, 3.0)).unwrap(), 6.0),
            (extrude(&ell, 2.0).unwrap(), 6.0),
            (sphere(1.0, 128).unwrap(), 4.0 / 3.0 * PI),
            (torus(2.0, 0.5, 128).unwrap(), PI * PI),
            (lathe(&can, 128).unwrap(), TAU),
        ]
    }

    fn corners(mesh: &Mesh) -> impl Iterator<Item = [Vertex; 3]> {
        mesh.triangles().iter().map(|triangle| triangle.map(|index| mesh.vertices()[index as usize]))
    }

    #[test]
    fn solids_are_closed_and_face_outward() {
        for (mesh, volume) in solids() {
            let found: f32 = corners(&mesh).map(|[a, b, c]| a.position.dot(b.position.cross(c.position)) / 6.0).sum();
            assert!((found / volume - 1.0).abs() < 0.005, "{found} against {volume}");
        }
    }

    #[test]
    fn the_shapes_tangents_agree_with_mikktspace() {
        for mesh in solids().map(|solid| solid.0).into_iter().chain([plane(Vec2::ONE).unwrap()]) {
            for (own, made) in corners(&mesh).flatten().zip(corners(&mesh.clone().with_tangents(|it| it.uv)).flatten())
            {
                assert_eq!(own.tangent.w, made.tangent.w);
                assert!(own.tangent.truncate().dot(made.tangent.truncate()) > 0.99, "{own:?} against {made:?}");
            }
        }
    }

    #[test]
    fn any_number_of_segments_makes_a_mesh() {
        let triangles = |segments| lathe(&[Vec2::X, Vec2::Y], segments).unwrap().triangles().len();
        assert_eq!([0, u32::MAX].map(triangles), [3, 4096]);
    }

    #[test]
    fn an_outline_that_crosses_itself_or_has_no_area_is_refused() {
        assert_eq!(extrude(&[Vec2::ZERO, Vec2::ONE, Vec2::X, Vec2::Y], 1.0), Err(InvalidMesh::Outline));
        assert_eq!(extrude(&[Vec2::ZERO, Vec2::X], 1.0), Err(InvalidMesh::Outline));
    }
}
