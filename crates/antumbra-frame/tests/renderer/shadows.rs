//! Where shadows fall, and where they must not.

use antumbra_data::{Alpha, Camera, ColorSpace, Filter, Light, Map, Material, Pose, Texture, shapes};
use glam::{DVec3, Mat3, Quat, Vec3};

use crate::set::{DARK, LIT, Picture, SKY, Set, at, cube, plane, with_each_tracer};

/// A floor, tilted so that no coordinate on it is exact, with a cube on it, all `scale` times the usual size.
fn cube_on_a_slope(set: &mut Set, centre: DVec3, scale: f32) -> Picture {
    let tilt = Mat3::from_quat(Quat::from_scaled_axis(Vec3::new(0.21, 0.4, -0.13)));
    let place = |local: Vec3| centre + (tilt * local * scale).as_dvec3();
    set.add(0, plane(5.0 * scale), Pose::new(tilt, place(Vec3::ZERO)));
    set.add(1, cube(1.0), Pose::new(tilt * scale, place(Vec3::Y * 0.5)));
    set.frame.camera = Camera::look_at(place(Vec3::new(-2.0, 5.0, 4.0)), centre, 45.0);
    set.frame.lights[0] = Light::directional(tilt * Vec3::new(1.0, 0.6, -0.3), Vec3::ONE);
    set.draw()
}

#[test]
fn shadows_are_the_same_at_five_millimetres_at_five_kilometres_and_ten_thousand_kilometres_out() {
    with_each_tracer(|mut set| {
        let usual = cube_on_a_slope(&mut set, DVec3::ZERO, 1.0);
        assert!(usual.count(DARK) > 300 && usual.count(LIT) > 3000);
        let far = DVec3::new(1e7, -1e7, 1e7);
        for (centre, scale) in [(DVec3::ZERO, 1e-3), (DVec3::ZERO, 1e3), (far + 17.3, 1.0), (far, 1e-3), (far, 1e3)] {
            // Rounding may tip a pixel that lies on an edge. Acne or a detached shadow would change hundreds.
            let changed = cube_on_a_slope(&mut set, centre, scale).differences(&usual);
            assert!(changed <= 2, "{changed} pixels changed at {centre}, {scale} times the size");
        }
    });
}

#[test]
fn a_floor_never_shadows_itself_even_at_the_edge_of_the_tlas_frame() {
    with_each_tracer(|mut set| {
        set.draw();
        let tilt = Mat3::from_quat(Quat::from_scaled_axis(Vec3::new(0.3, 0.2, 0.1)));
        set.add(0, plane(4000.0), Pose::new(tilt, DVec3::splat(490.0)));
        set.frame.camera = Camera::look_at(DVec3::new(490.0, 492.0, 490.0), DVec3::splat(490.0), 60.0);
        for height in [1.0, 0.2, 0.01] {
            set.frame.lights[0] = Light::directional(tilt * Vec3::new(1.0, height, 0.3), Vec3::ONE);
            assert_eq!(set.draw().count(LIT), 96 * 96);
        }
    });
}

#[test]
fn a_coarse_smooth_sphere_is_lit_wherever_its_normals_face_the_light() {
    with_each_tracer(|mut set| {
        set.size = [256, 256];
        set.add(0, shapes::sphere(3.0, 12).unwrap(), at(0.0, 0.0, 0.0));
        set.frame.camera = Camera::look_at(DVec3::new(0.0, 3.0, 9.0), DVec3::ZERO, 45.0);
        for toward in [Vec3::new(1.0, 0.3, 0.1), Vec3::new(-0.4, 1.0, -0.2), Vec3::new(0.6, -0.7, 0.45)] {
            set.frame.lights[0] = Light::directional(toward, Vec3::ONE);
            let [traced, by_normals_alone] = [true, false].map(|shadows| {
                set.options.shadows = shadows;
                set.draw()
            });
            assert!(traced.count(LIT) > 5000 && traced.count(DARK) > 5000);
            assert_eq!(traced.differences(&by_normals_alone), 0, "toward {toward}");
        }
    });
}

