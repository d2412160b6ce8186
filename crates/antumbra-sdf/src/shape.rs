use std::f32::consts::{FRAC_1_SQRT_2, PI, TAU};

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};

use crate::Profile;
use crate::bounds::Extent;
use crate::profile::{corner, rectangle, star, trapezoid};
use crate::wgsl::{Call, Number, Numbers};

/// A leaf of a tree, centred on the origin, with Y as its axis. Sizes, heights and lengths are full ones.
///
/// Each has a twin of the same name in `shapes.wgsl`. Most follow Inigo Quilez's formulas.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(deny_unknown_fields))]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's line describes its fields")]
pub enum Shape {
    /// A ball.
    Sphere { radius: f32 },
    /// Everything below y = 0.
    Plane,
    /// A box whose edges are rounded to the radius `round`.
    Box {
        size: Vec3,
        #[cfg_attr(feature = "serde", serde(default))]
        round: f32,
    },
    /// The twelve edges of a box, as square bars of the side `bar`.
    BoxFrame { size: Vec3, bar: f32 },
    /// A box with a radius for each of its `uprights` (+x+z, +x−z, −x+z, −x−z), its `top` edge and its `bottom` edge.
    BevelledBox { size: Vec3, uprights: Vec4, top: f32, bottom: f32 },
    /// A cylinder whose rims are rounded to the radius `round`.
    Cylinder {
        radius: f32,
        height: f32,
        #[cfg_attr(feature = "serde", serde(default))]
        round: f32,
    },
    /// Everything within `radius` of a segment.
    Capsule { radius: f32, length: f32 },
    /// A cone, which ends in a point if `top_radius` is 0.
    Cone {
        radius: f32,
        height: f32,
        #[cfg_attr(feature = "serde", serde(default))]
        top_radius: f32,
    },
    /// The hull of two balls whose centres are `length` apart.
    RoundCone { radius: f32, top_radius: f32, length: f32 },
    /// A square pyramid, which ends in a point if `top_side` is 0.
    Pyramid {
        side: f32,
        height: f32,
        #[cfg_attr(feature = "serde", serde(default))]
        top_side: f32,
    },
    /// A regular prism whose edges are `radius` from its axis, one of them toward +Z.
    Prism { sides: u32, radius: f32, height: f32 },
    /// An octahedron whose corners are `radius` along each axis.
    Octahedron { radius: f32 },
    /// A ring of `radius` in the XZ plane, whose tube has the radius `tube`.
    Torus { radius: f32, tube: f32 },
    /// A `share` of a torus, from 0 to 1, centred on +Z, with round ends.
    Arc { radius: f32, tube: f32, share: f32 },
    /// A ball with three `radii`.
    Ellipsoid { radii: Vec3 },
    /// A biconvex lens.
    Lens { radius: f32, thickness: f32 },
    /// The half of a ball above y = 0.
    Dome { radius: f32 },
    /// Schoen's gyroid as an endless wall, which repeats every `period` and is at least `thickness` thick.
    Gyroid { period: f32, thickness: f32 },
    /// Schwarz's P surface, likewise.
    Schwarz { period: f32, thickness: f32 },
    /// Menger's sponge: a cube with up to 8 `levels` of tunnels.
    Menger { size: f32, levels: u32 },
    /// A `profile` in the XY plane with a `depth` along Z, whose rims are rounded to the radius `round`.
    Extrude {
        profile: Profile,
        depth: f32,
        #[cfg_attr(feature = "serde", serde(default))]
        round: f32,
    },
    /// A `profile` of (outward, up), moved `radius` out and turned about Y.
    Revolve {
        profile: Profile,
        #[cfg_attr(feature = "serde", serde(default))]
        radius: f32,
    },
}

const SQRT_3: f32 = 1.732_050_8;

