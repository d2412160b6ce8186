//! Blended and transmissive surfaces.

use std::f32::consts::PI;

use antumbra_data::{Alpha, ColorSpace, Light, Map, Pose, Sky, Texture};
use antumbra_frame::{Picked, Samples};
use glam::{Affine2, DVec3, Mat3, Vec2, Vec3, Vec4};

use crate::set::{Set, assert_near, at, cube, dark_set, plane, with_each_tracer};

/// It shows its colour whatever the light.
fn paint_veil(set: &mut Set, color: Vec3, alpha: f32) {
    set.paint(|it| (it.color, it.alpha, it.unlit) = (color.extend(alpha), Alpha::Blend, true));
}

#[test]
fn blended_surfaces_that_cross_are_in_order_at_every_pixel() {
    with_each_tracer(|mut set| {
        set.darken();
        (set.frame.sky, set.options.samples, set.options.shadows) = (Sky::even(Vec3::Z), Samples::Four, false);
        for (slot, color, tilt) in [(0, Vec3::X, 0.3), (1, Vec3::Y, -0.3)] {
            paint_veil(&mut set, color, 0.5);
            let instance = set.instance(plane(6.0), Pose::new(Mat3::from_rotation_z(tilt), DVec3::ZERO));
            set.write(slot, instance, slot == 1);
        }
        let picture = set.measure(1);
        // The planes' diagonals run through these, and must not count twice.
        for (x, z) in
            (4..20).flat_map(|it| [(f64::from(it) / 10.0, f64::from(it) / 10.0), (1.0, f64::from(it) / -10.0)])
        {
            assert_near(picture.color_at(x, 0.0, z), [0.5, 0.25, 0.25], 1e-4);
            assert_near(picture.color_at(-x, 0.0, z), [0.25, 0.5, 0.25], 1e-4);
        }
    });
}

#[test]
fn a_blended_box_shows_its_back_only_if_double_sided_and_hides_behind_meshes_and_sdfs() {
    let mut set = dark_set();
    set.add(1, cube(1.0), at(1.0, 3.0, 0.0));
    set.add_sdf_ball(0.5, at(-1.0, 3.0, 0.0));
    paint_veil(&mut set, Vec3::ONE, 0.5);
    let mut veil = set.add(0, cube(4.0), at(0.0, 0.0, 0.0));
    let greys = |set: &mut Set| {
        let picture = set.measure(1);
        [0.0, 1.0, -1.0].map(|x| (picture.color_at(x, 3.0, 0.1).x * 1e4).round() / 1e4)
    };
    assert_eq!(greys(&mut set), [0.5, 0.0, 0.0]);
    veil.pose.basis.x_axis *= -1.0;
    set.write(0, veil, false);
    assert_eq!(greys(&mut set), [0.5, 0.0, 0.0]);
    let mut both = *set.frame.assets.materials.get(set.material).unwrap();
    both.double_sided = true;
    set.frame.assets.materials.replace(set.material, both);
    assert_eq!(greys(&mut set), [0.75, 0.0, 0.0]);
}

#[test]
fn a_veil_covers_what_it_would_if_it_were_opaque_in_any_part_of_the_picture_and_past_the_near_plane() {
    let poses =
        [at(-2.3, 0.0, 1.1), at(1.7, 0.0, -2.9), Pose::new(Mat3::from_diagonal(Vec3::new(1.0, 1.0, 90.0)), DVec3::X)];
    for pose in poses {
        let covered = [Alpha::Opaque, Alpha::Blend].map(|alpha| {
            let mut set = dark_set();
            set.frame.camera = antumbra_data::Camera::look_at(DVec3::new(0.0, 4.0, 9.0), DVec3::ZERO, 50.0);
            set.paint(|it| (it.color, it.alpha, it.unlit) = (Vec3::ONE.extend(0.5), alpha, true));
            set.add(0, plane(1.9), pose);
            set.measure(1).pixels.iter().filter(|pixel| pixel.x > 0.0).count()
        });
        assert!(covered[0] > 40 && covered[0].abs_diff(covered[1]) <= 2, "{covered:?}");
    }
}

