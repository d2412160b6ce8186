use antumbra_import::Importer;
use glam::Vec3;

use crate::assert_refused;
use crate::drawn::{Drawn, importer, scene_of};

const SQUARE: [[Vec3; 3]; 2] = [[Vec3::ZERO, Vec3::X, Vec3::Y], [Vec3::Y, Vec3::X, Vec3::new(1.0, 1.0, 0.0)]];

/// Its comment starts as a text does, and its normals are zero, as many writers leave them.
fn binary(declared: u32) -> Vec<u8> {
    let facets = SQUARE.map(|corners| [&[0; 12], bytemuck::cast_slice(&corners), &[0; 2]].concat());
    [format!("{:80}", "solid square").as_bytes(), &declared.to_le_bytes(), &facets.concat()].concat()
}

fn text() -> String {
    let facet = |corners: [Vec3; 3]| {
        let corners = corners.map(|Vec3 { x, y, z }| format!("  vertex {x:e} {y} {z}\n")).concat();
        format!("solid é\nfacet normal 0 0 1\n outer loop\n{corners} endloop\nendfacet\nendsolid other\n")
    };
    SQUARE.map(facet).concat()
}

#[test]
fn binary_and_text_give_the_same_mesh_with_shared_vertices() {
    let texts = [text(), text().to_uppercase().replace('\n', "\r\n"), format!("\u{feff}{}", text())];
    for bytes in [binary(2), binary(0)].into_iter().chain(texts.map(Vec::from)) {
        let drawn = Drawn::of(&[("a.Stl", &bytes)]).warned(&[]);
        let vertices = drawn.frame.assets.meshes.iter().next().unwrap().1.vertices();
        assert_eq!((drawn.area(), vertices.len(), vertices[0].normal), (Vec3::Z, 4, Vec3::Z));
    }
}

#[test]
fn a_binary_file_that_is_cut_short_shows_the_triangles_that_it_has() {
    let drawn = Drawn::of(&[("a.stl", &binary(u32::MAX)[..150])]);
    assert_eq!(drawn.warned(&["it has 1 of its 4294967295 triangles"]).area(), Vec3::Z / 2.0);
}

#[test]
fn what_is_no_stl_or_is_past_a_limit_is_refused() {
    assert_refused(scene_of(&Importer::default(), &[("a.stl", b"<html>")]), "not a valid STL file");
    assert_refused(scene_of(&Importer::default(), &[("a.stl", &text().as_bytes()[..60])]), "not a valid STL file");
    let thrifty = importer(|importer| importer.thrift = 1 << 26);
    assert_refused(scene_of(&thrifty, &[("a.stl", &binary(2))]), "2 triangles or more");
}
