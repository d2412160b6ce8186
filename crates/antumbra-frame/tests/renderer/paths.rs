//! Path lighting, held to answers that are known.

use std::f32::consts::PI;
use std::num::NonZeroU32;

use antumbra_data::{
    Alpha, Camera, ColorSpace, DepthOfField, Environment, Light, Map, Material, Pose, Sky, Texture, shapes,
};
use antumbra_frame::Tracer;
use antumbra_sdf::{Node, Shape};
use glam::{DVec3, Mat3, Vec3, Vec4};

use crate::set::{Set, assert_near, at, cube, dark_set, plane, with_each_tracer};

/// A white floor, of which the camera sees a small patch about the origin.
fn floor_patch(mut set: Set) -> Set {
    set.darken();
    set.paint(|_| {});
    set.add(0, plane(200.0), at(0.0, 0.0, 0.0));
    (set.size, set.frame.camera) = ([16, 16], Camera::look_at(DVec3::new(0.0, 0.3, 0.3), DVec3::ZERO, 1.0));
    set
}

fn facing_down(height: f64) -> Pose {
    Pose::new(Mat3::from_rotation_x(PI), DVec3::Y * height)
}

#[test]
fn every_white_material_vanishes_in_a_white_furnace_on_a_mesh_and_on_an_sdf() {
    type Edit = fn(&mut Material);
    let edits: [Edit; 15] = [
        |_| {},
        |it| (it.specular, it.roughness) = (1.0, 0.3),
        |it| (it.specular, it.roughness) = (1.0, 0.0),
        |it| (it.metallic, it.roughness) = (1.0, 1.0),
        |it| (it.metallic, it.roughness) = (1.0, 0.0),
        |it| (it.metallic, it.specular, it.clearcoat, it.clearcoat_roughness) = (0.5, 1.0, 1.0, 0.2),
        |it| (it.specular, it.transmission, it.roughness) = (1.0, 1.0, 0.0),
        |it| (it.specular, it.transmission, it.roughness) = (1.0, 1.0, 0.5),
        |it| (it.transmission, it.thickness, it.roughness) = (1.0, 1.0, 0.0),
        |it| (it.transmission, it.thickness, it.roughness) = (1.0, 1.0, 0.6),
        |it| (it.transmission, it.thickness, it.roughness, it.dispersion) = (1.0, 1.0, 0.0, 1.0),
        |it| (it.sheen_color, it.sheen_roughness, it.diffuse_transmission) = (Vec3::ONE, 0.5, 0.3),
        |it| (it.metallic, it.roughness, it.anisotropy) = (1.0, 0.2, 0.8),
        |it| (it.specular, it.iridescence, it.iridescence_ior) = (1.0, 1.0, 2.0),
        |it| (it.alpha, it.color.w) = (Alpha::Blend, 0.5),
    ];
    let mut set = dark_set();
    (set.size, set.frame.sky, set.options.path.bounces) = ([72, 60], Sky::even(Vec3::ONE), 128);
    set.look_down_on(15.0);
    let place = |index: u32| DVec3::new(f64::from(index % 6) * 3.0 - 7.5, 0.0, f64::from(index / 6) * 3.0 - 6.0);
    for (edit, index) in edits.into_iter().zip(0..) {
        set.paint(edit);
        set.add(index, shapes::sphere(1.0, 16).unwrap(), Pose::new(Mat3::IDENTITY, place(index)));
        set.add_sdf_ball(1.0, Pose::new(Mat3::IDENTITY, place(15 + index)));
    }
    let picture = set.trace_paths(512);
    let means: Vec<_> = (0..30).map(|index| picture.mean_around(place(index), 4.0)).collect();
    assert!(means.iter().all(|mean| mean.abs_diff_eq(Vec4::ONE, 0.01)), "{means:#?}");
}

#[test]
fn a_glowing_room_has_the_sum_of_its_bounces() {
    with_each_tracer(|mut set| {
        set.darken();
        set.size = [24, 24];
        set.paint(|it| (it.color, it.emissive, it.double_sided) = (Vec4::new(0.5, 0.8, 0.0, 1.0), Vec3::ONE, true));
        set.add(0, cube(30.0), at(3.0, 0.0, 0.0));
        for (bounces, expected) in [(0, [1.5, 1.8, 1.0]), (1, [1.75, 2.44, 1.0]), (64, [2.0, 5.0, 1.0])] {
            set.options.path.bounces = bounces;
            assert_near(set.trace_paths(64).mean(), expected, 0.01);
        }
    });
}