#[test]
fn a_blended_decal_in_the_floors_own_plane_shows_everywhere() {
    for alpha in [0.25, 1.0] {
        let mut set = dark_set();
        set.frame.camera = antumbra_data::Camera::look_at(DVec3::new(3.0, 9.0, 4.0), DVec3::ZERO, 30.0);
        set.add(0, plane(40.0), at(0.0, 0.0, 0.0));
        paint_veil(&mut set, Vec3::ONE, alpha);
        set.add(1, plane(30.0), at(0.0, 0.0, 0.0));
        set.measure(1).pixels.into_iter().for_each(|pixel| assert_near(pixel, [alpha; 3], 1e-4));
    }
}

#[test]
fn a_blended_fence_that_is_finer_than_the_pixels_is_an_even_veil() {
    with_each_tracer(|mut set| {
        set.darken();
        let bars = Texture::new([2, 2], [[255; 4], [255, 255, 255, 0]].repeat(2).concat(), ColorSpace::Srgb).unwrap();
        let mut map = Map::new(set.frame.assets.textures.add(bars));
        map.transform = Affine2::from_scale(Vec2::splat(733.0));
        set.paint(|it| (it.alpha, it.unlit, it.maps.color) = (Alpha::Blend, true, Some(map)));
        set.add(0, plane(20.0), at(0.0, 0.0, 0.0));
        set.measure(1).pixels.into_iter().for_each(|pixel| assert_near(pixel, [0.5; 3], 0.01));
    });
}

#[test]
fn a_blended_surface_is_lit_and_shadowed_and_casts_from_an_alpha_of_a_half() {
    with_each_tracer(|mut set| {
        set.darken();
        set.frame.lights.push(Light::directional(Vec3::new(1.0, 1.0, 0.0), Vec3::splat(PI * 2_f32.sqrt())));
        set.paint(|it| (it.color.w, it.alpha) = (0.25, Alpha::Blend));
        set.add(0, plane(40.0), at(0.0, 0.0, 0.0));
        for (slot, alpha, transmission) in [(1, 0.49, 0.0), (2, 0.5, 0.0), (3, 1.0, 1.0)] {
            set.paint(|it| (it.color.w, it.alpha, it.transmission) = (alpha, Alpha::Blend, transmission));
            set.add(slot, plane(1.0), at(0.0, 2.0, f64::from(slot) * 2.0 - 4.0));
        }
        let picture = set.measure(1);
        for (z, radiance) in [(-2.0, 0.25), (0.0, 0.0), (2.0, 0.25)] {
            assert_near(picture.color_at(-2.0, 0.0, z), [radiance; 3], 1e-3);
        }
        let pick = set.renderer.pick(picture.place_of(0.0, 2.0, 2.0)).unwrap().unwrap();
        assert!(matches!(pick.picked, Picked::Instance { slot, .. } if slot.0 == 3));
    });
}

#[test]
fn glass_tints_what_is_behind_it_by_what_it_does_not_reflect_and_blurs_it_if_rough() {
    let mut set = dark_set();
    set.paint(|it| it.unlit = true);
    set.add(0, plane(20.0), at(10.0, 0.0, 0.0));
    let mut seen_through = |roughness: f32| {
        set.paint(|it| {
            (it.color, it.specular, it.transmission, it.roughness) =
                (Vec4::new(1.0, 0.5, 0.0, 1.0), 1.0, 1.0, roughness)
        });
        set.add(1, plane(20.0), at(0.0, 5.0, 0.0));
        let picture = set.measure(1);
        [0.15, -0.15].map(|x| picture.color_at(x, 0.0, 0.0))
    };
    let ([lit, dark], [dimmed, spilled]) = (seen_through(0.0), seen_through(0.6));
    assert_near(lit, [0.96, 0.48, 0.0], 0.01);
    assert!(dark.x == 0.0 && dimmed.x < 0.85 && spilled.x > 0.1, "{dark}, {dimmed} and {spilled}");
}
