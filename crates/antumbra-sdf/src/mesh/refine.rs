//! Splits the edges that stray from the surface. One that crosses a crease is split on it (Attene and others,
//! "Edge-Sharpener", 2003), and a vertex is moved to each corner. Neither can open the mesh.

use std::collections::HashMap;

use glam::Vec3;
use rayon::prelude::*;

use super::fit::Fit;
use super::{MeshError, SurfaceMesh};

/// Each round takes a quarter off a smooth surface's error.
const ROUNDS: usize = 7;
const MOST_TRIANGLES: usize = 8_000_000;
/// Normals with a smaller cosine between them are of two faces.
const SHARP: f32 = 0.95;

/// What a vertex was put on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sharpness {
    Face,
    Crease,
    Corner,
}

struct Refiner<'a> {
    mesh: &'a mut SurfaceMesh,
    fit: &'a Fit<'a>,
    sharpness: Vec<Sharpness>,
}

pub(super) fn refine(mesh: &mut SurfaceMesh, fit: &Fit) -> Result<(), MeshError> {
    mesh.vertices.par_iter_mut().for_each(|vertex| {
        let position = fit.projected(vertex.position);
        if position.distance(vertex.position) > fit.tolerance / 16.0 && fit.is_on_the_surface(position) {
            *vertex = fit.vertex(position);
        }
    });
    let mut refiner = Refiner { sharpness: vec![Sharpness::Face; mesh.vertices.len()], mesh, fit };
    let mut first_new = 0;
    for _ in 0..ROUNDS {
        let known = refiner.mesh.vertices.len() as u32;
        refiner.round(first_new);
        refiner.find_corners(std::mem::replace(&mut first_new, known));
        if refiner.mesh.triangles.len() > MOST_TRIANGLES {
            return Err(MeshError::Tolerance);
        }
    }
    Ok(())
}

