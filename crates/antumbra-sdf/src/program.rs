use std::sync::Arc;

use glam::Vec4;

use crate::cells::Grid;
use crate::wgsl::{Body, Module};
use crate::{Bounds, CacheGrid, Node, StepCache, Techniques};

/// Turns trees into a [`Program`]. It keeps the grids of the last one, and prunes a large tree again only if it changed.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Compiler {
    /// What the code may do to save work.
    pub techniques: Techniques,
    /// Whether the code notes in `sdf_probe` which boxes it opens and which cells it looks up, for a debug view.
    pub probes: bool,
    /// Each with its budget and its words.
    grids: Vec<(Grid, usize, Arc<[u32]>)>,
}

/// Trees compiled to WGSL, with their numbers kept out of the text.
///
/// The text depends on the trees' structure alone, so editing a number needs a new upload but no new pipeline, and
/// trees of one structure share their code. It defines
///
/// ```wgsl
/// fn sdf_distance(code: u32, first_number: u32, p: vec3f, tolerance: f32) -> f32
/// fn sdf_surface(code: u32, first_number: u32, p: vec3f, tolerance: f32) -> SdfSurface
/// ```
///
/// The ball of that distance around `p` holds no surface. Where the tree's field is within `tolerance` of 0, the
/// distance is the field itself; anywhere else it is no nearer to 0 than that.
///
/// The host declares and fills `sdf_numbers: array<vec4f>` and, if there are [`cells`](Self::cells),
/// `sdf_cells: array<u32>`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    wgsl: String,
    numbers: Vec<Vec4>,
    cells: Vec<Arc<[u32]>>,
    parts: Vec<Part>,
}

/// What is marched as one. A tree is one part, or two if it is a hard union of members with bounds and without.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// Its tree's place among those that were compiled.
    pub tree: usize,
    /// Which generated function evaluates it.
    pub code: u32,
    /// Where its numbers start.
    pub first_number: u32,
    /// Where its solid can be.
    pub bounds: Bounds,
    /// Its step cache, which the host fills. A part that is endless, cheap or pruned has none.
    pub cache: Option<CacheGrid>,
}

impl Compiler {
    /// The words that all grids share, beside the 2 MiB that each one starts with: 64 MiB.
    const GRID_WORDS: usize = 1 << 24;

    /// Compiles [valid](Node::validate) trees.
    pub fn compile<'a>(&mut self, trees: impl IntoIterator<Item = &'a Node>) -> Program {
        let mut module = Module::new(self.techniques, self.probes);
        let (mut program, mut grids, mut cached) = (Program::default(), Vec::new(), Vec::new());
        for (tree, whole) in trees.into_iter().enumerate() {
            for node in whole.numbered().split().into_iter().flatten() {
                let (code, rows, own_grids) = Body::of_part(&mut module, &node);
                let first_number = program.numbers.len();
                let is_worth_caching = self.techniques.step_cache != StepCache::Off && node.facts.is_costly;
                if let Some(extent) = node.facts.extent.filter(|_| is_worth_caching && own_grids.is_empty()) {
                    cached.push((program.parts.len(), extent));
                }
                grids.extend(own_grids.into_iter().map(|(grid, row)| (grid, first_number + row)));
                program.numbers.extend(rows);
                let first_number = first_number as u32;
                program.parts.push(Part { tree, code, first_number, bounds: node.bounds(), cache: None });
            }
        }
        for (&(part, extent), place) in cached.iter().zip(0..) {
            program.parts[part].cache = Some(CacheGrid::new(extent, place, cached.len() as u32));
        }
        self.prune(grids, &mut program);
        Program { wgsl: module.program(), ..program }
    }

    /// Each grid comes with the row of numbers that is to say where its words start. Equal grids share theirs.
    fn prune(&mut self, grids: Vec<(Grid, usize)>, program: &mut Program) {
        let mut distinct: Vec<(Grid, Vec<usize>)> = Vec::new();
        for (grid, row) in grids {
            match distinct.iter_mut().find(|(known, _)| *known == grid) {
                Some((_, rows)) => rows.push(row),
                None => distinct.push((grid, vec![row])),
            }
        }
        let budget = Grid::LEAST_WORDS + Self::GRID_WORDS / distinct.len().next_power_of_two();
        let (earlier, mut start) = (std::mem::take(&mut self.grids), 0);
        for (grid, rows) in distinct {
            let known = earlier.iter().find(|it| it.1 == budget && it.0 == grid);
            let words = known.map_or_else(|| grid.words(budget).into(), |it| Arc::clone(&it.2));
            rows.into_iter().for_each(|row| program.numbers[row].w = (start / 16) as f32);
            start += words.len();
            program.cells.push(Arc::clone(&words));
            self.grids.push((grid, budget, words));
        }
    }
}

impl Program {
    /// The shader text.
    pub fn wgsl(&self) -> &str {
        &self.wgsl
    }

    /// Whether the text holds a [`CustomShape`](crate::CustomShape)'s code. All the other loops in it are counted.
    pub fn has_custom_code(&self) -> bool {
        self.wgsl().contains("fn sdf_custom_")
    }

    /// The contents of `sdf_numbers`.
    pub fn numbers(&self) -> &[Vec4] {
        &self.numbers
    }

    /// The contents of `sdf_cells`, one piece after another. A piece that has not changed since the compiler's last
    /// program is the very same allocation.
    pub fn cells(&self) -> &[Arc<[u32]>] {
        &self.cells
    }

    /// In the order of their trees.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }
}
