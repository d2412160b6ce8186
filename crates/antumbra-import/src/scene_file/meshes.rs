//! A scene's built-in meshes.

use std::f32::consts::PI;

use antumbra_data::{Mesh, Vertex, shapes};
use glam::{Vec2, Vec3, vec2};

use super::format::{Mesh as Described, Positive};
use crate::budget::Budget;
use crate::error::Fallible;

/// The most points in a profile or an outline. Filling an outline takes time with their square.
const MOST_POINTS: usize = 4096;

pub(super) fn make(described: &Described, budget: &Budget) -> Fallible<Mesh> {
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
            shapes::lathe(&[vec2(0.0, -y), vec2(r, -y), vec2(r, y), vec2(0.0, y)], segments.0)
        }
        Described::Cone { radius, height, segments } => {
            let (r, y) = (length(radius), length(height) / 2.0);
            shapes::lathe(&[vec2(0.0, -y), vec2(r, -y), vec2(0.0, y)], segments.0)
        }
        Described::Torus { radius, tube, segments } => shapes::torus(length(radius), length(tube), segments.0),
        Described::Lathe { profile, segments } => {
            shapes::lathe(&points(profile.iter().map(|(x, y)| (x.0, y.0)).collect())?, segments.0)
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
    let mesh = made.map_err(|error| error.to_string())?;
    // The format's own limits keep any one mesh small enough to count afterward.
    budget.vertices.spend(mesh.vertices().len() as u64)?;
    budget.triangles.spend(mesh.triangles().len() as u64).map(|()| mesh)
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
