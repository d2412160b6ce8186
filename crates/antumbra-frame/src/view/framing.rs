use glam::{DVec2, UVec2, Vec2};

use super::Request;
use crate::{Options, PathOptions, Samples};

/// Real-time lighting traces about this many paths in a frame at most: one for each pixel of 1280×720, or each four of 2560×1440.
const MOST_CELLS: u32 = 1_100_000;
const MOST_STRIDE: u32 = 4;

/// All about one picture that is not in its frame data.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Framing {
    /// In pixels.
    pub(crate) size: UVec2,
    pub(crate) options: Options,
    /// How many earlier frames, or paths in a pixel, it is averaged with.
    pub(crate) accumulated: u32,
    /// Whether a pixel's samples are averaged plainly, and not weighted as if they were tone mapped.
    pub(crate) is_linear: bool,
}

impl Framing {
    pub(super) fn of(&Request { size, options, is_linear, .. }: &Request, last: Option<Self>) -> Self {
        let mut first = Self { size, options, accumulated: 0, is_linear };
        match last.filter(|last| (options.accumulate || options.is_realtime()) && last.still() == first.still()) {
            Some(last) => first.accumulated = last.accumulated_after(),
            None => first.options.path.samples = options.path.samples.max(1),
        }
        first
    }

    pub(crate) fn accumulated_after(&self) -> u32 {
        self.accumulated.wrapping_add(if self.options.traces_paths() && !self.options.is_realtime() {
            self.options.path.samples.into()
        } else {
            1
        })
    }

    /// How many pixels lie along the side of the cell that one path stands for.
    pub(crate) fn stride(&self) -> u32 {
        let is_upsampled = self.options.is_realtime() && self.options.realtime.antialiasing;
        let is_enough = |stride: &u32| self.size.element_product() <= MOST_CELLS * stride * stride;
        (1..MOST_STRIDE).find(|stride| !is_upsampled || is_enough(stride)).unwrap_or(MOST_STRIDE)
    }

    /// What all frames of one still have in common.
    fn still(self) -> Self {
        let path = PathOptions { samples: 0, denoise: false, ..self.options.path };
        Self { accumulated: 0, options: Options { accumulate: false, path, ..self.options }, ..self }
    }

    /// Halton's sequence, from no shift at all, over the part of a pixel that one sample stands for.
    pub(super) fn jitter(&self) -> Vec2 {
        if self.options.traces_paths() && !(self.options.is_realtime() && self.options.realtime.antialiasing) {
            return Vec2::ZERO;
        }
        let radical_inverse = |base: u32| {
            let digits = std::iter::successors(Some(self.accumulated), |rest| (*rest > 0).then(|| rest / base));
            digits.zip(1..).map(|(rest, place)| f64::from(rest % base) / f64::from(base).powi(place)).sum()
        };
        let side = match self.options.samples {
            _ if self.options.is_realtime() => self.stride() as f32,
            Samples::Four => 0.5,
            Samples::One => 1.0,
        };
        ((DVec2::from([2, 3].map(radical_inverse)) + 0.5).fract() - 0.5).as_vec2() * side
    }
}