#[test]
fn each_kind_of_light_gives_a_floor_its_known_irradiance() {
    // A square of side 2, a metre overhead.
    let square = 4.0 * 0.5_f32.sqrt() * 0.5_f32.sqrt().atan();
    let (up, white, all) = (DVec3::Y, Vec3::ONE, f32::INFINITY);
    let lights = [
        (Light::directional(Vec3::new(3.0, 4.0, 0.0), white), 0.8),
        (Light::directional(Vec3::Y, white).with_radius(0.4), 1.0),
        (Light::point(up * 2.0, white, all), 0.25),
        (Light::point(up * 2.0, white, all).with_radius(1.5), 0.25),
        (Light::spot(up, white, all, Vec3::NEG_Y, [0.2, 0.3]).with_radius(0.1), 1.0),
        (Light::spot(up, white, all, Vec3::X, [0.2, 0.3]).with_radius(0.1), 0.0),
        (Light::rectangle(up, white * 4.0, all, Vec3::NEG_X, Vec3::Z), square),
        (Light::rectangle(up, white * 4.0, all, Vec3::X, Vec3::Z), 0.0),
    ];
    let mut set = floor_patch(dark_set());
    for (light, irradiance) in lights {
        set.frame.lights = vec![light];
        assert_near(set.trace_paths(64).mean(), Vec3::splat(irradiance / PI), 0.01);
        set.options.lighting = antumbra_frame::Lighting::Direct;
        assert_near(set.measure(1).mean(), Vec3::splat(irradiance / PI), 0.01);
    }
    set.frame.lights = lights.map(|(light, _)| light).into();
    assert_near(set.trace_paths(256).mean(), Vec3::splat(lights.iter().map(|it| it.1).sum::<f32>() / PI), 0.01);
}

#[test]
fn an_emissive_texture_lights_by_its_texels_and_from_its_back_only_if_it_has_two_sides() {
    let mut set = floor_patch(dark_set());
    let texels =
        (0..64 * 64).flat_map(|index| if index % 64 < 32 { [255, 0, 0, 255] } else { [255, 255, 0, 255] }).collect();
    let halves = set.frame.assets.textures.add(Texture::new([64, 64], texels, ColorSpace::Srgb).unwrap());
    let whole = 4.0 * 0.5_f32.sqrt() * 0.5_f32.sqrt().atan() / PI;
    for (pose, double_sided, share) in
        [(facing_down(1.0), false, 1.0), (at(0.0, 1.0, 0.0), false, 0.0), (at(0.0, 1.0, 0.0), true, 1.0)]
    {
        set.paint(|it| {
            (it.color, it.emissive, it.maps.emissive, it.double_sided) =
                (Vec4::W, Vec3::ONE, Some(Map::new(halves)), double_sided)
        });
        set.add(1, plane(2.0), pose);
        assert_near(set.trace_paths(128).mean(), Vec3::new(1.0, 0.5, 0.0) * whole * share, 0.02);
    }
}

#[test]
fn a_ring_of_256_glowing_sdfs_gives_the_same_light_by_paths_and_by_direct_glow() {
    let mut set = floor_patch(dark_set());
    set.paint(|it| (it.color, it.emissive) = (Vec4::W, Vec3::splat(100.0)));
    set.add_sdf(Node::shape(Shape::Sphere { radius: 0.03 }).ring(256, 3.0), at(0.0, 4.0, 0.0));
    let expected = Vec3::splat(256.0 * 100.0 * (0.03_f32 / 5.0).powi(2) * 0.8);
    set.options.sdf_glow = true;
    assert_near(set.measure(32).mean(), expected, 0.02);
    assert_near(set.trace_paths(64).mean(), expected, 0.02);
}

#[test]
fn a_panoramas_sun_is_found_and_counted_once() {
    let mut set = floor_patch(dark_set());
    let mut texels = vec![Vec3::splat(0.5); 512 * 256];
    texels[64 * 512 + 100] = Vec3::splat(1e4);
    set.frame.sky.environment = Some(Environment::new([512, 256], texels).unwrap().into());
    let angle = PI * 64.5 / 256.0;
    let expected = 0.5 + 1e4 * (PI / 256.0).powi(2) * angle.sin() * angle.cos() / PI;
    assert_near(set.trace_paths(64).mean(), Vec3::splat(expected), 0.015);
}

