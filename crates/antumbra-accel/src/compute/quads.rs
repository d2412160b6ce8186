//! Pairs a mesh's triangles. Two that share an edge have much the same box, and cost little more to test than one.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3A, Vec4};
use rayon::prelude::*;

use super::tree::Bounds;
use crate::Geometry;

/// The most area that a pair's box may have, over the sum of its triangles' own.
const LOOSEST: f32 = 1.2;

/// A triangle, and the corner that one of its edges starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Side(u32);

impl Side {
    fn triangle(self) -> usize {
        self.0 as usize / 3
    }

    /// Which of the triangle's corners is so many steps on.
    fn corner(self, steps: u32) -> u32 {
        (self.0 + steps) % 3
    }

    fn vertex(self, mesh: &Geometry, steps: u32) -> u32 {
        mesh.triangles[self.triangle()][self.corner(steps) as usize]
    }
}

/// The two sides of one edge. A triangle that has no partner is there twice.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair([Side; 2]);

/// `BvhQuad` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Quad {
    pub(super) axes: [Vec4; 3],
    pub(super) labels: [[u32; 2]; 2],
}

impl Pair {
    /// The quad's corners. A lone triangle repeats its first as the fourth, so that its second half has no area.
    #[inline]
    pub(super) fn vertices(self, mesh: &Geometry) -> [u32; 4] {
        let [first, second] = self.0;
        let last = second.vertex(mesh, if first == second { 1 } else { 2 });
        [first.vertex(mesh, 1), first.vertex(mesh, 2), first.vertex(mesh, 0), last]
    }

    #[inline]
    fn corners(self, mesh: &Geometry) -> [Vec3A; 4] {
        self.vertices(mesh).map(|vertex| mesh.position(vertex).into())
    }

    #[inline]
    pub(super) fn bounds(self, mesh: &Geometry) -> Bounds {
        self.corners(mesh).map(Bounds::point).into_iter().fold(Bounds::EMPTY, Bounds::union)
    }

    pub(super) fn quad(self, mesh: &Geometry) -> Quad {
        let corners = self.corners(mesh);
        Quad {
            axes: [0, 1, 2].map(|axis| corners.map(|corner| corner[axis]).into()),
            labels: [(self.0[0], 1), (self.0[1], 0)].map(|(side, steps)| [side.triangle() as u32, side.corner(steps)]),
        }
    }
}

/// Every triangle once, the tightest pairs first. Partners share vertices, so they stay together in any new shape.
pub(super) fn pair_up(mesh: &Geometry) -> Vec<Pair> {
    let count = mesh.triangles.len() as u32;
    let alone = |triangle: u32| Pair([Side(3 * triangle); 2]);
    let areas: Vec<_> = (0..count).map(|triangle| alone(triangle).bounds(mesh).half_area()).collect();

    let edge = |side: Side| {
        let [from, to] = [0, 1].map(|steps| side.vertex(mesh, steps));
        ([from.min(to), from.max(to)], side)
    };
    let mut edges: Vec<_> = (0..3 * count).map(Side).map(edge).collect();
    edges.par_sort_unstable_by_key(|&([low, high], _)| u64::from(low) << 32 | u64::from(high));
    let candidate = |&[(edge, a), (other, b)]: &[([u32; 2], Side); 2]| {
        let is_shared = edge == other && a.triangle() != b.triangle() && a.vertex(mesh, 0) == b.vertex(mesh, 1);
        let pair = is_shared.then(|| Pair([a.min(b), a.max(b)]))?;
        let looseness = pair.bounds(mesh).half_area() / (areas[a.triangle()] + areas[b.triangle()]);
        (looseness < LOOSEST).then_some((looseness, pair))
    };
    let mut candidates: Vec<_> = edges.array_windows().filter_map(candidate).collect();
    drop((edges, areas));
    // Positive floats sort as their bits do.
    candidates
        .par_sort_unstable_by_key(|(looseness, pair)| u64::from(looseness.to_bits()) << 32 | u64::from(pair.0[0].0));

    let mut is_free = vec![true; count as usize];
    let mut take = |pair: &Pair| {
        let [a, b] = pair.0.map(Side::triangle);
        let are_free = is_free[a] && is_free[b];
        if are_free {
            (is_free[a], is_free[b]) = (false, false);
        }
        are_free
    };
    candidates.into_iter().map(|(_, pair)| pair).chain((0..count).map(alone)).filter(|pair| take(pair)).collect()
}

#[cfg(test)]
mod tests {
    use antumbra_data::{Mesh, shapes};
    use glam::Vec3;

    use super::*;

    #[test]
    fn a_cube_is_six_quads() {
        assert_eq!(pair_up(&(&shapes::cuboid(Vec3::ONE).unwrap()).into()).len(), 6);
    }

    #[test]
    fn the_quads_hold_each_triangle_once_however_it_is_wound_or_repeated() {
        let positions = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.1], [0.0, 1.0, -0.1]];
        let odd = [[0, 1, 2], [3, 0, 2], [2, 4, 0], [0, 1, 2], [2, 0, 3], [1, 1, 2], [2, 1, 0]];
        for mesh in [Mesh::from_positions(&positions, &odd).unwrap(), shapes::torus(1.0, 0.3, 9).unwrap()] {
            let (geometry, mut held) = (Geometry::from(&mesh), Vec::new());
            for Quad { axes, labels } in pair_up(&geometry).iter().map(|pair| pair.quad(&geometry)) {
                let [triangles, turns] = [0, 1].map(|word| labels.map(|label| label[word]));
                let halves = [[0, 1, 2], [0, 2, 3]].into_iter().take(if triangles[0] == triangles[1] { 1 } else { 2 });
                for (half, corners) in halves.enumerate() {
                    let mut corners = corners.map(|corner| Vec3::from(axes.map(|axis| axis[corner])));
                    corners.rotate_right(turns[half] as usize);
                    let own = mesh.triangles()[triangles[half] as usize];
                    assert_eq!(corners, own.map(|vertex| mesh.vertices()[vertex as usize].position));
                    held.push(triangles[half]);
                }
            }
            held.sort_unstable();
            assert!(held.into_iter().eq(0..mesh.triangles().len() as u32));
        }
    }
}
