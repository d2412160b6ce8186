use bevy_ecs::prelude::*;
use glam::DVec3;
use rayon::prelude::*;

use crate::{Clock, Curve, Deformer, LEAST_SHARE, PreviousWorldTransform, Transform};

/// Sets parts of the entity's [`Transform`], and its [`Deformer`]'s weights, in every tick. Like
/// [`Motion`](crate::Motion), it is a function of time alone.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[require(PreviousWorldTransform)]
#[non_exhaustive]
pub struct Animation {
    /// x, y and z, in metres.
    pub translation: Option<Curve>,
    /// A quaternion's x, y, z and w.
    pub rotation: Option<Curve>,
    /// A factor for each of its own axes.
    pub scale: Option<Curve>,
    /// A number for each morph target.
    pub weights: Option<Curve>,
    /// The seconds after which it starts again. With 0 it plays once.
    pub period: f64,
    /// The seconds that it has already played at time 0.
    pub head_start: f64,
}

impl Animation {
    /// Sets what it animates to the values for a time.
    pub fn apply(&self, seconds: f64, transform: &mut Transform, deformer: Option<&mut Deformer>) {
        let time = self.own_time(seconds);
        let vector = |curve: &Curve| DVec3::from([0, 1, 2].map(|lane| curve.at(time, lane)));
        transform.translation = self.translation.as_ref().map_or(transform.translation, vector);
        transform.rotation = self.rotation.as_ref().map_or(transform.rotation, |curve| curve.rotation_at(time));
        transform.scale = self.scale.as_ref().map_or(transform.scale, vector);
        if let Some((curve, deformer)) = self.weights.as_ref().zip(deformer) {
            deformer.weights.clear();
            deformer.weights.extend((0..curve.width()).map(|lane| curve.at(time, lane)));
        }
    }

    /// The time on its curves at this time of the world. The moment at which a round ends still belongs to it.
    pub fn own_time(&self, seconds: f64) -> f64 {
        let played = seconds + self.head_start;
        if self.period <= 0.0 || (0.0..=self.period).contains(&played) {
            return played;
        }
        self.period - (-played).rem_euclid(self.period)
    }

    /// Whether it jumps between two times, at a step key or where a loop does not close. Such ticks are not blended.
    fn jumps(&self, from: f64, to: f64) -> bool {
        let (from, to) = (self.own_time(from), self.own_time(to));
        let curves = [&self.translation, &self.rotation, &self.scale, &self.weights];
        let is_open = |curve: &Curve| {
            (0..curve.width()).any(|lane| (curve.at(0.0, lane) - curve.at(self.period, lane)).abs() > 1e-4)
        };
        curves.into_iter().flatten().any(|curve| curve.jumps(from, to) || to < from && is_open(curve))
    }
}

type Animated<'a> = (&'a Animation, &'a mut Transform, &'a mut PreviousWorldTransform, Option<&'a mut Deformer>);

pub(crate) fn animate(clock: Res<Clock>, mut animated: Query<Animated>) {
    let seconds = clock.seconds();
    let mut all: Vec<_> = animated.iter_mut().collect();
    all.par_iter_mut().with_min_len(LEAST_SHARE / 4).for_each(|(animation, transform, previous, deformer)| {
        animation.apply(seconds, transform, deformer.as_deref_mut());
        if animation.jumps(seconds - Clock::RATE.recip(), seconds) {
            previous.teleport();
            deformer.iter_mut().for_each(|deformer| deformer.previous_weights.clear());
        }
    });
}
