//! Marching tetrahedra (Doi and Koide, 1991). It makes more triangles than marching cubes, but has no ambiguous case,
//! so the surface is always closed and every edge has exactly two triangles.

use std::collections::HashMap;

use glam::{UVec3, Vec3};
use rayon::prelude::*;

use crate::blob::{Blob, Entry};
use crate::{Node, Paint};

/// A closed surface, whose triangles wind counter-clockwise from outside.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SurfaceMesh {
    /// The vertices.
    pub vertices: Vec<SurfaceVertex>,
    /// Three indices for each triangle.
    pub triangles: Vec<[u32; 3]>,
}

/// A corner of a [`SurfaceMesh`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfaceVertex {
    /// Where it is.
    pub position: Vec3,
    /// The field's direction there, of unit length.
    pub normal: Vec3,
    /// Its materials.
    pub paint: Paint,
}

/// Why a tree was not meshed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// No part of it has bounds.
    #[error("nothing in it has bounds; intersect it with a shape first")]
    Endless,
    /// It holds a custom shape without a [twin](crate::CustomShape::twin).
    #[error("it holds custom WGSL, which only a GPU can evaluate")]
    NoTwin,
    /// Its arrays add more than [`Node::MAX_TRIED`] shapes.
    #[error("its copies add more than the limit of {} shapes; mesh one, and repeat that", Node::MAX_TRIED)]
    TooManyCopies,
    /// An f32 cannot tell its cells apart where it stands.
    #[error("it is too far from the origin for 32-bit positions; mesh it in its own space")]
    TooFar,
    /// The resolution is outside 2 to [`SurfaceMesh::MAX_RESOLUTION`].
    #[error("the resolution must be from 2 to {}", SurfaceMesh::MAX_RESOLUTION)]
    Resolution,
}

impl SurfaceMesh {
    /// The most cells along the longest side. A ball then has about seven million triangles.
    pub const MAX_RESOLUTION: u32 = 512;
}

/// The side of the smallest block that is pruned, in cells.
const BLOCK: u32 = 4;

/// The corners of the two lattice points that a vertex lies between: the one inside, and the one outside.
type Edge = [UVec3; 2];

struct Lattice {
    blob: Blob,
    origin: Vec3,
    cell: f32,
}

/// A block's triangles, and their vertices. Neighbouring blocks work out the same ones for the edges that they share.
#[derive(Default)]
struct Patch {
    vertices: HashMap<Edge, SurfaceVertex>,
    triangles: Vec<[Edge; 3]>,
}

impl Node {
    /// The surface of a [valid](Self::validate) tree, with `resolution` cells along its longest side. What is thinner than
    /// a cell may be lost. The members of a hard union that have no bounds, such as a floor, are left out.
    pub fn mesh(&self, resolution: u32) -> Result<SurfaceMesh, MeshError> {
        let [bounded, _] = self.clone().split();
        let (tree, extent) = bounded.as_ref().and_then(|it| Some((it, it.facts.extent?))).ok_or(MeshError::Endless)?;
        if tree.facts.lacks_a_twin {
            return Err(MeshError::NoTwin);
        }
        if tree.facts.is_slow_on_the_cpu() {
            return Err(MeshError::TooManyCopies);
        }
        if !(2..=SurfaceMesh::MAX_RESOLUTION).contains(&resolution) {
            return Err(MeshError::Resolution);
        }
        let solid = extent.solid();
        let cell = (2.0 * solid.half_size().max_element() / resolution as f32).max(1e-12);
        if cell < 16.0 * f32::EPSILON * solid.centre().abs().max_element() {
            return Err(MeshError::TooFar);
        }
        // Half a cell out, so that a face that lies on the box falls between lattice points.
        let lattice = Lattice { blob: Blob::of(tree), origin: solid.min - cell / 2.0, cell };
        let patches =
            lattice.patches(&lattice.blob.whole, UVec3::ZERO, (resolution + 1).next_power_of_two().max(BLOCK));

        let (mut mesh, mut indices) = (SurfaceMesh::default(), HashMap::new());
        for Patch { vertices, triangles } in patches {
            let mut index = |edge: Edge| {
                *indices.entry(edge).or_insert_with(|| {
                    mesh.vertices.push(vertices[&edge]);
                    mesh.vertices.len() as u32 - 1
                })
            };
            mesh.triangles.extend(triangles.into_iter().map(|edges| edges.map(&mut index)));
        }
        Ok(mesh)
    }
}

fn corner_of(bits: u32) -> UVec3 {
    UVec3::new(bits, bits >> 1, bits >> 2) & 1
}

impl Lattice {
    fn point(&self, index: UVec3) -> Vec3 {
        self.origin + index.as_vec3() * self.cell
    }

    /// Those of the cube of `side` cells from `low`, where `list` holds.
    fn patches(&self, list: &[Entry], low: UVec3, side: u32) -> Vec<Patch> {
        // Half a cell more than the half diagonal, for the normals' samples.
        let (radius, mut kept) = ((0.87 * side as f32 + 0.5) * self.cell, Vec::new());
        if self.blob.prune(list, self.point(low + side / 2), radius, &mut kept).abs() > radius {
            return Vec::new();
        }
        if side == BLOCK {
            return vec![self.patch(&kept, low)];
        }
        (0..8)
            .into_par_iter()
            .flat_map_iter(|bits| self.patches(&kept, low + corner_of(bits) * side / 2, side / 2))
            .collect()
    }

    fn patch(&self, list: &[Entry], low: UVec3) -> Patch {
        let cube = |side: u32| (0..side.pow(3)).map(move |it| low + UVec3::new(it, it / side, it / side / side) % side);
        let fields: Vec<_> = cube(BLOCK + 1).map(|index| self.blob.evaluate::<()>(list, self.point(index)).0).collect();
        let field = |index: UVec3| fields[(index - low).dot(UVec3::new(1, BLOCK + 1, (BLOCK + 1).pow(2))) as usize];
        let mut patch = Patch::default();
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
        patch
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
