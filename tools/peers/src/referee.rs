//! Settles the rays on which two tracers differ, by testing each against every triangle in f64.

use std::fmt;

use antumbra_accel::Entry;
use glam::DVec3;
use rayon::prelude::*;

use crate::field::Field;
use crate::ray_sets::{Kind, Ray, Rays, is_solid, rounding};

/// No more rays than this are looked into. They are spread evenly over those that differ.
const MOST_JUDGED: usize = 200;
/// Distances that differ by less than this share of themselves and a metre are the same.
const SAME_DISTANCE: f64 = 1e-4;

#[derive(Debug, Default)]
pub(crate) struct Ruling {
    differing: usize,
    judged: usize,
    /// For the driver and for us: how many of the judged answers are the exact one.
    exact: [usize; 2],
    /// How many are wrong by more than rounding can explain.
    pub(crate) wrong: [usize; 2],
}

impl fmt::Display for Ruling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { differing, judged, exact, wrong } = self;
        write!(f, "{differing}")?;
        if *judged > 0 {
            write!(f, " (of {judged}: exact {} to {}, wrong {} to {})", exact[0], exact[1], wrong[0], wrong[1])?;
        }
        Ok(())
    }
}

/// `answers` are the driver's and ours.
pub(crate) fn judge(field: &Field, rays: &Rays, answers: [&[u32]; 2]) -> Ruling {
    let kind = rays.kind;
    // For a ray that asks only whether it is blocked, every hit counts as being at 0.
    let seen = |t: f64, ray: &Ray| if kind.wants_closest() || t >= ray.t_max.into() { t } else { 0.0 };
    let distances = |index: usize| {
        answers.map(|words| match (kind.wants_closest(), words[index * kind.words()]) {
            (true, bits) => f64::from(f32::from_bits(bits)),
            (false, 0) => rays.rays[index].t_max.into(),
            (false, 1) => 0.0,
            _ => f64::NAN,
        })
    };
    let is_same = |a: f64, b: f64| (a - b).abs() <= SAME_DISTANCE * (1.0 + a.min(b));
    let differs = |&index: &usize| !is_same(distances(index)[0], distances(index)[1]);
    let differing: Vec<_> = (0..rays.rays.len()).filter(differs).collect();

    let stride = differing.len().div_ceil(MOST_JUDGED).max(1);
    let truth = |&index: &usize| {
        let ray = &rays.rays[index];
        (index, closest(field, ray, kind).map(|t| seen(t, ray)))
    };
    let mut ruling = Ruling { differing: differing.len(), ..Ruling::default() };
    for (index, [least, exact, most]) in differing.par_iter().step_by(stride).map(truth).collect::<Vec<_>>() {
        ruling.judged += 1;
        for (side, t) in distances(index).into_iter().enumerate() {
            ruling.exact[side] += usize::from(is_same(t, exact));
            ruling.wrong[side] += usize::from(!is_same(t, t.clamp(least, most)));
        }
    }
    ruling
}

/// The distance of the closest hit that rounding could make, of the exact one, and of the closest that it cannot unmake.
fn closest(field: &Field, ray: &Ray, kind: Kind) -> [f64; 3] {
    let (origin, direction) = (ray.origin.as_dvec3(), ray.direction.as_dvec3());
    let mut nearest = [f64::from(ray.t_max); 3];
    for entry in field.entries().filter(|entry| passes_near(field, entry, origin, direction)) {
        for triangle in 0..field.mesh_of(entry).triangles().len() {
            // Möller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection", 1997.
            let corners @ [a, b, c] = field.corners(entry, triangle);
            let (p, q) = (direction.cross(c - a), (origin - a).cross(b - a));
            let determinant = p.dot(b - a);
            let [u, v, t] =
                [(origin - a).dot(p), direction.dot(q), (c - a).dot(q)].map(|product| product / determinant);
            // What moving the ray by its rounding does to the weights, and to the distance.
            let shift = (rounding(origin, corners) + 1e-6 * t.abs()) / determinant.abs();
            let (sideways, along) = (shift * (a.distance(b) + a.distance(c)), shift * (b - a).cross(c - a).length());
            for (nearest, strictness) in nearest.iter_mut().zip([-1.0, 0.0, 1.0]) {
                let is_there = kind != Kind::AlphaTested || is_solid(u + strictness * sideways);
                if u.min(v).min(1.0 - u - v) >= strictness * sideways && t > strictness * along && is_there {
                    *nearest = nearest.min((t + strictness * along).max(0.0));
                }
            }
        }
    }
    nearest
}

/// Whether the ray's line goes through a ball around the entry.
fn passes_near(field: &Field, entry: &Entry, origin: DVec3, direction: DVec3) -> bool {
    let (bounds, basis) = (field.mesh_of(entry).bounds(), entry.pose.basis);
    let centre = (basis * bounds.centre()).as_dvec3() + entry.pose.position();
    (centre - origin).cross(direction).length() <= 1.01 * f64::from((basis.abs() * bounds.half_size()).length())
}

#[cfg(test)]
mod tests {
    use glam::{UVec2, Vec3};

    use super::*;

    #[test]
    fn a_missed_sphere_is_ruled_wrong_and_the_tracer_that_hit_it_exact() {
        let field = Field::open("spheres").unwrap();
        let origin = field.statics[0].pose.position().as_vec3() + Vec3::new(0.1, -2.0, 0.2);
        let ray = Ray { origin, direction: Vec3::Y, t_max: 2.0 };
        let ruling = judge(&field, &Rays { kind: Kind::Shadow, size: UVec2::ONE, rays: vec![ray] }, [&[1], &[0]]);
        assert_eq!((ruling.differing, ruling.exact, ruling.wrong), (1, [1, 0], [0, 1]));
    }
}
