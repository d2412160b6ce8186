//! Real-time lighting, held to answers that are known and to the path tracer.

use antumbra_data::{Camera, Light, Sky};
use antumbra_frame::{Lighting, RealtimeOptions};
use glam::{DVec3, Vec3, Vec4};

use crate::set::{Picture, Set, assert_near, at, cube, dark_set, plane, with_each_tracer};

fn small_set() -> Set {
    Set { size: [32, 32], ..dark_set() }
}

fn run(set: &mut Set, frames: u32) -> Picture<Vec4> {
    (set.options.lighting, set.options.path.denoise) = (Lighting::Realtime, true);
    set.measure(frames)
}

/// Around the camera, with walls of 10 cm.
fn build_room(set: &mut Set) {
    for (slot, side) in (0..).zip([Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z]) {
        let (wall, place) = (antumbra_data::shapes::cuboid(4.2 - 4.1 * side.abs()).unwrap(), side.as_dvec3() * 2.05);
        set.add(slot, wall, at(place.x, place.y, place.z));
    }
    set.frame.camera = Camera::look_at(DVec3::ONE, DVec3::NEG_ONE, 70.0);
}

#[test]
fn a_glowing_room_has_the_sum_of_its_bounces() {
    with_each_tracer(|mut set| {
        set.darken();
        set.size = [32, 32];
        set.paint(|it| (it.color, it.emissive, it.double_sided) = (Vec4::new(0.5, 0.2, 0.0, 1.0), Vec3::ONE, true));
        set.add(0, cube(30.0), at(3.0, 0.0, 0.0));
        assert_near(run(&mut set, 16).mean(), [2.0, 1.25, 1.0], 0.03);
    });
}

#[test]
fn a_closed_room_is_black_under_a_bright_sun_and_a_lamp_in_it_fades_when_it_goes_out() {
    let mut set = small_set();
    set.paint(|it| it.color = Vec3::splat(0.6).extend(1.0));
    build_room(&mut set);
    (set.frame.sky, set.frame.lights) =
        (Sky::even(Vec3::splat(100.0)), vec![Light::directional(Vec3::ONE, Vec3::splat(1e4))]);
    assert_eq!(run(&mut set, 8).mean(), Vec4::W);

    (set.frame.sky, set.frame.lights) = (Sky::even(Vec3::ZERO), vec![Light::point(DVec3::Y, Vec3::ONE, 100.0)]);
    let lit = run(&mut set, 64).mean();
    set.frame.lights[0].intensity *= 0.01;
    let left = run(&mut set, 30).mean();
    assert!(left.x < 0.1 * lit.x && left.x > 0.0, "{left} of {lit}");

    set.frame.lights[0].intensity *= 100.0;
    assert_near(lit, set.trace_paths(64).mean().truncate(), 0.06);
}

#[test]
fn a_mirror_shows_what_is_behind_the_camera_unless_reflections_are_off() {
    let mut set = small_set();
    set.paint(|it| (it.metallic, it.roughness) = (1.0, 0.0));
    set.add(0, plane(20.0), at(0.0, 0.0, 0.0));
    set.paint(|it| (it.color, it.emissive) = (Vec4::W, Vec3::X));
    set.add_sdf_ball(8.0, at(0.0, 20.0, 0.0));
    assert_near(run(&mut set, 4).color_at(0.0, 0.0, 0.0), Vec3::X, 0.02);
    set.options.realtime.reflections = false;
    assert_near(run(&mut set, 4).color_at(0.0, 0.0, 0.0), Vec3::ZERO, 0.0);
}

#[test]
fn each_switch_takes_its_own_light_or_shade_away() {
    let mut set = small_set();
    set.add(0, plane(40.0), at(0.0, 0.0, 0.0));
    set.paint(|it| it.color = Vec4::new(1.0, 0.0, 0.0, 1.0));
    set.add(1, cube(8.0), at(4.5, 4.0, 0.0));
    set.frame.sky = Sky::even(Vec3::ONE);
    set.look_down_on(0.5);
    let mut beside_the_wall = |edit: fn(&mut RealtimeOptions)| {
        edit(&mut set.options.realtime);
        run(&mut set, 16).mean()
    };
    let (bounced, shaded) = (beside_the_wall(|_| {}), beside_the_wall(|it| it.bounced_light = false));
    assert!(
        bounced.x > bounced.y + 0.25 && (shaded.x - shaded.y).abs() < 0.01 && shaded.y < 0.65,
        "{bounced} {shaded}"
    );
    assert!(beside_the_wall(|it| it.ambient_occlusion = false).y > 0.97);
}

#[test]
fn a_fast_mover_leaves_neither_its_colour_nor_its_shadow_behind() {
    let mut set = dark_set();
    set.frame.lights.push(Light::directional(Vec3::new(0.0, 1.0, 1.0), Vec3::splat(3.0)));
    set.add(0, plane(40.0), at(0.0, 0.0, 0.0));
    set.paint(|it| it.color = Vec4::W);
    let mut mover = set.instance(cube(1.0), at(0.0, 0.0, 0.0));
    set.look_down_on(8.0);
    let mut picture = run(&mut set, 16);
    for step in -4..=2 {
        mover.pose = at(f64::from(step), 2.0, 1.0);
        set.write(1, mover, true);
        picture = run(&mut set, 1);
    }
    let floor = picture.color_at(-2.0, 0.0, 3.0).truncate();
    // Where it and its shadow are, and where they were two frames ago.
    assert!([1.0, -1.0].iter().all(|&z| picture.color_at(2.0, 0.0, z).x < 0.15 * floor.x));
    [1.0, -1.0].iter().for_each(|&z| assert_near(picture.color_at(0.0, 0.0, z), floor, 0.05));
}

#[test]
fn after_a_reset_the_same_frames_give_the_same_pictures() {
    let mut set = small_set();
    build_room(&mut set);
    set.frame.lights.push(Light::point(DVec3::Y, Vec3::ONE, 100.0));
    let first = run(&mut set, 3).pixels;
    assert!(run(&mut set, 3).pixels != first);
    set.renderer.reset_history();
    assert!(run(&mut set, 3).pixels == first);
}