impl Shape {
    #[inline]
    pub(crate) fn distance(&self, p: Vec3) -> f32 {
        let around = || Vec2::new(p.xz().length(), p.y);
        match *self {
            Self::Sphere { radius } => p.length() - radius,
            Self::Plane => p.y,
            Self::Box { size, round } => solid_corner(p.abs() - size / 2.0 + round) - round,
            Self::BoxFrame { size, bar } => {
                let whole = p.abs() - size / 2.0;
                let bar = (whole + bar / 2.0).abs() - bar / 2.0;
                Vec3::from([bar.with_x(whole.x), bar.with_y(whole.y), bar.with_z(whole.z)].map(solid_corner))
                    .min_element()
            }
            Self::BevelledBox { size, uprights, top, bottom } => {
                let upright = uprights[2 * usize::from(p.x <= 0.0) + usize::from(p.z <= 0.0)];
                extrude(rectangle(p.xz(), size.xz() / 2.0, upright), p.y, size.y, if p.y > 0.0 { top } else { bottom })
            }
            Self::Cylinder { radius, height, round } => extrude(around().x - radius, p.y, height, round),
            Self::Capsule { radius, length } => p.with_y((p.y.abs() - length / 2.0).max(0.0)).length() - radius,
            Self::Cone { radius, height, top_radius } => trapezoid(around(), radius, top_radius, height / 2.0),
            Self::RoundCone { radius, top_radius, length } => {
                let (q, widening) = (around() + Vec2::Y * length / 2.0, top_radius - radius);
                let share = ((q.y + q.x * lean(widening, length)) / length).clamp(0.0, 1.0);
                (q - Vec2::Y * share * length).length() - radius - share * widening
            }
            Self::Pyramid { side, height, top_side } => {
                trapezoid(Vec2::new(p.xz().abs().max_element(), p.y), side / 2.0, top_side / 2.0, height / 2.0)
            }
            Self::Prism { sides, radius, height } => {
                let wedge = PI / sides as f32;
                extrude(star(p.xz(), radius, radius * wedge.cos(), wedge), p.y, height, 0.0)
            }
            Self::Octahedron { radius } => (p.abs().element_sum() - radius) / SQRT_3,
            Self::Torus { radius, tube } => around().distance(Vec2::X * radius) - tube,
            Self::Arc { radius, tube, share } => {
                let nearest = Vec2::from_angle(p.x.abs().atan2(p.z).min(share * PI)) * radius;
                p.with_x(p.x.abs()).distance(Vec3::new(nearest.y, 0.0, nearest.x)) - tube
            }
            Self::Ellipsoid { radii } => ((p / radii).length() - 1.0) * radii.min_element(),
            Self::Lens { radius, thickness } => match (around().abs(), sunk(radius, thickness)) {
                (q, sunk) if (q.x - radius) * sunk > q.y * radius => q.distance(Vec2::X * radius),
                (q, sunk) => (q + Vec2::Y * sunk).length() - sunk - thickness / 2.0,
            },
            Self::Dome { radius } if p.y > 0.0 => (p.length() - radius).max(-p.y),
            Self::Dome { radius } => Vec2::new((around().x - radius).max(0.0), p.y).length(),
            Self::Gyroid { period, thickness } => {
                let q = p * (TAU / period);
                q.map(f32::sin).dot(q.yzx().map(f32::cos)).abs() * period / (TAU * SQRT_3) - thickness / 2.0
            }
            Self::Schwarz { period, thickness } => {
                (p * (TAU / period)).map(f32::cos).element_sum().abs() * period / (TAU * SQRT_3) - thickness / 2.0
            }
            Self::Menger { size, levels } => (0..levels).fold(solid_corner(p.abs() - size / 2.0), |d, level| {
                let cube = size / 3f32.powi(level as i32);
                let from_axes = ((p / cube + 0.5).fract_gl() - 0.5).abs() * cube;
                d.max(cube / 6.0 - from_axes.max(from_axes.yzx()).min_element())
            }),
            Self::Extrude { ref profile, depth, round } => extrude(profile.distance(p.xy(), None), p.z, depth, round),
            Self::Revolve { ref profile, radius } => profile.distance(around() - Vec2::X * radius, Some(-radius)),
        }
    }