#[test]
fn sunlight_comes_through_a_tinted_pane_a_blended_sheet_and_no_mask() {
    with_each_tracer(|set| {
        let mut set = floor_patch(set);
        set.options.path.bounces = 0;
        set.frame.lights.push(Light::directional(Vec3::Y, Vec3::splat(PI)));
        set.paint(|it| (it.color, it.transmission, it.roughness) = (Vec4::new(1.0, 0.5, 0.25, 1.0), 1.0, 0.0));
        set.add(1, plane(4.0), at(0.0, 1.0, 0.0));
        for (slot, alpha) in [(2, Alpha::Blend), (3, Alpha::Cutout(0.5))] {
            set.paint(|it| (it.color, it.alpha) = (Vec4::W * 0.25, alpha));
            set.add(slot, plane(4.0), at(0.0, slot.into(), 0.0));
        }
        assert_near(set.trace_paths(128).mean(), Vec3::new(1.0, 0.5, 0.25) * 0.75, 0.02);
    });
}

fn noisy_room(limit: Option<NonZeroU32>) -> Set {
    let mut set = Set::new(Tracer::Compute, |settings| settings.dispatch_limit = limit);
    set.darken();
    set.size = [48, 48];
    set.paint(|it| (it.color, it.double_sided) = (Vec4::new(0.7, 0.6, 0.5, 1.0), true));
    set.add(0, cube(22.0), at(0.0, 9.0, 0.0));
    set.add(1, cube(2.0), at(1.0, -1.0, 0.0));
    set.frame.lights.push(Light::point(DVec3::new(-6.0, 4.0, 1.0), Vec3::splat(80.0), f32::INFINITY).with_radius(2.0));
    set
}

#[test]
fn the_picture_is_the_same_to_the_bit_however_its_paths_are_batched_and_its_strips_filtered() {
    let pictures = [(None, 6, 1), (None, 2, 3), (NonZeroU32::new(500), 3, 2)].map(|(limit, samples, frames)| {
        let mut set = noisy_room(limit);
        set.size = [24, 160];
        set.trace_paths(samples);
        set.options.path.denoise = true;
        set.measure(frames).pixels
    });
    assert!(pictures[0] == pictures[1] && pictures[0] == pictures[2]);
}

#[test]
fn sixteen_denoised_paths_are_nearer_the_truth_than_64_raw_ones_and_keep_its_light() {
    let mut set = noisy_room(None);
    let (truth, raw) = (set.trace_paths(768), set.trace_paths(64));
    (set.options.path.samples, set.options.path.denoise) = (16, true);
    let denoised = set.measure(1);
    let error = |pixels: &[Vec4]| pixels.iter().zip(&truth.pixels).map(|(a, b)| a.distance_squared(*b)).sum::<f32>();
    assert!(error(&denoised.pixels) < error(&raw.pixels), "{} {}", error(&denoised.pixels), error(&raw.pixels));
    assert_near(denoised.mean(), truth.mean().truncate(), 0.01);
}

#[test]
fn a_lens_spreads_a_point_over_its_circle_of_confusion_and_keeps_its_light() {
    let mut set = dark_set();
    (set.size, set.frame.camera.fov) = ([48, 48], 2.0);
    set.paint(|it| it.emissive = Vec3::ONE);
    set.add(0, plane(0.02), at(0.0, 0.0, 0.0));
    let [sharp, blurred] = [10.0, 5.0].map(|focus| {
        set.frame.camera.depth_of_field = Some(DepthOfField::new(4.0, focus));
        set.trace_paths(256)
    });
    // Twice as far as the focus, the circle is as large as the aperture.
    let radius = (set.frame.camera.aperture() / (10.0 * set.frame.camera.view_height() / 48.0)) as f32;
    let lit = |pixels: &[Vec4]| pixels.iter().filter(|pixel| pixel.x > 0.004).count() as f32;
    assert!(lit(&sharp.pixels) <= 16.0 && (lit(&blurred.pixels) / (PI * (radius + 1.0).powi(2)) - 1.0).abs() < 0.15);
    assert_near(blurred.mean() * 1e3, sharp.mean().truncate() * 1e3, 0.05);
}
