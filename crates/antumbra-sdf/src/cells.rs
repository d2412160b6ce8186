//! The grid of a pruned [`Blob`], as the words that `blob.wgsl` reads.
//!
//! First come its 16³ top cells, X first, and the whole list. A list is its length and its entries. A cell is one word, whose lowest
//! bits say what it holds:
//!
//! | bits | the cell | the word |
//! | --- | --- | --- |
//! | `x1` | is far from the surface | is the field at its centre, or less. Where that will not do, its parent's list serves |
//! | `00` | has a list | says, above those bits, where it starts |
//! | `10` | has a brick: 4³ finer cells, and then its own list | the same |

use glam::{UVec3, Vec3};
use rayon::prelude::*;

use crate::Blend;
use crate::blob::{Blob, Entry};
use crate::bounds::Extent;

pub(crate) const TOP_CELLS: usize = 16 * 16 * 16;
const BALL: u32 = 1;
const BRICK: u32 = 2;
/// A cell is near the surface within this many of its radii.
const NEAR: f32 = 1.5;
/// The bricks that are filled between two looks at the storage that is left.
const BATCH: usize = 256;

/// All that a grid's words depend on.
#[derive(Debug, PartialEq)]
pub(crate) struct Grid {
    pub(crate) blob: Blob,
    pub(crate) corner: Vec3,
    /// That of a top cell.
    pub(crate) cell_size: Vec3,
    /// From 2, which ends at 64³ cells, to 4, which ends at 1024³.
    pub(crate) levels: u32,
    /// Whether a cell that is far from the surface may answer with a ball, and so needs no list of its own.
    is_exposed: bool,
}

/// A cube of a grid that has `side` of them along each axis.
#[derive(Clone, Copy)]
struct Cube {
    index: UVec3,
    side: u32,
}

enum Cell {
    Far { distance: f32 },
    Listed { list: Vec<Entry>, is_near: bool },
}

/// A cube whose 4³ cells are yet to be filled, with the places of the first of them and of its list.
struct Brick {
    cube: Cube,
    cells: usize,
    list: usize,
}

impl Grid {
    /// It covers the blob's `extent` or, if that has none, the operands that have.
    pub(crate) fn new(blob: Blob, extent: Option<Extent>, is_exposed: bool, is_large: bool) -> Self {
        let operands = blob.steps.iter().filter_map(|step| step.operand.as_ref()?.facts.extent);
        let covered = extent.or_else(|| operands.reduce(|a, b| a.union(b, Blend::Hard)));
        let solid = covered.map_or(Extent::new(Vec3::ZERO, Vec3::ZERO, 1.0), Extent::solid);
        // The room keeps the rays that are just outside the solid's box off the whole list.
        let roomy = solid.widened(Vec3::splat((solid.half_size().length() / 32.0).max(1e-9)));
        let levels = 2 + u32::from(is_large) + u32::from(blob.steps.len() > 8192);
        Self { blob, corner: roomy.min, cell_size: (roomy.max - roomy.min) / 16.0, levels, is_exposed }
    }

    pub(crate) fn is_large(&self) -> bool {
        self.levels > 2
    }

    /// The words of the top cells and the whole list.
    pub(crate) fn least_words(&self) -> usize {
        TOP_CELLS + 1 + self.blob.steps.len()
    }

    /// A multiple of 64 words. Once there are `budget`, the cells that are left use their parents' lists.
    pub(crate) fn words(&self, budget: usize, levels: u32) -> Vec<u32> {
        let mut words = vec![0; TOP_CELLS];
        push_list(&mut words, &self.blob.whole);
        let quarter = |index| Brick { cube: Cube { index, side: 4 }, cells: 4 * top_place(index), list: TOP_CELLS };
        let mut bricks: Vec<_> = within(4).map(quarter).collect();
        for level in 1..=levels {
            // A short list is run sooner than a brick is looked up. The last bricks are so many that it takes more to earn one.
            let short = if level == levels { usize::MAX } else { [2, 2, 6][level as usize - 1] };
            for batch in std::mem::take(&mut bricks).chunks(BATCH) {
                if level > 1 && words.len() + 128 > budget {
                    break;
                }
                let cells = |brick: &Brick| self.cells_in(brick, &words).collect::<Vec<_>>();
                for (brick, cells) in batch.iter().zip(batch.par_iter().map(cells).collect::<Vec<_>>()) {
                    brick.fill(cells, short, (&mut words, budget), &mut bricks);
                }
            }
        }
        words.resize(words.len().next_multiple_of(64), 0);
        words
    }

