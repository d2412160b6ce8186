//! Skins and morph targets, as glTF defines them.

use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use rayon::prelude::*;

use crate::{Aabb, InvalidMesh, Mesh, Vertex};

/// How much one joint moves a vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Influence {
    /// An index into a [`Deformation`]'s joints.
    pub joint: u16,
    /// A vertex's weights are scaled to sum to 1.
    pub weight: f32,
}

/// What a morph target adds to a vertex, at a weight of 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Displacement {
    /// To its position.
    pub position: Vec3,
    /// To its normal.
    pub normal: Vec3,
    /// To its tangent.
    pub tangent: Vec3,
}

/// The shape of a mesh at one moment. Morph targets act first, and then the skin.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Deformation {
    /// For each joint, from the mesh as it is stored to the mesh as it is posed. One that is missing moves nothing.
    pub joints: Vec<Affine3A>,
    /// For each morph target. One that is missing is 0.
    pub weights: Vec<f32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Rig {
    /// `per_vertex` for each vertex.
    influences: Vec<Influence>,
    per_vertex: usize,
    /// Only the vertices that a target moves, in order. A face's targets each move few.
    targets: Vec<Vec<(u32, Displacement)>>,
    /// Around the vertices that each joint moves, and around those that none does.
    joint_bounds: Vec<Aabb>,
    loose_bounds: Option<Aabb>,
    /// How far each target moves any vertex, along each axis.
    target_extents: Vec<Vec3>,
}

impl Rig {
    /// `copy` is a new last vertex.
    pub(crate) fn copy_vertex(&mut self, original: usize, copy: usize) {
        self.influences.extend_from_within(original * self.per_vertex..(original + 1) * self.per_vertex);
        for target in &mut self.targets {
            if let Ok(found) = target.binary_search_by_key(&(original as u32), |(vertex, _)| *vertex) {
                target.push((copy as u32, target[found].1));
            }
        }
    }
}

impl Mesh {
    /// The mesh with a skin: the same number of influences for each vertex, one vertex after another.
    ///
    /// # Errors
    ///
    /// If the influences cannot be shared evenly among the vertices, or a weight is not finite.
    pub fn with_skin(mut self, influences: Vec<Influence>) -> Result<Self, InvalidMesh> {
        let (given, vertices) = (influences.len(), self.vertices.len());
        if !given.is_multiple_of(vertices) {
            return Err(InvalidMesh::RigMismatch { given, vertices });
        }
        let per_vertex = given / vertices.max(1);
        if let Some(index) = influences.iter().position(|it| !it.weight.is_finite()) {
            return Err(InvalidMesh::NotFinite(index / per_vertex));
        }
        let (mut joints, mut loose) = (Vec::new(), None::<Aabb>);
        for (vertex, own) in self.vertices.iter().zip(influences.chunks(per_vertex.max(1))) {
            let point = Aabb::around([vertex.position]);
            for joint in own.iter().filter(|it| it.weight > 0.0).map(|it| usize::from(it.joint)) {
                joints.resize(joints.len().max(joint + 1), Aabb::EMPTY);
                joints[joint] = point.union(joints[joint]);
            }
            if own.iter().all(|it| it.weight <= 0.0) {
                loose = Some(loose.map_or(point, |so_far| so_far.union(point)));
            }
        }
        self.rig = Rig { influences, per_vertex, joint_bounds: joints, loose_bounds: loose, ..self.rig };
        Ok(self)
    }

    /// The mesh with one more morph target, which has a displacement for each vertex.
    ///
    /// # Errors
    ///
    /// If there is not one displacement for each vertex, or one is not finite.
    pub fn with_target(mut self, displacements: &[Displacement]) -> Result<Self, InvalidMesh> {
        let (given, vertices) = (displacements.len(), self.vertices.len());
        if given != vertices {
            return Err(InvalidMesh::RigMismatch { given, vertices });
        }
        if let Some(vertex) = displacements.iter().position(|it| !(it.position + it.normal + it.tangent).is_finite()) {
            return Err(InvalidMesh::NotFinite(vertex));
        }
        let moved = (0..).zip(displacements.iter().copied()).filter(|(_, it)| *it != Displacement::default());
        self.rig.targets.push(moved.collect());
        self.rig.target_extents.push(displacements.iter().map(|it| it.position.abs()).fold(Vec3::ZERO, Vec3::max));
        Ok(self)
    }

    /// How many joints its skin uses: one more than the highest that has any weight.
    pub fn joint_count(&self) -> usize {
        self.rig.joint_bounds.len()
    }

    /// How many morph targets it has.
    pub fn target_count(&self) -> usize {
        self.rig.targets.len()
    }

    /// Its skin, as [`with_skin`](Self::with_skin) took it. It is empty if there is none.
    pub fn influences(&self) -> &[Influence] {
        &self.rig.influences
    }

    /// For each morph target, the vertices that it moves, in order.
    pub fn targets(&self) -> impl Iterator<Item = &[(u32, Displacement)]> {
        self.rig.targets.iter().map(Vec::as_slice)
    }

