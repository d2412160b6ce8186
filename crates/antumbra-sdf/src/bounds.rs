use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Affine3A, Mat3, Vec2, Vec3};

use crate::join::Operator;
use crate::{Blend, Join};

/// Where a tree's solid can be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bounds {
    /// It may be anywhere, as a plane is.
    Unknown,
    /// It lies within this box.
    Box {
        /// The lowest corner.
        min: Vec3,
        /// The highest corner.
        max: Vec3,
    },
}

/// A lower bound on a field: anywhere outside the box, it is at least `growth` × the distance to the box − `padding`.
///
/// Keeping the padding apart lets a long smooth chain grow by far less than k/4 a join.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent {
    pub(crate) min: Vec3,
    pub(crate) max: Vec3,
    pub(crate) padding: f32,
    pub(crate) growth: f32,
}

impl Extent {
    pub(crate) fn new(min: Vec3, max: Vec3, growth: f32) -> Self {
        Self { min, max, padding: 0.0, growth }
    }

    pub(crate) fn centre(&self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    pub(crate) fn half_size(&self) -> Vec3 {
        (self.max - self.min) / 2.0
    }

    /// How far outside the box a march opens it. A ray that only had the box's distance would crawl on its way in and out.
    pub(crate) fn lead(&self) -> f32 {
        self.half_size().min_element() / 2.0
    }

    /// The same without padding, so that the box holds the solid.
    pub(crate) fn solid(self) -> Self {
        self.widened(Vec3::splat(self.padding / self.growth)).padded(-self.padding)
    }

    pub(crate) fn widened(self, by: Vec3) -> Self {
        Self { min: self.min - by, max: self.max + by, ..self }
    }

    pub(crate) fn padded(self, by: f32) -> Self {
        Self { padding: self.padding + by, ..self }
    }

    /// That of the field times `factor`.
    pub(crate) fn times(self, factor: f32) -> Self {
        Self { padding: self.padding * factor, growth: self.growth * factor, ..self }
    }

    /// The box around the transformed box. The rest is left as it is.
    pub(crate) fn moved(self, transform: Affine3A) -> Self {
        let (centre, half) = (transform.transform_point3(self.centre()), transform.matrix3.abs() * self.half_size());
        Self { min: centre - half, max: centre + half, ..self }
    }

    /// How far the box reaches from an axis, given the two coordinates across it.
    pub(crate) fn radius(&self, across: fn(Vec3) -> Vec2) -> f32 {
        across(self.min.abs().max(self.max.abs())).length()
    }

    /// Whether squares of its numbers, and their quotients, stay well within what f32 holds.
    pub(crate) fn is_sound(&self) -> bool {
        let solid = self.solid();
        self.growth > 1e-9 && solid.min.abs().max(solid.max.abs()).cmplt(Vec3::splat(1e12)).all()
    }

    pub(crate) fn joined(a: Option<Self>, operator: Operator, b: Option<Self>) -> Option<Self> {
        match operator.join {
            Join::Union => Some(a?.union(b?, operator.blend)),
            Join::Subtraction => a,
            Join::SubtractionFrom => b,
            Join::Intersection => a.zip(b).map(|(a, b)| a.intersection(b)).or(a).or(b),
        }
    }

    pub(crate) fn union(self, other: Self, blend: Blend) -> Self {
        let (min, max, growth) = (self.min.min(other.min), self.max.max(other.max), self.growth.min(other.growth));
        Self { min, max, padding: -blend.min(-self.padding, -other.padding), growth }
    }

    /// A point can be √2 times as far from two boxes' overlap as from either, so the overlap is taken only where it is
    /// much the smallest.
    fn intersection(self, other: Self) -> Self {
        let (low, high) = (self.min.max(other.min), self.max.min(other.max));
        let growth = self.growth.min(other.growth) * FRAC_1_SQRT_2;
        let overlap = Self { min: low.min(high), max: low.max(high), padding: self.padding.max(other.padding), growth };
        let volume = |it: &Self| it.solid().half_size().element_product();
        let smaller = if volume(&other) < volume(&self) { other } else { self };
        if 2.0 * volume(&overlap) < volume(&smaller) { overlap } else { smaller }
    }
}

impl From<Option<Extent>> for Bounds {
    fn from(extent: Option<Extent>) -> Self {
        extent.map(Extent::solid).map_or(Self::Unknown, |it| Self::Box { min: it.min, max: it.max })
    }
}

/// A bound on how many times longer `matrix` makes any vector. It is exact for a rotation and a scale, in either order.
pub fn stretch(matrix: Mat3) -> f32 {
    // Gershgorin's bound on the largest eigenvalue. MᵀM and MMᵀ have the same ones.
    let bound = |square: Mat3| (square.abs() * Vec3::ONE).max_element();
    let most = bound(matrix.transpose() * matrix).min(bound(matrix * matrix.transpose())).sqrt();
    if (most - 1.0).abs() < 1e-6 { 1.0 } else { most }
}
