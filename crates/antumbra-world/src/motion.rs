//! Motion that is a function of time alone, so that any moment can be reached without playing up to it.

use std::f64::consts::TAU;

use bevy_ecs::prelude::*;
use glam::{DQuat, DVec3, Quat};
use rayon::prelude::*;

use crate::{Clock, LEAST_SHARE, PreviousWorldTransform, Transform};

/// Sets the entity's [`Transform`] in every tick.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(PreviousWorldTransform)]
#[non_exhaustive]
pub struct Motion {
    /// The transform that the moves start from.
    pub rest: Transform,
    /// Applied in order.
    pub moves: Vec<Move>,
}

/// One repeating move.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Move {
    /// What it does.
    pub kind: MoveKind,
    /// Seconds for one cycle. A negative period runs backward.
    pub period: f64,
    /// The share of a cycle that has passed at time 0.
    pub phase: f64,
}

/// What a [`Move`] does. Axes are of unit length, and turns are counter-clockwise about them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum MoveKind {
    /// Turns in place, about an axis of its own.
    Spin(DVec3),
    /// Circles its parent's origin, about an axis of the parent's, and turns as it goes.
    Orbit(DVec3),
    /// Swings to this offset and to its opposite.
    Sway(DVec3),
    /// Tilts to and fro about an axis of its own, by up to this many radians.
    Rock(DVec3, f64),
}

impl Move {
    /// A move with this period and phase.
    pub fn new(kind: MoveKind, period: f64, phase: f64) -> Self {
        Self { kind, period, phase }
    }
}

impl Motion {
    /// `moves` applied to `rest`.
    pub fn new(rest: Transform, moves: Vec<Move>) -> Self {
        Self { rest, moves }
    }

    /// The transform at a time.
    #[inline]
    pub fn at(&self, seconds: f64) -> Transform {
        let mut transform = self.rest;
        for Move { kind, period, phase } in &self.moves {
            let cycles = seconds / period + phase;
            let angle = (cycles - cycles as i64 as f64) * TAU;
            // Single precision is much faster, and is enough for a swing. It is not for an orbit, which may be vast.
            let swing = || (angle as f32).sin();
            match *kind {
                MoveKind::Spin(axis) => transform.rotation *= DQuat::from_axis_angle(axis, angle),
                MoveKind::Sway(offset) => transform.translation += offset * f64::from(swing()),
                MoveKind::Rock(axis, most) => {
                    transform.rotation *= Quat::from_axis_angle(axis.as_vec3(), most as f32 * swing()).as_dquat();
                }
                MoveKind::Orbit(axis) => {
                    let turn = DQuat::from_axis_angle(axis, angle);
                    (transform.translation, transform.rotation) =
                        (turn * transform.translation, turn * transform.rotation);
                }
            }
        }
        transform
    }
}

/// Despawns the entity, and its children, in the first tick at or after this many seconds.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Expires(pub f64);

pub(crate) fn apply_motion(clock: Res<Clock>, mut movers: Query<(&Motion, &mut Transform)>) {
    let seconds = clock.seconds();
    for (motions, mut transforms) in movers.contiguous_iter_mut().into_iter().flatten() {
        // Sines make this several times dearer than the other loops over movers.
        let pairs = (motions, &mut *transforms).into_par_iter().with_min_len(LEAST_SHARE / 4);
        pairs.for_each(|(motion, transform)| *transform = motion.at(seconds));
    }
}

pub(crate) fn expire(
    clock: Res<Clock>,
    mortals: Query<(Entity, &Expires)>,
    children: Query<&Children>,
    mut commands: Commands,
) {
    for (entity, _) in mortals.iter().filter(|(_, expires)| expires.0 <= clock.seconds()) {
        // bevy despawns children by recursion, which a long chain would overflow. So the deepest go first.
        let parents: Vec<_> = children.iter_descendants(entity).filter(|&it| children.contains(it)).collect();
        parents.into_iter().rev().chain([entity]).for_each(|doomed| commands.entity(doomed).try_despawn());
    }
}
