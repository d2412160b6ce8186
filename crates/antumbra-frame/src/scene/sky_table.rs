//! The distribution by which `sky_sampling.wgsl` samples what a panorama has above its mean.

use std::f64::consts::PI;

use antumbra_data::Panorama;
use antumbra_shaders::constants::frame::SKY_TABLE_HEIGHT;

const ROWS: usize = SKY_TABLE_HEIGHT as usize;
const COLUMNS: usize = 2 * ROWS;

pub(super) struct SkyTable {
    /// The panorama's radiance, over the sphere and the channels.
    pub(super) mean: f32,
    pub(super) numbers: Vec<f32>,
}

impl SkyTable {
    pub(super) fn of(panorama: &Panorama) -> Self {
        let height = panorama.height();
        let sine = |row: usize| (PI * (row as f64 + 0.5) / height as f64).sin();
        let rows = || {
            let brightness = |texel: &glam::Vec3| f64::from(texel.element_sum()) / 3.0;
            panorama.texels().chunks(2 * height).map(move |texels| texels.iter().map(brightness)).enumerate()
        };
        let total: f64 = rows().map(|(row, texels)| texels.sum::<f64>() * sine(row)).sum();
        let mean = total / ((0..height).map(sine).sum::<f64>() * 2.0 * height as f64);

        let mut cells = vec![0.0; ROWS * COLUMNS];
        let (down, across) = (footprints(height, ROWS), footprints(2 * height, COLUMNS));
        for (row, texels) in rows() {
            let sine = sine(row);
            for (column, brightness) in texels.enumerate().filter(|(_, brightness)| *brightness > mean) {
                for &(y, tall) in &down[row] {
                    let start = y.clamp(0, ROWS as isize - 1) as usize * COLUMNS;
                    for &(x, wide) in &across[column] {
                        cells[start + x.rem_euclid(COLUMNS as isize) as usize] +=
                            (brightness - mean) * sine * tall * wide;
                    }
                }
            }
        }
        let sums: Vec<f64> = cells.chunks(COLUMNS).map(|row| row.iter().sum()).collect();
        let above_mean = sums.iter().sum::<f64>() / total;
        // The even part keeps a tenth, as the bright part may lie behind a surface.
        let mut numbers = vec![if above_mean > 0.01 { (1.5 * above_mean).min(0.9) as f32 } else { 0.0 }];
        numbers.extend([&sums[..]].into_iter().chain(cells.chunks(COLUMNS)).flat_map(cumulative));
        Self { mean: mean as f32, numbers }
    }
}

/// For each texel of a line, the cells that its bilinear filter reaches, and its share in each.
fn footprints(texels: usize, cells: usize) -> Vec<Vec<(isize, f64)>> {
    let width = cells as f64 / texels as f64;
    let of = |texel: usize| {
        let centre = (texel as f64 + 0.5) * width;
        let integral = |edge: isize| {
            let x = ((edge as f64 - centre) / width).clamp(-1.0, 1.0);
            x - 0.5 * x * x.abs()
        };
        let reached = (centre - width).floor() as isize..(centre + width).ceil() as isize;
        reached.map(|cell| (cell, integral(cell + 1) - integral(cell))).collect()
    };
    (0..texels).map(of).collect()
}

/// From 0 to 1, or all zeros if the weights are.
fn cumulative(weights: &[f64]) -> impl Iterator<Item = f32> {
    let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let sums = weights.iter().scan(0.0, |sum, weight| {
        *sum += weight;
        Some(*sum)
    });
    [0.0].into_iter().chain(sums.map(move |sum| (sum / total) as f32))
}
