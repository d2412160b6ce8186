//! Radiance against what theory gives.

use std::f32::consts::{PI, TAU};

use antumbra_data::{Camera, Environment, Light, Material, Sky, shapes};
use antumbra_frame::{Renderer, Samples, ToneMapping};
use glam::{DVec3, Vec3, Vec4};

use crate::set::{Set, assert_near, at, cube, dark_set, plane};

/// One pixel, which sees the origin on a floor.
fn floor(set: &mut Set) {
    set.size = [1, 1];
    set.add(0, plane(40.0), at(0.0, 0.0, 0.0));
}

/// Spread evenly over the upper half of the sky, and together as bright as a radiance of 1.
fn dome_of_lights() -> Vec<Light> {
    let count = Renderer::MAX_LIGHTS as f32;
    let light = |index: usize| {
        let (height, (sine, cosine)) = ((index as f32 + 0.5) / count, (2.399_963 * index as f32).sin_cos());
        let across = (1.0 - height * height).sqrt();
        Light::directional(Vec3::new(across * cosine, height, across * sine), Vec3::splat(TAU / count))
    };
    (0..Renderer::MAX_LIGHTS).map(light).collect()
}

/// Metal, dielectric, half of each, with a high index of refraction, and coated.
fn whites(roughness: f32) -> [Material; 5] {
    [(1.0, 1.5, 0.0), (0.0, 1.5, 0.0), (0.5, 1.5, 0.0), (0.0, 2.4, 0.0), (0.0, 1.5, 1.0)].map(
        |(metallic, ior, coat)| {
            let mut it = Material::default();
            (it.color, it.metallic, it.ior, it.clearcoat) = (Vec4::ONE, metallic, ior, coat);
            (it.roughness, it.clearcoat_roughness) = (roughness, roughness);
            it
        },
    )
}

#[test]
fn a_white_ball_vanishes_in_a_white_furnace_at_every_roughness() {
    let (mut set, mut panorama) = (dark_set(), Sky::even(Vec3::ZERO));
    panorama.environment = Some(Environment::new([2, 1], vec![Vec3::ONE; 2]).unwrap().into());
    set.size = [32, 32];
    set.add(0, shapes::sphere(3.0, 32).unwrap(), at(0.0, 0.0, 0.0));
    for sky in [Sky::even(Vec3::ONE), panorama] {
        set.frame.sky = sky;
        for material in (0..=10).flat_map(|tenths| whites(tenths as f32 / 10.0)) {
            set.frame.assets.materials.replace(set.material, material);
            set.measure(1).pixels.into_iter().for_each(|pixel| assert_near(pixel, Vec3::ONE, 0.02));
        }
    }
}

/// This sums the BRDF itself, where the sky's light takes its albedo from a table. A smoother lobe falls between lights.
#[test]
fn a_white_floor_reflects_all_of_a_dome_of_lights() {
    let mut set = dark_set();
    floor(&mut set);
    set.frame.lights = dome_of_lights();
    for material in [0.35, 0.5, 0.65, 0.8, 1.0].into_iter().flat_map(whites) {
        set.frame.assets.materials.replace(set.material, material);
        for eye in [DVec3::new(1.0, 5.0, 0.0), DVec3::new(3.0, 3.0, 1.0), DVec3::new(5.0, 2.0, 0.0)] {
            set.frame.camera = Camera::look_at(eye, DVec3::ZERO, 45.0);
            println!("{material:?} from {eye}");
            assert_near(set.measure(1).pixels[0], Vec3::ONE, 0.02);
        }
    }
}

#[test]
fn a_lambertian_floor_has_its_analytic_radiance_under_each_kind_of_light() {
    let (mut set, albedo) = (dark_set(), Vec3::new(0.2, 0.5, 0.8));
    set.paint(|it| it.color = albedo.extend(1.0));
    floor(&mut set);
    // The light is 5 m away, at a cosine of 0.8, and the origin is 36.9° from straight down.
    let (place, strength) = (DVec3::new(3.0, 4.0, 0.0), Vec3::splat(100.0));
    let spot = |cone| Light::spot(place, strength, f32::INFINITY, Vec3::NEG_Y, cone);
    let cases = [
        (Light::directional(place.as_vec3(), strength), 80.0),
        (Light::point(place, strength, f32::INFINITY), 3.2),
        (Light::point(place, strength, 10.0), 3.2 * (1.0 - 0.5_f32.powi(4))),
        (spot([0.7, 0.8]), 3.2),
        (spot([0.9_f32.acos(), 0.5_f32.acos()]), 3.2 * 0.75 * 0.75),
        (spot([0.5, 0.6]), 0.0),
    ];
    for (light, lux) in cases {
        set.frame.lights = vec![light];
        assert_near(set.measure(1).pixels[0], albedo * lux / PI, 1e-3);
    }
}

