use std::sync::Arc;

use glam::Vec4;

use crate::cells::Grid;
use crate::wgsl::{Body, Module, PlacedGrid};
use crate::{Bounds, CacheGrid, Node, Pruning, StepCache, Techniques};

/// Turns trees into a [`Program`]. It keeps the grids of the last one, and prunes a large tree again only if it changed.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Compiler {
    /// What the code may do to save work.
    pub techniques: Techniques,
    /// Whether the code notes in `sdf_probe` which boxes it opens and which cells it looks up, for a debug view.
    pub probes: bool,
    /// The most lines that the trees' own code may have. A tree that does not fit is held as data, and an interpreter runs
    /// it. That compiles far sooner, marches more slowly, and has the same surface. With 0 all trees are data.
    pub most_lines: Option<usize>,
    /// The most parts that a chain of joins may have as code. A longer one is data, and is pruned. `None` is 128.
    pub longest_chain: Option<usize>,
    /// Whether all trees are data for an interpreter that knows every shape, so that no edit changes the text. Only custom
    /// code does, or a tree that is some 16 levels deep.
    pub is_universal: bool,
    /// Whether grids are left to the host, as [`Program::prunings`].
    pub prunes_on_gpu: bool,
    /// Whether grids go without their finest level, which takes the longest to prune.
    pub prunes_coarsely: bool,
    /// The words that all grids share, beside the 16 KiB and the whole list that each starts with. `None` is 64 MiB.
    pub grid_words: Option<usize>,
    grids: Vec<KnownGrid>,
}

#[derive(Debug)]
struct KnownGrid {
    grid: Arc<Grid>,
    /// If the CPU pruned it: its words; and its budget, and its levels.
    words: Option<Arc<[u32]>>,
    asked: (usize, u32),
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
/// The host declares and fills `sdf_numbers: array<vec4f>` and, if the text [reads it](Self::reads_cells),
/// `sdf_cells: array<u32>`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    wgsl: String,
    numbers: Vec<Vec4>,
    cells: Vec<Arc<[u32]>>,
    pruner: Option<String>,
    prunings: Vec<Pruning>,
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
    /// Its step cache, which the host fills. A part has none if it is endless, cheap or pruned, or fills much of its box.
    pub cache: Option<CacheGrid>,
}

impl Compiler {
    const GRID_WORDS: usize = 1 << 24;

    /// Compiles [valid](Node::validate) trees.
    pub fn compile<'a>(&mut self, trees: impl IntoIterator<Item = &'a Node>) -> Program {
        let mut module = Module::new(self.techniques, self.probes);
        (module.lines_left, module.longest_chain) = (self.most_lines, self.longest_chain);
        if self.is_universal {
            module.generalise();
        }
        let (mut program, mut grids, mut cached) = (Program::default(), Vec::new(), Vec::new());
        for (tree, whole) in trees.into_iter().enumerate() {
            for node in whole.numbered().split().into_iter().flatten() {
                let (code, rows, own_grids) = Body::of_part(&mut module, &node);
                let first_number = program.numbers.len();
                let is_worth_caching = CacheGrid::pays_for(&node, self.techniques.step_cache);
                if let Some(extent) = node.facts.extent.filter(|_| is_worth_caching && own_grids.is_empty()) {
                    cached.push((program.parts.len(), extent));
                }
                grids.extend(own_grids.into_iter().map(|grid| PlacedGrid { first: first_number + grid.first, ..grid }));
                program.numbers.extend(rows);
                let first_number = first_number as u32;
                program.parts.push(Part { tree, code, first_number, bounds: node.bounds(), cache: None });
            }
        }
        // Most steps are then an endless part's. They are cheap, and the test for a cache would slow each of them.
        if self.techniques.step_cache == StepCache::Auto && program.parts.iter().any(|it| it.bounds == Bounds::Unknown)
        {
            cached.clear();
        }
        for (&(part, extent), place) in cached.iter().zip(0..) {
            program.parts[part].cache = Some(CacheGrid::new(extent, place, cached.len() as u32));
        }
        self.prune(grids, &mut program);
        let pruner = self.prunes_on_gpu.then(|| module.pruner()).flatten();
        Program { pruner, wgsl: module.program(), ..program }
    }

    /// Equal grids share their words.
    fn prune(&mut self, grids: Vec<PlacedGrid>, program: &mut Program) {
        let mut distinct: Vec<(PlacedGrid, Vec<usize>)> = Vec::new();
        for placed in grids {
            let row = placed.first + placed.corner;
            match distinct.iter_mut().find(|(known, _)| known.grid == placed.grid) {
                Some((_, rows)) => rows.push(row),
                None => distinct.push((placed, vec![row])),
            }
        }
        // Small grids have a pool of their own, so that they do not starve the large ones.
        let count =
            |is_large| distinct.iter().filter(|(it, _)| it.grid.is_large() == is_large).count().next_power_of_two();
        let all = self.grid_words.unwrap_or(Self::GRID_WORDS);
        let shares = [all.min(Self::GRID_WORDS) / 4 / count(false), all / count(true)];
        let (earlier, mut start) = (std::mem::take(&mut self.grids), 0);
        for (PlacedGrid { grid, first, steps, corner }, rows) in distinct {
            rows.into_iter().for_each(|row| program.numbers[row].w = (start / 64) as f32);
            let known = earlier.iter().find(|it| *it.grid == grid);
            let share = shares[usize::from(grid.is_large())];
            let levels = grid.levels - u32::from(self.prunes_coarsely);
            let grid = known.map_or_else(|| Arc::new(grid), |it| Arc::clone(&it.grid));
            if self.prunes_on_gpu {
                let length = grid.least_words() + share.min(Pruning::words_wanted(&grid));
                let words = start..start + length.next_multiple_of(64);
                start = words.end;
                program.prunings.push(Pruning { grid: Arc::clone(&grid), words, rows: [first, corner, steps], levels });
                self.grids.push(KnownGrid { grid, words: None, asked: (share, levels) });
                continue;
            }
            let asked = (grid.least_words() + share, levels);
            let words = known.filter(|it| it.asked == asked).and_then(|it| it.words.clone());
            let words = words.unwrap_or_else(|| grid.words(asked.0, levels).into());
            start += words.len();
            program.cells.push(Arc::clone(&words));
            self.grids.push(KnownGrid { grid, words: Some(words), asked });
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

    /// Whether the host must declare `sdf_cells`.
    pub fn reads_cells(&self) -> bool {
        self.wgsl().contains("fn sdf_cell(")
    }

    /// How many words `sdf_cells` must have room for.
    pub fn cell_words(&self) -> usize {
        self.prunings.last().map_or_else(|| self.cells.iter().map(|words| words.len()).sum(), |last| last.words.end)
    }

    /// The grids that the GPU is to fill before any march, in this order, if the compiler [left them](Compiler::prunes_on_gpu).
    pub fn prunings(&self) -> &[Pruning] {
        &self.prunings
    }

    /// The text of the shader that fills them. It defines
    ///
    /// ```wgsl
    /// fn sdf_prune_cell(job: SdfPruning, thread: u32)
    /// ```
    ///
    /// The host declares `sdf_numbers`, and for writing `sdf_cells` and `sdf_taken: array<atomic<u32>, 8>`.
    pub fn pruner_wgsl(&self) -> Option<&str> {
        self.pruner.as_deref()
    }

    /// In the order of their trees.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }
}
