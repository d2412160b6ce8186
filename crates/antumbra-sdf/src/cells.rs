//! The grid of a pruned [`Blob`], as the words that `blob.wgsl` reads.
//!
//! First come its cells, X first: 64³, or 16³ for a short blob. Each is two words: the field at its centre, or less, and where its list starts. If
//! the second has its top bit set, it points instead at a brick of 4³ finer cells. Then comes the whole list, for points
//! outside the grid, and then the other lists and the bricks. A list is its length and its entries.

use glam::{UVec3, Vec3};
use rayon::prelude::*;

use crate::Blend;
use crate::blob::{Blob, Entry};
use crate::bounds::Extent;

const BRICK: u32 = 1 << 31;
/// A list this short is evaluated sooner than a brick is looked up.
const SHORT: u32 = 2;
/// The cells that are split between two looks at the storage that is left.
const BATCH: usize = 64;

/// All that a grid's words depend on.
#[derive(Debug, PartialEq)]
pub(crate) struct Grid {
    pub(crate) blob: Blob,
    pub(crate) corner: Vec3,
    pub(crate) cell_size: Vec3,
    /// How many cells lie along each axis.
    pub(crate) side: u32,
    /// Whether a cell that is far from the surface may answer with a ball, and so needs no list of its own.
    is_exposed: bool,
}

#[derive(Clone, Copy)]
struct Cell {
    index: UVec3,
    distance: f32,
    list: u32,
    /// Whether its children are worth evaluating.
    is_near: bool,
}

impl Grid {
    /// Those of its cells.
    pub(crate) fn least_words(&self) -> usize {
        2 * self.side.pow(3) as usize
    }

    /// It covers the blob's `extent` or, if that has none, the operands that have.
    pub(crate) fn new(blob: Blob, extent: Option<Extent>, is_exposed: bool, is_large: bool) -> Self {
        let operands = blob.steps.iter().filter_map(|step| step.operand.as_ref()?.facts.extent);
        let covered = extent.or_else(|| operands.reduce(|a, b| a.union(b, Blend::Hard)));
        let solid = covered.map_or(Extent::new(Vec3::ZERO, Vec3::ZERO, 1.0), Extent::solid);
        // The room keeps the rays that are just outside the solid's box off the whole list.
        let roomy = solid.widened(Vec3::splat((solid.half_size().length() / 32.0).max(1e-9)));
        let side = if is_large { 64 } else { 16 };
        Self { blob, corner: roomy.min, cell_size: (roomy.max - roomy.min) / side as f32, side, is_exposed }
    }

    /// A multiple of 16 words. Once there are about `budget`, the cells that are left use their parents' lists.
    pub(crate) fn words(&self, budget: usize, has_bricks: bool) -> Vec<u32> {
        let mut words = vec![0; self.least_words()];
        let mut cells = vec![Cell { index: UVec3::ZERO, distance: 0.0, list: words.len() as u32, is_near: true }];
        push_list(&mut words, &self.blob.whole);
        for side in [4, 16, 64].into_iter().filter(|&side| side <= self.side) {
            cells = cells.chunks(BATCH).flat_map(|parents| self.split(parents, side, &mut words, budget)).collect();
        }
        let place = |cell: &Cell| 2 * cell.index.dot(UVec3::new(1, self.side, self.side.pow(2))) as usize;
        for cell in &cells {
            words[place(cell)..][..2].copy_from_slice(&cell.words());
        }
        cells.retain(|cell| has_bricks && cell.is_near && words[cell.list as usize] > SHORT);
        for parents in cells.chunks(BATCH) {
            if words.len() > budget {
                break;
            }
            for (parent, brick) in parents.iter().zip(self.split(parents, 4 * self.side, &mut words, budget).chunks(64))
            {
                words[place(parent) + 1] = BRICK | words.len() as u32;
                words.extend(brick.iter().flat_map(Cell::words));
            }
        }
        words.resize(words.len().next_multiple_of(16), 0);
        words
    }

    /// Each parent's 4³ children, in a grid of `side`³. Their lists are added to `words`.
    fn split(&self, parents: &[Cell], side: u32, words: &mut Vec<u32>, budget: usize) -> Vec<Cell> {
        let size = self.cell_size * (self.side as f32 / side as f32);
        let families: Vec<_> = parents.par_iter().map(|parent| self.children(parent, size, words)).collect();
        let mut cells = Vec::with_capacity(64 * parents.len());
        for (children, lists) in families {
            let (start, fits) = (words.len() as u32, words.len() + lists.len() <= budget);
            words.extend(lists.iter().filter(|_| fits));
            cells.extend(children.into_iter().map(|(child, own_list)| match own_list {
                Some(offset) if fits => Cell { list: start + offset, ..child },
                _ => Cell { is_near: false, ..child },
            }));
        }
        cells
    }

    /// The children with their parent's list, each with where its own starts among the words that are returned.
    fn children(&self, parent: &Cell, size: Vec3, words: &[u32]) -> (Vec<(Cell, Option<u32>)>, Vec<u32>) {
        let entries = &words[parent.list as usize + 1..][..words[parent.list as usize] as usize];
        let list: Vec<_> = entries.iter().take_while(|_| parent.is_near).map(|&word| Entry(word)).collect();
        // A little more, as the GPU may round a point into a neighbouring cell.
        let radius = 0.501 * size.length();
        let (mut lists, mut kept) = (Vec::new(), Vec::new());
        let children = (0..64).map(|number| {
            let within = UVec3::new(number, number / 4, number / 16) % 4;
            let index = 4 * parent.index + within;
            if !parent.is_near {
                let rest = parent.distance.abs() - ((within.as_vec3() - 1.5) * size).length();
                return (Cell { index, distance: rest.max(0.0).copysign(parent.distance), ..*parent }, None);
            }
            let distance = self.blob.prune(&list, self.corner + (index.as_vec3() + 0.5) * size, radius, &mut kept);
            let is_near = distance.abs() <= 2.0 * radius;
            let own_list = (is_near || !self.is_exposed).then(|| push_list(&mut lists, &kept));
            (Cell { index, distance, list: parent.list, is_near }, own_list)
        });
        (children.collect(), lists)
    }
}

impl Cell {
    fn words(&self) -> [u32; 2] {
        [self.distance.to_bits(), self.list]
    }
}

/// Returns where it starts.
fn push_list(words: &mut Vec<u32>, list: &[Entry]) -> u32 {
    let start = words.len() as u32;
    words.push(list.len() as u32);
    words.extend(list.iter().map(|entry| entry.0));
    start
}
