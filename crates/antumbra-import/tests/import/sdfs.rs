//! The SDF trees of scene files.

use antumbra_data::FrameData;
use antumbra_sdf::{Blend, Join, Node, Noise, Relief, Shape};
use glam::{BVec3, Quat, Vec3};

use crate::{assert_refused, open};

fn read(sdf: &str) -> Result<FrameData, String> {
    let materials = r#"materials: {"rough": (relief: (noise: Ripples, height: 0.1, width: 0.5))}"#;
    let text = format!("(version: 1, {materials},\nsdfs: {{\"a\": {sdf}}}, nodes: [(sdf: \"a\")])");
    open(&[("a.ron", text.as_bytes())])
}

#[track_caller]
fn assert_same_field(sdf: &str, built: &Node) {
    let frame = read(sdf).unwrap();
    let tree = frame.assets.sdfs.get(frame.sdfs[0].0).unwrap().tree();
    for p in (0..200).map(|index| (Vec3::new(1.3, 2.9, 0.7) * index as f32).map(f32::sin) * 3.0) {
        assert!((tree.distance(p) - built.distance(p)).abs() < 1e-5, "they differ at {p}");
    }
}

#[test]
fn a_parts_fields_act_in_the_manuals_order_however_they_are_written() {
    let written = "(
        mirror: XZ, at: (1, 0, 0.5), rotate: (0, 0, 30), scale: 0.5, repeat: Ring(count: 3, radius: 1),
        relief: (height: 0.1, width: 1, layers: 2), bend: 20, twist: 90, onion: 0.1, round: 0.2, elongate: (0, 1, 0),
        chamfer: 0.1, subtraction: [(shape: Octahedron(radius: 1)), (shape: Torus(radius: 1, tube: 0.3))],
    )";
    let built = Node::shape(Shape::Octahedron { radius: 1.0 })
        .joined(Join::Subtraction, Blend::Chamfer(0.1), Shape::Torus { radius: 1.0, tube: 0.3 })
        .elongated(Vec3::Y)
        .rounded(0.2)
        .onion(0.1)
        .twisted(90f32.to_radians())
        .bent(20f32.to_radians())
        .with_relief(Relief::new(Noise::Hills, 0.1, 1.0).with_layers(2))
        .ring(3, 1.0)
        .scaled(Vec3::splat(0.5))
        .rotated(Quat::from_rotation_z(30f32.to_radians()))
        .translated(Vec3::new(1.0, 0.0, 0.5))
        .mirrored(BVec3::new(true, false, true));
    assert_same_field(written, &built);
}

#[test]
fn a_material_brings_its_relief_and_a_grid_is_rows_of_rows() {
    let ball = Node::shape(Shape::Sphere { radius: 0.5 }).with_relief(Relief::new(Noise::Ripples, 0.1, 0.5));
    let written = r#"(shape: Sphere(radius: 0.5), material: "rough", repeat: Grid(count: (2, 1, 3), step: (2, 9, 1)))"#;
    assert_same_field(written, &ball.row(2, Vec3::X * 2.0).row(3, Vec3::Z));
}

#[test]
fn a_wrong_part_is_refused_at_the_nearest_name() {
    for (sdf, cause) in [
        ("(shape: Box(size: (1, 1, 1), round: 0.6))", "a rounding is more than half"),
        ("(shape: Plane, smooth: 1)", "a.ron:2:9: `smooth`, `chamfer` and `fillet` are for joins"),
        ("(union: [(shape: Plane)], smooth: 1, chamfer: 1)", "a join has one of `smooth`, `chamfer` and `fillet`"),
        ("(shape: Plane, union: [])", "has one of `shape`, `wgsl`, `union`"),
        ("(union: [\n(name: \"floor\", shape: Plane, twist: 5)])", "a.ron:3:9: only what has bounds"),
        (r#"(wgsl: (body: "return p.y;"))"#, "if you trust it, give --allow-wgsl"),
    ] {
        assert_refused(read(sdf), cause);
    }
}
