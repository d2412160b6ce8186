use std::f32::consts::PI;

use glam::{Vec2, Vec4};

use crate::wgsl::{Call, Number};

/// A flat outline, for [`Shape::Extrude`](crate::Shape::Extrude) and [`Shape::Revolve`](crate::Shape::Revolve).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(deny_unknown_fields))]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's line describes its fields")]
pub enum Profile {
    /// A disc.
    Circle { radius: f32 },
    /// A rectangle of full `size`, whose corners are rounded to the radius `round`.
    Rectangle {
        size: Vec2,
        #[cfg_attr(feature = "serde", serde(default))]
        round: f32,
    },
    /// A star with `points` tips at `radius`, one of them straight up, and notches at `inner_radius`.
    Star { points: u32, radius: f32, inner_radius: f32 },
    /// What 3 to 4,096 `points` enclose, by the even-odd rule.
    Polygon { points: Vec<Vec2> },
}

impl Profile {
    /// An edge along x = `axis` is no surface, because that is where a revolved profile meets itself.
    pub(crate) fn distance(&self, q: Vec2, axis: Option<f32>) -> f32 {
        match self {
            Self::Circle { radius } => q.length() - radius,
            Self::Rectangle { size, round } => rectangle(q, size / 2.0, *round),
            Self::Star { points, radius, inner_radius } => star(q, *radius, *inner_radius, PI / *points as f32),
            Self::Polygon { points } => {
                let crosses = |&[a, b]: &[Vec2; 2]| (a.y > q.y) != (b.y > q.y) && is_left(q, a, b) == (b.y > a.y);
                let nearest = edges(points, axis).map(|[a, b]| segment(q, a, b)).fold(f32::MAX, f32::min);
                signed(nearest, edges(points, axis).filter(crosses).count() % 2 == 1)
            }
        }
    }

    /// The lowest and the highest corner.
    pub(crate) fn corners(&self) -> [Vec2; 2] {
        let half = match self {
            Self::Circle { radius } | Self::Star { radius, .. } => Vec2::splat(*radius),
            Self::Rectangle { size, .. } => size / 2.0,
            Self::Polygon { points } => {
                return points.iter().fold([Vec2::MAX, Vec2::MIN], |[min, max], &it| [min.min(it), max.max(it)]);
            }
        };
        [-half, half]
    }

    pub(crate) fn call(&self, axis: Option<f32>) -> Call {
        match *self {
            Self::Circle { radius } => Call::new("circle", [radius.into()]),
            Self::Rectangle { size, round } => Call::new("rectangle", [(size / 2.0).into(), round.into()])
                .needs(2.0 * round <= size.min_element(), "`round` is more than half of the smallest size"),
            Self::Star { points, radius, inner_radius } => {
                Call::new("star", [radius, inner_radius, PI / points as f32].map(Number::from))
                    .needs((2..=4096).contains(&points), "a star has 2 to 4,096 points")
                    .needs(inner_radius > 0.0 && inner_radius <= radius, "`inner_radius` runs from above 0 to `radius`")
            }
            Self::Polygon { ref points } => {
                let rows = edges(points, axis).map(|[a, b]| Vec4::from((a, b))).collect();
                Call::new("polygon", [Number::Table(rows), Number::Fixed(points.len())])
                    .needs((3..=4096).contains(&points.len()), "a polygon has 3 to 4,096 points")
            }
        }
    }
}

fn edges(points: &[Vec2], axis: Option<f32>) -> impl Iterator<Item = [Vec2; 2]> {
    let pairs = points.iter().zip(points.iter().cycle().skip(1));
    pairs.map(move |(&a, &b)| if Some(a.x) == axis && a.x == b.x { [a, a] } else { [a, b] })
}

fn is_left(q: Vec2, a: Vec2, b: Vec2) -> bool {
    (b - a).perp_dot(q - a) > 0.0
}

fn signed(distance: f32, is_inside: bool) -> f32 {
    if is_inside { -distance } else { distance }
}

fn segment(q: Vec2, a: Vec2, b: Vec2) -> f32 {
    let along = b - a;
    (q - a - along * ((q - a).dot(along) / along.length_squared().max(1e-30)).clamp(0.0, 1.0)).length()
}

/// The distance to a right-angled corner, from the distances to its two faces.
pub(crate) fn corner(q: Vec2) -> f32 {
    q.max(Vec2::ZERO).length() + q.max_element().min(0.0)
}

pub(crate) fn rectangle(q: Vec2, half_size: Vec2, round: f32) -> f32 {
    corner(q.abs() - half_size + round) - round
}

/// Its axis is x = 0.
pub(crate) fn trapezoid(q: Vec2, bottom: f32, top: f32, half_height: f32) -> f32 {
    let cap = Vec2::new((q.x - if q.y < 0.0 { bottom } else { top }).max(0.0), q.y.abs() - half_height);
    let (foot, head) = (Vec2::new(bottom, -half_height), Vec2::new(top, half_height));
    signed(cap.length().min(segment(q, foot, head)), cap.y < 0.0 && is_left(q, foot, head))
}

/// `wedge` is the angle from a tip to a notch.
pub(crate) fn star(q: Vec2, radius: f32, inner_radius: f32, wedge: f32) -> f32 {
    let angle = ((q.x.atan2(q.y) + wedge).rem_euclid(2.0 * wedge) - wedge).abs();
    let (folded, tip, notch) =
        (q.length() * Vec2::from_angle(angle), radius * Vec2::X, inner_radius * Vec2::from_angle(wedge));
    signed(segment(folded, tip, notch), is_left(folded, tip, notch))
}
