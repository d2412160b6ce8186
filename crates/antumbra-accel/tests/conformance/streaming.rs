//! Edits to a large static TLAS, and to what lies around a build of the dynamic one.

use std::collections::BTreeSet;

use antumbra_accel::{Entry, MeshKey, Tracer};
use antumbra_data::{Slot, shapes};
use glam::{DVec3, Vec3};

use crate::rig::{Ray, cube, with_each_tracer};

const SLOTS: u32 = 4000;

#[test]
fn each_edit_shows_in_its_own_frame_through_rebuilds_and_travel() {
    with_each_tracer(|rig| {
        let (mut random, mut expected) = (fastrand::Rng::with_seed(1), BTreeSet::from_iter(0..3000));
        let of = |slot| Entry::new(Slot(slot), MeshKey(slot % 50 / 49), cube(slot).pose);
        let ball = shapes::sphere(0.5, 8).unwrap();
        expected.iter().for_each(|&slot| rig.accel.set_static(of(slot)).unwrap());
        for frame in 0..if rig.tracer == Tracer::Compute { 60 } else { 6 } {
            for slot in std::iter::repeat_with(|| random.u32(..SLOTS)).take(frame % 3 * 40) {
                if expected.remove(&slot) {
                    rig.accel.remove_static(Slot(slot));
                } else {
                    expected.insert(slot);
                    rig.accel.set_static(of(slot)).unwrap();
                }
            }
            let has_ball = frame / 4 % 2 == 1;
            if frame % 4 == 0 {
                rig.accel.set_meshes([(MeshKey(1), has_ball.then_some(&ball))]).unwrap();
            }
            rig.eye.x = frame as f64 * 20.0;
            rig.frame([cube(SLOTS)]);
            let there: Vec<_> =
                expected.iter().copied().filter(|&slot| has_ball || of(slot).mesh.0 == 0).chain([SLOTS]).collect();
            assert!(rig.casters(SLOTS + 1) == there, "in frame {frame}");
            assert_eq!(rig.accel.stats().static_instances as usize, there.len() - 1);
        }
    });
}

#[test]
fn with_the_compute_tracer_a_small_edit_uploads_little() {
    with_each_tracer(|rig| {
        (0..SLOTS).for_each(|slot| rig.accel.set_static(cube(slot)).unwrap());
        rig.frame([]);
        let before = rig.accel.stats().uploaded_bytes;
        rig.accel.remove_static(Slot(7));
        rig.accel.set_static(cube(SLOTS)).unwrap();
        rig.frame([]);
        assert_eq!(rig.accel.stats().uploaded_bytes - before < 256, rig.tracer == Tracer::Compute);
    });
}

#[test]
fn a_mover_survives_a_large_mesh_that_comes_between_its_build_and_the_submit() {
    with_each_tracer(|rig| {
        let build = rig.accel.build_dynamic(&[cube(1)]).unwrap();
        rig.set_mesh(MeshKey(1), &shapes::sphere(1.0, 256).unwrap());
        rig.gpu.queue.submit(build);
        assert_eq!(rig.casters(2), [1]);
    });
}

#[test]
fn movers_are_not_traced_between_a_move_of_the_frame_and_their_next_build() {
    with_each_tracer(|rig| {
        rig.frame([cube(1)]);
        rig.eye = DVec3::X * 640.0;
        rig.accel.build_static(rig.eye).unwrap();
        assert!(!rig.accel.shader().has_dynamic);
        rig.frame([cube(1)]);
        assert_eq!(rig.casters(2), [1]);
    });
}

#[test]
fn strays_are_found_and_hide_no_other_mover() {
    with_each_tracer(|rig| {
        rig.frame((0..303).map(|slot| {
            let mut entry = cube(slot);
            entry.pose.offset.y -= if slot >= 300 { 1e4 } else { 0.0 };
            entry
        }));
        let down = |slot| Ray {
            origin: cube(slot).pose.position() + DVec3::new(0.1, 5.0, 0.2),
            direction: Vec3::NEG_Y,
            reach: 1e5,
        };
        let hits = rig.trace(&Vec::from_iter((0..303).map(down)));
        assert!(hits.iter().map(|hit| hit.map(|hit| hit.slot)).eq((0..303).map(Some)));
    });
}
