use glam::{Mat3, Vec3};

use crate::evaluate::smooth_min;
use crate::node::Kind;
use crate::{Join, Node};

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

/// A box and a padding, such that wherever the field is at most `d` ≥ 0, the point is within `d + padding` of the box.
/// Keeping the padding apart lets a long smooth chain grow by far less than k/4 a join.
#[derive(Clone, Copy)]
struct Padded {
    min: Vec3,
    max: Vec3,
    padding: f32,
}

impl Node {
    /// A box around the solid, derived from the tree and never sampled, so that no thin part is lost.
    pub fn bounds(&self) -> Bounds {
        self.padded().map_or(Bounds::Unknown, |it| Bounds::Box { min: it.min - it.padding, max: it.max + it.padding })
    }

    fn padded(&self) -> Option<Padded> {
        match &self.kind {
            Kind::Shape { shape, .. } => match shape.bounds() {
                Bounds::Box { min, max } => Some(Padded { min, max, padding: 0.0 }),
                Bounds::Unknown => None,
            },
            Kind::Join { join, smooth, children } => {
                let mut boxes = children.iter().map(Self::padded);
                match join {
                    Join::Union => boxes.reduce(|a, b| Some(a?.union(b?, *smooth)))?,
                    Join::Subtraction => boxes.next()?,
                    Join::Intersection => boxes.flatten().reduce(Padded::intersection),
                }
            }
            Kind::Place { translation, rotation, scale, child } => {
                let inner = child.padded()?;
                let basis = Mat3::from_quat(*rotation) * *scale;
                let centre = *translation + basis * (inner.min + inner.max) / 2.0;
                let half = basis.abs() * (inner.max - inner.min) / 2.0;
                Some(Padded { min: centre - half, max: centre + half, padding: inner.padding * scale })
            }
            Kind::Onion { thickness, child } => {
                child.padded().map(|inner| Padded { padding: inner.padding + thickness / 2.0, ..inner })
            }
        }
    }
}

impl Padded {
    fn union(self, other: Self, smooth: f32) -> Self {
        let padding = -smooth_min(-self.padding, -other.padding, smooth);
        Self { min: self.min.min(other.min), max: self.max.max(other.max), padding }
    }

    /// The smaller of the two. Their overlap would be tighter, but a point near two boxes can be far from their
    /// overlap, and a skin or a blend above this node reaches such points.
    fn intersection(self, other: Self) -> Self {
        let volume = |it: &Self| (it.max - it.min + 2.0 * it.padding).element_product();
        if volume(&other) < volume(&self) { other } else { self }
    }
}
