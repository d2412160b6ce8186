//! When the structures are built, and what they then hold.

use std::sync::{Arc, Mutex};

use antumbra_accel::{Accel, AccelError, Entry, MeshKey, Settings, Tracer};
use antumbra_data::{Anchor, Slot, shapes};
use glam::{DVec3, Mat3};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use crate::rig::{CUBE, Rig, cube, with_each_tracer};

fn settle(rig: &mut Rig) {
    (0..3).for_each(|_| rig.frame([]));
    assert!(!rig.accel.stats().is_compacting);
}

#[derive(Clone, Default)]
struct Warnings(Arc<Mutex<u32>>);

impl<S: tracing::Subscriber> Layer<S> for Warnings {
    fn on_event(&self, event: &tracing::Event<'_>, _: Context<'_, S>) {
        *self.0.lock().unwrap() += u32::from(*event.metadata().level() == tracing::Level::WARN);
    }
}

#[test]
fn past_capacity_the_lowest_slots_cast_and_the_rest_are_counted_and_warned_of_once_an_episode() {
    with_each_tracer(|rig| {
        let warnings = Warnings::default();
        let _listening = tracing::subscriber::set_default(tracing_subscriber::registry().with(warnings.clone()));
        let mut frame = |despawned: Option<u32>, seed| {
            let mut slots: Vec<_> = (0..10_001).filter(|&slot| Some(slot) != despawned).collect();
            let lowest = slots[..10_000].to_vec();
            fastrand::Rng::with_seed(seed).shuffle(&mut slots);
            rig.frame(slots.into_iter().map(cube));
            assert!(rig.casters(10_001) == lowest);
            assert_eq!(rig.accel.stats().static_instances, 0);
            (rig.accel.stats().left_out, *warnings.0.lock().unwrap())
        };
        assert_eq!(
            [frame(None, 1), frame(None, 2), frame(Some(7), 3), frame(None, 4)],
            [(1, 1), (1, 1), (0, 1), (1, 2)]
        );
    });
}

#[test]
fn a_shorter_list_of_movers_leaves_no_old_entry_behind() {
    with_each_tracer(|rig| {
        rig.frame((0..5).map(cube));
        assert_eq!(rig.casters(5), [0, 1, 2, 3, 4]);
        rig.frame([cube(1)]);
        assert_eq!(rig.casters(5), [1]);
    });
}

#[test]
fn the_dynamic_tlas_is_built_in_the_frame_that_empties_it_and_in_no_other_empty_one() {
    with_each_tracer(|rig| {
        let builds = [0, 1, 0, 0].map(|movers| {
            rig.frame((0..movers).map(cube));
            assert_eq!(rig.casters(1).len() as u32, movers);
            assert_eq!(rig.accel.shader().has_dynamic, movers > 0);
            rig.accel.stats().dynamic_builds
        });
        assert_eq!(builds, [0, 1, 2, 2]);
    });
}

#[test]
fn the_bind_group_outlives_any_number_of_dynamic_builds() {
    with_each_tracer(|rig| {
        settle(rig);
        rig.frame([cube(0)]);
        let first = rig.accel.bind_group().clone();
        rig.frame((0..9000).map(cube));
        assert_eq!(*rig.accel.bind_group(), first);
    });
}

#[test]
fn the_static_tlas_is_built_only_when_its_contents_change() {
    with_each_tracer(|rig| {
        (0..3).for_each(|slot| rig.accel.set_static(cube(slot)).unwrap());
        settle(rig);
        let settled = rig.accel.stats();
        rig.accel.set_static(cube(1)).unwrap();
        rig.accel.remove_static(Slot(9));
        rig.eye = DVec3::splat(200.0);
        rig.frame([]);
        assert_eq!(rig.accel.stats(), settled);

        rig.set_mesh(MeshKey(1), &shapes::sphere(1.0, 8).unwrap());
        (0..3).for_each(|_| rig.frame([cube(4)]));
        assert_eq!(rig.accel.stats().static_builds, settled.static_builds);

        rig.accel.remove_static(Slot(2));
        rig.frame([]);
        assert_eq!((rig.accel.stats().static_builds, rig.casters(5)), (settled.static_builds + 1, vec![0, 1]));
    });
}

#[test]
fn compacting_many_meshes_builds_the_static_tlas_once_more_and_changes_no_hit() {
    with_each_tracer(|rig| {
        for slot in 0..8 {
            rig.set_mesh(MeshKey(slot), &shapes::sphere(0.5, 8 + slot).unwrap());
            rig.accel.set_static(Entry::new(Slot(slot), MeshKey(slot), cube(slot).pose)).unwrap();
        }
        let compacts = rig.tracer == Tracer::RayQuery;
        assert_eq!(rig.accel.stats().is_compacting, compacts);
        settle(rig);
        assert!(rig.accel.stats().static_builds <= 1 + u64::from(compacts));
        assert_eq!(rig.casters(8), [0, 1, 2, 3, 4, 5, 6, 7]);
    });
}