    /// It goes by way of the eight octants, whose lists are far shorter than the brick's.
    fn cells_in(&self, brick: &Brick, words: &[u32]) -> impl Iterator<Item = (Cube, Cell)> {
        let list: Vec<_> = words[brick.list + 1..][..words[brick.list] as usize].iter().map(|&it| Entry(it)).collect();
        brick.cube.octants().flat_map(move |octant| {
            let cell = self.cell(octant, &list);
            octant.octants().map(move |cube| match cell {
                Cell::Far { distance } => {
                    let offset = self.ball(cube).0.distance(self.ball(octant).0);
                    (cube, Cell::Far { distance: distance - offset.copysign(distance) })
                }
                Cell::Listed { ref list, .. } => (cube, self.cell(cube, list)),
            })
        })
    }

    fn cell(&self, cube: Cube, list: &[Entry]) -> Cell {
        let (centre, radius) = self.ball(cube);
        let sample = self.blob.sample(list, centre);
        match sample.distance.abs() <= NEAR * radius {
            false if self.is_exposed => Cell::Far { distance: sample.distance },
            is_near => Cell::Listed { list: sample.pruned(radius), is_near },
        }
    }

    /// A cube's centre and radius. That is a little more, as the GPU may round a point into a neighbouring cell.
    fn ball(&self, Cube { index, side }: Cube) -> (Vec3, f32) {
        let size = self.cell_size * (16.0 / side as f32);
        (self.corner + (index.as_vec3() + 0.5) * size, 0.501 * size.length())
    }
}

impl Cube {
    fn octants(self) -> impl Iterator<Item = Self> {
        within(2).map(move |within| Self { index: 2 * self.index + within, side: 2 * self.side })
    }
}

impl Brick {
    /// Writes its cells and their lists. Each cell near the surface with more than a `short` list is added to `next`.
    fn fill(
        &self,
        cells: Vec<(Cube, Cell)>,
        short: usize,
        (words, budget): (&mut Vec<u32>, usize),
        next: &mut Vec<Self>,
    ) {
        for (cube, cell) in cells {
            let word = match cell {
                Cell::Far { distance } => distance.to_bits() | BALL,
                Cell::Listed { list, .. } if words.len() + 65 + list.len() > budget => (self.list as u32) << 2,
                Cell::Listed { list, is_near } => {
                    let (start, is_split) = (words.len(), is_near && list.len() > short);
                    if is_split {
                        // Until they are filled, its cells have its list.
                        words.extend([(start as u32 + 64) << 2; 64]);
                        next.push(Self { cube, cells: start, list: start + 64 });
                    }
                    push_list(words, &list);
                    (start as u32) << 2 | (BRICK * u32::from(is_split))
                }
            };
            let within = cube.index % 4;
            let offset = if cube.side == 16 { top_place(within) } else { within.dot(UVec3::new(1, 4, 16)) as usize };
            words[self.cells + offset] = word;
        }
    }
}

fn within(side: u32) -> impl Iterator<Item = UVec3> {
    (0..side.pow(3)).map(move |number| UVec3::new(number, number / side, number / side / side) % side)
}

fn top_place(index: UVec3) -> usize {
    index.dot(UVec3::new(1, 16, 256)) as usize
}

fn push_list(words: &mut Vec<u32>, list: &[Entry]) {
    words.push(list.len() as u32);
    words.extend(list.iter().map(|entry| entry.0));
}
