//! Marching tetrahedra (Doi and Koide, 1991). It makes more triangles than marching cubes, but has no ambiguous case,
//! so the surface is always closed and every edge has exactly two triangles.

use std::collections::HashMap;

use glam::{UVec3, Vec3};
use rayon::prelude::*;

use super::{SurfaceMesh, SurfaceVertex};
use crate::Paint;
use crate::blob::{Blob, Entry};

/// The side of the smallest block that is pruned, in cells.
const BLOCK: u32 = 4;

/// The corners of the two lattice points that a vertex lies between: the one inside, and the one outside.
type Edge = [UVec3; 2];

pub(super) struct Lattice {
    blob: Blob,
    origin: Vec3,
    cell: f32,
    /// The pruned list of each block that the surface may pass through, by its lowest cell.
    lists: HashMap<UVec3, Vec<Entry>>,
}

/// A block's triangles, and their vertices. Neighbouring blocks work out the same ones for the edges that they share.
#[derive(Default)]
struct Patch {
    low: UVec3,
    list: Vec<Entry>,
    vertices: HashMap<Edge, SurfaceVertex>,
    triangles: Vec<[Edge; 3]>,
}

fn corner_of(bits: u32) -> UVec3 {
    UVec3::new(bits, bits >> 1, bits >> 2) & 1
}

impl Lattice {
    pub(super) fn new(blob: Blob, origin: Vec3, cell: f32) -> Self {
        Self { blob, origin, cell, lists: HashMap::new() }
    }

    pub(super) fn mesh(&mut self, resolution: u32) -> SurfaceMesh {
        let patches = self.patches(&self.blob.whole, UVec3::ZERO, (resolution + 1).next_power_of_two().max(BLOCK));
        let (mut mesh, mut indices) = (SurfaceMesh::default(), HashMap::new());
        for Patch { low, list, vertices, triangles } in patches {
            self.lists.insert(low, list);
            let mut index = |edge: Edge| {
                *indices.entry(edge).or_insert_with(|| {
                    mesh.vertices.push(vertices[&edge]);
                    mesh.vertices.len() as u32 - 1
                })
            };
            mesh.triangles.extend(triangles.into_iter().map(|edges| edges.map(&mut index)));
        }
        mesh
    }

    /// The field. Once the surface has been [meshed](Self::mesh), it is quick near that.
    pub(super) fn distance(&self, p: Vec3) -> f32 {
        self.blob.evaluate::<()>(self.list_at(p), p).0
    }

    pub(super) fn paint(&self, p: Vec3) -> Paint {
        self.blob.evaluate(self.list_at(p), p).1
    }

    /// From four samples about `radius` away.
    pub(super) fn gradient(&self, p: Vec3, radius: f32) -> Vec3 {
        let list = self.list_at(p);
        let sample = |bits| {
            let toward = corner_of(bits).as_vec3() * 2.0 - 1.0;
            toward * self.blob.evaluate::<()>(list, p + toward * radius).0
        };
        [1, 2, 4, 7].map(sample).iter().sum::<Vec3>() / (4.0 * radius)
    }

    fn list_at(&self, p: Vec3) -> &[Entry] {
        let place = (p - self.origin) / self.cell;
        let is_worth_finding = self.blob.whole.len() > 4 && place.min_element() >= 0.0;
        let own = is_worth_finding.then(|| self.lists.get(&(place.as_uvec3() / BLOCK * BLOCK))).flatten();
        own.unwrap_or(&self.blob.whole)
    }

    fn point(&self, index: UVec3) -> Vec3 {
        self.origin + index.as_vec3() * self.cell
    }

