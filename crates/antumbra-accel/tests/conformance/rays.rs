//! What rays find.

use antumbra_accel::{AccelError, Entry, MeshKey};
use antumbra_data::{Pose, Slot, shapes};
use fastrand::Rng;
use glam::{DVec3, Mat3, Quat, Vec2, Vec3};

use crate::brute_force;
use crate::rig::{Ray, Rig, cube, with_each_tracer};

fn vector(rng: &mut Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| rng.f32() * 2.0 - 1.0))
}

/// Sheared and mirrored instances around `centre`, half of them moving, under rays of any length and reach.
fn agrees_with_brute_force(rig: &mut Rig, centre: DVec3, has_cutouts: bool) {
    let meshes = [shapes::cuboid(Vec3::ONE), shapes::torus(1.0, 0.3, 12), shapes::plane(Vec2::splat(2.0))];
    let meshes = meshes.map(Result::unwrap);
    rig.accel.set_meshes((0..).map(MeshKey).zip(meshes.iter().map(Some))).unwrap();
    // The torus comes to its shape through two others.
    let others = [shapes::torus(3.0, 0.1, 12), shapes::torus(0.5, 0.4, 12)].map(Result::unwrap);
    others.iter().chain([&meshes[1]]).for_each(|shape| rig.accel.reshape_meshes(&[(MeshKey(1), shape)]).unwrap());
    assert_eq!(rig.accel.reshape_meshes(&[(MeshKey(0), &meshes[1])]), Err(AccelError::OtherTriangles(MeshKey(0))));
    let rng = &mut Rng::with_seed(1);
    let mut entry = |slot: u32| {
        let [x, y, z] = Vec3::AXES.map(|axis| axis * if rng.bool() { 1.0 } else { -1.5 } + 0.3 * vector(rng));
        let basis = Mat3::from_quat(Quat::from_scaled_axis(vector(rng) * 3.0)) * Mat3::from_cols(x, y, z);
        // A few rings are so large that they lie among many others, and are opened.
        let basis = basis * if slot % 30 == 1 { 4.0 } else { 1.0 };
        let pose = Pose::new(basis, centre + vector(rng).as_dvec3() * 8.0);
        let mut entry = Entry::new(Slot(slot * 1001), MeshKey(slot % 3), pose);
        entry.is_cutout = has_cutouts && slot % 4 < 2;
        entry
    };
    let entries: Vec<_> = (0..120).map(&mut entry).collect();
    entries[..60].iter().for_each(|&entry| rig.accel.set_static(entry).unwrap());
    rig.eye = centre;
    // The movers arrive from a little way off, so that nothing may be left of the build before.
    for shift in [0.7, 0.0] {
        rig.frame(entries[60..].iter().copied().map(|mut entry| {
            entry.pose.offset += shift;
            entry
        }));
    }

    let mut ray = |index: usize| Ray {
        origin: centre + vector(rng).as_dvec3() * 8.0,
        // A third of them run along an axis, where a box test divides by zero.
        direction: if index.is_multiple_of(3) { Vec3::AXES[index / 3 % 3] * -2.0 } else { vector(rng) * 3.0 },
        reach: if rng.bool() { 1e18 } else { rng.f32() * 4.0 },
    };
    let rays: Vec<_> = (0..2000).map(&mut ray).collect();
    let (mut hits, mut misses) = (0, 0);
    for (&ray, found) in rays.iter().zip(rig.trace(&rays)) {
        match (brute_force::closest_hit(ray, &entries, &meshes), found) {
            (Err(()), _) => {}
            (Ok(None), None) => misses += 1,
            (Ok(Some(expected)), Some(found))
                if (found.slot, found.triangle) == (expected.slot, expected.triangle)
                    && (found.distance - expected.distance).abs() < 1e-3
                    && found.barycentrics.abs_diff_eq(expected.barycentrics, 1e-3) =>
            {
                hits += 1;
            }
            (expected, found) => panic!("{ray:?} found {found:?}, and not {expected:?}"),
        }
    }
    assert!(hits > 300 && misses > 300 && hits + misses > 1950, "{hits} hits and {misses} misses were judged");

    let cutouts: Vec<_> = entries.into_iter().filter(|entry| entry.is_cutout).collect();
    for (&ray, found) in rays.iter().zip(&rig.cutout_distances) {
        let Ok(expected) = brute_force::closest_hit(ray, &cutouts, &meshes) else { continue };
        assert!(
            (found - expected.map_or(ray.reach, |hit| hit.distance)).abs() < 1e-3,
            "{ray:?} found a cut-out at {found}"
        );
    }
}

#[test]
fn the_closest_hit_in_either_tlas_is_the_one_that_brute_force_finds() {
    with_each_tracer(|rig| agrees_with_brute_force(rig, DVec3::ZERO, false));
}

#[test]
fn hits_are_as_exact_ten_thousand_kilometres_from_the_origin() {
    with_each_tracer(|rig| agrees_with_brute_force(rig, DVec3::new(1e7 + 20.3, -1e7, 4e6), false));
}

#[test]
fn a_cut_out_is_hit_only_where_the_host_accepts() {
    with_each_tracer(|rig| agrees_with_brute_force(rig, DVec3::ZERO, true));
}

#[test]
fn no_ray_leaves_a_closed_mesh_through_an_edge_or_a_corner() {
    with_each_tracer(|rig| {
        let (sphere, rng) = (shapes::sphere(1.0, 24).unwrap(), &mut Rng::with_seed(2));
        let pose = Pose::new(Mat3::from_quat(Quat::from_scaled_axis(Vec3::new(0.3, 0.5, 0.7))), DVec3::splat(3.3));
        rig.set_mesh(MeshKey(1), &sphere);
        rig.accel.set_static(Entry::new(Slot(0), MeshKey(1), pose)).unwrap();
        rig.frame([]);
        let mut rays = Vec::new();
        for triangle in sphere.triangles() {
            let [a, b, c] = triangle.map(|index| pose.basis * sphere.vertices()[index as usize].position);
            for target in (0..8).flat_map(|step| [(a, b), (b, c), (c, a)].map(|it| it.0.lerp(it.1, step as f32 / 8.0)))
            {
                let inside = vector(rng) * 0.4;
                rays.push(Ray { origin: pose.position() + inside.as_dvec3(), direction: target - inside, reach: 2.0 });
            }
        }
        assert_eq!(rig.trace(&rays).iter().filter(|hit| hit.is_none()).count(), 0, "of {} rays", rays.len());
    });
}

#[test]
fn thousands_of_instances_in_one_place_hide_none_that_stands_apart() {
    with_each_tracer(|rig| {
        let heaped = |slot| Entry::new(Slot(slot), cube(0).mesh, cube(3).pose);
        (100..3000).map(heaped).chain([cube(0)]).for_each(|entry| rig.accel.set_static(entry).unwrap());
        rig.frame((3000..6000).map(heaped).chain([cube(2)]));
        assert!(matches!(rig.casters(5)[..], [0, 2, 100..6000]));
    });
}

/// The counts lie around those at which the GPU's build gains a merge or a layer of boxes.
#[test]
fn every_mover_is_found_however_many_there_are_and_in_whatever_order() {
    with_each_tracer(|rig| {
        for count in [1, 2, 3, 4, 5, 16, 17, 64, 65, 66, 257, 1024, 1039, 1040, 1057, 4097] {
            let mut slots: Vec<_> = (0..count).collect();
            Rng::with_seed(count.into()).shuffle(&mut slots);
            rig.frame(slots.into_iter().map(cube));
            assert!(rig.casters(count + 1).into_iter().eq(0..count), "of {count}");
        }
    });
}
