//! What is seen, and how it is shaded.

use antumbra_data::{Camera, Material, Pose, Slot, shapes};
use antumbra_frame::{Samples, Tracer, View};
use glam::{DVec3, Mat3};

use crate::set::{LIT, SKY, Set, at, cube, plane};

fn set() -> Set {
    Set::new(Tracer::Compute, |_| {})
}

#[test]
fn the_first_frame_is_complete_at_any_size() {
    for size in [[1, 1], [65, 33], [1919, 1081]] {
        let mut set = set();
        set.size = size;
        set.add(0, plane(400.0), at(0.0, 0.0, 0.0));
        set.add(1, cube(1.0), at(2.0, 2.0, 0.0));
        set.add_sdf_ball(0.5, at(2.0, 2.0, 2.0));
        let first = set.draw();
        assert_eq!([0.0, 2.0].map(|z| size == [1, 1] && z > 0.0 || first.grey_at(0.0, 0.0, z) == 0), [true; 2]);
        assert_eq!((first.count(SKY), set.draw().differences(&first)), (0, 0));
        assert!(first.pixels.iter().all(|pixel| pixel[3] == u8::MAX));
    }
}

#[test]
fn an_empty_scene_is_all_sky() {
    assert_eq!(set().draw().count(SKY), 96 * 96);
}

#[test]
fn occlusion_culling_changes_no_pixel_while_things_come_out_of_hiding() {
    for samples in [Samples::One, Samples::Four] {
        let [culled, plain] = [true, false].map(|occlusion_culling| {
            let (mut set, mut rng) = (set(), fastrand::Rng::with_seed(3));
            (set.options.view, set.options.samples, set.size) = (View::Instance, samples, [131, 77]);
            set.options.occlusion_culling = occlusion_culling;
            let mut instance = set.add(0, cube(4.0), at(0.0, 0.0, 0.0));
            for slot in 1..400 {
                let [x, y, z] = [(); 3].map(|()| rng.f64() * 16.0 - 8.0);
                instance.pose = Pose::new(Mat3::IDENTITY * (0.01 + 0.3 * rng.f32().powi(4)), DVec3::new(x, y / 2.0, z));
                set.write(slot, instance, false);
            }
            let frame = |step: u32| {
                let (sin, cos) = (f64::from(step / 2) * 0.9).sin_cos();
                set.frame.camera = Camera::look_at(DVec3::new(sin, 0.1, cos) * 7.0, DVec3::ZERO, 60.0);
                set.frame.removals.extend((step == 9).then_some(Slot(0)));
                set.draw()
            };
            (0..11).map(frame).collect::<Vec<_>>()
        });
        assert!(culled.iter().zip(&plain).all(|(culled, plain)| culled.differences(plain) == 0));
        let uncovered = plain[9].differences(&plain[8]);
        assert!(uncovered > 500, "the large cube hid only {uncovered} pixels");
    }
}

#[test]
fn back_faces_are_drawn_only_if_double_sided_and_a_mirror_keeps_the_front() {
    let mut set = set();
    let mut both_sides = Material::default();
    both_sides.double_sided = true;
    let scaled = |x: f64, scale: [f32; 3]| Pose::new(Mat3::from_diagonal(scale.into()), DVec3::X * x);
    set.add(0, plane(1.0), scaled(-3.0, [-1.0, 1.0, 1.0]));
    set.add(1, plane(1.0), scaled(-1.0, [1.0, -1.0, 1.0]));
    set.add(2, plane(1.0), scaled(1.0, [1.0, -1.0, -1.0]));
    set.material = set.frame.assets.materials.add(both_sides);
    set.add(3, plane(1.0), scaled(3.0, [1.0, -1.0, -1.0]));
    let picture = set.draw();
    assert_eq!([-3.0, -1.0, 1.0, 3.0].map(|x| picture.grey_at(x, 0.0, 0.0)), [LIT, SKY, SKY, LIT]);
}

#[test]
fn meshes_and_sdfs_hide_each_other() {
    let mut set = set();
    set.options.view = View::Normal;
    set.add(0, plane(40.0), at(0.0, 0.0, 0.0));
    // It stands out of the floor within 1.2 m of the middle.
    set.add_sdf_ball(2.0, at(0.0, -1.6, 0.0));
    let picture = set.draw();
    let [ball, floor] = [picture.grey_at(1.0, 0.13, 0.0), picture.grey_at(1.4, 0.0, 0.0)];
    assert!(ball.abs_diff(191) < 5 && floor.abs_diff(128) <= 1, "the normals' X are {ball} and {floor}");
}

#[test]
fn four_samples_give_an_edge_its_coverage() {
    let mut set = set();
    (set.size, set.options.samples) = ([1, 1], Samples::Four);
    set.add(0, plane(40.0), at(20.0, 0.0, 0.0));
    assert!(set.draw().pixels[0][0].abs_diff(191) <= 1);
}

#[test]
fn a_mesh_can_be_replaced_and_removed_under_its_instance() {
    let mut set = set();
    let mesh = set.add(0, plane(1.0), at(0.0, 0.0, 0.0)).mesh;
    let greys = |set: &mut Set| {
        let picture = set.draw();
        [0.0, 2.0].map(|x| picture.grey_at(x, 0.0, 0.0))
    };
    assert_eq!(greys(&mut set), [LIT, SKY]);
    set.frame.assets.meshes.replace(mesh, shapes::torus(2.0, 0.4, 24).unwrap());
    assert_eq!(greys(&mut set), [SKY, LIT]);
    set.frame.assets.meshes.remove(mesh);
    set.frame.assets.meshes.add(plane(9.0));
    assert_eq!((greys(&mut set), set.stats.static_instances), ([SKY, SKY], 0));
}
