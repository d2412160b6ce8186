//! FLIP for 8-bit images: how visible a difference is to someone who flips between two pictures (Andersson, Nilsson,
//! Akenine-Möller, Oskarsson, Åström and Fairchild, "FLIP: A Difference Evaluator for Alternating Images", 2020).

use std::f32::consts::PI;

use glam::{Mat3, Vec2, Vec3, vec3};
use image::RgbaImage;
use rayon::prelude::*;

/// The paper's viewer: 0.7 m from a 4K screen that is 0.7 m wide.
const PIXELS_PER_DEGREE: f32 = 3840.0 * PI / 180.0;

const RGB_TO_XYZ: Mat3 = Mat3::from_cols(
    vec3(0.412_386_56, 0.212_636_82, 0.019_330_62),
    vec3(0.357_591_5, 0.715_183, 0.119_197_16),
    vec3(0.180_450_5, 0.072_180_2, 0.950_372_6),
);
const WHITE: Vec3 = vec3(0.950_428_55, 1.0, 1.088_900_4);

/// Each pixel's error, from 0 to 1. The pictures have one size, and alpha is ignored.
pub(crate) fn flip(reference: &RgbaImage, test: &RgbaImage) -> Vec<f32> {
    let (reference, test) = rayon::join(|| perceive(reference), || perceive(test));
    let greatest = distance(hunt_lab(Vec3::Y), hunt_lab(Vec3::Z));
    let error = |(a, b): ((Vec3, Vec2), (Vec3, Vec2))| {
        // The lower 40% of colour distances get 95% of the range.
        let share = distance(a.0, b.0) / greatest;
        let color = if share < 0.4 { share * 0.95 / 0.4 } else { 0.95 + 0.05 * (share - 0.4) / 0.6 };
        let feature = ((a.1 - b.1).abs().max_element() / 2_f32.sqrt()).sqrt();
        color.powf(1.0 - feature)
    };
    reference.into_iter().zip(test).map(error).collect()
}

/// Each pixel's colour as the eye resolves it, and how much of an edge and of a point it is.
fn perceive(picture: &RgbaImage) -> Vec<(Vec3, Vec2)> {
    let decode = |byte: u8| match f32::from(byte) / 255.0 {
        low @ ..=0.04045 => low / 12.92,
        high => ((high + 0.055) / 1.055).powf(2.4),
    };
    let colors =
        picture.pixels().map(|pixel| RGB_TO_XYZ * Vec3::from([pixel[0], pixel[1], pixel[2]].map(decode)) / WHITE);
    let colors: Vec<_> = colors.collect();
    // The opponent channels of YyCxCz, without their scales and offset, which filtering leaves alone.
    let channel =
        |of: fn(&Vec3) -> f32| Plane { width: picture.width() as usize, values: colors.iter().map(of).collect() };
    let (luminance, red_green, blue_yellow) = (channel(|c| c.y), channel(|c| c.x - c.y), channel(|c| c.y - c.z));

    let y = luminance.as_resolved(&[(1.0, 0.0047)]);
    let (x, z) = (red_green.as_resolved(&[(1.0, 0.0053)]), blue_yellow.as_resolved(&[(34.1, 0.04), (13.5, 0.025)]));
    let [edges, points] = luminance.features();
    let to_rgb = RGB_TO_XYZ.inverse();
    let pixel = |at: usize| {
        let rgb = to_rgb * (vec3(y[at] + x[at], y[at], y[at] - z[at]) * WHITE);
        (hunt_lab(rgb.clamp(Vec3::ZERO, Vec3::ONE)), Vec2::new(edges[at], points[at]))
    };
    (0..colors.len()).into_par_iter().map(pixel).collect()
}

