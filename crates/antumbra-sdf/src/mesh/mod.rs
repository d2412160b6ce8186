//! From a tree to triangles. A lattice finds the surface. To meet a tolerance, that mesh is then refined where it strays,
//! which also recovers sharp edges, and simplified where it need not be so fine.

mod fit;
mod lattice;
mod refine;
mod simplify;

use glam::Vec3;

use self::fit::Fit;
use self::lattice::Lattice;
use crate::blob::Blob;
use crate::{Node, Paint};

/// A closed surface, whose triangles wind counter-clockwise from outside.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SurfaceMesh {
    /// The vertices.
    pub vertices: Vec<SurfaceVertex>,
    /// Three indices for each triangle.
    pub triangles: Vec<[u32; 3]>,
    /// If it was made [to a tolerance](Node::mesh_within), the farthest that any of its samples lay from the surface.
    pub deviation: Option<f32>,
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
    /// The tolerance is under a hundred-thousandth of its size, or would take over eight million triangles.
    #[error("the tolerance is too fine for its size")]
    Tolerance,
}

impl SurfaceMesh {
    /// The most cells along the longest side. A ball then has about seven million triangles.
    pub const MAX_RESOLUTION: u32 = 512;
}

impl Node {
    /// The surface of a [valid](Self::validate) tree, with `resolution` cells along its longest side. What is thinner than
    /// a cell may be lost. The members of a hard union that have no bounds, such as a floor, are left out.
    ///
    /// # Errors
    ///
    /// If the resolution is out of range, or the tree has no bounds, holds custom WGSL without a twin, has too many copies
    /// or lies too far from the origin.
    pub fn mesh(&self, resolution: u32) -> Result<SurfaceMesh, MeshError> {
        Ok(self.lattice(resolution)?.0.mesh(resolution))
    }

    /// The same surface within `tolerance`, with its sharp edges and corners, and with triangles only where it curves or
    /// changes its material. `resolution` only decides how thin a part is found.
    ///
    /// # Errors
    ///
    /// As for [`mesh`](Self::mesh), or if the tolerance is too fine.
    pub fn mesh_within(&self, tolerance: f32, resolution: u32) -> Result<SurfaceMesh, MeshError> {
        let mut best = self.fitted(tolerance, resolution)?;
        // A small tangle that mending could not undo is an accident of the lattice. A large one is detail that it missed.
        for other in [1, 2].map(|less| resolution.saturating_sub(less).max(2)) {
            if best.deviation.is_some_and(|it| it > tolerance && it < 8.0 * tolerance) {
                let again = self.fitted(tolerance, other)?;
                best = if again.deviation < best.deviation && !again.triangles.is_empty() { again } else { best };
            }
        }
        Ok(best)
    }

    fn fitted(&self, tolerance: f32, resolution: u32) -> Result<SurfaceMesh, MeshError> {
        let (mut lattice, solid) = self.lattice(resolution)?;
        let size = 2.0 * solid.half_size().max_element();
        if !(1e-5 * size..).contains(&tolerance) {
            return Err(MeshError::Tolerance);
        }
        if tolerance < 64.0 * f32::EPSILON * solid.centre().abs().max_element() {
            return Err(MeshError::TooFar);
        }
        let mut mesh = lattice.mesh(resolution);
        let fit = Fit::new(&lattice, tolerance.min(size), size / resolution as f32);
        refine::refine(&mut mesh, &fit)?;
        Ok(simplify::simplify(mesh, &fit))
    }

    fn lattice(&self, resolution: u32) -> Result<(Lattice, crate::bounds::Extent), MeshError> {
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
        Ok((Lattice::new(Blob::of(tree), solid.min - cell / 2.0, cell), solid))
    }
}
