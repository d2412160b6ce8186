use glam::{DVec2, UVec2, Vec2};

use super::Request;
use crate::{Options, PathOptions, Samples};

/// All about one picture that is not in its frame data.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Framing {
    /// In pixels.
    pub(crate) size: UVec2,
    pub(crate) options: Options,
    /// How many earlier frames, or paths in a pixel, it is averaged with.
    pub(crate) accumulated: u32,
    /// Whether it holds radiance, and not bytes.
    pub(crate) is_linear: bool,
}

impl Framing {
    pub(super) fn of(&Request { size, options, is_linear, .. }: &Request, last: Option<Self>) -> Self {
        let mut first = Self { size, options, accumulated: 0, is_linear };
        match last.filter(|last| options.accumulate && last.still() == first.still()) {
            Some(last) => first.accumulated = last.accumulated_after(),
            None => first.options.path.samples = options.path.samples.max(1),
        }
        first
    }

    pub(crate) fn accumulated_after(&self) -> u32 {
        self.accumulated.wrapping_add(if self.options.traces_paths() { self.options.path.samples.into() } else { 1 })
    }

    /// What all frames of one still have in common.
    fn still(self) -> Self {
        let path = PathOptions { samples: 0, denoise: false, ..self.options.path };
        Self { accumulated: 0, options: Options { accumulate: false, path, ..self.options }, ..self }
    }

    /// Halton's sequence, from no shift at all, over the part of a pixel that one sample stands for.
    pub(super) fn jitter(&self) -> Vec2 {
        if self.options.traces_paths() {
            return Vec2::ZERO;
        }
        let radical_inverse = |base: u32| {
            let digits = std::iter::successors(Some(self.accumulated), |rest| (*rest > 0).then(|| rest / base));
            digits.zip(1..).map(|(rest, place)| f64::from(rest % base) / f64::from(base).powi(place)).sum()
        };
        let side = if self.options.samples == Samples::Four { 0.5 } else { 1.0 };
        ((DVec2::from([2, 3].map(radical_inverse)) + 0.5).fract() - 0.5).as_vec2() * side
    }
}
