//! The life of a Moving Instance.

use antumbra_data::{Anchor, Slot};
use antumbra_frame::{Samples, View};

use crate::set::{DARK, LIT, Set, at, cube, plane, with_each_tracer, with_each_tracer_and};

#[test]
fn an_off_screen_caster_shadows_the_same_pixels_static_or_moving_until_the_frame_that_despawns_it() {
    with_each_tracer(|mut set| {
        (set.options.view, set.options.samples) = (View::Lit, Samples::Four);
        // The eye is a millimetre short of the border between two anchors' cells.
        set.frame.camera.eye.x = 31.999;
        set.add(0, plane(40.0), at(32.0, 0.0, 0.0));
        let caster = set.instance(cube(2.0), at(52.3, 20.0, 0.4));
        for anchor in [0, 1] {
            assert_eq!(Anchor::split(set.frame.camera.eye).0.0.x, anchor);
            let unshadowed = set.draw();
            set.write(1, caster, false);
            let shadowed = set.draw();
            assert!(shadowed.differences(&unshadowed) > 500);

            for (moving, counts) in [(true, (1, 1)), (true, (1, 1)), (false, (2, 0)), (true, (1, 1))] {
                set.write(1, caster, moving);
                assert_eq!(set.draw().differences(&shadowed), 0);
                assert_eq!((set.stats.static_instances, set.stats.moving_instances), counts);
            }

            set.options.shadows = false;
            set.write(1, caster, true);
            assert_eq!(set.draw().differences(&unshadowed), 0);
            set.options.shadows = true;

            set.frame.removals.push(Slot(1));
            assert_eq!(set.draw().differences(&unshadowed), 0);
            set.frame.camera.eye.x += 0.002;
        }
    });
}

#[test]
fn an_instance_that_starts_to_move_leaves_no_shadow_where_it_stood() {
    with_each_tracer(|mut set| {
        set.add(0, plane(40.0), at(0.0, 0.0, 0.0));
        let mut caster = set.add(1, cube(1.0), at(20.0, 20.0, -2.0));
        let shadows = |set: &mut Set| {
            let picture = set.draw();
            [-2.0, 2.0].map(|z| picture.grey_at(0.0, 0.0, z))
        };
        assert_eq!(shadows(&mut set), [DARK, LIT]);
        caster.pose = at(20.0, 20.0, 2.0);
        set.write(1, caster, true);
        assert_eq!(shadows(&mut set), [LIT, DARK]);
    });
}

#[test]
fn a_slot_that_changes_hands_within_a_frame_shows_its_new_owner_alone() {
    with_each_tracer(|mut set| {
        set.add(0, cube(1.0), at(-2.0, 0.0, 0.0));
        set.draw();
        set.frame.removals.push(Slot(0));
        let heir = set.instance(plane(1.0), at(2.0, 0.0, 0.0));
        set.write(0, heir, true);
        let picture = set.draw();
        assert_eq!([-2.0, 2.0].map(|x| picture.grey_at(x, 0.0, 0.0)), [crate::set::SKY, LIT]);
    });
}

#[test]
fn a_mover_past_the_capacity_is_drawn_and_counted_but_casts_no_shadow() {
    with_each_tracer_and(
        |settings| settings.dynamic_capacity = 1,
        |mut set| {
            set.add(0, plane(40.0), at(0.0, 0.0, 0.0));
            for (slot, z) in [(2, -2.0), (1, 2.0)] {
                let mover = set.instance(cube(1.0), at(2.0, 2.0, z));
                set.write(slot, mover, true);
            }
            let picture = set.draw();
            assert_eq!([-2.0, 2.0].map(|z| picture.grey_at(0.0, 0.0, z)), [LIT, DARK]);
            // The side that faces away from the sun.
            assert_eq!(picture.grey_at(1.5, 2.0, -2.0), DARK);
            let stats = set.stats;
            assert_eq!((stats.static_instances, stats.moving_instances, stats.moving_instances_left_out), (1, 2, 1));
        },
    );
}

#[test]
fn the_first_mover_compiles_nothing_and_nor_does_the_last_one_to_go() {
    with_each_tracer_and(
        |settings| settings.precompile = true,
        |mut set| {
            let still = set.add(0, cube(1.0), at(0.0, 0.0, 0.0));
            set.draw();
            assert!(set.stats.compiled_pipelines > 0);
            for (slot, moving) in [(1, true), (1, false), (1, true)] {
                set.write(slot, still, moving);
                set.draw();
                assert_eq!(set.stats.compiled_pipelines, 0);
            }
        },
    );
}

#[test]
fn a_still_scene_uploads_no_instance_and_builds_nothing_once_compaction_has_settled() {
    with_each_tracer(|mut set| {
        (0..20).for_each(|slot| _ = set.add(slot, cube(1.0), at(slot.into(), 0.0, 0.0)));
        (0..3).for_each(|_| drop(set.draw()));
        set.frame.camera.eye.x += 100.0;
        set.draw();
        let stats = set.stats;
        assert!(!stats.is_compacting);
        assert_eq!((stats.instance_writes, stats.static_builds, stats.dynamic_builds), (0, 0, 0));
        // The frame's constants, and its one light.
        assert_eq!(stats.uploaded_bytes, 208 + 64);
    });
}

#[test]
fn either_tracers_build_is_timed_under_one_name_and_only_in_a_frame_that_has_one() {
    with_each_tracer_and(
        |settings| settings.timing = true,
        |mut set| {
            let still = set.add(0, cube(1.0), at(0.0, 0.0, 0.0));
            set.draw();
            assert_eq!(set.renderer.finished_times().unwrap().milliseconds("dynamic_tlas"), None);
            set.write(1, still, true);
            set.draw();
            assert!(set.renderer.finished_times().unwrap().milliseconds("dynamic_tlas").unwrap() > 0.0);
        },
    );
}
