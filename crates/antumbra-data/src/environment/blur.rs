use std::f32::consts::TAU;

use glam::Vec3A;
use rayon::prelude::*;

use super::Panorama;

/// The lobe is cut off at this share of its peak, which loses about a hundredth of it.
const FAINTEST: f32 = 1e-4;

/// Convolves with the GGX lobe of a surface that is seen head on (Karis, "Real Shading in Unreal Engine 4", 2013). It
/// sums every texel, where sampling would leave noise around small, bright lights.
pub(super) fn blurred(source: &Panorama, roughness: f32) -> Panorama {
    let (width, alpha_squared) = (source.width, roughness.powi(4));
    let lobe = |cosine: f32| (alpha_squared / (1.0 + (alpha_squared - 1.0) * (1.0 + cosine) / 2.0)).powi(2) * cosine;
    let turns: Vec<_> = (0..width).map(|shift| (TAU * shift as f32 / width as f32).cos()).collect();
    let texels: Vec<Vec3A> = source.texels.iter().map(|&texel| texel.into()).collect();
    // A weight depends only on the two rows, and on how far apart the columns are.
    let blur_row = |row: usize| {
        let (sine, cosine) = source.polar_angle(row).sin_cos();
        let (mut sums, mut total) = (vec![Vec3A::ZERO; width], 0.0);
        for (other, texels) in texels.chunks(width).enumerate() {
            let ((other_sine, other_cosine), area) = (source.polar_angle(other).sin_cos(), source.solid_angle(other));
            let weights = turns.iter().map(|turn| lobe(cosine * other_cosine + sine * other_sine * turn));
            for (shift, weight) in weights.enumerate().filter(|(_, weight)| *weight > FAINTEST) {
                let ((before, after), (first, last)) = (texels.split_at(shift), sums.split_at_mut(width - shift));
                for (sums, texels) in [(first, after), (last, before)] {
                    sums.iter_mut().zip(texels).for_each(|(sum, texel)| *sum += texel * (weight * area));
                }
                total += weight * area;
            }
        }
        sums.into_iter().map(move |sum| (sum / total).into())
    };
    Panorama { width, texels: (0..source.height()).into_par_iter().flat_map_iter(blur_row).collect() }
}
