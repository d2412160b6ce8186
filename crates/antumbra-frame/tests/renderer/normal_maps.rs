//! Tangent spaces that have broken other renderers.

use antumbra_data::{Camera, ColorSpace, Map, Mesh, Pose, Texture, Vertex};
use antumbra_frame::View;
use glam::{DVec3, Mat3, Vec2, Vec3, Vec4};

use crate::set::{Set, at, dark_set, plane};

/// In the normal view. Its material's map leans 0.48 to the right and 0.36 up the image.
fn set() -> Set {
    let mut set = dark_set();
    let map = Map::new(
        set.frame.assets.textures.add(Texture::new([1, 1], vec![189, 173, 230, 255], ColorSpace::Linear).unwrap()),
    );
    set.paint(|it| (it.maps.normal, it.double_sided) = (Some(map), true));
    (set.options.view, set.size) = (View::Normal, [16, 16]);
    set
}

/// A floor whose image has +X to its right and −Z at its top, with each vertex edited.
fn floor(edit: impl Fn(&mut Vertex)) -> Mesh {
    let (plane, mut vertices) = (plane(4.0), plane(4.0).vertices().to_vec());
    vertices.iter_mut().for_each(edit);
    Mesh::new(vertices, plane.triangles().to_vec()).unwrap()
}

#[track_caller]
fn assert_normal(set: &mut Set, x: f64, expected: [f32; 3]) {
    let found = set.measure(1).color_at(x, 0.0, 0.0).truncate() * 2.0 - 1.0;
    assert!(found.abs_diff_eq(expected.into(), 0.02), "{found} is not {expected:?}");
}

#[test]
fn one_mesh_is_right_both_mirrored_and_not_and_from_behind() {
    let mut set = set();
    let mut instance = set.add(0, floor(|it| it.tangent = Vec4::ZERO).with_tangents(|it| it.uv), at(2.0, 0.0, 0.0));
    instance.pose = Pose::new(Mat3::from_diagonal(Vec3::new(-1.0, 1.0, 1.0)), DVec3::X * -2.0);
    set.write(1, instance, false);
    assert_normal(&mut set, 2.0, [0.48, 0.8, -0.36]);
    assert_normal(&mut set, -2.0, [-0.48, 0.8, -0.36]);
    set.frame.camera = Camera::look_at(DVec3::NEG_Y * 10.0, DVec3::ZERO, 45.0);
    assert_normal(&mut set, 2.0, [-0.48, -0.8, 0.36]);
    assert_normal(&mut set, -2.0, [0.48, -0.8, 0.36]);
}

#[test]
fn a_mesh_without_normals_gets_tangents_from_its_faces() {
    let mut set = set();
    set.add(0, floor(|it| it.normal = Vec3::ZERO).with_tangents(|it| it.uv), at(0.0, 0.0, 0.0));
    assert_normal(&mut set, 0.0, [0.48, 0.8, -0.36]);
}

#[test]
fn coinciding_uvs_and_tangents_that_are_zero_or_along_the_normal_leave_a_surface_lit() {
    let meshes = [
        floor(|it| it.uv = Vec2::ZERO).with_tangents(|it| it.uv),
        floor(|it| it.tangent = Vec4::W),
        floor(|it| it.tangent = Vec4::Y + Vec4::W),
    ];
    let mut set = set();
    set.frame.lights.push(antumbra_data::Light::directional(Vec3::Y, Vec3::splat(std::f32::consts::PI)));
    set.options.view = View::Lit;
    for mesh in meshes {
        set.add(0, mesh, at(0.0, 0.0, 0.0));
        assert!((0.79..1.001).contains(&set.measure(1).color_at(0.0, 0.0, 0.0).x));
    }
}
