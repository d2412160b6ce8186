use std::collections::HashMap;

use bevy_mikktspace::{Geometry, TangentSpace, generate_tangents};
use glam::{Vec2, Vec4};

use crate::{Mesh, Vertex};

impl Mesh {
    /// The mesh with MikkTSpace tangents, which glTF's normal maps are baked against. `uv` says where a vertex is on the
    /// normal map. A vertex is split where its triangles disagree, as they do along a mirrored seam.
    #[must_use]
    pub fn with_tangents(mut self, uv: impl Fn(&Vertex) -> Vec2) -> Self {
        let mut corners = Corners { mesh: &self, uv: &uv, tangents: vec![Vec4::ZERO; self.triangles.len() * 3] };
        // A failure leaves zero tangents, for which normal maps have no effect.
        let _ = generate_tangents(&mut corners);
        let tangents = corners.tangents;

        let (mut is_settled, mut copies) = (vec![false; self.vertices.len()], HashMap::new());
        for (index, tangent) in self.triangles.as_flattened_mut().iter_mut().zip(tangents) {
            let original = *index as usize;
            if !std::mem::replace(&mut is_settled[original], true) {
                self.vertices[original].tangent = tangent;
            } else if self.vertices[original].tangent != tangent {
                *index = *copies.entry((original, tangent.to_array().map(f32::to_bits))).or_insert_with(|| {
                    self.rig.copy_vertex(original, self.vertices.len());
                    self.extra_uvs.iter_mut().for_each(|set| set.push(set[original]));
                    self.vertices.push(Vertex { tangent, ..self.vertices[original] });
                    self.vertices.len() as u32 - 1
                });
            }
        }
        self
    }
}

struct Corners<'a> {
    mesh: &'a Mesh,
    uv: &'a dyn Fn(&Vertex) -> Vec2,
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
        let [a, b, c] = [0, 1, 2].map(|corner| self.vertex(face, corner).position);
        self.vertex(face, corner).normal.normalize_or((b - a).cross(c - a).normalize_or_zero()).into()
    }

    /// MikkTSpace's v runs up the image, and glTF's down.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = (self.uv)(self.vertex(face, corner));
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let tangent = space.map(|space| Vec4::from(space.tangent_encoded())).filter(|tangent| tangent.is_finite());
        self.tangents[face * 3 + corner] = tangent.unwrap_or(Vec4::ZERO);
    }
}
