use std::sync::Arc;

use glam::{DQuat, DVec4};

/// Numbers that change with time, as in one of glTF's animation samplers. It holds its first value before its first key,
/// and its last after its last. Cloning it copies no key.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    interpolation: Interpolation,
    times: Arc<[f32]>,
    values: Arc<[f32]>,
}

/// What lies between a [`Curve`]'s keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// The earlier key's value.
    Step,
    /// A straight line or, for a rotation, the shorter arc.
    Linear,
    /// A Hermite spline. Each key has a slope on arriving, a value and a slope on leaving, in that order.
    Cubic,
}

/// Why keys make no [`Curve`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidCurve {
    /// There is no key, or the times are out of order.
    #[error("it needs at least one key, and its times must not run backward")]
    Times,
    /// The keys cannot each have as many values.
    #[error("its {values} numbers do not fit its {keys} keys")]
    Values {
        /// How many numbers there are.
        values: usize,
        /// How many keys there are.
        keys: usize,
    },
    /// A time or a value is NaN or infinite.
    #[error("it holds a number that is not finite")]
    NotFinite,
}

impl Curve {
    /// From the keys' times in seconds, and each key's numbers, one key after another.
    ///
    /// # Errors
    ///
    /// If there is no key, a number is not finite, the times run backward, or the numbers do not fit the keys.
    pub fn new(interpolation: Interpolation, times: &[f32], values: &[f32]) -> Result<Self, InvalidCurve> {
        if !times.iter().chain(values).all(|number| number.is_finite()) {
            return Err(InvalidCurve::NotFinite);
        }
        if times.is_empty() || !times.is_sorted() {
            return Err(InvalidCurve::Times);
        }
        let curve = Self { interpolation, times: times.into(), values: values.into() };
        if curve.width() * curve.rows() * times.len() != values.len() {
            return Err(InvalidCurve::Values { values: values.len(), keys: times.len() });
        }
        Ok(curve)
    }

    /// How many numbers it has at each moment.
    pub fn width(&self) -> usize {
        self.values.len() / (self.rows() * self.times.len())
    }

    /// The time of its last key.
    pub fn end(&self) -> f64 {
        self.times[self.times.len() - 1].into()
    }

    /// One of its numbers at a time. Those past its width are 0.
    pub fn at(&self, seconds: f64, lane: usize) -> f64 {
        let ([from, to], span, t) = self.keys_around(seconds);
        let [a, b] = [from, to].map(|key| self.number(key, self.rows() / 2, lane));
        match self.interpolation {
            Interpolation::Step => a,
            Interpolation::Linear => a + (b - a) * t,
            Interpolation::Cubic => {
                let slopes = self.number(from, 2, lane) * (1.0 - t) - self.number(to, 0, lane) * t;
                a + (b - a) * t * t * (3.0 - 2.0 * t) + slopes * span * t * (1.0 - t)
            }
        }
    }

    pub(crate) fn rotation_at(&self, seconds: f64) -> DQuat {
        let unit = |numbers: [f64; 4]| DQuat::from_vec4(DVec4::from(numbers).normalize_or(DVec4::W));
        if self.interpolation != Interpolation::Linear {
            return unit([0, 1, 2, 3].map(|lane| self.at(seconds, lane)));
        }
        let (keys, _, t) = self.keys_around(seconds);
        let [from, to] = keys.map(|key| unit([0, 1, 2, 3].map(|lane| self.number(key, 0, lane))));
        from.slerp(to, t).normalize()
    }

    /// Whether it steps to another value between two times.
    pub(crate) fn jumps(&self, from: f64, to: f64) -> bool {
        let differs = |lane| self.at(from, lane) != self.at(to, lane);
        self.interpolation == Interpolation::Step && (0..self.width()).any(differs)
    }

    fn rows(&self) -> usize {
        if self.interpolation == Interpolation::Cubic { 3 } else { 1 }
    }

    fn number(&self, key: usize, row: usize, lane: usize) -> f64 {
        let width = self.width();
        if lane < width { self.values[(key * self.rows() + row) * width + lane].into() } else { 0.0 }
    }

    /// Two keys, the time between them, and the share of it that has passed.
    fn keys_around(&self, seconds: f64) -> ([usize; 2], f64, f64) {
        let passed = self.times.partition_point(|&time| f64::from(time) <= seconds);
        let keys = [passed.saturating_sub(1), passed.min(self.times.len() - 1)];
        let [from, to] = keys.map(|key| f64::from(self.times[key]));
        (keys, to - from, if to > from { (seconds - from) / (to - from) } else { 0.0 })
    }
}
