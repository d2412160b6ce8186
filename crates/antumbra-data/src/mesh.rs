use glam::{Vec2, Vec3, Vec4};

use crate::Aabb;
use crate::rig::Rig;

/// A corner of one or more triangles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vertex {
    /// In the mesh's own space.
    pub position: Vec3,
    /// The shading normal. Where it is zero, the triangle's own is used.
    pub normal: Vec3,
    /// Texture coordinates, from the top left corner of an image.
    pub uv: Vec2,
    /// A second set, for the [maps](crate::Map) that ask for it.
    pub second_uv: Vec2,
    /// The direction of growing u. `w` is ±1, such that `w` · normal × tangent points up the image. Where it is zero, a
    /// normal map has no effect.
    pub tangent: Vec4,
    /// Multiplies the base colour and alpha. Linear.
    pub color: Vec4,
}

impl Vertex {
    /// A white vertex with no tangent.
    pub fn new(position: Vec3, normal: Vec3, uv: Vec2) -> Self {
        Self { position, normal, uv, second_uv: Vec2::ZERO, tangent: Vec4::ZERO, color: Vec4::ONE }
    }

    fn is_finite(&self) -> bool {
        let fours = [self.tangent, self.color, Vec4::from((self.uv, self.second_uv))];
        self.position.is_finite() && self.normal.is_finite() && fours.iter().all(|it| it.is_finite())
    }
}

/// Indexed triangles, whose fronts wind counter-clockwise. Its numbers are finite, and its indices are in range.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) triangles: Vec<[u32; 3]>,
    bounds: Aabb,
    pub(crate) rig: Rig,
    pub(crate) extra_uvs: Vec<Vec<Vec2>>,
}

/// Why some vertices and indices make no [`Mesh`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidMesh {
    /// A triangle names a vertex that is not there.
    #[error("a triangle uses vertex {index}, but there are only {vertices}")]
    IndexOutOfRange {
        /// The index.
        index: u32,
        /// How many vertices there are.
        vertices: usize,
    },
    /// This vertex holds a NaN or an infinity.
    #[error("vertex {0} holds a number that is not finite")]
    NotFinite(usize),
    /// A skin, a morph target or an extra set of texture coordinates does not fit the vertices.
    #[error("a skin, a morph target or a set of coordinates has {given} entries for {vertices} vertices")]
    RigMismatch {
        /// Its length.
        given: usize,
        /// How many vertices there are.
        vertices: usize,
    },
    /// An outline cannot be filled.
    #[error("the outline must have three points or more, enclose an area, and not cross itself")]
    Outline,
}

impl Mesh {
    /// Checks and takes the vertices and the triangles.
    ///
    /// # Errors
    ///
    /// If a vertex holds a number that is not finite, or an index is past the last vertex.
    pub fn new(vertices: Vec<Vertex>, triangles: Vec<[u32; 3]>) -> Result<Self, InvalidMesh> {
        if let Some(vertex) = vertices.iter().position(|vertex| !vertex.is_finite()) {
            return Err(InvalidMesh::NotFinite(vertex));
        }
        if let Some(&index) = triangles.as_flattened().iter().find(|&&index| index as usize >= vertices.len()) {
            return Err(InvalidMesh::IndexOutOfRange { index, vertices: vertices.len() });
        }
        let bounds = Aabb::around(triangles.as_flattened().iter().map(|&index| vertices[index as usize].position));
        Ok(Self { vertices, triangles, bounds, rig: Rig::default(), extra_uvs: Vec::new() })
    }

    /// Bare triangles, from the two buffers that most renderers keep. They are all that a ray needs, and are shaded flat.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn from_positions(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Result<Self, InvalidMesh> {
        Self::new(
            positions.iter().map(|&it| Vertex::new(it.into(), Vec3::ZERO, Vec2::ZERO)).collect(),
            triangles.to_vec(),
        )
    }

    /// The mesh with one more set of texture coordinates than its vertices hold, for [`Map::extra_uv_set`](crate::Map).
    ///
    /// # Errors
    ///
    /// Unless there is a finite one for each vertex.
    pub fn with_extra_uvs(mut self, uvs: Vec<Vec2>) -> Result<Self, InvalidMesh> {
        if uvs.len() != self.vertices.len() {
            return Err(InvalidMesh::RigMismatch { given: uvs.len(), vertices: self.vertices.len() });
        }
        if let Some(vertex) = uvs.iter().position(|uv| !uv.is_finite()) {
            return Err(InvalidMesh::NotFinite(vertex));
        }
        self.extra_uvs.push(uvs);
        Ok(self)
    }

    /// The sets from [`with_extra_uvs`](Self::with_extra_uvs), in the order in which they were added.
    pub fn extra_uvs(&self) -> &[Vec<Vec2>] {
        &self.extra_uvs
    }

    /// Every vertex, whether or not a triangle uses it.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// Three indices for each triangle.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The box around the triangles.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }
}
