use antumbra_data::{Alpha, Camera, Orthographic, shapes};
use antumbra_frame::View;
use glam::{DVec3, Vec2};

use crate::set::{DARK, LIT, SKY, at, cube, plane, with_each_tracer};

#[test]
fn an_orthographic_camera_sees_near_and_far_at_one_size_with_their_shadows_and_picks_them() {
    with_each_tracer(|mut set| {
        set.frame.camera.orthographic = Some(Orthographic { height: 9.6, far: 20.0 });
        set.add(0, plane(8.0), at(0.0, 0.0, 0.0));
        set.add(1, cube(1.0), at(3.0, 6.0, -3.0));
        set.add(2, cube(1.0), at(3.0, 1.0, -1.0));
        set.add_sdf_ball(0.5, at(3.0, 5.0, 2.0));
        set.add(3, cube(1.0), at(4.5, -15.0, 0.0));
        let picture = set.draw();
        assert_eq!(picture.count(SKY), 96 * 96 - 80 * 80);
        assert_eq!([(-3.0, -3.0), (-2.0, 2.0), (0.0, 0.0)].map(|(x, z)| picture.grey_at(x, 0.0, z)), [DARK, DARK, LIT]);

        set.options.view = View::Instance;
        let picture = set.draw();
        let area = |z| picture.pixels.iter().filter(|it| **it == picture.color_at(3.0, 0.0, z)).count();
        assert_eq!([-3.0, -1.0, 2.0].map(area), [100, 100, 80]);
        for (z, y) in [(-3.0, 6.5), (2.0, 5.5)] {
            let pick = set.renderer.pick(Vec2::new(78.0, 48.0 + 10.0 * z as f32)).unwrap().unwrap();
            assert!(pick.position.abs_diff_eq(DVec3::new(3.0, y, z), 0.03), "{pick:?}");
        }
    });
}

#[test]
fn occlusion_culling_changes_no_pixel_of_an_orthographic_picture() {
    with_each_tracer(|mut set| {
        set.frame.camera = Camera::look_at(DVec3::new(6.0, 5.0, 10.0), DVec3::ZERO, 45.0);
        (set.frame.camera.orthographic, set.options.view) =
            (Some(Orthographic { height: 5.0, far: 50.0 }), View::Instance);
        set.add(0, cube(3.0), at(1.0, 1.0, 3.0));
        for slot in 1..100 {
            let place = at(f64::from(slot % 10) - 5.0, 0.0, f64::from(slot / 10) - 7.0);
            set.add(slot, shapes::sphere(0.4, 8).unwrap(), place);
        }
        let culled = [set.draw(), set.draw()];
        set.options.occlusion_culling = false;
        let whole = set.draw();
        assert!(culled.iter().all(|picture| picture.differences(&whole) == 0));
    });
}

#[test]
fn a_blended_surface_beyond_the_far_plane_is_neither_drawn_nor_picked() {
    with_each_tracer(|mut set| {
        (set.frame.camera.orthographic, set.options.view) = (Some(Orthographic { height: 9.6, far: 20.0 }), View::Lit);
        let empty = set.draw();
        set.paint(|material| (material.alpha, material.color.w) = (Alpha::Blend, 0.5));
        for (y, is_seen) in [(-9.0, true), (-11.0, false)] {
            set.add(0, plane(8.0), at(0.0, y, 0.0));
            assert_eq!(set.draw().differences(&empty) > 0, is_seen, "{y}");
            assert_eq!(set.renderer.pick(Vec2::splat(40.0)).unwrap().is_some(), is_seen, "{y}");
        }
    });
}
