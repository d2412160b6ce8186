//! Removes vertices by half-edge collapses, so that all that are left lie on the surface.
//!
//! A collapse must keep the error within the tolerance both ways: from the new triangles to the surface, and from every vertex
//! that was ever removed to them. The link condition (Dey and others, 1999) keeps the mesh closed and manifold.

mod mend;

use glam::Vec3;
use rayon::prelude::*;

use super::fit::{Fit, Judgement};
use super::{SurfaceMesh, SurfaceVertex};

/// The error is only sampled, so some of the tolerance is kept for what lies between.
const SHARE: f32 = 0.9;
/// More triangles around a vertex would be slivers.
const MOST_IN_A_FAN: usize = 32;

/// How often the faces that are still flawed are worked on.
const MENDINGS: usize = 8;

struct Face {
    corners: [u32; 3],
    judgement: Judgement,
    /// The removed vertices that it answers for.
    witnesses: Vec<Vec3>,
}

struct Simplifier<'a> {
    fit: &'a Fit<'a>,
    most: f32,
    /// Whether a fold may be traded for a face that strays.
    is_unfolding: bool,
    vertices: Vec<SurfaceVertex>,
    faces: Vec<Face>,
    /// Each vertex's faces. A removed one has none.
    fans: Vec<Vec<u32>>,
}

/// What takes the place of a vertex's faces: each one's index, and its new form.
struct Collapse {
    from: u32,
    onto: u32,
    faces: Vec<(u32, Face)>,
}

pub(super) fn simplify(SurfaceMesh { vertices, triangles, .. }: SurfaceMesh, fit: &Fit) -> SurfaceMesh {
    let mut fans = vec![Vec::new(); vertices.len()];
    for (face, corners) in (0..).zip(&triangles) {
        corners.iter().for_each(|&corner| fans[corner as usize].push(face));
    }
    let face = |corners: [u32; 3]| {
        let judgement = fit.judge(corners.map(|it| vertices[it as usize].position), f32::MAX);
        Face { corners, judgement, witnesses: Vec::new() }
    };
    let faces = triangles.into_par_iter().map(face).collect();
    let mut simplifier = Simplifier { fit, most: SHARE * fit.tolerance, is_unfolding: false, vertices, faces, fans };
    let mut is_due = vec![true; simplifier.vertices.len()];
    for mending in 0..=MENDINGS {
        while is_due.contains(&true) {
            simplifier.round(&mut is_due);
        }
        if mending < MENDINGS {
            simplifier.is_unfolding = mending < MENDINGS / 2;
            simplifier.mend(&mut is_due);
        }
    }
    simplifier.finish()
}