    /// Those of the cube of `side` cells from `low`, where `list` holds.
    fn patches(&self, list: &[Entry], low: UVec3, side: u32) -> Vec<Patch> {
        // Half a cell more than the half diagonal, for the normals' samples.
        let radius = (0.87 * side as f32 + 0.5) * self.cell;
        let sample = self.blob.sample(list, self.point(low + side / 2));
        if sample.distance.abs() > radius {
            return Vec::new();
        }
        let kept = sample.pruned(radius);
        if side == BLOCK {
            return vec![self.patch(kept, low)];
        }
        (0..8)
            .into_par_iter()
            .flat_map_iter(|bits| self.patches(&kept, low + corner_of(bits) * side / 2, side / 2))
            .collect()
    }

    fn patch(&self, kept: Vec<Entry>, low: UVec3) -> Patch {
        let list = &kept[..];
        let cube = |side: u32| (0..side.pow(3)).map(move |it| low + UVec3::new(it, it / side, it / side / side) % side);
        let fields: Vec<_> = cube(BLOCK + 1).map(|index| self.blob.evaluate::<()>(list, self.point(index)).0).collect();
        let field = |index: UVec3| fields[(index - low).dot(UVec3::new(1, BLOCK + 1, (BLOCK + 1).pow(2))) as usize];
        let mut patch = Patch { low, ..Patch::default() };
        for cell in cube(BLOCK) {
            // Kuhn's six tetrahedra around the cube's diagonal, which fit those of its neighbours.
            for [second, third] in [[1, 3], [1, 5], [2, 3], [2, 6], [4, 5], [4, 6]] {
                let mut corners = [0, second, third, 7].map(|bits| cell + corner_of(bits));
                corners.sort_by_key(|&corner| field(corner) >= 0.0);
                cut(corners, corners.iter().filter(|&&corner| field(corner) < 0.0).count(), &mut patch.triangles);
            }
        }
        for &edge in patch.triangles.as_flattened() {
            patch.vertices.entry(edge).or_insert_with(|| self.vertex(list, edge, edge.map(field)));
        }
        Patch { list: kept, ..patch }
    }

    fn vertex(&self, list: &[Entry], edge: Edge, fields: [f32; 2]) -> SurfaceVertex {
        let (field, [inner, outer]) = (|p| self.blob.evaluate::<()>(list, p).0, edge.map(|index| self.point(index)));
        // Regula falsi, on shares of the edge and the fields there.
        let root = |[(a, at_a), (b, at_b)]: [(f32, f32); 2]| a + (b - a) * at_a / (at_a - at_b);
        let mut ends = [(0.0, fields[0]), (1.0, fields[1])];
        for _ in 0..3 {
            let (share, there) = (root(ends), field(inner.lerp(outer, root(ends))));
            ends[usize::from(there >= 0.0)] = (share, there);
        }
        // Off the lattice points, where vertices would coincide.
        let position = inner.lerp(outer, root(ends).clamp(0.01, 0.99));
        let sample = |bits| {
            let toward = corner_of(bits).as_vec3() * 2.0 - 1.0;
            toward * field(position + toward * self.cell / 8.0) / self.cell
        };
        let normal = [1, 2, 4, 7].map(sample).iter().sum::<Vec3>().normalize_or((outer - inner).normalize_or(Vec3::Y));
        SurfaceVertex { position, normal, paint: self.blob.evaluate(list, position).1 }
    }
}

/// Adds the triangles that part a tetrahedron's first `inside` corners from the others.
fn cut([a, b, c, d]: [UVec3; 4], inside: usize, triangles: &mut Vec<[Edge; 3]>) {
    let outline: &[Edge] = match inside {
        1 => &[[a, b], [a, c], [a, d]],
        2 => &[[a, c], [a, d], [b, d], [b, c]],
        3 => &[[a, d], [b, d], [c, d]],
        _ => return,
    };
    // Those wind outward if the corners are right-handed.
    let [to_b, to_c, to_d] = [b, c, d].map(|corner| corner.as_ivec3() - a.as_ivec3());
    let [second, third] = if to_b.cross(to_c).dot(to_d) > 0 { [0, 1] } else { [1, 0] };
    triangles.extend(outline[1..].windows(2).map(|pair| [outline[0], pair[second], pair[third]]));
}
