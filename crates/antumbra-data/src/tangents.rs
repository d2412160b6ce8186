use std::collections::HashMap;

use bevy_mikktspace::{Geometry, TangentSpace, generate_tangents};
use glam::Vec4;

use crate::{Mesh, Vertex};

impl Mesh {
    /// The mesh with MikkTSpace tangents, which glTF's normal maps are baked against. A vertex is split where its
    /// triangles disagree, as they do along a mirrored seam.
    #[must_use]
    pub fn with_tangents(mut self) -> Self {
        let mut corners = Corners { mesh: &self, tangents: vec![Vec4::ZERO; self.triangles.len() * 3] };
        // A failure leaves zero tangents, for which normal maps have no effect.
        let _ = generate_tangents(&mut corners);
        let tangents = corners.tangents;

        let mut vertices = Vec::with_capacity(self.vertices.len());
        let mut known = HashMap::with_capacity(self.vertices.len());
        for (index, tangent) in self.triangles.as_flattened_mut().iter_mut().zip(tangents) {
            let vertex = Vertex { tangent, ..self.vertices[*index as usize] };
            *index = *known.entry((*index, tangent.to_array().map(f32::to_bits))).or_insert_with(|| {
                vertices.push(vertex);
                vertices.len() as u32 - 1
            });
        }
        self.vertices = vertices;
        self
    }
}

struct Corners<'a> {
    mesh: &'a Mesh,
    tangents: Vec<Vec4>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> &Vertex {
        &self.mesh.vertices[self.mesh.triangles[face][corner] as usize]
    }
}

impl Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.mesh.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertex(face, corner).position.into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertex(face, corner).normal.into()
    }

    /// MikkTSpace's v runs up the image, and glTF's down.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = self.vertex(face, corner).uv;
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let tangent = space.map(|space| Vec4::from(space.tangent_encoded())).filter(|tangent| tangent.is_finite());
        self.tangents[face * 3 + corner] = tangent.unwrap_or(Vec4::ZERO);
    }
}
