//! Poses between two ticks.

use antumbra_data::Pose;
use glam::{DAffine3, Mat3, Quat, Vec3};

/// The cosine of 5°. Up to that turn in a tick, blending axis by axis is within 0.1% of turning rigidly.
const SMALL_TURN: f32 = 0.9962;

/// The pose a `share` of the way from `previous` to `current`. Where they are equal, it is exactly theirs.
#[inline]
pub(crate) fn blend(previous: Option<&DAffine3>, current: &DAffine3, share: f64) -> Pose {
    let Some(previous) = previous.filter(|_| share < 1.0) else { return Pose::from(*current) };
    let (from, to) = (previous.matrix3.as_mat3(), current.matrix3.as_mat3());
    let basis = if from == to { to } else { blend_basis(from, to, share as f32) };
    Pose::new(basis, previous.translation + (current.translation - previous.translation) * share)
}

/// Mixing the matrices' entries would shrink whatever turns.
#[inline]
fn blend_basis(from: Mat3, to: Mat3, share: f32) -> Mat3 {
    let axis = |from: Vec3, to: Vec3| {
        let (from_length, to_length, mixed) = (from.length(), to.length(), from.lerp(to, share));
        let length = from_length + (to_length - from_length) * share;
        (from.dot(to) > SMALL_TURN * from_length * to_length).then(|| mixed * (length / mixed.length()))
    };
    match (axis(from.x_axis, to.x_axis), axis(from.y_axis, to.y_axis), axis(from.z_axis, to.z_axis)) {
        (Some(x), Some(y), Some(z)) => Mat3::from_cols(x, y, z),
        _ => blend_rigidly(from, to, share),
    }
}

/// Splits each basis into a rotation and the rest (its QR decomposition), which keeps shears and mirrors.
fn blend_rigidly(from: Mat3, to: Mat3, share: f32) -> Mat3 {
    let split = |basis: Mat3| {
        let (x, z) = (basis.x_axis.try_normalize()?, basis.x_axis.cross(basis.y_axis).try_normalize()?);
        let rotation = Mat3::from_cols(x, z.cross(x), z);
        Some((Quat::from_mat3(&rotation), rotation.transpose() * basis))
    };
    let mix = |from: Mat3, to: Mat3| from + (to - from) * share;
    match split(from).zip(split(to)) {
        Some((from, to)) => Mat3::from_quat(from.0.slerp(to.0, share)) * mix(from.1, to.1),
        None => mix(from, to),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_way_through_a_turn_a_sheared_and_mirrored_object_keeps_its_shape() {
        let shape = Mat3::from_cols(Vec3::X * 2.0, Vec3::new(0.5, 1.0, 0.0), Vec3::NEG_Z);
        let turned = |degrees: f32| Mat3::from_axis_angle(Vec3::ONE.normalize(), degrees.to_radians()) * shape;
        for degrees in [0.1, 4.0, 30.0, 170.0] {
            assert!(
                blend_basis(turned(0.0), turned(degrees), 0.5).abs_diff_eq(turned(degrees / 2.0), 2e-3),
                "{degrees}"
            );
        }
    }

    #[test]
    fn growing_from_nothing_stays_finite() {
        assert_eq!(blend_basis(Mat3::ZERO, Mat3::IDENTITY, 0.25), Mat3::IDENTITY * 0.25);
    }
}
