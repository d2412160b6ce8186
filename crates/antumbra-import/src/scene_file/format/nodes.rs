use serde::Deserialize;

use super::values::*;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Node {
    pub(crate) name: Option<String>,
    pub(crate) at: Vector,
    pub(crate) rotate: Vector,
    pub(crate) scale: Option<Scale>,
    pub(crate) repeat: Option<Repeat>,
    pub(crate) vary: Option<Vary>,
    pub(crate) motion: Vec<Move>,
    pub(crate) until: Option<Real>,
    pub(crate) within: Option<Positive>,
    pub(crate) casts_shadow: Option<bool>,
    pub(crate) visible: Option<bool>,
    pub(crate) mesh: Option<Name>,
    pub(crate) material: Option<Name>,
    pub(crate) materials: Vec<Name>,
    pub(crate) model: Option<Name>,
    pub(crate) animation: Option<Name>,
    pub(crate) variant: Option<Name>,
    pub(crate) sdf: Option<Name>,
    pub(crate) stir: Option<Stir>,
    pub(crate) light: Option<Light>,
    pub(crate) prefab: Option<Name>,
    pub(crate) children: Vec<Node>,
    pub(crate) one_of: Vec<Node>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Repeat {
    Row { count: Count, step: Vector },
    Grid { count: (Count, Count, Count), step: Vector },
    Ring { count: Count, radius: Amount },
    Scatter { count: Count, size: Vector },
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Stir {
    pub(crate) by: Amount,
    pub(crate) period: Period,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Vary {
    pub(crate) seed: u32,
    pub(crate) at: Vector,
    pub(crate) rotate: Vector,
    pub(crate) quarter_turns: bool,
    pub(crate) scale: Option<(Positive, Positive)>,
    pub(crate) height: Option<(Positive, Positive)>,
    pub(crate) speed: Option<(Positive, Positive)>,
    pub(crate) phase: Share,
    pub(crate) material: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Move {
    Spin {
        #[serde(default)]
        axis: Direction,
        period: Period,
        #[serde(default)]
        phase: Real,
    },
    Orbit {
        #[serde(default)]
        axis: Direction,
        period: Period,
        #[serde(default)]
        phase: Real,
    },
    Sway {
        by: Vector,
        period: Period,
        #[serde(default)]
        phase: Real,
    },
    Rock {
        #[serde(default)]
        axis: Direction,
        angle: Real,
        period: Period,
        #[serde(default)]
        phase: Real,
    },
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Light {
    Sun {
        toward: Direction,
        lux: Amount,
        #[serde(default)]
        color: Color,
        radius: Option<HalfAngle>,
    },
    Point {
        candela: Amount,
        #[serde(default)]
        color: Color,
        range: Option<Positive>,
        #[serde(default)]
        radius: Amount,
    },
    Spot {
        direction: Direction,
        angle: HalfAngle,
        #[serde(default)]
        inner_angle: HalfAngle,
        candela: Amount,
        #[serde(default)]
        color: Color,
        range: Option<Positive>,
        #[serde(default)]
        radius: Amount,
    },
    Rectangle {
        direction: Direction,
        size: (Positive, Positive),
        nits: Amount,
        #[serde(default)]
        color: Color,
        range: Option<Positive>,
    },
}