impl Simplifier<'_> {
    fn position(&self, vertex: u32) -> Vec3 {
        self.vertices[vertex as usize].position
    }

    fn fan(&self, vertex: u32) -> impl Iterator<Item = (u32, &Face)> {
        self.fans[vertex as usize].iter().map(|&face| (face, &self.faces[face as usize]))
    }

    fn neighbours(&self, vertex: u32) -> impl Iterator<Item = u32> {
        let next = move |corners: [u32; 3]| corners[(corners.iter().position(|&it| it == vertex).unwrap_or(0) + 1) % 3];
        self.fan(vertex).map(move |(_, face)| next(face.corners))
    }

    fn is_flawed(&self, face: &Face) -> bool {
        face.judgement.deviation > self.most || !face.judgement.is_upright
    }

    /// Tries vertices that share no face, those with the shortest edges first.
    fn round(&mut self, is_due: &mut [bool]) {
        let shortest = |vertex: u32| {
            let lengths =
                self.neighbours(vertex).map(|other| self.position(other).distance_squared(self.position(vertex)));
            lengths.map(f32::to_bits).min()
        };
        let mut due: Vec<_> =
            (0..is_due.len() as u32).filter(|&it| is_due[it as usize]).map(|it| (shortest(it), it)).collect();
        due.sort_unstable();
        let mut is_taken = vec![false; is_due.len()];
        due.retain(|&(_, vertex)| {
            let is_free = !is_taken[vertex as usize];
            self.neighbours(vertex).for_each(|other| is_taken[other as usize] |= is_free);
            is_due[vertex as usize] &= !is_free;
            is_free
        });
        let collapses: Vec<_> = due.par_iter().filter_map(|&(_, vertex)| self.best_collapse(vertex)).collect();
        for collapse in collapses {
            // An earlier one may have made an edge that this one would make again.
            is_due[collapse.from as usize] = true;
            if self.keeps_the_topology(collapse.from, collapse.onto) {
                self.neighbours(collapse.from).for_each(|other| is_due[other as usize] = true);
                is_due[collapse.from as usize] = false;
                self.apply(collapse);
            }
        }
    }

    fn keeps_the_topology(&self, from: u32, onto: u32) -> bool {
        let shared = self.neighbours(from).filter(|&other| self.neighbours(onto).any(|it| it == other)).count();
        // Two vertices of three faces each are a tetrahedron's.
        shared == 2
            && (7..=MOST_IN_A_FAN + 4).contains(&(self.fans[from as usize].len() + self.fans[onto as usize].len()))
    }

    fn best_collapse(&self, from: u32) -> Option<Collapse> {
        let (mut others, paint): (Vec<_>, _) = (self.neighbours(from).collect(), self.vertices[from as usize].paint);
        let is_alike = |&other: &u32| {
            let other = self.vertices[other as usize].paint;
            other.material == paint.material && (other.blend - paint.blend).abs() < 0.05
        };
        others.sort_by_key(|&other| self.position(other).distance_squared(self.position(from)).to_bits());
        let is_mending = self.fan(from).any(|(_, face)| self.is_flawed(face));
        (is_mending || others.iter().all(is_alike)).then_some(())?;
        others
            .into_iter()
            .filter(|&onto| self.keeps_the_topology(from, onto))
            .find_map(|onto| self.collapse(from, onto))
    }

    /// How large a face is, if it is flawed. Even a sliver counts.
    fn flaw(&self, face: &Face) -> f32 {
        let [a, b, c] = face.corners.map(|it| self.position(it));
        let size = || (b - a).cross(c - a).length() + self.most * (a.distance(b) + b.distance(c) + c.distance(a));
        if self.is_flawed(face) { size() } else { 0.0 }
    }

    /// It may leave flaws only where there were as many, and none may be worse.
    fn collapse(&self, from: u32, onto: u32) -> Option<Collapse> {
        let mut flaws_left: f32 = self.fan(from).map(|(_, face)| self.flaw(face)).sum();
        // A face that strays can be split later, but a fold can only be collapsed.
        let unfolds = self.is_unfolding && self.fan(from).any(|(_, face)| !face.judgement.is_upright);
        let most = if unfolds { 4.0 * self.most } else { self.most };
        let worst = self.fan(from).map(|(_, face)| face.judgement.deviation).fold(most, f32::max);
        let mut faces = Vec::new();
        for (index, old) in self.fan(from).filter(|(_, face)| !face.corners.contains(&onto)) {
            let corners = old.corners.map(|corner| if corner == from { onto } else { corner });
            let judgement = self.fit.judge(corners.map(|it| self.position(it)), worst);
            let face = Face { corners, judgement, witnesses: Vec::new() };
            flaws_left -= if unfolds && judgement.is_upright { 0.0 } else { self.flaw(&face) };
            (flaws_left >= 0.0 && judgement.deviation <= worst).then_some(())?;
            faces.push((index, face));
        }
        let triangles: Vec<_> = faces.iter().map(|(_, face)| face.corners.map(|it| self.position(it))).collect();
        let mut last = 0;
        for point in
            [self.position(from)].into_iter().chain(self.fan(from).flat_map(|(_, it)| it.witnesses.iter().copied()))
        {
            let mut candidates = (last..triangles.len()).chain(0..last);
            last = candidates.find(|&face| distance_to(triangles[face], point) <= worst)?;
            faces[last].1.witnesses.push(point);
        }
        Some(Collapse { from, onto, faces })
    }

    fn apply(&mut self, Collapse { from, onto, faces }: Collapse) {
        for index in std::mem::take(&mut self.fans[from as usize]) {
            let Face { corners, witnesses, .. } = &mut self.faces[index as usize];
            if corners.contains(&onto) {
                corners.iter().for_each(|&corner| self.fans[corner as usize].retain(|&it| it != index));
                *witnesses = Vec::new();
            }
        }
        for (index, face) in faces {
            self.fans[onto as usize].push(index);
            self.faces[index as usize] = face;
        }
    }

    fn is_live(&self, face: u32) -> bool {
        self.fans[self.faces[face as usize].corners[0] as usize].contains(&face)
    }

    fn finish(self) -> SurfaceMesh {
        let (mut mesh, mut places) = (SurfaceMesh::default(), Vec::new());
        for (vertex, fan) in self.vertices.iter().zip(&self.fans) {
            places.push(mesh.vertices.len() as u32);
            mesh.vertices.extend((!fan.is_empty()).then_some(vertex));
        }
        let mut deviation = 0f32;
        for (_, face) in (0..).zip(&self.faces).filter(|(index, _)| self.is_live(*index)) {
            mesh.triangles.push(face.corners.map(|corner| places[corner as usize]));
            deviation = deviation.max(face.judgement.deviation);
        }
        SurfaceMesh { deviation: Some(deviation), ..mesh }
    }
}

fn distance_to([a, b, c]: [Vec3; 3], point: Vec3) -> f32 {
    let (normal, sides) = ((b - a).cross(c - a).normalize_or_zero(), [[a, b], [b, c], [c, a]]);
    if sides.iter().all(|&[from, to]| (to - from).cross(point - from).dot(normal) > 0.0) {
        return normal.dot(point - a).abs();
    }
    let to_side = |[from, to]: [Vec3; 2]| {
        let share = (point - from).dot(to - from) / from.distance_squared(to).max(1e-30);
        point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
    };
    sides.map(to_side).into_iter().fold(f32::MAX, f32::min)
}
