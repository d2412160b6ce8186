//! Surfaces that lie almost, or just, in one place; and sizes far apart.

use antumbra_data::{Alpha, Camera, Pose};
use antumbra_frame::{Tracer, View, Visibility};
use antumbra_sdf::{Node, Shape};
use glam::{DVec3, Mat3, Vec3, Vec4};

use crate::set::{LIT, SKY, Set, at, plane, with_each_tracer};

#[test]
fn a_sheet_a_millimetre_over_an_sdf_is_whole_and_lit_and_one_as_far_under_it_is_hidden() {
    let mut set = Set::new(Tracer::Compute, |_| {});
    set.frame.camera = Camera::look_at(DVec3::new(0.0, 3.0, 4.0), DVec3::ZERO, 20.0);
    set.add_sdf(Node::shape(Shape::Plane), at(0.0, 0.0, 0.0));
    set.paint(|material| material.color = Vec4::W);
    for (height, seen) in [(0.001, 96 * 96), (-0.001, 0)] {
        set.add(0, plane(20.0), at(0.0, height, 0.0));
        for visibility in [Visibility::Raster, Visibility::Traced] {
            (set.options.view, set.options.visibility) = (View::Albedo, visibility);
            assert_eq!(set.draw().count(0), seen, "{height} {visibility:?}");
        }
        set.options.view = View::Shadow;
        assert_eq!(set.draw().count(LIT), 96 * 96);
    }
}

#[test]
fn a_floor_a_million_times_the_size_of_the_view_reaches_the_edges_of_the_picture() {
    let mut set = Set::new(Tracer::Compute, |_| {});
    (set.size, set.frame.camera) = ([640, 360], Camera::look_at(DVec3::new(0.0, 0.02, 0.04), DVec3::Y * 0.005, 45.0));
    set.add(0, plane(10_000.0), at(0.0, 0.0, 0.0));
    set.options.shadows = false;
    assert!(set.draw().rays().all(|(grey, direction)| grey != SKY || direction.y > -1e-3));
}

#[test]
fn two_blended_sheets_in_one_plane_both_show_and_the_higher_slot_lies_on_top() {
    with_each_tracer(|mut set| {
        set.darken();
        let tilt = Mat3::from_rotation_x(0.4) * Mat3::from_rotation_z(0.3);
        for (slot, color, turn) in [(7, Vec3::X, 0.0), (3, Vec3::Z, 1.0)] {
            set.paint(|material| {
                (material.color, material.alpha, material.unlit) = (color.extend(0.5), Alpha::Blend, true)
            });
            set.add(slot, plane(40.0), Pose::new(tilt * Mat3::from_rotation_y(turn), DVec3::ZERO));
        }
        let strays = set
            .measure(1)
            .pixels
            .iter()
            .filter(|pixel| !pixel.abs_diff_eq(Vec4::new(0.5, 0.0, 0.25, 1.0), 1e-3))
            .count();
        assert_eq!(strays, 0);
    });
}
