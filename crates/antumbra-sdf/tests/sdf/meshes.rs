use std::collections::HashSet;
use std::f32::consts::PI;

use antumbra_sdf::{Blend, CustomShape, Join, MeshError, Node, Shape, SurfaceMesh};
use glam::Vec3;

use crate::trees::{Dice, ball};

fn volume(mesh: &SurfaceMesh) -> f32 {
    let corners = mesh.triangles.iter().map(|it| it.map(|index| mesh.vertices[index as usize].position));
    corners.map(|[a, b, c]| a.cross(b).dot(c) / 6.0).sum()
}

fn assert_closed(mesh: &SurfaceMesh, tree: &Node) {
    let edges: HashSet<_> = mesh.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
    assert_eq!(edges.len(), 3 * mesh.triangles.len(), "an edge has over two triangles: {tree:?}");
    assert!(edges.iter().all(|&[a, b]| edges.contains(&[b, a])), "it has a hole: {tree:?}");
}

/// Two plates of 5 mm, each 60 mm long and with two holes, that meet along the Z axis.
pub(crate) fn bracket(blend: Blend) -> Node {
    let plate = |size: Vec3| Node::shape(Shape::Box { size, round: 0.0 }).translated(size.with_z(0.0) / 2.0);
    let hole = Node::shape(Shape::Cylinder { radius: 0.003, height: 0.02, round: 0.0 }).row(2, Vec3::Z * 0.02);
    let plates = plate(Vec3::new(0.06, 0.005, 0.04)).joined(Join::Union, blend, plate(Vec3::new(0.005, 0.06, 0.04)));
    let upright = hole.clone().rotated(glam::Quat::from_rotation_z(PI / 2.0)).translated(Vec3::Y * 0.04);
    plates.subtract(hole.translated(Vec3::X * 0.04)).subtract(upright)
}

/// By far more samples than the mesher takes.
fn deviation(mesh: &SurfaceMesh, tree: &Node) -> f32 {
    let corners = mesh.triangles.iter().map(|it| it.map(|index| mesh.vertices[index as usize].position));
    let shares = || (0..=12).flat_map(|u| (0..=12 - u).map(move |v| (u as f32 / 12.0, v as f32 / 12.0)));
    let samples = corners.flat_map(|[a, b, c]| shares().map(move |(u, v)| a + u * (b - a) + v * (c - a)));
    samples.map(|p| tree.distance(p).abs()).fold(0.0, f32::max)
}

#[test]
fn a_bracket_within_a_fiftieth_of_a_millimetre_is_small_and_closed_and_has_its_corners() {
    for turn in [0.0, 1.0, 0.4].map(|times| glam::Quat::from_scaled_axis(times * Vec3::new(0.3, 0.5, 0.7))) {
        let tree = bracket(Blend::Fillet(0.004)).rotated(turn);
        let mesh = tree.mesh_within(2e-5, 96).unwrap();
        assert_closed(&mesh, &tree);
        assert!(mesh.triangles.len() < 3000, "{}", mesh.triangles.len());
        let found = [deviation(&mesh, &tree), mesh.deviation.unwrap()];
        assert!(found.iter().all(|&it| it <= 2e-5), "{found:?}");
        // Four holes, by Euler's formula.
        assert_eq!(mesh.vertices.len() as i32 - mesh.triangles.len() as i32 / 2, 2 - 2 * 4);
        for (x, y) in [(0.0, 0.0), (0.06, 0.0), (0.06, 0.005), (0.0, 0.06), (0.005, 0.06)] {
            for corner in [-0.02, 0.02].map(|z| turn * Vec3::new(x, y, z)) {
                assert!(mesh.vertices.iter().any(|it| it.position.distance(corner) < 2e-5), "{corner} is missed");
            }
        }
    }
}

#[test]
fn a_cube_needs_few_triangles_and_a_ball_is_refined_past_its_lattice() {
    let cube = Node::shape(Shape::Box { size: Vec3::ONE, round: 0.0 }).mesh_within(1e-3, 16).unwrap();
    assert!(cube.triangles.len() == 12 && (volume(&cube) - 1.0).abs() < 1e-3, "{}", cube.triangles.len());
    let round = ball(1.0).mesh_within(5e-4, 8).unwrap();
    assert!(deviation(&round, &ball(1.0)) <= 5e-4 && round.triangles.len() < 30_000, "{}", round.triangles.len());
    assert_eq!([0.0, 1e-9, f32::NAN].map(|it| ball(1.0).mesh_within(it, 8)), [const { Err(MeshError::Tolerance) }; 3]);
}

#[test]
fn a_random_trees_mesh_to_a_tolerance_is_closed() {
    let mut dice = Dice::new(4);
    for tree in (0..12).map(|index| dice.tree(1 + index % 3).intersect(ball(1.5))) {
        assert_closed(&tree.mesh_within(0.06, 10).unwrap(), &tree);
    }
}

#[test]
fn a_random_trees_mesh_is_closed_and_lies_on_its_surface() {
    let (mut dice, mut triangles) = (Dice::new(1), 0);
    let trees: Vec<_> = (0..40).map(|index| dice.tree(1 + index % 5)).chain([Dice::new(2).blob()]).collect();
    for tree in trees.into_iter().map(|tree| tree.intersect(ball(1.5))) {
        let mesh = tree.mesh(24).unwrap();
        assert_closed(&mesh, &tree);
        assert!(mesh.vertices.iter().all(|it| tree.distance(it.position).abs() < 0.06 && it.normal.is_normalized()));
        triangles += mesh.triangles.len();
    }
    assert!(triangles > 50_000, "{triangles}");
}

#[test]
fn a_hollow_ball_has_its_volume_its_normals_and_its_materials() {
    let hollow =
        ball(1.0).subtract(ball(0.5).painted(2)).union(Node::shape(Shape::Plane).translated(Vec3::NEG_Y * 3.0));
    let mesh = hollow.mesh(48).unwrap();
    assert!((volume(&mesh) / (4.0 / 3.0 * PI * 0.875) - 1.0).abs() < 0.005, "{}", volume(&mesh));
    for vertex in mesh.vertices {
        let (outward, material) = if vertex.position.length() > 0.75 { (1.0, 0) } else { (-1.0, 2) };
        assert!(outward * vertex.normal.dot(vertex.position.normalize()) > 0.999 && vertex.paint.material == material);
    }
}

#[test]
fn what_cannot_be_meshed_says_why() {
    assert_eq!(Node::shape(Shape::Plane).mesh(8), Err(MeshError::Endless));
    assert_eq!(ball(1.0).intersect(CustomShape::new("return p.y;")).mesh(8), Err(MeshError::NoTwin));
    assert_eq!([1, 513].map(|cells| ball(1.0).mesh(cells)), [const { Err(MeshError::Resolution) }; 2]);
}

#[test]
fn what_f32_cannot_place_is_not_meshed() {
    assert_eq!(crate::trees::ball(1.0).translated(glam::Vec3::X * 1e7).mesh(16), Err(antumbra_sdf::MeshError::TooFar));
}

#[test]
fn a_million_copies_are_neither_meshed_nor_pruned() {
    let crowd = crate::trees::ball(0.1).row(1_000_000, glam::Vec3::X);
    assert_eq!(crowd.mesh(16), Err(antumbra_sdf::MeshError::TooManyCopies));
    let large = (0..200).fold(crowd, |tree, _| tree.union(crate::trees::ball(1.0)));
    assert!(antumbra_sdf::Compiler::default().compile([&large]).cells().is_empty());
}
