//! Normals for a mesh that has none: smooth where it curves, and sharp where it creases.

use glam::Vec3;
use rayon::prelude::*;

use super::{Geometry, Topology};
use crate::budget::Budget;
use crate::error::Fallible;

/// Faces that meet at more than this many degrees keep their edge. A cylinder of twelve sides or more is smooth, and a
/// chamfer is not.
const CREASE_ANGLE: f32 = 35.0;
/// Where more faces than this meet at a point, each keeps its own normal. The work grows with the square of their number.
const MOST_FACES: usize = 512;

/// For each position, the number of its place, which equal ones share. Places are numbered from 0 without gaps.
pub(crate) fn places(count: usize, position: impl Fn(usize) -> Vec3 + Sync) -> Vec<u32> {
    // Adding zero turns −0 into 0.
    let keyed = |index: usize| ((position(index) + 0.0).to_array().map(f32::to_bits), index as u32);
    let mut sorted: Vec<_> = (0..count).into_par_iter().map(keyed).collect();
    sorted.par_sort_unstable();
    let mut places = vec![0; count];
    for (place, equals) in (0..).zip(sorted.chunk_by(|a, b| a.0 == b.0)) {
        equals.iter().for_each(|&(_, index)| places[index as usize] = place);
    }
    places
}

impl Geometry {
    /// Gives [mended](Self::mend) triangles normals, unless they have some. Each is the mean of the faces that meet there
    /// within the crease angle, weighted by their angles (Thürmer and Wüthrich, 1998). Vertices are split along creases.
    pub(crate) fn make_missing_normals(&mut self, budget: &Budget) -> Fallible<()> {
        if self.topology != Topology::Triangles || self.vertices.iter().any(|vertex| vertex.normal != Vec3::ZERO) {
            return Ok(());
        }
        // A seam in the texture is no crease, so faces meet wherever their corners coincide.
        let places = places(self.vertices.len(), |index| self.vertices[index].position);
        let mut corners: Vec<_> = self.indices.iter().map(|&index| places[index as usize]).zip(0_u32..).collect();
        corners.par_sort_unstable();

        drop(places);

        // A vertex takes the first normal that it is asked for, and is copied for each other. Scans have few creases.
        let (mut is_taken, mut origins) = (vec![false; self.vertices.len()], Vec::new());
        let (mut faces, mut made, least_cosine) = (Vec::new(), Vec::new(), CREASE_ANGLE.to_radians().cos());
        for meeting in corners.chunk_by(|a, b| a.0 == b.0) {
            faces.clear();
            faces.extend(meeting.iter().map(|&(_, corner)| self.face_at(corner as usize)));
            made.clear();
            let is_crowded = meeting.len() > MOST_FACES;
            for (&(_, corner), &(own, _)) in meeting.iter().zip(&faces) {
                let near = faces.iter().filter(|(normal, _)| normal.dot(own) >= least_cosine);
                let mean = || near.map(|&(normal, angle)| normal * angle).sum::<Vec3>().normalize_or(own);
                let (origin, normal) = (self.indices[corner as usize], if is_crowded { own } else { mean() });
                if let Some(&(_, index)) = made.iter().find(|(key, _)| *key == (origin, normal)) {
                    self.indices[corner as usize] = index;
                    continue;
                }
                if std::mem::replace(&mut is_taken[origin as usize], true) {
                    budget.vertices.spend(1)?;
                    self.indices[corner as usize] = self.vertices.len() as u32;
                    self.vertices.push(self.vertices[origin as usize]);
                    origins.push(origin);
                }
                let index = self.indices[corner as usize];
                self.vertices[index as usize].normal = normal;
                made.extend((!is_crowded).then_some(((origin, normal), index)));
            }
        }
        self.rig_as(is_taken.len(), (0..is_taken.len() as u32).chain(origins));
        Ok(())
    }

    /// The normal of a corner's triangle, which is zero if it has no area, and its angle at that corner.
    fn face_at(&self, corner: usize) -> (Vec3, f32) {
        let at = |step: usize| self.vertices[self.indices[corner / 3 * 3 + (corner + step) % 3] as usize].position;
        let [next, last] = [1, 2].map(|step| at(step).as_dvec3() - at(0).as_dvec3());
        let normal = next.cross(last);
        (normal.normalize_or_zero().as_vec3(), normal.length().atan2(next.dot(last)) as f32)
    }
}
