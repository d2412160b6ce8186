use std::collections::HashSet;
use std::f32::consts::PI;

use antumbra_sdf::{CustomShape, MeshError, Node, Shape, SurfaceMesh};
use glam::Vec3;

use crate::trees::{Dice, ball};

fn volume(mesh: &SurfaceMesh) -> f32 {
    let corners = mesh.triangles.iter().map(|it| it.map(|index| mesh.vertices[index as usize].position));
    corners.map(|[a, b, c]| a.cross(b).dot(c) / 6.0).sum()
}

#[test]
fn a_random_trees_mesh_is_closed_and_lies_on_its_surface() {
    let (mut dice, mut triangles) = (Dice::new(1), 0);
    let trees: Vec<_> = (0..40).map(|index| dice.tree(1 + index % 5)).chain([Dice::new(2).blob()]).collect();
    for tree in trees.into_iter().map(|tree| tree.intersect(ball(1.5))) {
        let mesh = tree.mesh(24).unwrap();
        let edges: HashSet<_> = mesh.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
        assert_eq!(edges.len(), 3 * mesh.triangles.len(), "an edge has over two triangles: {tree:?}");
        assert!(edges.iter().all(|&[a, b]| edges.contains(&[b, a])), "it has a hole: {tree:?}");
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
