//! The reference: every ray against every triangle, in f64.

use antumbra_accel::Entry;
use antumbra_data::Mesh;
use glam::DVec2;

use crate::rig::{Hit, Ray, accepts};

/// Within this of a triangle's edge, of a cut-out's, of a ray's ends or of another hit, rounding may decide either way.
const DOUBT: f64 = 1e-3;

/// The closest hit, or `Err` if the ray is too close to call.
pub(crate) fn closest_hit(ray: Ray, entries: &[Entry], meshes: &[Mesh]) -> Result<Option<Hit>, ()> {
    let (direction, reach) = (ray.direction.as_dvec3(), f64::from(ray.reach));
    let mut near_misses_and_hits = Vec::new();
    for entry in entries {
        let (mesh, basis) = (&meshes[entry.mesh.0 as usize], entry.pose.basis.as_dmat3());
        let place = |index: u32| basis * mesh.vertices()[index as usize].position.as_dvec3();
        for (corners, triangle) in mesh.triangles().iter().zip(0..) {
            // Möller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection", 1997.
            let [a, b, c] = corners.map(place);
            let from = ray.origin - entry.pose.position() - a;
            let (p, q) = (direction.cross(c - a), from.cross(b - a));
            let [u, v, t] = [from.dot(p), direction.dot(q), (c - a).dot(q)].map(|it| it / p.dot(b - a));
            let margin = [u, v, 1.0 - u - v, t, reach - t].into_iter().fold(f64::MAX, f64::min);
            let hit =
                Hit { slot: entry.slot.0, triangle, barycentrics: DVec2::new(u, v).as_vec2(), distance: t as f32 };
            let is_doubtful = margin < DOUBT || entry.is_cutout && (u - 0.5).abs() < DOUBT;
            if margin > -DOUBT && (is_doubtful || !entry.is_cutout || accepts(&hit)) {
                near_misses_and_hits.push((t, is_doubtful, hit));
            }
        }
    }
    near_misses_and_hits.sort_by(|a, b| a.0.total_cmp(&b.0));
    match near_misses_and_hits[..] {
        [] => Ok(None),
        [(_, true, _), ..] => Err(()),
        [(first, ..), (second, ..), ..] if second - first < DOUBT => Err(()),
        [(.., hit), ..] => Ok(Some(hit)),
    }
}
