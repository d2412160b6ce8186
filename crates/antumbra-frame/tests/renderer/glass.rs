//! Solid glass under path lighting, on meshes and SDFs.

use antumbra_data::{Camera, Light, Material, Pose, Sky, shapes};
use antumbra_sdf::{Node, Shape};
use glam::{DVec3, Mat3, Vec3, Vec4};

use crate::set::{Set, assert_near, at, cube, dark_set, plane};

fn glass(material: &mut Material) {
    (material.transmission, material.thickness, material.roughness) = (1.0, 1.0, 0.0);
}

/// Looks straight down, at the middle of a glowing floor.
fn over_a_lamp() -> Set {
    let mut set = dark_set();
    set.size = [16, 16];
    set.look_down_on(0.1);
    set.paint(|it| (it.color, it.emissive) = (Vec4::W, Vec3::ONE));
    set.add(0, plane(100.0), at(0.0, -5.0, 0.0));
    set
}

#[test]
fn a_slab_reflects_by_fresnel_and_absorbs_by_beer() {
    for is_sdf in [false, true] {
        let mut set = over_a_lamp();
        let left = Vec3::new(1.0, 0.5, 0.25);
        set.paint(|it| {
            glass(it);
            (it.attenuation_color, it.attenuation_distance) = (left, 1.0);
        });
        match is_sdf {
            true => _ = set.add_sdf(Node::shape(Shape::Box { size: Vec3::splat(2.0), round: 0.0 }), at(0.0, 0.0, 0.0)),
            false => _ = set.add(1, cube(2.0), at(0.0, 0.0, 0.0)),
        }
        let once = left * left;
        assert_near(set.trace_paths(256).mean(), 0.96 * 0.96 * once / (1.0 - 0.04 * 0.04 * once * once), 0.01);
    }
}

#[test]
fn a_solid_within_a_solid_reflects_by_the_ratio_of_their_indices_and_takes_the_others_place() {
    let mut set = over_a_lamp();
    set.paint(|it| {
        glass(it);
        (it.ior, it.attenuation_color, it.attenuation_distance) = (2.0, Vec3::new(1.0, 0.5, 1.0), 1.0);
    });
    set.add(1, cube(4.0), at(0.0, 0.0, 0.0));
    set.paint(|it| {
        glass(it);
        it.ior = 2.0;
    });
    set.add_sdf_ball(1.5, at(0.0, 0.0, 0.0));
    let (reflected, once) = (1.0 / 9.0_f32, Vec3::new(1.0, 0.5, 1.0));
    let expected = (1.0 - reflected).powi(2) * once / (1.0 - reflected * reflected * once * once);
    assert_near(set.trace_paths(256).mean(), expected, 0.01);
}

#[test]
fn a_wedge_bends_blue_farther_than_red() {
    let mut set = dark_set();
    set.size = [8, 8];
    set.look_down_on(0.01);
    set.paint(|it| {
        glass(it);
        it.dispersion = 2.0;
    });
    // Light enters its top squarely, and leaves by a face at 30°.
    let outline = [[-1.0, 0.0], [1.0, -2.0 * 30_f32.to_radians().tan()], [1.0, 0.0]].map(Into::into);
    set.add(0, shapes::extrude(&outline, 2.0).unwrap(), at(0.0, 0.0, 0.0));
    set.paint(|it| (it.color, it.emissive) = (Vec4::W, Vec3::ONE));
    let landing = |wavelength: f64| {
        let ior = 1.5 + 0.05 * (523_655.0 / (wavelength * wavelength) - 1.5168);
        100.0 * ((ior * 0.5).asin() - 30_f64.to_radians()).tan()
    };
    for (wavelength, channel) in [(615.0, 0), (540.0, 1), (455.0, 2)] {
        set.add(1, plane(0.6), at(landing(wavelength), -100.577, 0.0));
        let seen = set.trace_paths(128).mean().truncate();
        assert!(seen[channel] > 0.75 * seen.element_sum() && seen[channel] > 0.05, "{wavelength}: {seen}");
    }
}

#[test]
fn an_sdf_sphere_and_a_fine_mesh_agree_as_glass_as_metal_and_as_a_lamp() {
    type Edit = fn(&mut Material);
    let edits: [Edit; 3] = [glass, |it| (it.metallic, it.roughness) = (1.0, 0.1), |it| it.emissive = Vec3::splat(3.0)];
    for (index, edit) in edits.into_iter().enumerate() {
        let [mesh, sdf] = [false, true].map(|is_sdf| {
            let mut set = dark_set();
            (set.size, set.frame.sky) = ([64, 64], Sky::default());
            set.frame.camera = Camera::look_at(DVec3::new(0.0, 3.0, 5.0), DVec3::Y * 0.7, 35.0);
            set.frame
                .lights
                .push(Light::point(DVec3::new(-3.0, 5.0, -2.0), Vec3::splat(20.0), f32::INFINITY).with_radius(2.0));
            // One material of each kind, so that all three have the same shaders.
            edits.into_iter().for_each(|edit| set.paint(edit));
            set.paint(|it| it.color = Vec4::new(0.6, 0.4, 0.2, 1.0));
            set.add(0, plane(20.0), at(0.0, 0.0, 0.0));
            set.paint(edit);
            let pose = Pose::new(Mat3::IDENTITY, DVec3::Y * 1.1);
            if is_sdf {
                set.add_sdf_ball(1.0, pose)
            } else {
                _ = set.add(1, shapes::sphere(1.0, 128).unwrap(), pose)
            }
            set.trace_paths(32)
        });
        assert_near(sdf.mean(), mesh.mean().truncate(), 0.01);
        // The ball itself, its two flanks, and the floor in its shadow.
        for point in [[0.0, 1.1, 0.0], [-0.7, 1.1, 0.0], [0.7, 1.1, 0.0], [0.8, 0.0, 1.0]] {
            let [found, expected] = [&sdf, &mesh].map(|picture| picture.mean_around(point.into(), 6.0));
            assert!(
                (found / expected).abs_diff_eq(Vec4::ONE, 0.03),
                "material {index} at {point:?}: {found} and {expected}"
            );
        }
    }
}
