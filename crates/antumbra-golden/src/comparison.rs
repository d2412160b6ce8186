use std::fmt;

use image::RgbaImage;

use crate::flip::flip;

/// How much two pictures may differ. The default lets no pixel differ by more than one 8-bit step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tolerance {
    /// The most that a channel of any pixel may differ by.
    pub steps: u8,
    /// How many pixels may differ by more than that.
    pub pixels: u64,
}

impl Default for Tolerance {
    fn default() -> Self {
        Self { steps: 1, pixels: 0 }
    }
}

/// Two pictures that cannot be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the sizes differ: {}x{} and {}x{}", expected.0, expected.1, actual.0, actual.1)]
pub struct SizeMismatch {
    expected: (u32, u32),
    actual: (u32, u32),
}

/// How two pictures differ. A pixel's difference is the largest among its channels, alpha too.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// Each pixel's difference.
    pub(crate) steps: Vec<u8>,
    /// Each pixel's FLIP error, or nothing if the pictures are equal.
    pub(crate) flip: Vec<f32>,
}

impl Comparison {
    /// Compares two pictures.
    ///
    /// # Errors
    ///
    /// If their sizes differ.
    pub fn of(expected: &RgbaImage, actual: &RgbaImage) -> Result<Self, SizeMismatch> {
        let pairs = expected.pixels().zip(actual.pixels());
        let steps = pairs.map(|(a, b)| (0..4).map(|channel| a[channel].abs_diff(b[channel])).fold(0, u8::max));
        Self::with_steps(expected, actual, steps)
    }

    /// As [`of`](Self::of), with each pixel's difference given. The pictures serve only for FLIP.
    pub(crate) fn with_steps(
        expected: &RgbaImage,
        actual: &RgbaImage,
        steps: impl Iterator<Item = u8>,
    ) -> Result<Self, SizeMismatch> {
        if expected.dimensions() != actual.dimensions() {
            return Err(SizeMismatch { expected: expected.dimensions(), actual: actual.dimensions() });
        }
        let steps: Vec<_> = steps.collect();
        let is_equal = steps.iter().all(|&difference| difference == 0);
        Ok(Self { steps, flip: if is_equal { Vec::new() } else { flip(expected, actual) } })
    }

    /// How many pixels differ by more than `steps`. With 0, how many changed at all.
    pub fn pixels_over(&self, steps: u8) -> u64 {
        self.steps.iter().filter(|&&difference| difference > steps).count() as u64
    }

    /// The largest difference, in 8-bit steps.
    pub fn largest(&self) -> u8 {
        self.steps.iter().copied().fold(0, u8::max)
    }

    /// The mean of NVIDIA's FLIP error, from 0 to 1. It is for information: a mean can hide a few wrong pixels.
    pub fn mean_flip(&self) -> f64 {
        self.flip.iter().fold(0.0, |sum, &error| sum + f64::from(error)) / self.steps.len().max(1) as f64
    }

    /// The largest FLIP error, from 0 to 1.
    pub fn largest_flip(&self) -> f32 {
        self.flip.iter().copied().fold(0.0, f32::max)
    }

    /// Whether the pictures count as the same.
    pub fn is_within(&self, tolerance: Tolerance) -> bool {
        self.pixels_over(tolerance.steps) <= tolerance.pixels
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} of {} pixels changed, {} by more than a step, by {} at most; FLIP mean {:.6}, max {:.3}",
            self.pixels_over(0),
            self.steps.len(),
            self.pixels_over(1),
            self.largest(),
            self.mean_flip(),
            self.largest_flip()
        )
    }
}
