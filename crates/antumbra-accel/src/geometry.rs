use antumbra_data::{InvalidMesh, Mesh, Vertex};
use glam::Vec3;

/// All that a ray needs of a mesh, borrowed from the caller: positions, and three indices for each triangle.
#[derive(Clone, Copy, Debug)]
pub struct Geometry<'a> {
    positions: Positions<'a>,
    pub(crate) triangles: &'a [[u32; 3]],
}

#[derive(Clone, Copy, Debug)]
enum Positions<'a> {
    Bare(&'a [[f32; 3]]),
    InVertices(&'a [Vertex]),
}

impl<'a> Geometry<'a> {
    /// Triangles whose fronts wind counter-clockwise. Nothing is copied.
    ///
    /// # Errors
    ///
    /// If a position is not finite, or an index is past the last position.
    pub fn new(positions: &'a [[f32; 3]], triangles: &'a [[u32; 3]]) -> Result<Self, InvalidMesh> {
        if let Some(vertex) = positions.iter().position(|&position| !Vec3::from(position).is_finite()) {
            return Err(InvalidMesh::NotFinite(vertex));
        }
        match triangles.as_flattened().iter().find(|&&index| index as usize >= positions.len()) {
            Some(&index) => Err(InvalidMesh::IndexOutOfRange { index, vertices: positions.len() }),
            None => Ok(Self { positions: Positions::Bare(positions), triangles }),
        }
    }

    #[inline]
    pub(crate) fn position(&self, vertex: u32) -> Vec3 {
        match self.positions {
            Positions::Bare(positions) => positions[vertex as usize].into(),
            Positions::InVertices(vertices) => vertices[vertex as usize].position,
        }
    }

    pub(crate) fn vertex_count(&self) -> usize {
        match self.positions {
            Positions::Bare(positions) => positions.len(),
            Positions::InVertices(vertices) => vertices.len(),
        }
    }

    pub(crate) fn positions(&self) -> Vec<[f32; 3]> {
        match self.positions {
            Positions::Bare(positions) => positions.to_vec(),
            Positions::InVertices(vertices) => vertices.iter().map(|vertex| vertex.position.into()).collect(),
        }
    }
}

impl<'a> From<&'a Mesh> for Geometry<'a> {
    fn from(mesh: &'a Mesh) -> Self {
        Self { positions: Positions::InVertices(mesh.vertices()), triangles: mesh.triangles() }
    }
}
