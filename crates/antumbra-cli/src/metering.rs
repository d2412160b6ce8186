//! An exposure for a model that brings its own light. Exporters write the same lamp as 1 candela or as 50,000.

use std::ops::RangeInclusive;

use antumbra_data::srgb_to_linear;
use glam::Vec4;

use crate::stats::quantile;

/// The height of the picture that is metered.
pub(crate) const HEIGHT: u32 = 72;
/// The exposure that it is drawn with. An unlit material's radiance is divided by the exposure, so it drops out of the reading.
pub(crate) const STOPS: f32 = 64.0;
/// With path lighting, the paths in each of its pixels.
pub(crate) const PATHS: u16 = 8;
/// A pixel with no more radiance than this counts as unlit.
const DARKEST: f32 = 1e-12;

/// The reading is the radiance that this share of the lit pixels is under.
const QUANTILE: f32 = 0.9;
/// Readings that are left as they are. Any other is brought to `BRIGHT`.
const COMFORTABLE: RangeInclusive<f32> = 0.08..=2.0;
const BRIGHT: f32 = 0.8;
/// A dark model is meant to look dark. So a reading as low as `LEAST_LIGHT` × albedo is left too, and none is brought above
/// `MOST_LIGHT` × albedo.
const LEAST_LIGHT: f32 = 0.3;
const MOST_LIGHT: f32 = 2.5;
/// Even black has a gloss or a sheen.
const LEAST_ALBEDO: f32 = 0.08;

/// A warning is given if fewer than one in this many of the model's pixels are lit. A spot may rightly light very little.
const DARK_PIXELS: usize = 1000;

fn is_dark(radiances: &[f32]) -> bool {
    radiances.iter().filter(|&&radiance| radiance > 0.0).count() * DARK_PIXELS < radiances.len()
}

/// The model's albedo at `QUANTILE`. `encoded` is the albedo view, in sRGB, and the alpha of `pixels` says where the model is.
pub(crate) fn albedo_of(encoded: &[Vec4], pixels: &[Vec4]) -> f32 {
    let covered = encoded.iter().zip(pixels).filter(|(_, pixel)| pixel.w > 0.5);
    let albedos = covered.map(|(albedo, _)| f64::from(srgb_to_linear(albedo.truncate().max_element())));
    (quantile(albedos, QUANTILE.into()) as f32).max(LEAST_ALBEDO)
}

/// The exposure in stops, up to `most`. `pixels` are radiances on a transparent background.
pub(crate) fn exposure_for(pixels: &[Vec4], albedo: f32, most: f32) -> f32 {
    let seen: Vec<_> = pixels.iter().filter(|it| it.w > 0.5).map(|it| it.truncate().max_element() / it.w).collect();
    let mut lit: Vec<_> = seen.iter().copied().filter(|&it| it > DARKEST).collect();
    if is_dark(&seen) {
        tracing::warn!("the model's lights reach almost nothing in view; try --without-lights, or --disable shadows");
    }
    lit.sort_by(f32::total_cmp);
    let comfortable = COMFORTABLE.start().min(LEAST_LIGHT * albedo)..=*COMFORTABLE.end();
    let Some(reading) = lit.get((lit.len() as f32 * QUANTILE) as usize).filter(|it| !comfortable.contains(it)) else {
        return 0.0;
    };
    // Rounded to half stops, so that adapters agree.
    let stops = (((BRIGHT.min(MOST_LIGHT * albedo) / reading).log2() * 2.0).round() / 2.0).clamp(-STOPS, most);
    if stops != 0.0 {
        tracing::warn!("to suit its light, the model is drawn with --exposure {stops}");
    }
    stops
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dark_velvet_is_left_dark_where_pale_cloth_is_brightened() {
        let stops = |radiance: f32, albedo| exposure_for(&[Vec4::new(0.0, radiance, 0.0, 1.0)], albedo, STOPS);
        assert_eq!(
            [stops(0.05, 0.8), stops(0.05, 0.08), stops(0.0125, 0.08), stops(51.2, 0.08)],
            [4.0, 0.0, 4.0, -8.0]
        );
    }

    #[test]
    fn a_small_pool_of_light_is_not_called_dark() {
        let with_lit = |count: usize| is_dark(&[vec![3.0; count], vec![0.0; 4000 - count]].concat());
        assert_eq!([0, 1, 10, 300].map(with_lit), [true, true, false, false]);
    }
}