    pub(crate) fn extent(&self) -> Option<Extent> {
        let centred = |half: Vec3, growth| Extent::new(-half, half, growth);
        let upright = |radius, half_height| Vec3::new(radius, half_height, radius);
        Some(match *self {
            Self::Plane | Self::Gyroid { .. } | Self::Schwarz { .. } => return None,
            Self::Sphere { radius } => centred(Vec3::splat(radius), 1.0),
            Self::Box { size, .. } | Self::BoxFrame { size, .. } | Self::BevelledBox { size, .. } => {
                centred(size / 2.0, 1.0)
            }
            Self::Cylinder { radius, height, .. }
            | Self::Prism { radius, height, .. }
            | Self::Lens { radius, thickness: height } => centred(upright(radius, height / 2.0), 1.0),
            Self::Capsule { radius, length } => centred(upright(radius, length / 2.0 + radius), 1.0),
            Self::Cone { radius, height, top_radius } => centred(upright(radius.max(top_radius), height / 2.0), 1.0),
            Self::RoundCone { radius, top_radius, length } => {
                let [low, high] = [radius, top_radius].map(|end| upright(radius.max(top_radius), length / 2.0 + end));
                Extent::new(-low, high, 1.0)
            }
            Self::Pyramid { side, height, top_side } => {
                centred(upright(side.max(top_side), height) / 2.0, FRAC_1_SQRT_2)
            }
            Self::Octahedron { radius } => centred(Vec3::splat(radius), 1.0 / SQRT_3),
            Self::Torus { radius, tube } | Self::Arc { radius, tube, .. } => centred(upright(radius + tube, tube), 1.0),
            Self::Ellipsoid { radii } => centred(radii, radii.min_element() / radii.max_element()),
            Self::Dome { radius } => Extent::new(-upright(radius, 0.0), Vec3::splat(radius), 1.0),
            Self::Menger { size, .. } => centred(Vec3::splat(size / 2.0), 1.0),
            Self::Extrude { ref profile, depth, .. } => {
                let [min, max] = profile.corners();
                Extent::new(min.extend(-depth / 2.0), max.extend(depth / 2.0), 1.0)
            }
            Self::Revolve { ref profile, radius } => {
                let [min, max] = profile.corners();
                let outermost = (max.x + radius).max(0.0);
                Extent::new(upright(-outermost, min.y), upright(outermost, max.y), 1.0)
            }
        })
    }

    /// The shape's WGSL function, the numbers that it takes, and the rules that they must keep.
    fn call(&self) -> Call {
        const TOO_ROUND: &str = "a rounding is more than half of the shape's smallest size";
        let of = |name, scalars: &[f32]| Call::new(name, scalars.iter().map(|&it| Number::from(it)));
        match *self {
            Self::Sphere { radius } => of("sphere", &[radius]),
            Self::Plane => of("plane", &[]),
            Self::Box { size, round } => Call::new("box", [(size / 2.0).into(), round.into()])
                .needs(2.0 * round <= size.min_element(), TOO_ROUND),
            Self::BoxFrame { size, bar } => Call::new("box_frame", [(size / 2.0).into(), (bar / 2.0).into()])
                .needs(2.0 * bar <= size.min_element(), "`bar` is more than half of the frame's smallest size"),
            Self::BevelledBox { size, uprights, top, bottom } => {
                Call::new("bevelled_box", [(size / 2.0).into(), uprights.into(), Vec2::new(top, bottom).into()])
                    .needs(2.0 * uprights.max_element() <= size.xz().min_element(), TOO_ROUND)
                    .needs(2.0 * top.max(bottom) <= size.y, TOO_ROUND)
            }
            Self::Cylinder { radius, height, round } => {
                of("cylinder", &[radius, height / 2.0, round]).needs(round <= radius.min(height / 2.0), TOO_ROUND)
            }
            Self::Capsule { radius, length } => of("capsule", &[radius, length / 2.0]),
            Self::Cone { radius, height, top_radius } => of("cone", &[radius, top_radius, height / 2.0]),
            Self::RoundCone { radius, top_radius, length } => {
                of("round_cone", &[radius, top_radius, length, lean(top_radius - radius, length).abs()])
                    .needs((top_radius - radius).abs() < length, "`length` must be more than the radii differ by")
            }
            Self::Pyramid { side, height, top_side } => of("pyramid", &[side / 2.0, top_side / 2.0, height / 2.0]),
            Self::Prism { sides, radius, height } => {
                let wedge = PI / sides as f32;
                of("prism", &[radius, radius * wedge.cos(), wedge, height / 2.0])
                    .needs((3..=4096).contains(&sides), "a prism has 3 to 4,096 sides")
            }
            Self::Octahedron { radius } => of("octahedron", &[radius]),
            Self::Torus { radius, tube } => of("torus", &[radius, tube]),
            Self::Arc { radius, tube, share } => {
                of("arc", &[radius, tube, share * PI]).needs(share <= 1.0, "an arc's `share` runs from 0 to 1")
            }
            Self::Ellipsoid { radii } => Call::new("ellipsoid", [radii.recip().into(), radii.min_element().into()])
                .needs(radii.min_element() > 0.0, "an ellipsoid's radii must be above 0"),
            Self::Lens { radius, thickness } => of("lens", &[radius, thickness / 2.0, sunk(radius, thickness)]).needs(
                thickness > 0.0 && thickness <= 2.0 * radius,
                "`thickness` runs from above 0 to the lens's width",
            ),
            Self::Dome { radius } => of("dome", &[radius]),
            Self::Gyroid { period, thickness } | Self::Schwarz { period, thickness } => of(
                if matches!(self, Self::Gyroid { .. }) { "gyroid" } else { "schwarz" },
                &[TAU / period, thickness / 2.0],
            )
            .needs(period > 0.0 && period.is_finite(), "`period` must be finite and above 0"),
            Self::Menger { size, levels } => of("menger", &[size / 2.0, levels as f32])
                .needs(size > 0.0 && levels <= 8, "a sponge has a `size` above 0, and at most 8 `levels`"),
            Self::Extrude { depth, round, .. } => {
                of("extrude", &[depth / 2.0, round]).needs(2.0 * round <= depth, TOO_ROUND)
            }
            Self::Revolve { radius, .. } => of("revolve", &[radius]),
        }
    }

