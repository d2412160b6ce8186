use glam::{Affine3A, Vec4};

use crate::bounds::Extent;
use crate::stretch;

/// An affine transform, and the factor that keeps a field's slope within 1 under it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    pub(crate) to_child: Affine3A,
    pub(crate) factor: f32,
}

impl Placement {
    pub(crate) const NONE: Self = Self { to_child: Affine3A::IDENTITY, factor: 1.0 };

    pub(crate) fn new(transform: Affine3A) -> Self {
        let to_child = transform.as_daffine3().inverse().as_affine3a();
        Self { to_child, factor: stretch(to_child.matrix3.into()).recip() }
    }

    /// This one, applied to what `inner` has placed.
    pub(crate) fn around(self, inner: Self) -> Self {
        Self { to_child: inner.to_child * self.to_child, factor: self.factor * inner.factor }
    }

    pub(crate) fn extent(&self, child: Extent) -> Extent {
        let to_parent = self.to_child.as_daffine3().inverse().as_affine3a();
        let moved = child.moved(to_parent).times(self.factor);
        Extent { growth: moved.growth / stretch(to_parent.matrix3.into()), ..moved }
    }

    pub(crate) fn fault(&self) -> Option<&'static str> {
        let is_sound = self.to_child.is_finite() && (1e-12..1e12).contains(&self.factor);
        (!is_sound).then_some("a transform must be finite, and must not scale by 0")
    }
}

pub(crate) fn rows_of(transform: Affine3A) -> [Vec4; 3] {
    [0, 1, 2].map(|row| transform.matrix3.row(row).extend(transform.translation[row]))
}
