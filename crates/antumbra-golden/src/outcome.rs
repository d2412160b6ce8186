use std::path::Path;

use image::{DynamicImage, RgbaImage};

use crate::files::decode;
use crate::{Comparison, FileError, SizeMismatch, Tolerance, radiance};

/// How one picture fared.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The scene's name.
    pub name: String,
    /// Whether it is within the tolerance. It is false if there was nothing to compare.
    pub passed: bool,
    /// How it differs, or why it could not be compared.
    pub summary: String,
    /// Whether it could not even be drawn.
    pub(crate) is_error: bool,
    pub(crate) expected: Option<RgbaImage>,
    pub(crate) actual: Option<RgbaImage>,
    pub(crate) comparison: Option<Comparison>,
}

impl Outcome {
    /// Compares two pictures. Those of different sizes fail.
    pub fn of(name: &str, expected: RgbaImage, actual: RgbaImage, tolerance: Tolerance) -> Self {
        Self::judged(name, Comparison::of(&expected, &actual), [expected, actual], tolerance)
    }

    /// Compares two image files. EXR and Radiance files are compared as radiance, where a step is a 255th of the value.
    /// One of those never equals a PNG or a JPEG.
    ///
    /// # Errors
    ///
    /// If a file cannot be read as an image.
    pub fn of_files(name: &str, expected: &Path, actual: &Path, tolerance: Tolerance) -> Result<Self, FileError> {
        let pictures = [decode(expected)?, decode(actual)?];
        let is_hdr = |picture| matches!(picture, &DynamicImage::ImageRgb32F(_) | &DynamicImage::ImageRgba32F(_));
        Ok(match pictures.each_ref().map(is_hdr) {
            [true, true] => {
                let [expected, actual] = pictures.map(DynamicImage::into_rgba32f);
                let median = radiance::median(&expected).or_else(|| radiance::median(&actual)).unwrap_or(1.0);
                let shown = [&expected, &actual].map(|picture| radiance::displayed(picture, median));
                let pairs = expected.pixels().zip(actual.pixels());
                let steps = pairs.map(|(a, b)| radiance::steps_between(a, b, median));
                let outcome = Self::judged(name, Comparison::with_steps(&shown[0], &shown[1], steps), shown, tolerance);
                Self { summary: format!("as radiance: {}", outcome.summary), ..outcome }
            }
            [false, false] => {
                let [expected, actual] = pictures.map(DynamicImage::into_rgba8);
                Self::of(name, expected, actual, tolerance)
            }
            _ => {
                let [expected, actual] = pictures.map(|picture| Some(picture.into_rgba8()));
                Self::failure(
                    name,
                    "one picture holds radiance, and the other a display's colours".into(),
                    expected,
                    actual,
                )
            }
        })
    }

    /// Whether there were two pictures of one size to compare.
    pub fn was_compared(&self) -> bool {
        self.comparison.is_some()
    }

    /// A scene that could not be drawn, so that a report can list it among the others.
    pub fn error(name: &str, cause: &str) -> Self {
        Self { is_error: true, ..Self::failure(name, cause.to_owned(), None, None) }
    }

    pub(crate) fn failure(name: &str, summary: String, expected: Option<RgbaImage>, actual: Option<RgbaImage>) -> Self {
        Self { name: name.to_owned(), passed: false, summary, is_error: false, expected, actual, comparison: None }
    }

    fn judged(
        name: &str,
        compared: Result<Comparison, SizeMismatch>,
        [expected, actual]: [RgbaImage; 2],
        tolerance: Tolerance,
    ) -> Self {
        let summary = compared.as_ref().map_or_else(ToString::to_string, ToString::to_string);
        Self {
            passed: compared.as_ref().is_ok_and(|comparison| comparison.is_within(tolerance)),
            comparison: compared.ok(),
            ..Self::failure(name, summary, Some(expected), Some(actual))
        }
    }
}