    /// The WGSL for its distance at `p`.
    pub(crate) fn wgsl(&self, p: &str, numbers: &mut Numbers) -> String {
        match self {
            Self::Extrude { profile, .. } => {
                let outline = profile.call(None).wgsl(&format!("{p}.xy"), numbers);
                self.call().wgsl(&format!("{outline}, {p}.z"), numbers)
            }
            Self::Revolve { profile, radius } => {
                profile.call(Some(-radius)).wgsl(&self.call().wgsl(p, numbers), numbers)
            }
            _ => self.call().wgsl(p, numbers),
        }
    }

    pub(crate) fn fault(&self) -> Option<&'static str> {
        match self {
            Self::Extrude { profile, .. } | Self::Revolve { profile, .. } => {
                profile.call(None).fault().or(self.call().fault())
            }
            _ => self.call().fault(),
        }
    }

    /// One for each form that [`wgsl`](Self::wgsl) can take. Their sizes mean nothing.
    pub(crate) fn one_of_each() -> impl Iterator<Item = Self> {
        let (size, [radius, height, round, other]) = (Vec3::ONE, [1.0; 4]);
        let profiles = [
            Profile::Circle { radius },
            Profile::Rectangle { size: Vec2::ONE, round },
            Profile::Star { points: 3, radius, inner_radius: other },
            Profile::Polygon { points: Vec::new() },
        ];
        let swept = move |profile: Profile| {
            [Self::Extrude { profile: profile.clone(), depth: other, round }, Self::Revolve { profile, radius }]
        };
        let plain = [
            Self::Sphere { radius },
            Self::Plane,
            Self::Box { size, round },
            Self::BoxFrame { size, bar: other },
            Self::BevelledBox { size, uprights: Vec4::ONE, top: round, bottom: round },
            Self::Cylinder { radius, height, round },
            Self::Capsule { radius, length: height },
            Self::Cone { radius, height, top_radius: other },
            Self::RoundCone { radius, top_radius: other, length: height },
            Self::Pyramid { side: other, height, top_side: other },
            Self::Prism { sides: 3, radius, height },
            Self::Octahedron { radius },
            Self::Torus { radius, tube: other },
            Self::Arc { radius, tube: other, share: other },
            Self::Ellipsoid { radii: size },
            Self::Lens { radius, thickness: other },
            Self::Dome { radius },
            Self::Gyroid { period: other, thickness: other },
            Self::Schwarz { period: other, thickness: other },
            Self::Menger { size: other, levels: 1 },
        ];
        plain.into_iter().chain(profiles.into_iter().flat_map(swept))
    }

    pub(crate) fn has_a_loop(&self) -> bool {
        matches!(
            self,
            Self::Menger { .. }
                | Self::Extrude { profile: Profile::Polygon { .. }, .. }
                | Self::Revolve { profile: Profile::Polygon { .. }, .. }
        )
    }
}

pub(crate) fn solid_corner(q: Vec3) -> f32 {
    q.max(Vec3::ZERO).length() + q.max_element().min(0.0)
}

fn extrude(profile: f32, along: f32, depth: f32, round: f32) -> f32 {
    corner(Vec2::new(profile, along.abs() - depth / 2.0) + round) - round
}

/// The tangent of the angle between a round cone's side and its axis.
fn lean(widening: f32, length: f32) -> f32 {
    widening / (length * length - widening * widening).sqrt()
}

/// How far behind a lens's centre that of one of its faces lies.
fn sunk(radius: f32, thickness: f32) -> f32 {
    (radius * radius - thickness * thickness / 4.0) / thickness
}
