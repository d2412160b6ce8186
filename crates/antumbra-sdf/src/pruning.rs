//! A grid that the GPU is to fill, by `prune.wgsl`.

use std::sync::Arc;

use crate::cells::{Grid, TOP_CELLS};

/// The bricks that one dispatch works on at a time, each with 64 threads.
const BRICKS_AT_ONCE: usize = 1 << 14;

/// One grid that the host fills, with [`Program::pruner_wgsl`](crate::Program::pruner_wgsl).
///
/// One that equals a pruning of the same compiler's last program has the same words, and need not be run again.
#[derive(Clone, Debug)]
pub struct Pruning {
    pub(crate) grid: Arc<Grid>,
    pub(crate) words: std::ops::Range<usize>,
    /// The rows that `SdfPruning` names.
    pub(crate) rows: [usize; 3],
    pub(crate) levels: u32,
}

impl Pruning {
    /// The words that a grid is given if there is room. The GPU cannot ask for more on the way.
    pub(crate) fn words_wanted(grid: &Grid) -> usize {
        let steps = grid.blob.steps.len();
        (steps << 14).min(1 << 24) + (1536 * steps).min(1 << 28)
    }

    /// The dispatches, in their order: each one's `SdfPruning`, and how many threads it needs.
    pub fn stages(&self) -> impl Iterator<Item = ([u32; 8], u32)> + use<> {
        let ([first, corner, first_step], steps) = (self.rows, self.grid.blob.steps.len());
        // Bricks may take half of the room.
        let (bricks, levels) = ((self.words.len() - self.grid.least_words()) / 128, self.levels as usize);
        let queue = self.words.len() - 2 * bricks;
        let threads =
            [64, TOP_CELLS.min(bricks), BRICKS_AT_ONCE.min(bricks), BRICKS_AT_ONCE.min(bricks)].map(|it| 64 * it);
        let stages = std::iter::once(steps).chain(threads).take(1 + levels).enumerate();
        stages.filter(|(_, threads)| *threads > 0).map(move |(stage, threads)| {
            let most_bricks = if stage == levels { 0 } else { bricks };
            let job = [stage, threads, first, corner, first_step, steps, queue, most_bricks];
            (job.map(|it| it as u32), threads as u32)
        })
    }
}

impl PartialEq for Pruning {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.grid, &other.grid) && (&self.words, self.levels) == (&other.words, other.levels)
    }
}
