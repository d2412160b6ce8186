use glam::Vec3;

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Aabb {
    /// The box that holds nothing, and that changes nothing in a [union](Self::union).
    pub const EMPTY: Self = Self { min: Vec3::MAX, max: Vec3::MIN };

    /// The smallest box that holds all of `points`.
    #[inline]
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |so_far, point| so_far.union(Self { min: point, max: point }))
    }

    /// The smallest box that holds both.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether it holds no point.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// Its middle, which is the origin for [`EMPTY`](Self::EMPTY).
    #[inline]
    pub fn centre(&self) -> Vec3 {
        self.min * 0.5 + self.max * 0.5
    }

    /// From its centre to its highest corner. It is negative for [`EMPTY`](Self::EMPTY).
    #[inline]
    pub fn half_size(&self) -> Vec3 {
        self.max * 0.5 - self.min * 0.5
    }
}
