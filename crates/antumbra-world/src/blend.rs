//! Poses between two ticks.

use antumbra_data::Pose;
use glam::{DAffine3, DMat3, Mat3, Mat3A, Quat};

/// The cosine of 5°. Up to that turn in a tick, blending axis by axis is within 0.1% of turning rigidly.
const SMALL_TURN: f32 = 0.9962;

/// The pose a `share` of the way from `previous` to `current`. Where they are equal, it is exactly theirs.
#[inline]
pub(crate) fn blend(previous: Option<&DAffine3>, current: &DAffine3, share: f64) -> Pose {
    let Some(previous) = previous.filter(|_| share < 1.0) else { return Pose::from(*current) };
    let (from, to) = (rows_of(&previous.matrix3), rows_of(&current.matrix3));
    let rows = if from == to { to } else { blend_rows(from, to, share as f32) };
    Pose::new(rows.transpose().into(), previous.translation + (current.translation - previous.translation) * share)
}

/// The transpose, in which each SIMD lane is one of the object's axes.
#[inline]
fn rows_of(basis: &DMat3) -> Mat3A {
    Mat3A::from_cols(basis.row(0).as_vec3a(), basis.row(1).as_vec3a(), basis.row(2).as_vec3a())
}

/// Mixes each axis, and then restores its length: mixing alone would shrink whatever turns.
#[inline]
fn blend_rows(from: Mat3A, to: Mat3A, share: f32) -> Mat3A {
    let dots = |a: Mat3A, b: Mat3A| a.x_axis * b.x_axis + a.y_axis * b.y_axis + a.z_axis * b.z_axis;
    let (from_lengths, to_lengths) = (dots(from, from).sqrt(), dots(to, to).sqrt());
    if !dots(from, to).cmpgt(SMALL_TURN * from_lengths * to_lengths).all() {
        return blend_rigidly(from.transpose().into(), to.transpose().into(), share).transpose().into();
    }
    let mixed = from + (to - from) * share;
    let stretch = from_lengths.lerp(to_lengths, share) / dots(mixed, mixed).sqrt();
    Mat3A::from_cols(mixed.x_axis * stretch, mixed.y_axis * stretch, mixed.z_axis * stretch)
}

/// Splits each basis into a rotation and the rest (its QR decomposition), which keeps shears and mirrors.
#[cold]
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
    use glam::Vec3;

    use super::*;

    fn blend_basis(from: Mat3, to: Mat3, share: f64) -> Mat3 {
        blend(Some(&DAffine3::from_mat3(from.as_dmat3())), &DAffine3::from_mat3(to.as_dmat3()), share).basis
    }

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
