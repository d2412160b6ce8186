use antumbra_data::{Deformation, MeshId, Pose};
use bevy_ecs::prelude::*;
use glam::{Affine3A, DAffine3};
use rayon::prelude::*;

use crate::prepare::{Placement, PlacementItem, Prepared};
use crate::{MeshInstance, PreviousWorldTransform};

/// The fewest deformers that are worth handing to another thread.
const LEAST_SKINS: usize = 32;

/// Poses the mesh of the entity's [`MeshInstance`], by its skin and its morph targets. Every instance of that mesh takes
/// the shape, so give each entity an [alias](antumbra_data::Store::alias) of its own.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[require(PreviousWorldTransform, Sent)]
pub struct Deformer {
    /// For each joint, the entity that moves it, and its inverse bind matrix: from the stored mesh to that entity's space.
    pub joints: Vec<(Entity, Affine3A)>,
    /// For each morph target. A frame blends the two newest ticks' weights.
    pub weights: Vec<f64>,
    pub(crate) previous_weights: Vec<f64>,
}

/// The last shape that a frame carried. A mesh that holds still is not sent again.
#[derive(Component, Clone, Debug, Default)]
pub(crate) struct Sent(Option<(MeshId, Deformation)>);

impl Deformer {
    /// From its two parts, of which either may be empty.
    pub fn new(joints: Vec<(Entity, Affine3A)>, weights: Vec<f64>) -> Self {
        Self { joints, weights, previous_weights: Vec::new() }
    }

    /// `None` while the entity is collapsed, and is not drawn.
    pub(crate) fn shape(&self, own: Pose, share: f64, pose_of: impl Fn(Entity) -> Option<Pose>) -> Option<Deformation> {
        let affine =
            |pose: Pose| DAffine3::from_mat3_translation(pose.basis.as_dmat3(), pose.position() - own.position());
        let to_own = (!own.is_collapsed()).then(|| affine(own).inverse())?;
        let joint = |&(entity, inverse_bind): &(Entity, Affine3A)| {
            pose_of(entity)
                .map_or(Affine3A::IDENTITY, |it| (to_own * affine(it) * inverse_bind.as_daffine3()).as_affine3a())
        };
        let weight = |(index, &newest): (usize, &f64)| {
            self.previous_weights.get(index).map_or(newest, |earlier| earlier + (newest - earlier) * share) as f32
        };
        let mut shape = Deformation::default();
        shape.joints.extend(self.joints.iter().map(joint));
        shape.weights.extend(self.weights.iter().enumerate().map(weight));
        Some(shape)
    }
}

pub(crate) fn remember_weights(mut deformers: Query<&mut Deformer>) {
    for deformer in &mut deformers {
        let Deformer { weights, previous_weights, .. } = deformer.into_inner();
        previous_weights.clone_from(weights);
    }
}

pub(crate) fn prepare_deformations(
    mut prepared: ResMut<Prepared>,
    mut deformers: Query<(&Deformer, &MeshInstance, Placement, &mut Sent)>,
    joints: Query<Placement>,
) {
    let Prepared { frame, share, .. } = &mut *prepared;
    let news = |(deformer, instance, placement, sent): &mut (&Deformer, &MeshInstance, PlacementItem, Mut<Sent>)| {
        let shape =
            deformer.shape(placement.pose(*share), *share, |joint| Some(joints.get(joint).ok()?.pose(*share)))?;
        let news = Some((instance.mesh, shape)).filter(|it| sent.0.as_ref() != Some(it))?;
        Some(sent.0.insert(news).clone())
    };
    let mut all: Vec<_> = deformers.iter_mut().collect();
    frame.deformations.clear();
    frame.deformations.par_extend(all.par_iter_mut().with_min_len(LEAST_SKINS).filter_map(news));
}
