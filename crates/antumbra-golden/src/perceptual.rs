//! The bound for pictures from two classes of adapter, which filter textures and round edges differently.

use image::RgbaImage;

use crate::{Outcome, Tolerance};

/// The most that the mean FLIP error may be over the picture.
const MEAN: f64 = 0.04;
/// And over any one block, as a missing object is lost in the picture's mean.
const BLOCK_MEAN: f64 = 0.3;
/// In pixels.
const BLOCK_SIDE: usize = 32;

pub(crate) fn compare(name: &str, expected: RgbaImage, actual: RgbaImage) -> Outcome {
    let width = expected.width() as usize;
    let outcome = Outcome::of(name, expected, actual, Tolerance::default());
    let Some(comparison) = &outcome.comparison else { return outcome };
    let (mean, block) = (comparison.mean_flip(), worst_block(&comparison.flip, width));
    let summary = format!("FLIP mean {mean:.4} of {MEAN} allowed, worst block {block:.3} of {BLOCK_MEAN} allowed");
    Outcome { passed: mean <= MEAN && block <= BLOCK_MEAN, summary, ..outcome }
}

/// Blocks overlap by half, so that a fault on the border of two is whole in a third.
fn worst_block(errors: &[f32], width: usize) -> f64 {
    let spans = |length: usize| {
        let (side, last) = (BLOCK_SIDE.min(length), length.saturating_sub(BLOCK_SIDE));
        (0..last).step_by(BLOCK_SIDE / 2).chain([last]).map(move |start| start..start + side)
    };
    let blocks =
        spans(errors.len() / width.max(1)).flat_map(|rows| spans(width).map(move |columns| (rows.clone(), columns)));
    let means = blocks.map(|(rows, columns)| {
        let count = (rows.len() * columns.len()).max(1);
        f64::from(rows.flat_map(|row| &errors[row * width..][columns.clone()]).sum::<f32>()) / count as f64
    });
    means.fold(0.0, f64::max)
}