#[test]
fn without_compaction_nothing_waits_for_it() {
    with_each_tracer(|rig| {
        let mut settings = Settings::new(rig.tracer);
        settings.compaction = false;
        rig.accel = Accel::new(&rig.gpu.device, &rig.gpu.queue, settings).unwrap();
        rig.set_mesh(CUBE, &shapes::sphere(0.5, 8).unwrap());
        assert!(!rig.accel.stats().is_compacting);
        rig.frame([cube(0)]);
        assert_eq!(rig.casters(1), [0]);
    });
}

#[test]
fn meshes_come_change_and_go_under_their_entries() {
    with_each_tracer(|rig| {
        let of = |slot| Entry::new(Slot(slot), MeshKey(5), cube(slot).pose);
        rig.accel.set_static(of(0)).unwrap();
        rig.accel.set_static(cube(2)).unwrap();
        // The rays pass through the hole of the second.
        let (ball, ring) = (shapes::sphere(0.5, 8).unwrap(), shapes::torus(0.7, 0.1, 8).unwrap());
        let steps = [(None, false), (Some(&ball), true), (Some(&ring), false), (Some(&ball), true), (None, false)];
        for (mesh, is_hit) in steps {
            rig.accel.set_meshes([(MeshKey(5), mesh)]).unwrap();
            for _ in 0..2 {
                rig.frame([of(1)]);
                assert_eq!(rig.casters(3), if is_hit { &[0, 1, 2][..] } else { &[2] });
            }
        }
    });
}

#[test]
fn a_tlas_is_not_traced_between_the_change_of_a_mesh_and_its_next_build() {
    with_each_tracer(|rig| {
        let ball = shapes::sphere(0.5, 8).unwrap();
        rig.accel.set_static(cube(0)).unwrap();
        rig.frame([cube(1)]);
        rig.set_mesh(MeshKey(1), &ball);
        assert_eq!(rig.casters(2), [0, 1]);
        rig.set_mesh(CUBE, &ball);
        assert_eq!(rig.casters(2), []);
        rig.accel.build_static(rig.eye).unwrap();
        assert_eq!(rig.casters(2), [0]);
        rig.frame([cube(1)]);
        assert_eq!(rig.casters(2), [0, 1]);
        rig.accel.reshape_meshes(&[(CUBE, &ball)]).unwrap();
        assert_eq!(rig.casters(2), []);
    });
}

#[test]
fn only_the_compute_tracer_on_lavapipe_with_subgroups_walks_in_packets() {
    let (seen, mut expected) = (Mutex::new(Vec::new()), vec![false; 2]);
    with_each_tracer(|rig| {
        rig.frame([cube(0)]);
        seen.lock().unwrap().push(rig.accel.shader().wgsl(0).contains("subgroupMin"));
    });
    let gpu = antumbra_gpu::testing::open();
    expected[0] = antumbra_gpu::adapter_class(&gpu.adapter.get_info()) == "lavapipe";
    expected.extend(antumbra_gpu::testing::has_ray_queries(&gpu).then_some(false));
    assert_eq!(seen.into_inner().unwrap(), expected);
}

#[test]
fn both_tlas_follow_an_eye_that_has_travelled_far() {
    with_each_tracer(|rig| {
        rig.accel.set_static(cube(0)).unwrap();
        for (x, cells) in [(0.0, 0), (500.0, 0), (640.0, 10), (200.0, 10), (-1.0, 0)] {
            rig.eye.x = x;
            rig.frame([cube(1)]);
            assert_eq!((rig.accel.origin(), rig.casters(2)), (Anchor([cells, 0, 0].into()), vec![0, 1]));
        }
    });
}

#[test]
fn five_movers_upload_their_records_and_nothing_else() {
    with_each_tracer(|rig| {
        settle(rig);
        let before = rig.accel.stats().uploaded_bytes;
        rig.frame((0..5).map(cube));
        // The compute tracer's five records come with the header of its build.
        let expected = if rig.tracer == Tracer::RayQuery { 5 * 64 } else { 5 * 64 + 28 };
        assert_eq!(rig.accel.stats().uploaded_bytes - before, expected);
    });
}

#[test]
fn an_unsound_entry_is_refused_and_a_collapsed_one_is_passed_over() {
    with_each_tracer(|rig| {
        let [mut unsound, mut collapsed] = [cube(0), cube(1)];
        (unsound.pose.offset.x, collapsed.pose.basis) = (f32::NAN, Mat3::ZERO);
        assert_eq!(rig.accel.set_static(unsound), Err(AccelError::UnsoundPose(Slot(0))));
        assert_eq!(rig.accel.build_dynamic(&[unsound]).unwrap_err(), AccelError::UnsoundPose(Slot(0)));
        unsound.pose.offset.x = 1e30;
        assert_eq!(rig.accel.set_static(unsound), Err(AccelError::UnsoundPose(Slot(0))));
        assert!(rig.accel.set_static(Entry::new(Slot(Slot::LIMIT), CUBE, cube(0).pose)).is_err());
        rig.frame([collapsed, cube(2)]);
        assert_eq!(rig.casters(3), [2]);
    });
}
