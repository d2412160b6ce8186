use antumbra_data::{Camera, Pose, Sdf};
use antumbra_frame::{Picked, StepCache, Tracer, View};
use antumbra_sdf::{Blend, Join, Node, Shape};
use glam::{DVec3, Mat3, Vec3};

use crate::set::{DARK, LIT, SKY, Set, at, plane};

/// Its middle pixel's ray runs down the Y axis.
fn set() -> Set {
    let mut set = Set::new(Tracer::Compute, |_| {});
    set.size = [65, 65];
    set
}

fn ball(radius: f32) -> Node {
    Shape::Sphere { radius }.into()
}

fn replace_tree(set: &mut Set, tree: Node) {
    let sdf = Sdf::new(tree, vec![set.material]).unwrap();
    set.frame.assets.sdfs.replace(set.frame.sdfs[0].0, sdf).unwrap();
}

/// Thin pillars in a large, empty box.
fn colonnade(radius: f32) -> Node {
    Node::shape(Shape::Capsule { radius, length: 4.0 }).ring(7, 2.5)
}

#[test]
fn where_a_formula_could_break_down_there_is_no_hole_and_no_black_pixel() {
    let post = Node::shape(Shape::Box { size: Vec3::new(3.0, 2.0, 3.0), round: 0.0 });
    for (name, tree) in [
        ("a cylinder's axis", Node::shape(Shape::Cylinder { radius: 1.5, height: 2.0, round: 0.0 })),
        ("a cone's tip", Shape::Cone { radius: 1.5, height: 2.0, top_radius: 0.0 }.into()),
        ("a prism's axis", Shape::Prism { sides: 5, radius: 2.0, height: 1.0 }.into()),
        ("a ring's axis", ball(1.5).ring(5, 0.3)),
        (
            "an ellipsoid's centre",
            Node::shape(Shape::Ellipsoid { radii: Vec3::new(2.0, 1.0, 1.5) }).intersect(Shape::Plane),
        ),
        ("a strong twist", post.twisted(20.0)),
        (
            "blends of 0",
            ball(1.5).joined(Join::Union, Blend::Smooth(0.0), ball(1.5)).joined(
                Join::Intersection,
                Blend::Chamfer(0.0),
                ball(1.5),
            ),
        ),
    ] {
        let mut set = set();
        set.add_sdf(tree, at(0.0, 0.0, 0.0));
        let shadows = set.draw();
        // Within a metre of the axis, all are solid.
        let holes = shadows.rays().filter(|&(grey, ray)| grey == SKY && ray.y < -0.995).count();
        set.options.view = View::Lit;
        let black = set.draw().pixels.iter().filter(|it| it[..3].iter().all(|&channel| channel < 8)).count();
        assert_eq!((holes, black), (0, 0), "holes and black pixels, with {name}");
    }
}

#[test]
fn a_camera_inside_a_solid_sees_its_inner_wall() {
    let mut set = set();
    set.add_sdf(Shape::Ellipsoid { radii: Vec3::new(3.0, 4.0, 5.0) }.into(), at(0.0, 10.0, 0.0));
    assert_eq!(set.draw().count(DARK), 65 * 65);
    let wall = set.renderer.pick([32.5, 32.5].into()).unwrap().unwrap().position;
    assert!(wall.distance(DVec3::Y * 6.0) < 0.01, "{wall}");
    set.options.view = View::Lit;
    assert!(set.draw().pixels.iter().all(|it| it[2] > 8));
}

#[test]
fn a_march_that_runs_out_of_steps_is_counted_and_leaves_no_hole() {
    let mut set = set();
    set.add_sdf(Shape::Plane.into(), at(0.0, 0.0, 0.0));
    set.draw();
    assert_eq!(set.renderer.sdf_steps().unwrap().exhausted, 0);
    // Each step now covers a thousandth of the way, and the narrow view makes the tolerance fine.
    replace_tree(&mut set, Node::shape(Shape::Plane).damped(0.001));
    (set.options.shadows, set.frame.camera.fov) = (false, 2.0);
    assert_eq!(set.draw().count(SKY), 0);
    assert!(set.renderer.sdf_steps().unwrap().exhausted > 100);
}

#[test]
fn only_a_change_of_structure_compiles_a_shader() {
    let mut set = set();
    set.add_sdf(colonnade(0.2), at(0.0, 0.0, 0.0));
    let first = set.draw();
    replace_tree(&mut set, Node::shape(Shape::Capsule { radius: 0.4, length: 1.0 }).ring(3, 1.0));
    assert!(set.draw().differences(&first) > 100 && set.stats.compiled_pipelines == 0);
    set.frame.sdfs[0].1 = Pose::new(Mat3::from_rotation_x(1.0) * 2.0, DVec3::X);
    set.add_sdf(colonnade(0.1), at(0.0, 0.0, 0.0));
    set.draw();
    assert_eq!(set.stats.compiled_pipelines, 0);
    replace_tree(&mut set, ball(1.0));
    set.draw();
    assert!(set.stats.compiled_pipelines > 0);
}

