use glam::{BVec3, Vec2, Vec3, Vec3Swizzles};

use crate::Relief;
use crate::bounds::Extent;
use crate::placement::Placement;
use crate::shape::solid_corner;

/// What a node with one child does to the point on its way down, and to the distance on its way back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Modifier {
    Place(Placement),
    Mirror(BVec3),
    /// By half of these lengths either way.
    Elongate(Vec3),
    Round(f32),
    /// Half of the thickness.
    Onion(f32),
    Twist(Warp),
    Bend(Warp),
    Relief(Relief),
    /// Cuts off all that is outside this box.
    Clip(Extent),
}

/// A turn about an axis that grows along a line.
///
/// Its stretch grows with the distance from the axis. A divisor that grew likewise would leave a field that is steeper
/// than 1, which blends and pruning cannot have. So a point beyond `radius`, where the child is not, is first brought in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Warp {
    /// In radians for each unit.
    pub(crate) rate: f32,
    pub(crate) radius: f32,
    /// One over the most that it stretches within the radius.
    pub(crate) factor: f32,
}

impl Warp {
    fn within(&self, q: Vec2) -> Vec2 {
        q * (self.radius / q.length().max(self.radius))
    }

    fn beyond(&self, d: f32, q: Vec2) -> f32 {
        let (d, excess) = (d * self.factor, q.length() - self.radius);
        if excess > 0.0 { excess.hypot(d.max(0.0)) } else { d }
    }
}

impl Modifier {
    pub(crate) fn twist(rate: f32, child: Option<Extent>) -> Self {
        let radius = child.map_or(0.0, |it| it.solid().radius(Vec3::zx)).max(1e-12);
        // The largest singular value of a shear by `a`.
        let a = rate.abs() * radius;
        Self::Twist(Warp { rate, radius, factor: 2.0 / (a + a.hypot(2.0)) })
    }

    pub(crate) fn bend(rate: f32, child: Option<Extent>) -> Self {
        let radius = child.map_or(0.0, |it| it.solid().radius(Vec3::xy)).max(1e-12);
        Self::Bend(Warp { rate, radius, factor: 1.0 / (1.0 + rate.abs() * radius) })
    }

    #[inline]
    pub(crate) fn point(&self, p: Vec3) -> Vec3 {
        match self {
            Self::Place(placement) => placement.to_child.transform_point3(p),
            Self::Mirror(axes) => Vec3::select(*axes, p.abs(), p),
            Self::Elongate(half) => p - p.max(-half).min(*half),
            Self::Twist(warp) => {
                let q = Vec2::from_angle(-warp.rate * p.y).rotate(warp.within(p.zx()));
                Vec3::new(q.y, p.y, q.x)
            }
            Self::Bend(warp) => {
                let q = warp.within(p.xy());
                Vec2::from_angle(-warp.rate * q.x).rotate(q).extend(p.z)
            }
            Self::Round(_) | Self::Onion(_) | Self::Relief(_) | Self::Clip(_) => p,
        }
    }

    /// The field at `p`, where the child's is `d`.
    #[inline]
    pub(crate) fn distance(&self, d: f32, p: Vec3) -> f32 {
        match self {
            Self::Place(placement) => d * placement.factor,
            Self::Mirror(_) | Self::Elongate(_) => d,
            Self::Round(radius) => d - radius,
            Self::Onion(half) => d.abs() - half,
            Self::Twist(warp) => warp.beyond(d, p.zx()),
            Self::Bend(warp) => warp.beyond(d, p.xy()),
            Self::Relief(relief) => (d - relief.rise(p)) / relief.slope(),
            Self::Clip(extent) => d.max(solid_corner((p - extent.centre()).abs() - extent.half_size())),
        }
    }

    pub(crate) fn extent(&self, child: Extent) -> Extent {
        let turned = |warp: &Warp, axis: BVec3| {
            let (solid, radius) = (child.solid(), Vec3::splat(warp.radius));
            Extent { min: Vec3::select(axis, solid.min, -radius), max: Vec3::select(axis, solid.max, radius), ..solid }
                .times(warp.factor)
        };
        match self {
            Self::Place(placement) => placement.extent(child),
            Self::Mirror(axes) => {
                let max = Vec3::select(*axes, child.max.max(Vec3::ZERO), child.max);
                Extent { min: Vec3::select(*axes, -max, child.min), max, ..child }
            }
            Self::Elongate(half) => child.widened(*half),
            Self::Round(by) | Self::Onion(by) => child.padded(*by),
            Self::Twist(warp) => turned(warp, BVec3::new(false, true, false)),
            Self::Bend(warp) => turned(warp, BVec3::new(false, false, true)),
            Self::Relief(relief) => child.padded(relief.height.abs()).times(relief.slope().recip()),
            Self::Clip(extent) => *extent,
        }
    }

    pub(crate) fn fault(&self, child: Option<Extent>) -> Option<&'static str> {
        let unless_sizes = |sizes: Vec3| {
            let is_sound = sizes.cmpge(Vec3::ZERO).all() && sizes.cmplt(Vec3::splat(1e12)).all();
            (!is_sound).then_some("a rounding, a skin or an elongation must be finite and not negative")
        };
        match self {
            Self::Place(placement) => placement.fault(),
            Self::Mirror(_) | Self::Clip(_) => None,
            Self::Elongate(half) => unless_sizes(*half),
            Self::Round(by) | Self::Onion(by) => unless_sizes(Vec3::splat(*by)),
            Self::Twist(_) | Self::Bend(_) if child.is_none() => {
                Some("only what has bounds can be twisted or bent; intersect it with a shape first")
            }
            Self::Twist(warp) | Self::Bend(warp) => {
                (!warp.rate.is_finite()).then_some("a twist or a bend must be finite")
            }
            Self::Relief(relief) => relief.fault(),
        }
    }
}
