use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::{Arc, LazyLock};

use antumbra_data::{Sdf, SdfId, Store};
use antumbra_gpu::{GpuError, GrowingBuffer};
use antumbra_sdf::{Compiler, Program, Techniques};
use glam::{UVec2, Vec4};
use wgpu::{Buffer, BufferUsages, Device, Queue};

use super::sdf_object::GpuSdfObject;
use crate::{Options, Renderer};

/// The compiled trees' WGSL. It is part of a pipeline's key, so its hash is worked out once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SdfCode {
    hashed: Arc<(u64, String)>,
    pub(crate) is_custom: bool,
}

impl SdfCode {
    pub(crate) fn of(program: &Program, is_uniform: bool) -> Self {
        static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        let numbers = match is_uniform {
            true => format!("@group(0) @binding(10) var<uniform> sdf_numbers: array<vec4f, {UNIFORM_ROWS}>;\n"),
            false => "@group(0) @binding(10) var<storage> sdf_numbers: array<vec4f>;\n".to_owned(),
        };
        const CELLS: &str = "@group(0) @binding(14) var<storage> sdf_cells: array<u32>;\n";
        let text = [&*numbers, if program.cells().is_empty() { "" } else { CELLS }, program.wgsl()].concat();
        Self { hashed: Arc::new((HASHER.hash_one(&text), text)), is_custom: program.has_custom_code() }
    }

    pub(crate) fn wgsl(&self) -> &str {
        &self.hashed.1
    }
}

/// The 64 KiB that every adapter allows a uniform buffer.
const UNIFORM_ROWS: usize = 4096;

/// Lavapipe branches around each load from a storage buffer, and before LLVM 17 it compiles in time that grows far faster
/// than the branches: over eight minutes for `optics-bench`, against eight seconds with a uniform buffer. Mesa 26 has no
/// such trouble, and crashes on the uniform buffer.
fn wants_a_uniform(device: &Device, program: &Program) -> bool {
    let driver = device.adapter_info().driver_info;
    program.numbers().len() <= UNIFORM_ROWS && ["(LLVM 15.", "(LLVM 16."].iter().any(|old| driver.contains(old))
}

impl Hash for SdfCode {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hashed.0.hash(state);
    }
}

/// The SDF trees, which are compiled again when one is edited or a technique is switched.
#[derive(Debug)]
pub(crate) struct SdfTrees {
    device: Device,
    queue: Queue,
    compiler: Compiler,
    /// The techniques of the code in use, and whether it has probes.
    compiled_with: (Techniques, bool),
    pub(super) code: Option<SdfCode>,
    /// Each tree's parts, as objects that have yet to be placed.
    pub(super) parts: HashMap<SdfId, Vec<GpuSdfObject>>,
    /// What is in `cells`.
    grids: Vec<Arc<[u32]>>,
    /// The first cell of each tree's step cache. Only a tree's bounded part has one.
    caches: HashMap<SdfId, u32>,
    /// The trees whose caches are out of date. Their parts are in `unfilled`.
    stale: HashSet<SdfId>,
    numbers: GrowingBuffer,
    /// Whether `numbers` has the size of the uniform buffer that the code declares.
    is_uniform: bool,
    materials: GrowingBuffer,
    cells: GrowingBuffer,
    cache: GrowingBuffer,
    unfilled: GrowingBuffer,
}