/// CIELAB, with chroma reduced where it is dark (the Hunt effect).
fn hunt_lab(rgb: Vec3) -> Vec3 {
    const KNEE: f32 = 6.0 / 29.0;
    let curve = |t: f32| if t > KNEE * KNEE * KNEE { t.cbrt() } else { t / (3.0 * KNEE * KNEE) + 4.0 / 29.0 };
    let f = (RGB_TO_XYZ * rgb / WHITE).map(curve);
    let lightness = 116.0 * f.y - 16.0;
    vec3(lightness, 5.0 * lightness * (f.x - f.y), 2.0 * lightness * (f.y - f.z))
}

/// The HyAB distance, compressed.
fn distance(a: Vec3, b: Vec3) -> f32 {
    ((a.x - b.x).abs() + (a.y - b.y).hypot(a.z - b.z)).powf(0.7)
}

struct Plane {
    width: usize,
    values: Vec<f32>,
}

impl Plane {
    /// Blurred by a contrast sensitivity function: a sum of Gaussians, each with the paper's a and b.
    fn as_resolved(&self, gaussians: &[(f32, f32)]) -> Vec<f32> {
        let radius = (3.0 * (0.04 / (2.0 * PI * PI)).sqrt() * PIXELS_PER_DEGREE).ceil();
        let (mut sum, mut weight) = (vec![0.0; self.values.len()], 0.0);
        for &(a, b) in gaussians {
            let taps =
                kernel(radius, |x| (a * (PI / b).sqrt()).sqrt() * (-(PI * x / PIXELS_PER_DEGREE).powi(2) / b).exp());
            weight += taps.iter().sum::<f32>().powi(2);
            sum.iter_mut().zip(self.convolved(&taps, &taps)).for_each(|(sum, value)| *sum += value);
        }
        sum.into_iter().map(|value| value / weight).collect()
    }

    /// The strengths of a Gaussian's first and second derivatives.
    fn features(&self) -> [Vec<f32>; 2] {
        let sigma = 0.5 * 0.082 * PIXELS_PER_DEGREE;
        // Positive weights sum to 1, and negative ones to −1.
        let balanced = |factor: &dyn Fn(f32) -> f32| {
            let taps = kernel((3.0 * sigma).ceil(), |x| factor(x) * (-x * x / (2.0 * sigma * sigma)).exp());
            let total = |is_positive| taps.iter().filter(|tap| (**tap > 0.0) == is_positive).sum::<f32>().abs();
            taps.iter().map(|&tap| tap / total(tap > 0.0)).collect::<Vec<_>>()
        };
        let smooth = balanced(&|_| 1.0);
        [balanced(&|x| -x), balanced(&|x| x * x / (sigma * sigma) - 1.0)].map(|derivative| {
            let (across, down) = (self.convolved(&derivative, &smooth), self.convolved(&smooth, &derivative));
            across.into_iter().zip(down).map(|(x, y)| x.hypot(y)).collect()
        })
    }

    /// The edge pixels stand for what lies outside.
    fn convolved(&self, across: &[f32], down: &[f32]) -> Vec<f32> {
        let (width, radius, last_row) = (self.width, across.len() / 2, self.values.len() / self.width - 1);
        let mut result = vec![0.0; self.values.len()];
        result.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
            let mut padded = vec![0.0; width + 2 * radius];
            for (tap, weight) in down.iter().enumerate() {
                let source = &self.values[(y + tap).saturating_sub(radius).min(last_row) * width..][..width];
                padded[radius..].iter_mut().zip(source).for_each(|(sum, value)| *sum += weight * value);
            }
            let (first, last) = (padded[radius], padded[radius + width - 1]);
            padded[..radius].fill(first);
            padded[radius + width..].fill(last);
            for (tap, weight) in across.iter().enumerate() {
                row.iter_mut().zip(&padded[tap..]).for_each(|(sum, value)| *sum += weight * value);
            }
        });
        result
    }
}

fn kernel(radius: f32, weight: impl Fn(f32) -> f32) -> Vec<f32> {
    (0..=2 * radius as u32).map(|tap| weight(tap as f32 - radius)).collect()
}
