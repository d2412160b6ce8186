//! A grid that the GPU is to fill, by `prune.wgsl`.

use std::sync::Arc;

use crate::cells::Grid;

/// Its 64 cells, and two words about its parent.
const BRICK_WORDS: usize = 130;

/// One grid that the host fills, with [`Program::pruner_wgsl`](crate::Program::pruner_wgsl).
///
/// One that equals a pruning of the same compiler's last program has the same words, and need not be run again.
#[derive(Clone, Debug)]
pub struct Pruning {
    pub(crate) grid: Arc<Grid>,
    pub(crate) words: std::ops::Range<usize>,
    /// The rows that `SdfPruning` names.
    pub(crate) rows: [usize; 3],
    pub(crate) has_bricks: bool,
}

impl Pruning {
    /// The words that a grid is given if there is room. The GPU cannot ask for more on the way.
    pub(crate) fn words_wanted(grid: &Grid) -> usize {
        let steps = grid.blob.steps.len();
        (steps << 14).min(1 << 24) + (steps << 10).min(1 << 27)
    }

    /// The dispatches, in their order: each one's `SdfPruning`, and how many threads it needs.
    pub fn stages(&self) -> impl Iterator<Item = ([u32; 8], u32)> + use<> {
        let (cells, steps) = (self.grid.side.pow(3) as usize, self.grid.blob.steps.len());
        let spare = self.words.len() - Self::fixed_words(&self.grid);
        // A dispatch has at most 65,535 workgroups, each of which may take a brick.
        let bricks = if self.has_bricks { (spare / 3 / BRICK_WORDS).min(cells).min(u16::MAX.into()) } else { 0 };
        let ([first, corner, first_step], first_brick) = (self.rows, self.words.len() - bricks * BRICK_WORDS);
        let stages =
            [steps, cells / 64, cells, 64 * bricks].into_iter().enumerate().filter(|(_, threads)| *threads > 0);
        stages.map(move |(stage, threads)| {
            (
                [stage, threads, first, corner, first_step, steps, first_brick, bricks].map(|it| it as u32),
                threads as u32,
            )
        })
    }

    /// Those of the cells, the whole list and the coarse cells.
    pub(crate) fn fixed_words(grid: &Grid) -> usize {
        grid.least_words() + 1 + grid.blob.steps.len() + grid.least_words() / 64
    }
}

impl PartialEq for Pruning {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.grid, &other.grid) && (&self.words, self.has_bricks) == (&other.words, other.has_bricks)
    }
}