impl SdfTrees {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        let labels = ["SDF numbers", "SDF materials", "pruned SDF cells", "the SDF step cache", "unfilled SDF parts"];
        let [numbers, materials, cells, cache, unfilled] =
            labels.map(|label| GrowingBuffer::new(device, queue, label, BufferUsages::STORAGE));
        let (compiler, code, parts, grids, caches, stale) = Default::default();
        Self {
            device: device.clone(),
            queue: queue.clone(),
            compiler,
            compiled_with: (Techniques::default(), false),
            code,
            parts,
            grids,
            caches,
            stale,
            numbers,
            is_uniform: false,
            materials,
            cells,
            cache,
            unfilled,
        }
    }

    /// Compiles the trees if they or the techniques have changed, and changes nothing else.
    pub(super) fn stage(
        &mut self,
        sdfs: &Store<Sdf>,
        earlier: &Store<Sdf>,
        options: &Options,
    ) -> Result<Option<Program>, GpuError> {
        let settings = (options.sdf, options.view.is_of_marches());
        if settings == self.compiled_with && sdfs.changes_since(earlier).next().is_none() {
            return Ok(None);
        }
        (self.compiler.techniques, self.compiler.probes) = settings;
        let program = self.compiler.compile(sdfs.iter().map(|(_, sdf)| sdf.tree()));
        let what = "lines of SDF shader code (use `repeat` for copies, and one SDF for many nodes)";
        GpuError::check_limit(what, program.wgsl().lines().count() as u64, Renderer::MAX_SDF_LINES as u64)?;
        let highest = sdfs.iter().flat_map(|(_, sdf)| sdf.materials()).map(|id| id.index() as u64).max();
        GpuError::check_limit("the index of an SDF's material", highest.unwrap_or(0), u16::MAX.into())?;
        Ok(Some(program))
    }

    pub(super) fn update(
        &mut self,
        program: Program,
        sdfs: &Store<Sdf>,
        earlier: &Store<Sdf>,
    ) -> Result<u64, GpuError> {
        let settings = (self.compiler.techniques, self.compiler.probes);
        let is_switched = std::mem::replace(&mut self.compiled_with, settings) != settings;
        let is_uniform = wants_a_uniform(&self.device, &program);
        let code = SdfCode::of(&program, is_uniform);
        if !std::mem::replace(&mut self.is_uniform, is_uniform) && is_uniform {
            self.numbers = GrowingBuffer::new(
                &self.device,
                &self.queue,
                "SDF numbers",
                BufferUsages::STORAGE | BufferUsages::UNIFORM,
            );
            self.numbers.reserve((UNIFORM_ROWS * size_of::<Vec4>()) as u64)?;
        }
        // The same allocation compares sooner.
        self.code = self.code.take().filter(|known| *known == code).or(Some(code));

        let (mut materials, mut trees) = (Vec::new(), Vec::new());
        for (id, sdf) in sdfs.iter() {
            trees.push((id, materials.len() as u32));
            materials.extend(sdf.materials().iter().map(|id| id.index() as u32));
        }
        self.parts.clear();
        for part in program.parts() {
            let (id, first_material) = trees[part.tree];
            self.parts.entry(id).or_default().push(GpuSdfObject::of(part, first_material));
        }
        let is_edited = |id| earlier.get(id).zip(sdfs.get(id)).is_none_or(|(old, new)| !std::ptr::eq(old, new));
        let uploaded = self.update_caches(|id| is_switched || is_edited(id))? + self.upload_grids(program.cells())?;
        Ok(uploaded + self.numbers.write(0, program.numbers())? + self.materials.write(0, &materials)?)
    }

    fn update_caches(&mut self, is_edited: impl Fn(SdfId) -> bool) -> Result<u64, GpuError> {
        let cached = || self.parts.iter().map(|(id, parts)| (*id, &parts[0])).filter(|(_, part)| part.cells() > 0);
        let is_stale = |id, part: &GpuSdfObject| {
            is_edited(id) || self.stale.contains(&id) || self.caches.get(&id) != Some(&part.first_cell)
        };
        // The number of caches decides how fine each is.
        let is_regridded = cached().count() != self.caches.len();
        let (stale, unfilled): (_, Vec<GpuSdfObject>) =
            cached().filter(|(id, part)| is_regridded || is_stale(*id, part)).unzip();
        self.cache
            .reserve(cached().map(|(_, part)| 4 * u64::from(part.first_cell + part.cells())).max().unwrap_or(0))?;
        (self.caches, self.stale) = (cached().map(|(id, part)| (id, part.first_cell)).collect(), stale);
        self.unfilled.write(0, &unfilled)
    }

    fn upload_grids(&mut self, grids: &[Arc<[u32]>]) -> Result<u64, GpuError> {
        self.cells.reserve(grids.iter().map(|words| 4 * words.len() as u64).sum())?;
        let kept = grids.iter().zip(&self.grids).take_while(|(new, old)| Arc::ptr_eq(new, old)).count();
        let (mut first, mut uploaded) = (grids[..kept].iter().map(|words| words.len()).sum(), 0);
        for words in &grids[kept..] {
            uploaded += self.cells.write(first, words)?;
            first += words.len();
        }
        self.grids = grids.to_vec();
        Ok(uploaded)
    }

    pub(crate) fn has_probes(&self) -> bool {
        self.compiled_with.1
    }

    pub(crate) fn note_filled(&mut self) {
        self.stale.clear();
    }

    pub(crate) fn has_cache(&self) -> bool {
        !self.caches.is_empty()
    }

    /// The most cells in a cache that is out of date, and how many such there are.
    pub(super) fn unfilled_cells(&self) -> Option<UVec2> {
        let most = self.stale.iter().map(|id| self.parts[id][0].cells()).max()?;
        Some(UVec2::new(most, self.stale.len() as u32))
    }

    pub(super) fn buffers(&self) -> [(&str, &Buffer); 5] {
        [
            ("sdf_numbers", self.numbers.buffer()),
            ("sdf_materials", self.materials.buffer()),
            ("sdf_cells", self.cells.buffer()),
            ("sdf_cache", self.cache.buffer()),
            ("sdf_unfilled", self.unfilled.buffer()),
        ]
    }
}