#[test]
fn a_shadow_on_a_coarse_smooth_sphere_is_not_shifted_away_from_the_terminator() {
    with_each_tracer(|mut set| {
        set.add(0, shapes::sphere(4.0, 12).unwrap(), at(0.0, -4.0, 0.0));
        set.add(1, cube(1.0), at(20.0, 20.0, 0.0));
        let smooth = set.draw();
        let mut vertices = shapes::sphere(4.0, 12).unwrap().vertices().to_vec();
        vertices.iter_mut().for_each(|vertex| vertex.normal = Vec3::ZERO);
        let faceted = antumbra_data::Mesh::new(vertices, shapes::sphere(4.0, 12).unwrap().triangles().to_vec());
        set.add(0, faceted.unwrap(), at(0.0, -4.0, 0.0));
        let (faceted, mut shadowed) = (set.draw(), 0);
        for ((smooth, direction), (faceted, _)) in smooth.rays().zip(faceted.rays()).filter(|it| it.0.1.y < -0.99) {
            assert_eq!(smooth, faceted, "along {direction}");
            shadowed += usize::from(smooth == DARK);
        }
        assert!(shadowed > 100);
    });
}

#[test]
fn a_shadow_starts_at_its_casters_foot_and_ends_where_geometry_says() {
    with_each_tracer(|mut set| {
        set.add(0, plane(1.0), at(0.0, 0.0, 0.0));
        // A sheet half a millimetre above the floor, whose edge is at x = 0.
        set.add(1, plane(1.0), at(0.5, 0.0005, 0.0));
        set.frame.camera = Camera::look_at(DVec3::Y * 0.005, DVec3::ZERO, 45.0);
        let picture = set.draw();
        for (grey, direction) in picture.rays() {
            let x = direction.x * 0.005 / -direction.y;
            assert_eq!(grey, if (-0.0005..0.0).contains(&x) { DARK } else { LIT }, "at x = {x}");
        }
    });
}

#[test]
fn a_ray_ends_at_a_point_light_and_both_sides_of_a_triangle_block_it() {
    with_each_tracer(|mut set| {
        set.add(0, plane(40.0), at(0.0, 0.0, 0.0));
        set.frame.lights[0] = Light::point(DVec3::Y * 20.0, Vec3::ONE, f32::INFINITY);
        for (height, up, expected) in [(21.0, 1.0, LIT), (19.0, 1.0, DARK), (19.0, -1.0, DARK)] {
            let turned = Mat3::from_diagonal(Vec3::new(1.0, up, up));
            set.add(1, plane(10.0), Pose::new(turned, DVec3::Y * height));
            assert_eq!(set.draw().count(expected), 96 * 96);
        }
    });
}

#[test]
fn a_cut_out_is_seen_and_casts_only_where_it_is_solid() {
    with_each_tracer(|mut set| {
        set.add(0, plane(3.0), at(-2.0, 0.0, 0.0));
        let mut texture = Texture::new([2, 1], vec![0, 0, 0, 255, 0, 0, 0, 0], ColorSpace::Srgb).unwrap();
        texture.sampler.magnify = Filter::Nearest;
        let mut leaf = Material::default();
        (leaf.maps.color, leaf.alpha) = (Some(Map::new(set.frame.assets.textures.add(texture))), Alpha::Cutout(0.5));
        set.material = set.frame.assets.materials.add(leaf);
        set.add(1, plane(1.0), at(1.0, 3.0, 0.0));
        let picture = set.draw();
        assert_eq!([0.75, 1.25].map(|x| picture.grey_at(x, 3.0, 0.0)), [LIT, SKY]);
        assert_eq!([0.75, 1.25].map(|x| picture.grey_at(x - 3.0, 0.0, 0.0)), [DARK, LIT]);
    });
}

#[test]
fn meshes_and_sdfs_shadow_each_other() {
    with_each_tracer(|mut set| {
        set.add(0, plane(40.0), at(0.0, 0.0, 0.0));
        set.add_sdf_ball(1.0, at(2.0, 2.0, 0.0));
        let points = |picture: Picture| [picture.grey_at(0.0, 0.0, 0.0), picture.grey_at(2.0, 3.0, 0.0)];
        assert_eq!(points(set.draw()), [DARK, LIT]);
        set.add(1, cube(1.0), at(22.0, 23.0, 0.0));
        assert_eq!(points(set.draw()), [DARK, DARK]);
        set.frame.sdfs.clear();
        assert_eq!(set.draw().grey_at(0.0, 0.0, 0.0), LIT);
    });
}
