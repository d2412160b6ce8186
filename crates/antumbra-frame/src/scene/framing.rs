use glam::{DVec2, UVec2, Vec2};
use wgpu::{Texture, TextureFormat};

use crate::{Options, Samples};

/// All about one picture that is not in its frame data.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Framing {
    /// In pixels.
    pub(crate) size: UVec2,
    pub(crate) options: Options,
    /// How many earlier frames it is averaged with.
    pub(crate) accumulated: u32,
    /// Whether it holds radiance, and not bytes.
    pub(crate) is_linear: bool,
}

impl Framing {
    pub(crate) fn of(target: Option<&Texture>, options: &Options, last: Option<Self>) -> Self {
        let first = Self {
            size: target.map_or(UVec2::ONE, |target| UVec2::new(target.width(), target.height())),
            options: Options { accumulate: false, ..*options },
            accumulated: 0,
            is_linear: target.is_some_and(|target| target.format() == TextureFormat::Rgba32Float),
        };
        let continued = last.filter(|last| options.accumulate && last.unjittered() == first);
        Self { accumulated: continued.map_or(0, |last| last.accumulated.wrapping_add(1)), ..first }
    }

    pub(crate) fn unjittered(self) -> Self {
        Self { accumulated: 0, ..self }
    }

    /// Halton's sequence, from no shift at all, over the part of a pixel that one sample stands for.
    pub(super) fn jitter(&self) -> Vec2 {
        let radical_inverse = |base: u32| {
            let digits = std::iter::successors(Some(self.accumulated), |rest| (*rest > 0).then(|| rest / base));
            digits.zip(1..).map(|(rest, place)| f64::from(rest % base) / f64::from(base).powi(place)).sum()
        };
        let side = if self.options.samples == Samples::Four { 0.5 } else { 1.0 };
        ((DVec2::from([2, 3].map(radical_inverse)) + 0.5).fract() - 0.5).as_vec2() * side
    }
}
