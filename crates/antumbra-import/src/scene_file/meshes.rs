//! A scene's built-in meshes.

use std::f32::consts::PI;

use antumbra_data::{Mesh, Vertex, shapes};
use glam::{Vec2, Vec3, vec2};

use super::format::{Mesh as Described, Positive};
use crate::budget::Budget;
use crate::error::Fallible;

/// The most points in a profile or an outline. Filling an outline takes time with their square.
const MOST_POINTS: usize = 4096;

/// Counts a mesh against the limits without making it. Returns the vertices and the triangles that it spent, which are
/// exact for the round shapes, and otherwise no more than it has.
pub(super) fn survey(described: &Described, budget: &Budget) -> Fallible<[u64; 2]> {
    let size = match described {
        Described::Sphere { segments, .. } | Described::Torus { segments, .. } => {
            let is_sphere = matches!(described, Described::Sphere { .. });
            let (around, rings) = (u64::from(segments.0), u64::from(segments.0 / 2).max(if is_sphere { 2 } else { 3 }));
            [(around + 1) * (rings + 1), 2 * around * (rings - u64::from(is_sphere))]
        }
        // Their rings do not depend on their segments, so the coarsest form tells how many there are.
        Described::Cylinder { segments, .. } | Described::Cone { segments, .. } | Described::Lathe { segments, .. } => {
            let ([vertices, triangles], around) = (size_of(&shape(described, Some(3))?), u64::from(segments.0));
            [vertices / 4 * (around + 1), triangles / 3 * around]
        }
        Described::Arch { segments, .. } => [4, 4].map(|each| each * u64::from(segments.0)),
        // These are no larger than their own text.
        Described::Plane { .. } | Described::Box { .. } | Described::Extrude { .. } | Described::Triangles { .. } => {
            [0; 2]
        }
    };
    spend(size, budget).map(|()| size)
}

/// `spent` is what [`survey`] returned.
pub(super) fn make(described: &Described, spent: [u64; 2], budget: &Budget) -> Fallible<Mesh> {
    let mesh = shape(described, None)?;
    spend([0, 1].map(|kind| size_of(&mesh)[kind].saturating_sub(spent[kind])), budget).map(|()| mesh)
}

fn size_of(mesh: &Mesh) -> [u64; 2] {
    [mesh.vertices().len() as u64, mesh.triangles().len() as u64]
}

fn spend([vertices, triangles]: [u64; 2], budget: &Budget) -> Fallible<()> {
    budget.vertices.spend(vertices).and_then(|()| budget.triangles.spend(triangles))
}

/// `around` stands in for the segments of a shape that is turned from a profile.
fn shape(described: &Described, around: Option<u32>) -> Fallible<Mesh> {
    let length = |value: &Positive| value.0 as f32;
    let points = |points: Vec<(f64, f64)>| match points.len() {
        2..=MOST_POINTS => Ok(points.into_iter().map(|(x, y)| vec2(x as f32, y as f32)).collect::<Vec<_>>()),
        count => Err(format!("a profile or an outline has from 2 to {MOST_POINTS} points, not {count}")),
    };
    let made = match described {
        Described::Plane { size } => shapes::plane(vec2(length(&size.0), length(&size.1))),
        Described::Box { size } => shapes::cuboid(Vec3::new(length(&size.0), length(&size.1), length(&size.2))),
        Described::Sphere { radius, segments } => shapes::sphere(length(radius), segments.0),
        Described::Cylinder { radius, height, segments } => {
            let (r, y) = (length(radius), length(height) / 2.0);
            shapes::lathe(&[vec2(0.0, -y), vec2(r, -y), vec2(r, y), vec2(0.0, y)], around.unwrap_or(segments.0))
        }
        Described::Cone { radius, height, segments } => {
            let (r, y) = (length(radius), length(height) / 2.0);
            shapes::lathe(&[vec2(0.0, -y), vec2(r, -y), vec2(0.0, y)], around.unwrap_or(segments.0))
        }
        Described::Torus { radius, tube, segments } => shapes::torus(length(radius), length(tube), segments.0),
        Described::Lathe { profile, segments } => {
            shapes::lathe(&points(profile.iter().map(|(x, y)| (x.0, y.0)).collect())?, around.unwrap_or(segments.0))
        }
        Described::Extrude { outline, depth } => {
            shapes::extrude(&points(outline.iter().map(|(x, y)| (x.0, y.0)).collect())?, length(depth))
        }
        Described::Arch { size, opening, segments } => {
            let (wall, opening) =
                (vec2(length(&size.0), length(&size.1)), vec2(length(&opening.0), length(&opening.1)));
            shapes::extrude(&arch(wall, opening, segments.0)?, length(&size.2))
        }
        Described::Triangles { points, faces } => {
            let vertex = |point: Vec3| Vertex::new(point, Vec3::ZERO, vec2(point.x, point.z));
            Mesh::new(
                points.iter().map(|it| vertex(it.0.as_vec3())).collect(),
                faces.iter().map(|&it| it.into()).collect(),
            )
        }
    };
    made.map_err(|error| error.to_string())
}

/// A wall that stands on y = 0, around an opening with a round top.
fn arch(wall: Vec2, opening: Vec2, segments: u32) -> Fallible<Vec<Vec2>> {
    let (half, radius) = (wall.x / 2.0, opening.x / 2.0);
    if opening.cmpge(wall).any() || opening.y <= radius {
        return Err(
            "an arch's `opening` must be smaller than its `size`, and higher than half its own width".to_owned()
        );
    }
    let curve = (0..=segments).map(|step| Vec2::from_angle(PI * step as f32 / segments as f32) * radius);
    let mut outline =
        vec![vec2(-radius, 0.0), vec2(-half, 0.0), vec2(-half, wall.y), vec2(half, wall.y), vec2(half, 0.0)];
    outline.push(vec2(radius, 0.0));
    outline.extend(curve.map(|point| point + Vec2::Y * (opening.y - radius)));
    Ok(outline)
}
