//! Sheen, anisotropy, thin films, leaves, tinted solids and unfiltered textures, in direct and path lighting alike.

use std::f32::consts::PI;

use antumbra_data::{ColorSpace, Filter, Light, Map, Material, Mipmaps, Sky, Texture};
use antumbra_frame::{Lighting, View};
use glam::{Vec3, Vec4};

use crate::set::{Set, assert_near, at, cube, dark_set, plane};

/// A sheet seen from straight above. Both kinds of lighting must agree on it.
fn radiance(set: &mut Set, toward_sun: Vec3, edit: fn(&mut Material)) -> Vec4 {
    set.paint(edit);
    set.add(0, plane(40.0), at(0.0, 0.0, 0.0));
    set.frame.lights = vec![Light::directional(toward_sun, Vec3::splat(PI))];
    set.options.lighting = Lighting::Direct;
    let direct = set.measure(1).mean();
    assert_near(set.trace_paths(1).mean(), direct.truncate(), 0.002);
    direct
}

#[test]
fn each_further_lobe_does_what_it_is_for() {
    let mut set = dark_set();
    set.size = [8, 8];
    set.look_down_on(1.0);
    // With one material that has them all, each case has the same shaders.
    set.paint(|it| {
        (it.sheen_color, it.iridescence, it.anisotropy, it.diffuse_transmission) = (Vec3::ONE, 1.0, 1.0, 1.0)
    });

    let leaf =
        |it: &mut Material| (it.diffuse_transmission, it.diffuse_transmission_color) = (0.25, Vec3::new(0.0, 1.0, 0.5));
    assert_near(radiance(&mut set, Vec3::Y, leaf), Vec3::splat(0.75), 0.001);
    assert_near(radiance(&mut set, Vec3::NEG_Y, leaf), [0.0, 0.25, 0.125], 0.001);

    let velvet = |it: &mut Material| (it.color, it.sheen_color, it.sheen_roughness) = (Vec4::W, Vec3::X, 0.7);
    let [head_on, grazing] = [Vec3::Y, Vec3::new(1.0, 0.5, 0.0)].map(|sun| radiance(&mut set, sun, velvet));
    assert!(head_on.x < 1e-4 && grazing.x > 0.01 && grazing.y == 0.0, "{head_on} {grazing}");

    let brushed = |it: &mut Material| (it.metallic, it.roughness, it.anisotropy) = (1.0, 0.3, 0.8);
    let [along, across] = [Vec3::X, Vec3::Z].map(|aside| radiance(&mut set, Vec3::Y + aside, brushed).x);
    assert!(along > 50.0 * across, "{along} {across}");

    // A quarter wave of an index between the air's and the base's cancels green's reflection.
    let coated = |it: &mut Material| {
        (it.color, it.specular, it.iridescence, it.iridescence_ior, it.iridescence_thickness) =
            (Vec4::W, 1.0, 1.0, 1.22, [112.0; 2]);
    };
    let (coated, bare) = (
        radiance(&mut set, Vec3::Y, coated),
        radiance(&mut set, Vec3::Y, |it| (it.color, it.specular) = (Vec4::W, 1.0)),
    );
    assert!(coated.y < 0.05 * bare.y && coated.z > 2.0 * coated.y, "{coated} {bare}");
}

#[test]
fn without_paths_a_solid_absorbs_as_its_stated_thickness_would() {
    let mut set = dark_set();
    set.frame.sky = Sky::even(Vec3::ONE);
    set.paint(|it| {
        (it.transmission, it.thickness, it.roughness) = (1.0, 2.0, 0.0);
        (it.attenuation_color, it.attenuation_distance) = (Vec3::new(1.0, 0.5, 0.25), 1.0);
    });
    set.add(0, cube(2.0), at(0.0, 0.0, 0.0));
    assert_near(set.measure(1).color_at(0.3, 1.0, 0.1), [1.0, 0.25, 0.0625], 0.001);
}

#[test]
fn a_texture_that_asks_for_its_nearest_texel_never_mixes_two_however_small_it_is() {
    let mut set = dark_set();
    let texels = (0..251 * 251).flat_map(|index| [if index % 2 == 0 { 255 } else { 0 }, 0, 0, 255]).collect();
    let mut checks = Texture::new([251; 2], texels, ColorSpace::Srgb).unwrap();
    (checks.sampler.minify, checks.sampler.mipmaps) = (Filter::Nearest, Mipmaps::Off);
    let checks = set.frame.assets.textures.add(checks);
    set.paint(|it| it.maps.color = Some(Map::new(checks)));
    set.add(0, plane(40.0), at(0.0, 0.0, 0.0));
    set.options.view = View::Albedo;
    let picture = set.draw();
    assert!(picture.count(0) + picture.count(255) == 96 * 96 && picture.count(255) > 96 * 32);
}

#[test]
fn a_map_takes_the_extra_set_of_coordinates_that_it_names_or_else_the_vertices_own() {
    use antumbra_data::{ColorSpace, Map, Texture};
    let greys = [None, Some(0), Some(1), Some(2)].map(|extra_uv_set| {
        let mut set = crate::set::dark_set();
        let texels = [[10; 4], [10; 4], [100; 4], [200; 4]].concat();
        let mut map = Map::new(set.frame.assets.textures.add(Texture::new([4, 1], texels, ColorSpace::Srgb).unwrap()));
        map.extra_uv_set = extra_uv_set;
        set.paint(|material| material.maps.color = Some(map));
        let corners = [[-1.0, 0.0, 1.0], [1.0, 0.0, 1.0], [0.0, 0.0, -1.0]];
        let mesh = antumbra_data::Mesh::from_positions(&corners, &[[0, 1, 2]]);
        let with_u = |mesh: antumbra_data::Mesh, u| mesh.with_extra_uvs(vec![glam::Vec2::splat(u); 3]).unwrap();
        set.add(0, [0.625, 0.875].into_iter().fold(mesh.unwrap(), with_u), crate::set::at(0.0, 0.0, 0.0));
        set.options.view = antumbra_frame::View::Albedo;
        set.draw().grey_at(0.0, 0.0, 0.0)
    });
    assert!(greys[1..3] == [100, 200] && greys[3] == greys[0] && !greys[1..3].contains(&greys[0]), "{greys:?}");
}
