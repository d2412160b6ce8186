use glam::{Vec2, Vec3, Vec4};

use crate::Bounds;

/// A leaf of a tree, centred on the origin, with Y as its axis.
///
/// Each shape has a twin of the same name in `sdf_shapes.wgsl`. The formulas are Inigo Quilez's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's line describes its fields")]
pub enum Shape {
    /// A ball.
    Sphere { radius: f32 },
    /// Everything below y = 0.
    Plane,
    /// A box of full `size`, whose edges are rounded to the radius `round`.
    Box { size: Vec3, round: f32 },
    /// A cylinder of full `height`, whose rims are rounded to the radius `round`.
    Cylinder { radius: f32, height: f32, round: f32 },
    /// Everything within `radius` of a segment of full `length`.
    Capsule { radius: f32, length: f32 },
    /// A ring of `radius` in the XZ plane, whose tube has the radius `tube`.
    Torus { radius: f32, tube: f32 },
    /// Schoen's gyroid as an endless wall, which repeats every `period` and is at least `thickness` thick.
    Gyroid { period: f32, thickness: f32 },
}

/// The steepest slope of sin x cos y + sin y cos z + sin z cos x, which it has at the origin: √3.
const GYROID_SLOPE: f32 = 1.732_050_8;

impl Shape {
    pub(crate) fn distance(&self, p: Vec3) -> f32 {
        let radial = Vec2::new(p.x, p.z).length();
        match *self {
            Self::Sphere { radius } => p.length() - radius,
            Self::Plane => p.y,
            Self::Box { size, round } => {
                let q = p.abs() - size / 2.0 + round;
                q.max(Vec3::ZERO).length() + q.max_element().min(0.0) - round
            }
            Self::Cylinder { radius, height, round } => {
                let q = Vec2::new(radial - radius, p.y.abs() - height / 2.0) + round;
                q.max(Vec2::ZERO).length() + q.max_element().min(0.0) - round
            }
            Self::Capsule { radius, length } => {
                Vec2::new(radial, (p.y.abs() - length / 2.0).max(0.0)).length() - radius
            }
            Self::Torus { radius, tube } => Vec2::new(radial - radius, p.y).length() - tube,
            Self::Gyroid { period, thickness } => {
                let frequency = std::f32::consts::TAU / period;
                let q = p * frequency;
                let wave = q.map(f32::sin).dot(Vec3::new(q.y, q.z, q.x).map(f32::cos));
                wave.abs() / (frequency * GYROID_SLOPE) - thickness / 2.0
            }
        }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        let half = match *self {
            Self::Sphere { radius } => Vec3::splat(radius),
            Self::Box { size, .. } => size / 2.0,
            Self::Cylinder { radius, height, .. } => Vec3::new(radius, height / 2.0, radius),
            Self::Capsule { radius, length } => Vec3::new(radius, length / 2.0 + radius, radius),
            Self::Torus { radius, tube } => Vec3::new(radius + tube, tube, radius + tube),
            Self::Plane | Self::Gyroid { .. } => return Bounds::Unknown,
        };
        Bounds::Box { min: -half, max: half }
    }

    /// The name of the shape's WGSL function, and the numbers that it takes.
    pub(crate) fn call(&self) -> (&'static str, Vec4) {
        match *self {
            Self::Sphere { radius } => ("sphere", Vec4::new(radius, 0.0, 0.0, 0.0)),
            Self::Plane => ("plane", Vec4::ZERO),
            Self::Box { size, round } => ("box", (size / 2.0).extend(round)),
            Self::Cylinder { radius, height, round } => ("cylinder", Vec4::new(radius, height / 2.0, round, 0.0)),
            Self::Capsule { radius, length } => ("capsule", Vec4::new(radius, length / 2.0, 0.0, 0.0)),
            Self::Torus { radius, tube } => ("torus", Vec4::new(radius, tube, 0.0, 0.0)),
            Self::Gyroid { period, thickness } => {
                let frequency = std::f32::consts::TAU / period;
                ("gyroid", Vec4::new(frequency, 1.0 / (frequency * GYROID_SLOPE), thickness / 2.0, 0.0))
            }
        }
    }

    /// What is wrong with the shape's numbers, if anything.
    pub(crate) fn fault(&self) -> Option<&'static str> {
        let numbers = self.call().1;
        if !numbers.is_finite() || numbers.min_element() < 0.0 {
            return Some("a shape's sizes must be finite and not negative");
        }
        let too_round = match *self {
            Self::Box { size, round } => round > size.min_element() / 2.0,
            Self::Cylinder { radius, height, round } => round > radius.min(height / 2.0),
            _ => false,
        };
        too_round.then_some("`round` is more than half of the shape's smallest size")
    }
}