    /// A box around [that shape](Self::deformed), which is found without moving a vertex, and so is not the smallest. `None` if it
    /// is not finite.
    pub fn bounds_when(&self, Deformation { joints, weights }: &Deformation) -> Option<Aabb> {
        let rig = &self.rig;
        let morphed: Vec3 = rig.target_extents.iter().zip(weights).map(|(extent, weight)| extent * weight.abs()).sum();
        let (mut all, mut is_finite) = (Aabb::EMPTY, true);
        let mut include = |bounds: Aabb, joint: &Affine3A| {
            let (centre, half) = (Vec3A::from(bounds.centre()), Vec3A::from(bounds.half_size() + morphed));
            // With room for the rounding of a blend.
            let half = joint.matrix3.abs() * (half + (half + centre.abs()) * 1e-5) + joint.translation.abs() * 1e-5;
            let centre = joint.transform_point3a(centre);
            is_finite &= (centre.abs() + half).is_finite();
            all = all.union(Aabb { min: (centre - half).into(), max: (centre + half).into() });
        };
        // A skinned vertex lies among the places to which each of its joints alone would take it.
        for (joint, bounds) in rig.joint_bounds.iter().enumerate().filter(|(_, bounds)| !bounds.is_empty()) {
            include(*bounds, joints.get(joint).unwrap_or(&Affine3A::IDENTITY));
        }
        let loose = if rig.per_vertex == 0 { Some(self.bounds()) } else { rig.loose_bounds };
        loose.into_iter().filter(|bounds| !bounds.is_empty()).for_each(|bounds| include(bounds, &Affine3A::IDENTITY));
        is_finite.then_some(all)
    }

    /// The same triangles in another shape, with neither a skin nor targets.
    ///
    /// # Errors
    ///
    /// If the deformation takes a vertex to a position that is not finite.
    pub fn deformed(&self, deformation: &Deformation) -> Result<Self, InvalidMesh> {
        let (rig, mut vertices) = (&self.rig, self.vertices.clone());
        for (target, &weight) in rig.targets.iter().zip(&deformation.weights).filter(|(_, weight)| **weight != 0.0) {
            for (index, by) in target {
                let vertex = &mut vertices[*index as usize];
                vertex.position += by.position * weight;
                vertex.normal += by.normal * weight;
                vertex.tangent += by.tangent.extend(0.0) * weight;
            }
        }
        if rig.per_vertex > 0 && !deformation.joints.is_empty() {
            let pairs = vertices.par_iter_mut().zip(rig.influences.par_chunks(rig.per_vertex));
            pairs.with_min_len(2048).for_each(|(vertex, influences)| skin(vertex, influences, &deformation.joints));
        }
        Self::new(vertices, self.triangles.clone())
    }
}

/// Linear blend skinning.
fn skin(vertex: &mut Vertex, influences: &[Influence], joints: &[Affine3A]) {
    let (mut basis, mut translation, mut total) = (Mat3A::ZERO, Vec3A::ZERO, 0.0);
    for Influence { joint, weight } in influences.iter().copied().filter(|it| it.weight > 0.0) {
        let joint = joints.get(usize::from(joint)).unwrap_or(&Affine3A::IDENTITY);
        (basis, translation, total) =
            (basis + joint.matrix3 * weight, translation + joint.translation * weight, total + weight);
    }
    if total > 0.0 {
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = basis;
        // The cofactors carry normals as the inverse transpose does, and exist for a joint that is scaled to nothing.
        let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * basis.determinant().signum();
        vertex.position = (basis * vertex.position + Vec3::from(translation)) / total;
        vertex.normal = (cofactors * vertex.normal).normalize_or_zero();
        vertex.tangent = (basis * vertex.tangent.truncate()).extend(vertex.tangent.w);
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec2, vec2, vec3};

    use super::*;

    #[test]
    fn a_vertex_that_is_split_at_a_mirrored_seam_keeps_its_skin_and_its_targets() {
        let corners = [vec2(0.0, 0.0), vec2(0.0, 1.0), vec2(1.0, 0.0), vec2(-1.0, 0.0)];
        let vertices = corners.map(|it| Vertex::new(it.extend(0.0), Vec3::Z, Vec2::abs(it)));
        let raised = [1.0, 0.0, 0.0, 0.0].map(|z| Displacement { position: Vec3::Z * z, ..Displacement::default() });
        let mesh = Mesh::new(vertices.to_vec(), vec![[0, 2, 1], [0, 1, 3]]).unwrap().with_target(&raised).unwrap();
        let mesh = mesh.with_skin([0, 1, 0, 0].map(|joint| Influence { joint, weight: 0.5 }).to_vec()).unwrap();
        let mesh = mesh.with_tangents(|it| it.uv);
        let joints = vec![Affine3A::IDENTITY, Affine3A::from_translation(Vec3::Y)];
        let deformation = Deformation { joints, weights: vec![3.0] };
        let (posed, bounds) = (mesh.deformed(&deformation).unwrap(), mesh.bounds_when(&deformation).unwrap());
        assert!(bounds.union(posed.bounds()) == bounds && bounds.max.y < 2.001);

        let [right, left] = [0, 1].map(|face| posed.triangles()[face].map(|it| posed.vertices()[it as usize]));
        assert_eq!(left.map(|it| it.position), [vec3(0.0, 0.0, 3.0), vec3(0.0, 2.0, 0.0), Vec3::NEG_X]);
        assert_eq!((posed.vertices().len(), right[0].tangent.w), (6, -left[0].tangent.w));
    }
}