#[test]
fn an_sdf_and_its_shadow_are_the_same_ten_thousand_kilometres_out() {
    let [near, far] = [0.0, 1e7].map(|x| {
        let mut set = set();
        set.frame.camera = Camera::look_at(DVec3::new(x, 10.0, 0.0), DVec3::X * x, 45.0);
        set.add(0, plane(20.0), at(x, -2.5, 0.0));
        set.add_sdf(colonnade(0.3), at(x + 0.25, 0.0, 0.0));
        set.draw()
    });
    assert!(near.count(DARK) > 200 && near.count(LIT) > 200);
    assert_eq!(near.differences(&far), 0);
}

#[test]
fn the_step_cache_saves_evaluations_and_is_filled_only_when_its_tree_changes() {
    let [(plain, edited, most), others @ ..] = [StepCache::Off, StepCache::Here, StepCache::Ahead].map(|mode| {
        let mut set = set();
        (set.options.view, set.options.sdf.step_cache) = (View::Depth, mode);
        set.add_sdf(colonnade(0.1), at(0.0, 0.0, 0.0));
        set.draw();
        // Moving it uploads as much as leaving it, and so no list of caches to fill.
        set.draw();
        let still = set.stats.uploaded_bytes;
        (set.frame.sdfs[0].1, set.frame.camera.eye.z) = (at(0.5, 0.0, 0.0), 0.5);
        let (moved, steps) = (set.draw(), set.renderer.sdf_steps().unwrap());
        assert_eq!(set.stats.uploaded_bytes, still);
        assert_eq!(steps.cached > 0, mode != StepCache::Off);
        // A stale cache would step over these.
        replace_tree(&mut set, Node::shape(Shape::Capsule { radius: 0.1, length: 4.0 }).ring(11, 2.5));
        (moved, set.draw(), steps.evaluated)
    });
    assert!(plain.differences(&edited) > 50);
    for (cached, cached_and_edited, evaluated) in others {
        assert_eq!([cached.differences(&plain), cached_and_edited.differences(&edited)], [0, 0]);
        assert!(2 * evaluated < most, "{evaluated} of {most}");
    }
}

#[test]
fn a_tree_that_every_frame_edits_goes_without_its_step_cache_until_it_rests() {
    let [plain, cached] = [StepCache::Off, StepCache::Here].map(|mode| {
        let mut set = set();
        (set.options.view, set.options.sdf.step_cache) = (View::Depth, mode);
        set.add_sdf(colonnade(0.1), at(0.0, 0.0, 0.0));
        [None, Some(0.12), Some(0.15), Some(0.3), None, Some(0.1), None, Some(0.2)].map(|edit| {
            if let Some(radius) = edit {
                replace_tree(&mut set, colonnade(radius));
            }
            (set.draw(), set.renderer.sdf_steps().unwrap().cached > 0)
        })
    });
    assert_eq!(cached.each_ref().map(|it| it.1), [true, true, false, false, true, true, true, true]);
    assert!(plain.iter().zip(&cached).all(|(plain, cached)| plain.0.differences(&cached.0) == 0));
}

/// On a GPU, the larger count earns a step cache.
#[test]
fn editing_a_count_compiles_nothing_whether_or_not_a_step_cache_would_pay() {
    let pillars = |count| Node::shape(Shape::Capsule { radius: 0.05, length: 4.0 }).ring(count, 2.5);
    for [first, then] in [[8, 40], [40, 8]] {
        let mut set = set();
        set.add_sdf(pillars(first), at(0.0, 0.0, 0.0));
        let before = set.draw();
        replace_tree(&mut set, pillars(then));
        assert!(set.draw().differences(&before) > 0);
        assert_eq!(set.stats.compiled_pipelines, 0);
    }
}

#[test]
fn a_pick_finds_the_node_and_the_copy() {
    let mut set = set();
    let pair = ball(0.4).named("large").union(ball(0.2).named("small").translated(Vec3::Z));
    let tree = pair.row(4, Vec3::X * 1.5).named("pairs");
    set.add_sdf_ball(0.1, at(0.0, 0.0, -3.0));
    set.add_sdf(tree.clone(), at(0.0, 0.0, 0.0));
    let picture = set.draw();
    for (x, z, expected) in [(-2.25, 0.0, "pairs[0] / large"), (0.75, 1.0, "pairs[2] / small")] {
        let picked = set.renderer.pick(picture.place_of(x, 0.0, z)).unwrap().unwrap().picked;
        let Picked::Sdf { index: 1, shape, copy, .. } = picked else { panic!("{picked:?}") };
        assert_eq!(tree.locate(shape, copy).unwrap().to_string(), expected);
    }
}

#[test]
fn a_ball_that_its_pose_flattens_to_a_thousandth_has_no_holes() {
    let mut set = Set::new(Tracer::Compute, |_| {});
    set.frame.camera = Camera::look_at(DVec3::new(0.0, 7.0, 5.0), DVec3::ZERO, 45.0);
    set.add_sdf_ball(1.0, Pose::new(Mat3::from_diagonal(Vec3::new(2.0, 0.002, 2.0)), DVec3::ZERO));
    let picture = set.draw();
    let along = |x: f64| (-13..=13).map(move |z| (x, f64::from(z) / 10.0));
    assert!([-1.3, 0.0, 0.7].into_iter().flat_map(along).all(|(x, z)| picture.grey_at(x, 0.0, z) == LIT));
    assert_eq!(picture.grey_at(1.6, 0.0, 1.6), SKY);
}
