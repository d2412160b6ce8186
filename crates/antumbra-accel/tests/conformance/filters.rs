//! Rays that say what they accept, and geometry that tries the nearest-first walk.

use antumbra_accel::{Entry, Geometry, MeshKey, Pose, Slot};
use glam::{DVec3, Mat3, Vec3};

use crate::rig::{CUBE, Ray, Rig, with_each_tracer};

/// The slot and the distance, in hundredths, of what each of `count` rays down the Y axis from 10 m up finds.
fn found(rig: &mut Rig, count: usize) -> Vec<Option<(u32, u32)>> {
    let ray = Ray { origin: DVec3::new(0.1, 10.0, 0.2), direction: Vec3::NEG_Y, reach: 20.0 };
    rig.trace(&vec![ray; count])
        .iter()
        .map(|hit| hit.map(|hit| (hit.slot, (hit.distance * 100.0).round() as u32)))
        .collect()
}

#[test]
fn a_ray_keeps_to_its_interval_its_faces_and_its_payload() {
    with_each_tracer(|rig| {
        let cube = |slot: u32, scale: Vec3, is_one_sided, is_cutout| {
            let pose = Pose::new(Mat3::from_diagonal(scale), DVec3::Y * (8.0 - 2.0 * f64::from(slot)));
            let mut entry = Entry::new(Slot(slot), CUBE, pose);
            (entry.is_one_sided, entry.is_cutout) = (is_one_sided, is_cutout);
            entry
        };
        rig.accel.set_static(cube(0, Vec3::ONE, true, false)).unwrap();
        rig.accel.set_static(cube(3, Vec3::ONE, false, true)).unwrap();
        rig.frame([
            cube(1, Vec3::new(-1.0, 1.0, 1.0), true, false),
            cube(2, Vec3::ONE, false, false),
            cube(4, Vec3::ONE, true, true),
        ]);
        let cases = [
            ("filtered.t_min = 2.0;", Some((0, 250))),
            ("filtered.t_min = 2.0; filtered.culls_back_faces = true;", Some((1, 350))),
            ("filtered.t_min = 4.0; filtered.culls_back_faces = true;", Some((2, 550))),
            ("filtered.t_min = 6.0; filtered.culls_back_faces = true;", Some((2, 650))),
            ("filtered.t_min = 2.6; filtered.t_max = 3.4;", None),
            ("filtered.skips_opaque = true; filtered.payload.x = 4u;", Some((4, 950))),
            ("filtered.t_min = 10.0; filtered.culls_back_faces = true; filtered.payload.x = 4u;", None),
        ];
        rig.filters = cases.map(|(filter, _)| filter).into();
        assert_eq!(found(rig, cases.len()), cases.map(|(_, expected)| expected));
    });
}

fn add(rig: &mut Rig, positions: &[[f32; 3]], triangles: &[[u32; 3]]) {
    rig.accel.set_geometries([(MeshKey(1), Some(Geometry::new(positions, triangles).unwrap()))]).unwrap();
    rig.accel.set_static(Entry::new(Slot(0), MeshKey(1), Pose::new(Mat3::IDENTITY, DVec3::ZERO))).unwrap();
    rig.frame([]);
}

#[test]
fn a_ray_through_more_boxes_than_its_stack_holds_finds_the_one_triangle_in_its_way() {
    with_each_tracer(|rig| {
        // All their boxes hold the ray, and only the last triangle is turned to meet it.
        const COUNT: u32 = 1 << 16;
        let corners = |index: u32| {
            let (y, side) = (-(index as f32) / 8192.0, if index == COUNT - 1 { 1.0 } else { -1.0 });
            [[-1.0, y, 1.0], [1.0, y, -1.0], [side, y, side]]
        };
        let triangles: Vec<_> = (0..COUNT).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect();
        add(rig, &(0..COUNT).flat_map(corners).collect::<Vec<_>>(), &triangles);
        assert_eq!(found(rig, 1), [Some((0, 1800))]);
    });
}

#[test]
fn the_compute_tracer_measures_the_distance_to_a_sliver_as_well_as_to_any_triangle() {
    with_each_tracer(|rig| {
        let (along, across) = (Vec3::new(3.0, 0.0, 4.0), Vec3::new(0.004, 0.0, -0.003));
        add(rig, &[Vec3::ZERO, along, along + across].map(Into::into), &[[0, 1, 2]]);
        let ray = |step: u8| {
            let (target, direction) =
                (along * (0.3 + f32::from(step) / 100.0) + across * 0.1, Vec3::new(0.5, -0.3, 0.6));
            Ray { origin: (target - direction * 0.01).as_dvec3(), direction, reach: 1.0 }
        };
        let hits = rig.trace(&(0..64).map(ray).collect::<Vec<_>>());
        let most = if rig.tracer == antumbra_accel::Tracer::Compute { 1e-5 } else { 1e-3 };
        assert!(hits.iter().all(|hit| (hit.unwrap().distance - 0.01).abs() < most), "{hits:?}");
    });
}
