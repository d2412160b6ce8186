//! Where a node's copies stand, how they differ, and how they move.

use std::f64::consts::{FRAC_PI_2, TAU};

use antumbra_world::{Move, MoveKind, Transform};
use glam::{DQuat, DVec3};

use super::format::{self, Node, Positive, Repeat, Vary, Vector};
use super::random::Random;
use crate::scale::thickened;

/// A node's random choices. Each is a step for [`Random::at`], so the numbers are part of the format.
#[derive(Clone, Copy)]
pub(super) enum Draw {
    Scatter = 0,
    Shift = 1,
    Turn = 2,
    QuarterTurns = 3,
    Scale = 4,
    Height = 5,
    Speed = 6,
    Phase = 7,
    Material = 8,
    OneOf = 9,
    Contents = 10,
}

impl Random {
    pub(super) fn for_the(self, draw: Draw) -> Self {
        self.at(draw as u64)
    }

    fn between(self, range: Option<(Positive, Positive)>) -> f64 {
        range.map_or(1.0, |(least, most)| least.0 + (most.0 - least.0) * self.share())
    }
}

pub(super) fn own_transform(node: &Node) -> Transform {
    Transform {
        translation: node.at.0,
        rotation: node.rotate.rotation(),
        scale: node.scale.map_or(DVec3::ONE, |it| thickened(it.into())),
    }
}

impl Repeat {
    pub(super) fn count(self) -> u64 {
        match self {
            Self::Row { count, .. } | Self::Ring { count, .. } | Self::Scatter { count, .. } => count.0.into(),
            Self::Grid { count: (x, y, z), .. } => (u64::from(x.0) * u64::from(y.0)).saturating_mul(z.0.into()),
        }
    }

    /// Copies are centred on the node.
    pub(super) fn transform(self, copy: u64, random: Random) -> Transform {
        let centred =
            |index: u64, count: format::Count| (index % u64::from(count.0)) as f64 - f64::from(count.0 - 1) / 2.0;
        match self {
            Self::Row { count, step } => Transform::at(step.0 * centred(copy, count)),
            Self::Grid { count: (x, y, z), step } => {
                let row = copy / u64::from(x.0);
                Transform::at(step.0 * DVec3::new(centred(copy, x), centred(row, y), centred(row / u64::from(y.0), z)))
            }
            Self::Ring { count, radius } => {
                let rotation = DQuat::from_rotation_y(TAU * copy as f64 / f64::from(count.0));
                Transform { rotation, ..Transform::at(rotation * DVec3::Z * radius.0) }
            }
            Self::Scatter { size, .. } => Transform::at(random.for_the(Draw::Scatter).vector() * size.0 / 2.0),
        }
    }
}

impl Vary {
    pub(super) fn apply(&self, transform: &mut Transform, random: Random) {
        transform.translation += random.for_the(Draw::Shift).vector() * self.at.0;
        if self.quarter_turns {
            transform.rotation *=
                DQuat::from_rotation_y(FRAC_PI_2 * random.for_the(Draw::QuarterTurns).below(4) as f64);
        }
        transform.rotation *= Vector(random.for_the(Draw::Turn).vector() * self.rotate.0).rotation();
        transform.scale *= random.for_the(Draw::Scale).between(self.scale);
        transform.scale.y *= random.for_the(Draw::Height).between(self.height);
    }
}

pub(super) fn moves(node: &Node, random: Random) -> Vec<Move> {
    let vary = node.vary.unwrap_or_default();
    let speed = random.for_the(Draw::Speed).between(vary.speed);
    let convert = |(described, index): (&format::Move, u64)| {
        let (kind, period, phase) = match *described {
            format::Move::Spin { axis, period, phase } => (MoveKind::Spin(axis.0), period, phase),
            format::Move::Orbit { axis, period, phase } => (MoveKind::Orbit(axis.0), period, phase),
            format::Move::Sway { by, period, phase } => (MoveKind::Sway(by.0), period, phase),
            format::Move::Rock { axis, angle, period, phase } => {
                (MoveKind::Rock(axis.0, angle.0.to_radians()), period, phase)
            }
        };
        Move::new(kind, period.0 / speed, phase.0 + vary.phase.0 * random.for_the(Draw::Phase).at(index).share())
    };
    node.motion.iter().zip(0..).map(convert).collect()
}

/// The share of a model's animation that has played at time 0.
pub(super) fn phase(node: &Node, random: Random) -> f64 {
    node.vary.map_or(0.0, |vary| vary.phase.0 * random.for_the(Draw::Phase).share())
}
