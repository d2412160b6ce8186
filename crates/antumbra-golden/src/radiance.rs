//! Differences between HDR pictures. Their values have no top and may be in any unit, so a step is a share of the value.

use image::{Rgba, Rgba32FImage, RgbaImage};

const STEPS: f64 = 255.0;
/// What a report shows a picture's median as, before its curve.
const MIDDLE_GREY: f64 = 0.25;

/// The median of the colour values that are finite and not zero, or `None` for a black picture.
pub(crate) fn median(picture: &Rgba32FImage) -> Option<f64> {
    let values = picture.pixels().flat_map(|pixel| &pixel.0[..3]).map(|value| value.abs());
    let mut values: Vec<_> = values.filter(|value| value.is_finite() && *value > 0.0).collect();
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| (*values.select_nth_unstable_by(middle, f32::total_cmp).1).into())
}

/// The most that a channel differs by, rounded up, in 255ths of the larger of its two values. Colour that is darker than
/// a 255th of `median` counts as that bright, so that rounding near black is no difference. Alpha has 255 steps in all.
pub(crate) fn steps_between(expected: &Rgba<f32>, actual: &Rgba<f32>, median: f64) -> u8 {
    let of_channel = |channel: usize| {
        let [a, b] = [expected[channel], actual[channel]].map(f64::from);
        let whole = if channel == 3 { 1.0 } else { a.abs().max(b.abs()).max(median / STEPS) };
        match (a - b).abs() / whole {
            _ if a == b || (a.is_nan() && b.is_nan()) => 0,
            share if share.is_finite() => (share * STEPS).ceil() as u8,
            _ => u8::MAX,
        }
    };
    (0..4).map(of_channel).fold(0, u8::max)
}

/// For a report and for FLIP: exposed for `median`, under Reinhard's curve, which clips nothing.
pub(crate) fn displayed(picture: &Rgba32FImage, median: f64) -> RgbaImage {
    let encode = |value: f32| {
        let exposed = f64::from(value.max(0.0)) * MIDDLE_GREY / median;
        (1.0 - 1.0 / (1.0 + exposed)).powf(1.0 / 2.2)
    };
    RgbaImage::from_fn(picture.width(), picture.height(), |x, y| {
        let Rgba([red, green, blue, alpha]) = *picture.get_pixel(x, y);
        Rgba([encode(red), encode(green), encode(blue), alpha.into()].map(|share| (share * STEPS).round() as u8))
    })
}
