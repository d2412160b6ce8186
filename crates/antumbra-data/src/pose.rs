use glam::{DAffine3, DVec3, Mat3, Mat3A, Vec3, Vec3A};

use crate::Anchor;

/// Where an object is, in the form that keeps its precision on a GPU.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Rotation, scale and shear.
    pub basis: Mat3,
    /// The position, from the anchor.
    pub offset: Vec3,
    /// The grid point near the object.
    pub anchor: Anchor,
}

impl Pose {
    /// Splits a position in the world into the nearest anchor and an offset.
    #[inline]
    pub fn new(basis: Mat3, position: DVec3) -> Self {
        let (anchor, offset) = Anchor::split(position);
        Self { basis, offset, anchor }
    }

    /// The position in the world.
    #[inline]
    pub fn position(&self) -> DVec3 {
        self.anchor.position() + self.offset.as_dvec3()
    }

    /// The position as seen from `origin`: composed in f64 from whole cells, and rounded once.
    #[inline]
    pub fn translation_from(&self, origin: Anchor) -> Vec3 {
        (self.anchor.position() - origin.position() + self.offset.as_dvec3()).as_vec3()
    }

    /// Whether its numbers are finite, and its position is within [`Anchor::REACH`].
    #[inline]
    pub fn is_sound(&self) -> bool {
        // A finite number times zero is zero, and any other is not a number.
        let Mat3A { x_axis, y_axis, z_axis } = Mat3A::from(self.basis) * 0.0;
        x_axis + y_axis + z_axis == Vec3A::ZERO && self.position().abs().cmple(DVec3::splat(Anchor::REACH)).all()
    }

    /// Whether the basis has no inverse, as after a scale of zero. Such an object is neither drawn nor traced.
    #[inline]
    pub fn is_collapsed(&self) -> bool {
        !(f32::MIN_POSITIVE..=f32::MAX).contains(&self.basis.determinant().abs())
    }
}

impl From<DAffine3> for Pose {
    #[inline]
    fn from(transform: DAffine3) -> Self {
        Self::new(transform.matrix3.as_mat3(), transform.translation)
    }
}

/// From a matrix of any maths crate. Its last row is ignored.
#[cfg(feature = "mint")]
impl From<mint::ColumnMatrix4<f32>> for Pose {
    fn from(matrix: mint::ColumnMatrix4<f32>) -> Self {
        DAffine3::from_mat4(glam::Mat4::from(matrix).as_dmat4()).into()
    }
}

/// The same for a world too large for 32 bits.
#[cfg(feature = "mint")]
impl From<mint::ColumnMatrix4<f64>> for Pose {
    fn from(matrix: mint::ColumnMatrix4<f64>) -> Self {
        DAffine3::from_mat4(matrix.into()).into()
    }
}
