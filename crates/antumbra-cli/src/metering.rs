//! An exposure for a model that brings its own light. Exporters write the same lamp as 1 candela or as 50,000.

use std::ops::RangeInclusive;

use glam::Vec4;

/// The height of the picture that is metered.
pub(crate) const HEIGHT: u32 = 72;
/// The exposure that it is drawn with, which leaves unlit materials with no radiance to speak of.
pub(crate) const STOPS: f32 = 64.0;
/// With path lighting, the paths in each of its pixels.
pub(crate) const PATHS: u16 = 8;
const DARKEST: f32 = 1e-12;

/// The reading is the radiance that this share of the lit pixels is under.
const QUANTILE: f32 = 0.9;
/// Readings that are left as they are. Any other is brought to `BRIGHT`.
const COMFORTABLE: RangeInclusive<f32> = 0.08..=2.0;
const BRIGHT: f32 = 0.8;

/// A model is called dark if fewer than one of this many of its pixels show anything. A spot may rightly light very little.
const DARK_PIXELS: usize = 1000;

fn is_dark(radiances: &[f32]) -> bool {
    radiances.iter().filter(|&&radiance| radiance > 0.0).count() * DARK_PIXELS < radiances.len()
}

/// In stops, from radiances on a transparent background.
pub(crate) fn exposure_for(pixels: &[Vec4]) -> f32 {
    let seen: Vec<_> = pixels.iter().filter(|it| it.w > 0.5).map(|it| it.truncate().max_element() / it.w).collect();
    let mut lit: Vec<_> = seen.iter().copied().filter(|&it| it > DARKEST).collect();
    if is_dark(&seen) {
        tracing::warn!("the model's lights reach almost nothing in view; try --without-lights, or --disable shadows");
    }
    lit.sort_by(f32::total_cmp);
    let Some(reading) = lit.get((lit.len() as f32 * QUANTILE) as usize).filter(|it| !COMFORTABLE.contains(it)) else {
        return 0.0;
    };
    // In halves, so that adapters agree.
    let stops = ((BRIGHT / reading).log2() * 2.0).round().clamp(-128.0, 128.0) / 2.0;
    tracing::warn!("to suit its light, the model is drawn with --exposure {stops}");
    stops
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_pool_of_light_is_not_called_dark() {
        let with_lit = |count: usize| is_dark(&[vec![3.0; count], vec![0.0; 4000 - count]].concat());
        assert_eq!([0, 1, 10, 300].map(with_lit), [true, true, false, false]);
    }
}