#[test]
fn a_sun_brighter_than_f16_holds_is_seen_whole_and_casts_a_shadow() {
    let (mut set, mut texels) = (dark_set(), vec![Vec3::splat(0.25); 256 * 128]);
    // Four texels around the direction 45° up toward +X.
    [31, 32].into_iter().for_each(|row| texels[row * 256 + 191..][..2].fill(Vec3::splat(1e6)));
    set.frame.sky.environment = Some(Environment::new([256, 128], texels).unwrap().into());
    set.add(0, plane(40.0), at(0.0, 0.0, 0.0));
    set.add(1, cube(1.0), at(0.0, 2.0, 0.0));
    let picture = set.measure(1);
    let lux = 4e6 * (PI / 128.0).powi(2) * 0.5;
    assert_near(picture.color_at(2.0, 0.0, 0.0), Vec3::splat(0.25 + lux / PI), 0.01);
    assert_near(picture.color_at(-2.0, 0.0, 0.0), Vec3::splat(0.25), 0.01);

    (set.size, set.frame.camera) = ([1, 1], Camera::look_at(DVec3::X * 3.0, DVec3::new(4.0, 1.0, 0.0), 1.0));
    assert_near(set.measure(1).pixels[0], Vec3::splat(1e6), 0.01);
    assert_eq!(set.draw().pixels[0], [255; 4]);
}

#[test]
fn lights_with_a_range_add_up_to_what_they_give_a_few_at_a_time() {
    let mut set = dark_set();
    (set.options.samples, set.frame.camera) =
        (Samples::Four, Camera::look_at(DVec3::new(1.0, 3.0, 6.0), DVec3::ZERO, 60.0));
    set.add(0, plane(40.0), at(0.0, 0.0, 0.0));
    set.add(1, shapes::sphere(1.0, 64).unwrap(), at(0.0, 1.0, 0.0));
    let place = |index: u32| DVec3::new(f64::from(index % 20) * 0.8 - 8.0, 0.5, f64::from(index / 20) * 0.8 - 8.0);
    let lights: Vec<_> = (0..400).map(|index| Light::point(place(index), Vec3::ONE, 3.0)).collect();
    set.frame.lights.clone_from(&lights);
    let together = set.measure(1).pixels;
    let mut sums = vec![Vec3::ZERO; together.len()];
    for few in lights.chunks(8) {
        set.frame.lights = few.to_vec();
        sums.iter_mut().zip(set.measure(1).pixels).for_each(|(sum, pixel)| *sum += pixel.truncate());
    }
    assert!(sums.iter().filter(|sum| sum.x > 0.5).count() > 4000);
    together.into_iter().zip(sums).for_each(|(pixel, sum)| assert_near(pixel, sum, 1e-4));
}

#[test]
fn a_light_reaches_each_pixel_of_its_range_whichever_tile_that_is_in() {
    let mut set = dark_set();
    set.frame.camera = Camera::look_at(DVec3::new(1.0, 2.0, 6.0), DVec3::ZERO, 70.0);
    set.add(0, plane(400.0), at(0.0, 0.0, 0.0));
    // In view, beside it, and behind the camera.
    for place in [DVec3::new(0.3, 1.0, 0.0), DVec3::new(-7.0, 0.5, 1.0), DVec3::new(1.0, 0.4, 6.5)] {
        set.frame.lights = vec![Light::point(place, Vec3::ONE, 4.0)];
        let (radiances, rays) = (set.measure(1).pixels, set.draw());
        let reached = |direction: DVec3| (set.frame.camera.eye - direction * 2.0 / direction.y).distance(place) < 3.99;
        let within: Vec<_> = rays.rays().zip(radiances).filter(|((_, it), _)| it.y < 0.0 && reached(*it)).collect();
        assert!(within.len() > 50 && within.iter().all(|(_, radiance)| radiance.x > 0.0), "{place}");
    }
}

#[test]
fn exposure_and_each_tone_mapping_give_their_bytes_and_leave_an_unlit_colour_alone() {
    let mut set = dark_set();
    (set.size, set.frame.exposure) = ([2, 1], 2.0);
    set.paint(|it| (it.color, it.unlit) = (Vec4::new(1.0, 0.216, 0.0, 1.0), true));
    set.add(0, plane(10.0), at(5.0, 0.0, 0.0));
    set.frame.sky = Sky::even(Vec3::splat(0.18 / 4.0));
    // PBR Neutral takes 0.04 from middle grey, and AgX puts it at half of the range.
    for (curve, grey) in [(ToneMapping::PbrNeutral, 105), (ToneMapping::Agx, 128)] {
        set.options.tone_mapping = curve;
        assert_eq!(set.draw().pixels, [[grey, grey, grey, 255], [255, 128, 0, 255]]);
    }
}

#[test]
fn on_a_transparent_background_an_edge_keeps_its_colour_and_the_sky_its_light() {
    let mut set = dark_set();
    (set.size, set.options.samples, set.options.transparent_background) = ([3, 1], Samples::Four, true);
    set.frame.sky = Sky::even(Vec3::splat(0.5));
    set.add(0, plane(40.0), at(20.0, 0.0, 0.0));
    let pixels = set.draw().pixels;
    // Half of 255 is a tie. Lavapipe rounds it up, and another driver may round it down.
    let may_round_down = antumbra_gpu::adapter_class(&set.gpu.adapter.get_info()) != "lavapipe";
    let half = if may_round_down && pixels[1][3] == 127 { 127 } else { 128 };
    assert_eq!(pixels, [[0; 4], [181, 181, 181, half], [181, 181, 181, 255]]);
    assert!(set.measure(1).pixels[1].abs_diff_eq(Vec4::new(0.25, 0.25, 0.25, 0.5), 1e-3));
}
