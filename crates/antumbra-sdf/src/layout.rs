use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Mat3, Quat, Vec2, Vec3, Vec3Swizzles, Vec4};

use crate::Blend;
use crate::bounds::Extent;
use crate::placement::Placement;

/// Where an array's copies are.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Layout {
    /// Centred on the origin.
    Row {
        count: u32,
        step: Vec3,
    },
    /// About Y, from +Z.
    Ring {
        count: u32,
        radius: f32,
    },
    List(Vec<Placement>),
}

/// A box that lies along a row, around its first copy.
pub(crate) struct RowBound {
    /// To coordinates from the box's centre, with X along the row.
    pub(crate) to_box: Affine3A,
    pub(crate) half_size: Vec3,
    pub(crate) spacing: f32,
}

impl Layout {
    pub(crate) fn count(&self) -> u32 {
        match self {
            Self::Row { count, .. } | Self::Ring { count, .. } => *count,
            Self::List(placements) => placements.len() as u32,
        }
    }

    pub(crate) fn placement(&self, copy: u32) -> Placement {
        let to_child = match *self {
            Self::Row { count, step } => Affine3A::from_translation(step * ((count - 1) as f32 / 2.0 - copy as f32)),
            Self::Ring { count, radius } => Affine3A::from_mat3_translation(
                Mat3::from_rotation_y(-TAU * copy as f32 / count as f32),
                Vec3::NEG_Z * radius,
            ),
            Self::List(ref placements) => return placements[copy as usize],
        };
        Placement { to_child, factor: 1.0 }
    }

    pub(crate) fn extent(&self, child: Extent) -> Option<Extent> {
        match *self {
            Self::Row { count, step } => Some(child.widened(step.abs() * count.saturating_sub(1) as f32 / 2.0)),
            Self::Ring { radius, .. } => {
                let outermost = Vec3::splat(child.moved(Affine3A::from_translation(Vec3::Z * radius)).radius(Vec3::xz));
                Some(Extent { min: (-outermost).with_y(child.min.y), max: outermost.with_y(child.max.y), ..child })
            }
            Self::List(ref placements) => {
                placements.iter().map(|it| it.extent(child)).reduce(|a, b| a.union(b, Blend::Hard))
            }
        }
    }

    /// How many copies' boxes can hold one point, and one more on either side. A list has no window.
    pub(crate) fn tried(&self, child: Option<Extent>) -> u32 {
        let overlapping = match (self, child) {
            (&Self::Row { count: count @ 1.., step }, Some(child)) if step.is_finite() => {
                let bound = row_bound(count, step, child);
                2.0 * bound.half_size.x / bound.spacing
            }
            (&Self::Ring { count, radius }, Some(child)) => ring_bound(radius, child).y / PI * count as f32,
            _ => f32::INFINITY,
        };
        (overlapping as u32).saturating_add(2).min(self.count())
    }

    pub(crate) fn fault(&self) -> Option<&'static str> {
        match self {
            _ if self.count() == 0 => Some("an array needs at least one copy"),
            Self::Row { step, .. } => (!step.is_finite()).then_some("a row's step must be finite"),
            Self::Ring { radius, .. } => (!radius.is_finite()).then_some("a ring's radius must be finite"),
            Self::List(placements) => placements.iter().find_map(Placement::fault),
        }
    }
}

/// An upright box's distance could still be falling where a walk along an oblique row stops.
pub(crate) fn row_bound(count: u32, step: Vec3, child: Extent) -> RowBound {
    let turn = Affine3A::from_quat(Quat::from_rotation_arc(step.normalize_or(Vec3::X), Vec3::X));
    let first = child.moved(turn * Affine3A::from_translation(step * (count - 1) as f32 / -2.0));
    let to_box = Affine3A::from_translation(-first.centre()) * turn;
    RowBound { to_box, half_size: first.half_size(), spacing: step.length().max(1e-12) }
}

/// The sector of an annulus that holds a ring's first copy: its middle's angle, half its width, and its two radii.
/// A ball around a long, radial copy would take in its neighbours.
pub(crate) fn ring_bound(radius: f32, child: Extent) -> Vec4 {
    /// More than the error that Vulkan allows `atan2`.
    const SLACK: f32 = 1e-3;
    let placed = child.moved(Affine3A::from_translation(Vec3::Z * radius));
    let (min, max) = (placed.min.zx(), placed.max.zx());
    let (middle, innermost) = (min.midpoint(max).normalize_or(Vec2::X), Vec2::ZERO.max(min).min(max).length());
    let angles = [min, max, min.with_x(max.x), max.with_x(min.x)].map(|corner| middle.angle_to(corner));
    let [least, most] =
        if innermost > 0.0 { [Vec4::from(angles).min_element(), Vec4::from(angles).max_element()] } else { [-PI, PI] };
    Vec4::new(
        middle.to_angle() + least.midpoint(most),
        (most - least) / 2.0 + SLACK,
        innermost,
        placed.radius(Vec3::xz),
    )
}
