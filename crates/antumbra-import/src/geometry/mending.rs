//! Leaves out what cannot be drawn, so that the rest of a mesh can be.

use antumbra_data::Displacement;
use glam::{Vec2, Vec3, Vec4};

use super::{Geometry, Topology};
use crate::files::Source;

impl Geometry {
    /// Afterward its indices are in range and its numbers are finite. `part` names it in warnings.
    pub(crate) fn mend(&mut self, part: &str, source: Source) {
        keep_in_range(&mut self.indices, self.topology, self.vertices.len() as u64, part, source);
        let not_finite = |vertex: usize| format!("{part}: vertex {vertex} holds a number that is not finite");
        let is_lost = |index: u32| !self.vertices[index as usize].position.is_finite();
        if let Some((vertex, remedy)) = drop_where(&mut self.indices, self.topology, is_lost) {
            source.flaw(not_finite(vertex as usize), remedy);
        }

        let mut first = None;
        for (index, vertex) in self.vertices.iter_mut().enumerate() {
            if !vertex.position.is_finite() {
                vertex.position = Vec3::ZERO;
            }
            // Exporters leave NaN in the normals and tangents of triangles that have no area. Zero stands for none.
            if !vertex.normal.is_finite() {
                vertex.normal = Vec3::ZERO;
            }
            if !vertex.tangent.is_finite() {
                vertex.tangent = Vec4::ZERO;
            }
            if !(vertex.uv.is_finite() && vertex.second_uv.is_finite() && vertex.color.is_finite()) {
                first.get_or_insert(index);
                vertex.color = Vec4::select(vertex.color.is_finite_mask(), vertex.color, Vec4::ONE);
                [vertex.uv, vertex.second_uv] =
                    [vertex.uv, vertex.second_uv].map(|uv| Vec2::select(uv.is_finite_mask(), uv, Vec2::ZERO));
            }
        }
        let each = self.influences.len() / self.vertices.len().max(1);
        for (index, influence) in self.influences.iter_mut().enumerate() {
            if !influence.weight.is_finite() {
                first.get_or_insert(index / each);
                influence.weight = 0.0;
            }
        }
        for (vertex, by) in self.targets.iter_mut().flatten() {
            if !(by.position + by.normal + by.tangent).is_finite() {
                first.get_or_insert(*vertex as usize);
                *by = Displacement::default();
            }
        }
        if let Some(vertex) = first {
            source.flaw(not_finite(vertex), "such colours, texture coordinates, weights and morphs are ignored");
        }
    }
}

/// Drops whatever uses a vertex past the `total`.
pub(crate) fn keep_in_range(indices: &mut Vec<u32>, topology: Topology, total: u64, part: &str, source: Source) {
    if let Some((index, remedy)) = drop_where(indices, topology, |index| u64::from(index) >= total) {
        source.flaw(format!("{part}: a {} uses vertex {index}, but there are only {total}", topology.noun()), remedy);
    }
}

/// Drops each point, line or triangle that has a bad index. Returns the first such index, and how many went, in words.
fn drop_where(indices: &mut Vec<u32>, topology: Topology, is_bad: impl Fn(u32) -> bool) -> Option<(u32, String)> {
    let (first, corners) = (indices.iter().copied().find(|&index| is_bad(index))?, topology.corners());
    let sound = indices.chunks_exact(corners).filter(|item| !item.iter().any(|&index| is_bad(index)));
    let kept: Vec<_> = sound.flatten().copied().collect();
    let dropped = (indices.len() - kept.len()) / corners;
    *indices = kept;
    Some(match dropped {
        1 => (first, format!("one {} was dropped", topology.noun())),
        _ => (first, format!("{dropped} {}s were dropped", topology.noun())),
    })
}