impl Refiner<'_> {
    fn position(&self, vertex: u32) -> Vec3 {
        self.mesh.vertices[vertex as usize].position
    }

    fn add(&mut self, position: Vec3, sharpness: Sharpness) -> u32 {
        self.mesh.vertices.push(self.fit.vertex(position));
        self.sharpness.push(sharpness);
        self.mesh.vertices.len() as u32 - 1
    }

    /// Only what touches a vertex from `first_new` onward has yet to be looked at.
    fn round(&mut self, first_new: u32) {
        let sides = self.mesh.triangles.iter().flat_map(|&[a, b, c]| [([a, b], c), ([b, c], a), ([c, a], b)]);
        let sides: Vec<_> = sides.filter(|([a, b], _)| *a.max(b) >= first_new).collect();
        let across: HashMap<_, _> = sides.iter().copied().collect();
        let split = |&([a, b], left): &([u32; 2], u32)| {
            let (ends, wings) =
                ([a, b].map(|it| self.position(it)), [left, *across.get(&[b, a])?].map(|it| self.position(it)));
            let is_crease = [a, b].iter().all(|&end| self.sharpness[end as usize] != Sharpness::Face);
            let (point, sharpness) = self.split_point(ends, is_crease.then_some(wings))?;
            // Detail that the lattice missed would fold the mesh, and each fold would be split again.
            let is_folded = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).dot(self.fit.normal((a + b + c) / 3.0)) < 0.0;
            let halves = [
                [ends[0], point, wings[0]],
                [point, ends[1], wings[0]],
                [ends[1], point, wings[1]],
                [point, ends[0], wings[1]],
            ];
            (first_new == 0 || halves.into_iter().filter(|it| is_folded(*it)).count() < 2)
                .then_some(([a, b], (point, sharpness)))
        };
        let points: Vec<_> = sides.par_iter().filter(|([a, b], _)| a < b).filter_map(split).collect();
        let middles: HashMap<_, _> =
            points.into_iter().map(|(edge, (point, sharpness))| (edge, self.add(point, sharpness))).collect();
        for corners in std::mem::take(&mut self.mesh.triangles) {
            let edges = [0, 1, 2].map(|side| [corners[side], corners[(side + 1) % 3]]);
            self.divide(corners, edges.map(|[a, b]| middles.get(&[a.min(b), a.max(b)]).copied()));
        }
    }

    /// Where an edge is to be split, and on what. `wings` lie on either side of one that may follow a crease.
    fn split_point(&self, [a, b]: [Vec3; 2], wings: Option<[Vec3; 2]>) -> Option<(Vec3, Sharpness)> {
        let (fit, middle, length) = (self.fit, a.midpoint(b), a.distance(b));
        let strays = |point: Vec3| fit.height(point).abs() > fit.tolerance / 4.0;
        let is_usable = |point: &Vec3| {
            let is_between = (0.01..0.99).contains(&((*point - a).dot(b - a) / (length * length)));
            is_between && point.distance(middle) < 1.5 * length && fit.is_on_the_surface(*point)
        };
        let sharp = |probes: [Vec3; 2]| Some(probes.map(|it| fit.normal(it))).filter(|[a, b]| a.dot(*b) < SHARP);
        if length < fit.tolerance {
            return None;
        }
        if let Some(probes) =
            wings.map(|wings| wings.map(|wing| middle.lerp(wing, 0.3))).filter(|it| sharp(*it).is_some())
        {
            let point = Some(middle).filter(|_| strays(middle) || probes.into_iter().any(strays));
            let point =
                point.map(|_| fit.meeting(middle, probes)).filter(|it| it.distance(middle) > fit.tolerance / 4.0);
            return point
                .filter(|it| is_usable(it) && it.distance(middle) < length / 2.0)
                .map(|it| (it, Sharpness::Crease));
        }
        let probes = [a.lerp(b, 0.02), a.lerp(b, 0.98)];
        let crossing = sharp(probes).map(|[first, second]| {
            // Along the crease, to where the edge is lifted by the mean normal. Neighbouring edges then keep their order.
            let (near, along, side) = (fit.meeting(middle, probes), first.cross(second), (b - a).cross(first + second));
            fit.meeting(near + along * (side.dot(a - near) / side.dot(along)), probes)
        });
        let under = |point: Vec3| a + (point - a).project_onto(b - a);
        if let Some(point) = crossing.filter(is_usable) {
            return strays(under(point)).then_some((point, Sharpness::Crease));
        }
        let is_curved = fit.height(middle).abs() > fit.tolerance / 2.0;
        let point =
            is_curved.then(|| fit.projected(middle)).filter(|it| is_usable(it) && it.distance(middle) < length / 2.0);
        point.map(|it| (it, Sharpness::Face))
    }

    /// Each middle follows the corner of its index.
    fn divide(&mut self, corners: [u32; 3], middles: [Option<u32>; 3]) {
        // Turned so that the split sides come first.
        let turn = (0..3).find(|&side| middles[side].is_some() && middles[(side + 2) % 3].is_none()).unwrap_or(0);
        let ([a, b, c], middles) =
            ([0, 1, 2].map(|it| corners[(turn + it) % 3]), [0, 1, 2].map(|it| middles[(turn + it) % 3]));
        let span = |from, to| self.position(from).distance(self.position(to));
        let pieces: &[[u32; 3]] = match middles {
            [Some(ab), Some(bc), Some(ca)] => &[[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]],
            [Some(ab), Some(bc), None] if span(a, bc) < span(ab, c) => &[[ab, b, bc], [a, ab, bc], [a, bc, c]],
            [Some(ab), Some(bc), None] => &[[ab, b, bc], [a, ab, c], [ab, bc, c]],
            [Some(ab), None, _] => &[[a, ab, c], [ab, b, c]],
            [None, ..] => &[[a, b, c]],
        };
        self.mesh.triangles.extend(pieces);
    }

    /// Moves the nearest vertex to each corner that is near one from `first_new` onward.
    fn find_corners(&mut self, first_new: u32) {
        let mut around = vec![Vec::new(); self.mesh.vertices.len()];
        for &[a, b, c] in &self.mesh.triangles {
            [(a, b), (b, c), (c, a)].into_iter().for_each(|(from, to)| around[from as usize].push(to));
        }
        let corner = |vertex: u32| Some((vertex, self.corner_near(vertex, &around)?));
        let corners: Vec<_> = (first_new..around.len() as u32).into_par_iter().filter_map(corner).collect();
        for (vertex, corner) in corners {
            let gap = |it: &u32| self.position(*it).distance(corner).to_bits();
            let downhill =
                |it: &u32| around[*it as usize].iter().copied().min_by_key(gap).filter(|next| gap(next) < gap(it));
            let nearest = std::iter::successors(Some(vertex), downhill).last().unwrap_or(vertex) as usize;
            if self.sharpness[nearest] != Sharpness::Corner {
                (self.mesh.vertices[nearest], self.sharpness[nearest]) = (self.fit.vertex(corner), Sharpness::Corner);
            }
        }
    }

    /// Where three faces meet that lie within two edges of the vertex.
    fn corner_near(&self, vertex: u32, around: &[Vec<u32>]) -> Option<Vec3> {
        let (own, ring) = (self.mesh.vertices[vertex as usize], &around[vertex as usize]);
        let normal = |it: &u32| self.mesh.vertices[*it as usize].normal;
        ring.iter().find(|it| normal(it).dot(own.normal) < SHARP)?;
        let on_faces = ring.iter().flat_map(|it| &around[*it as usize]).chain(ring);
        let on_faces = on_faces.filter(|it| self.sharpness[**it as usize] == Sharpness::Face);
        let most = |score: &dyn Fn(Vec3) -> f32| on_faces.clone().max_by_key(|it| score(normal(it)).abs().to_bits());
        let first = most(&|it| 1.0 - it.dot(own.normal))?;
        let second = most(&|it| it.cross(normal(first)).length())?;
        let across = normal(first).cross(normal(second));
        let third = most(&|it| it.dot(across)).filter(|it| normal(it).dot(across).abs() > 0.2)?;
        let probes = [first, second, third].map(|it| self.position(*it));
        let (corner, reach) = (self.fit.meeting(own.position, probes), probes.map(|it| it.distance(own.position)));
        // On a round tip, the faces turn out to be one.
        let [a, b, c] = probes.map(|probe| self.fit.normal(corner.move_towards(probe, self.fit.tolerance)));
        let is_near = corner.distance(own.position) < reach.into_iter().fold(0.0, f32::max);
        (is_near && a.cross(b).dot(c).abs() > 0.1 && self.fit.is_on_the_surface(corner)).then_some(corner)
    }
}
