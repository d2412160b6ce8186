//! Many SDF objects, which rays find through a BVH.

use antumbra_data::Pose;
use antumbra_frame::{Picked, Tracer, View};
use antumbra_sdf::{Node, Shape};
use glam::{DVec3, Mat3, Quat, Vec3};

use crate::set::{DARK, LIT, Set, at};

fn picked(set: &mut Set, point: glam::Vec2) -> Option<(usize, f64)> {
    let pick = set.renderer.pick(point).unwrap()?;
    let Picked::Sdf { index, .. } = pick.picked else { panic!("{pick:?}") };
    Some((index, pick.position.y))
}

/// Sixteen objects or fewer are marched without a BVH, so each batch of those is the reference.
#[test]
fn the_bvh_finds_what_testing_every_object_does_as_they_move() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut vector = move || Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0));
    let [mut whole, mut batch] = [(); 2].map(|()| {
        let mut set = Set::new(Tracer::Compute, |_| {});
        set.size = [48, 48];
        set.add_sdf(Shape::Box { size: Vec3::ONE, round: 0.1 }.into(), at(0.0, 0.0, 0.0));
        set.add_sdf(Node::shape(Shape::Plane), at(0.0, -3.0, 0.0));
        set
    });
    let trees = [&whole, &batch].map(|set| [set.frame.sdfs[0].0, set.frame.sdfs[1].0]);
    let mut poses: Vec<_> = (0..63).map(|_| (vector() * 3.0, vector() * 2.0, vector().abs() + 0.05)).collect();
    // The first stir refits the tree, and the second ages it.
    for stir in [0.0, 0.1, 3.0] {
        poses.iter_mut().for_each(|(place, ..)| *place += vector() * stir);
        let pose = |(place, turn, scale): &(Vec3, Vec3, Vec3)| {
            Pose::new(Mat3::from_quat(Quat::from_scaled_axis(*turn)) * Mat3::from_diagonal(*scale), place.as_dvec3())
        };
        let objects =
            |[cube, floor]: [_; 2]| poses.iter().map(move |it| (cube, pose(it))).chain([(floor, at(0.0, -3.0, 0.0))]);
        whole.frame.sdfs = objects(trees[0]).collect();
        whole.options.view = View::Shadow;
        let shadows = whole.draw();
        assert!(shadows.count(LIT).min(shadows.count(DARK)) > 200);
        (whole.options.view, batch.options.view) = (View::Depth, View::Depth);
        let mut nearest = vec![0; 48 * 48];
        for some in objects(trees[1]).collect::<Vec<_>>().chunks(16) {
            batch.frame.sdfs = some.to_vec();
            nearest.iter_mut().zip(batch.draw().pixels).for_each(|(known, pixel)| *known = pixel[0].max(*known));
        }
        assert_eq!(whole.draw().pixels.iter().map(|pixel| pixel[0]).collect::<Vec<_>>(), nearest);
    }
}

#[test]
fn a_crowd_casts_the_shadows_that_a_few_do() {
    let mut set = Set::new(Tracer::Compute, |_| {});
    set.add_sdf(Shape::Plane.into(), at(0.0, -1.0, 0.0));
    (0..12).for_each(|it| set.add_sdf_ball(0.4, at(f64::from(it % 4) - 1.5, f64::from(it % 2), f64::from(it / 4))));
    let few = set.draw();
    let unseen: Vec<_> = (0..30).map(|it| (set.frame.sdfs[1].0, at(-50.0, 0.0, f64::from(it)))).collect();
    set.frame.sdfs.extend(unseen);
    assert!(few.count(DARK) > 300 && few.differences(&set.draw()) == 0);
}

#[test]
fn of_a_hundred_thousand_objects_the_last_is_found_and_of_twins_the_first() {
    let mut set = Set::new(Tracer::Compute, |_| {});
    // With its floor, each has two parts.
    let floor = Node::shape(Shape::Plane).translated(Vec3::NEG_Y * 1e4);
    set.add_sdf(Node::shape(Shape::Sphere { radius: 0.4 }), at(0.0, 0.0, 0.0));
    set.add_sdf(Node::shape(Shape::Sphere { radius: 0.4 }).union(floor), at(0.0, 0.0, 0.0));
    let [(ball, _), (grounded, _)] = set.frame.sdfs[..] else { panic!() };
    let place = |it: i32| Pose::new(Mat3::IDENTITY, DVec3::new(f64::from(it % 400), 0.0, f64::from(it / 400)));
    set.frame.sdfs = (0..100_000).rev().map(|it| (if it == 0 { grounded } else { ball }, place(it))).collect();
    set.frame.sdfs[7].1 = place(1);
    let picture = set.draw();
    assert_eq!(picked(&mut set, picture.place_of(0.0, 0.4, 0.0)).map(|it| it.0), Some(99_999));
    assert_eq!(picked(&mut set, picture.place_of(1.0, 0.4, 0.0)).map(|it| it.0), Some(7));
    assert_eq!(picture.grey_at(0.0, 0.4, 0.0), LIT);
    set.draw();
    assert!(set.stats.uploaded_bytes < 2000, "a still crowd is uploaded again");
}
