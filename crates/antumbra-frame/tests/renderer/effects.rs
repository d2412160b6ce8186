//! The light that converges over frames.

use std::f32::consts::PI;

use antumbra_data::{Camera, Light, Orthographic, Sky, shapes};
use antumbra_sdf::{Node, Shape};
use glam::{DVec3, Vec3};

use crate::set::{Set, assert_near, at, dark_set, plane, with_each_tracer};

/// From just above the floor, straight down, at a strip of this width along X.
fn look_at_floor(set: &mut Set, pixels: u32, width: f64) {
    (set.size, set.frame.camera) = ([pixels, 1], Camera::look_at(DVec3::Y * 0.1, DVec3::ZERO, 45.0));
    set.frame.camera.orthographic = Some(Orthographic { height: width / f64::from(pixels), far: 1.0 });
}

/// A mesh, and then an SDF.
fn with_each_floor(test: impl Fn(Set)) {
    let (mut meshed, mut marched) = (dark_set(), dark_set());
    meshed.add(0, plane(40.0), at(0.0, 0.0, 0.0));
    marched.add_sdf(Shape::Plane.into(), at(0.0, 0.0, 0.0));
    [meshed, marched].into_iter().for_each(test);
}

/// The share of a unit disc that lies below `x`.
fn disc_share(x: f32) -> f32 {
    let x = x.clamp(-1.0, 1.0);
    0.5 + (x * (1.0 - x * x).sqrt() + x.asin()) / PI
}

fn assert_penumbras(mut set: Set) {
    look_at_floor(&mut set, 100, 1.0);
    // Its edge is 2 m over the origin.
    set.add(1, plane(10.0), at(-5.0, 2.0, 0.0));
    let sun = Light::directional(Vec3::Y, Vec3::splat(PI)).with_radius(0.1);
    let bulb = Light::point(DVec3::Y * 22.0, Vec3::splat(PI * 22.0 * 22.0), f32::INFINITY).with_radius(3.0);
    for (light, half_width) in [(sun, 2.0 * 0.1_f32.tan()), (bulb, 3.0 * 2.0 / 20.0)] {
        (set.frame.lights, set.options.soft_shadows) = (vec![light], false);
        assert!(set.measure(1).pixels.iter().all(|it| it.x == 0.0 || it.x > 0.99));
        set.options.soft_shadows = true;
        for (pixel, index) in set.measure(400).pixels.into_iter().zip(0_u8..) {
            let x = (f32::from(index) + 0.5) / 100.0 - 0.5;
            assert!((pixel.x - disc_share(x / half_width)).abs() < 0.03, "{pixel} at {x}");
            assert!(x > -half_width - 0.01 || pixel.x == 0.0);
        }
    }
}

#[test]
fn a_penumbra_has_its_analytic_width_and_profile_on_meshes_and_sdfs() {
    with_each_floor(assert_penumbras);
}

#[test]
fn a_ball_shuts_out_its_solid_angle_of_the_sky_within_the_reach() {
    with_each_floor(|mut set| {
        look_at_floor(&mut set, 1, 0.01);
        (set.frame.sky, set.options.ambient_occlusion) = (Sky::even(Vec3::ONE), true);
        set.add(1, shapes::sphere(1.0, 64).unwrap(), at(0.0, 2.0, 0.0));
        assert_near(set.measure(300).pixels[0], Vec3::splat(1.0 - 0.25), 0.02);
        set.frame.sky.occlusion_reach = 0.9;
        assert_near(set.measure(50).pixels[0], Vec3::ONE, 1e-3);
    });
}

#[test]
fn glowing_copies_light_a_floor_as_their_solid_angles_say_unless_something_is_between() {
    with_each_floor(|mut set| {
        look_at_floor(&mut set, 1, 0.001);
        set.paint(|it| it.emissive = Vec3::new(100.0, 50.0, 0.0));
        set.add_sdf(Node::shape(Shape::Sphere { radius: 0.2 }).ring(5, 3.0), at(0.0, 4.0, 0.0));
        set.add_sdf(Node::shape(Shape::Cylinder { radius: 0.3, height: 0.02, round: 0.0 }), at(0.0, 3.0, 0.0));
        assert_near(set.measure(1).pixels[0], Vec3::ZERO, 0.0);

        set.options.sdf_glow = true;
        let (balls, disc) = (5.0 * 0.8 * 0.04 / 25.0, 0.09 / (0.09 + 2.99 * 2.99));
        assert_near(set.measure(300).pixels[0], Vec3::new(100.0, 50.0, 0.0) * (balls + disc), 0.03);
        set.add(1, plane(0.5), at(0.0, 1.0, 0.0));
        assert_near(set.measure(300).pixels[0], Vec3::new(100.0, 50.0, 0.0) * balls, 0.03);
    });
}

#[test]
fn the_same_frames_give_the_same_bits_and_more_frames_less_noise() {
    with_each_tracer(|mut set| {
        set.darken();
        (set.size, set.frame.sky, set.options.ambient_occlusion) = ([32, 32], Sky::even(Vec3::ONE), true);
        set.add(0, plane(40.0), at(0.0, 0.0, 0.0));
        set.add(1, shapes::sphere(2.0, 32).unwrap(), at(0.0, 2.0, 0.0));
        let [few, again, more, converged] = [4, 4, 32, 256].map(|frames| set.measure(frames).pixels);
        let error = |it: &[glam::Vec4]| it.iter().zip(&converged).map(|(a, b)| (a.x - b.x).abs()).sum::<f32>();
        assert!(few == again && error(&more) < error(&few) / 3.0, "{} and {}", error(&few), error(&more));
    });
}
