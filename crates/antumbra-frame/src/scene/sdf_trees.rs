use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use antumbra_data::{Sdf, SdfId, Store};
use antumbra_gpu::{GpuError, GrowingBuffer};
use antumbra_sdf::{Program, Pruning, StepCache, Techniques};
use glam::{UVec2, Vec4};
use wgpu::{Buffer, BufferUsages, Device, Queue};

use super::sdf_code::{SdfCode, UNIFORM_ROWS};
use super::sdf_compiler::{Compiled, SdfCompiler};
use super::sdf_object::GpuSdfObject;
use crate::recording::Pipelines;
use crate::{Options, Renderer};

/// The SDF trees, which are compiled again when one is edited or a technique is switched.
#[derive(Debug)]
pub(crate) struct SdfTrees {
    device: Device,
    queue: Queue,
    compiler: SdfCompiler,
    /// The techniques of the code in use, and whether it has probes.
    compiled_with: (Techniques, bool),
    pub(super) code: Option<SdfCode>,
    /// What is to be compiled in the background, the best first.
    wanted: Vec<SdfCode>,
    /// Each tree's parts, as objects that have yet to be placed.
    pub(super) parts: HashMap<SdfId, Vec<GpuSdfObject>>,
    /// What is in `cells`: the CPU's grids, or the GPU's. Of those, some have yet to be filled.
    grids: Vec<Arc<[u32]>>,
    prunings: Vec<Pruning>,
    unpruned: Vec<Pruning>,
    /// Whether the shaders look for step caches. With `StepCache::Auto`, only new code changes that, so that no number does.
    uses_caches: bool,
    /// The first cell of each tree's step cache. Only a tree's bounded part has one.
    caches: HashMap<SdfId, u32>,
    /// The trees whose caches are out of date. Their parts are in `unfilled`.
    stale: HashSet<SdfId>,
    /// The trees with caches that the last frame edited, and those of them that the frame before it did too.
    just_edited: HashSet<SdfId>,
    restless: HashSet<SdfId>,
    numbers: GrowingBuffer,
    /// Whether `numbers` has the size of the uniform buffer that the code declares.
    is_uniform: bool,
    materials: GrowingBuffer,
    cells: GrowingBuffer,
    cache: GrowingBuffer,
    unfilled: GrowingBuffer,
}

impl SdfTrees {
    pub(super) fn new(device: &Device, queue: &Queue, compiler: SdfCompiler) -> Self {
        let labels = ["SDF numbers", "SDF materials", "pruned SDF cells", "the SDF step cache", "unfilled SDF parts"];
        let [numbers, materials, cells, cache, unfilled] =
            labels.map(|label| GrowingBuffer::new(device, queue, label, BufferUsages::STORAGE));
        let (code, wanted, parts, grids, prunings, unpruned) = Default::default();
        let (caches, stale, just_edited, restless) = Default::default();
        Self {
            device: device.clone(),
            queue: queue.clone(),
            compiler,
            compiled_with: (Techniques::default(), false),
            code,
            wanted,
            parts,
            grids,
            prunings,
            unpruned,
            uses_caches: false,
            caches,
            stale,
            just_edited,
            restless,
            numbers,
            is_uniform: false,
            materials,
            cells,
            cache,
            unfilled,
        }
    }

    /// Compiles the trees if they or the techniques have changed, or their own code has become ready, or one has come to rest. It
    /// changes nothing that is drawn.
    pub(super) fn stage(
        &mut self,
        sdfs: &Store<Sdf>,
        earlier: &Store<Sdf>,
        options: &Options,
        pipelines: &Pipelines,
    ) -> Result<Option<Compiled>, GpuError> {
        let asked = (self.compiler.resolve(options.sdf), options.view.is_of_marches());
        let is_ready = |code: &SdfCode| self.code.as_ref() == Some(code) || pipelines.has_all_for(code);
        let can_improve = self.wanted.first().is_some_and(|best| self.code.as_ref() != Some(best) && is_ready(best));
        let is_settled = !can_improve && self.restless.is_empty();
        if asked == self.compiled_with && sdfs.changes_since(earlier).next().is_none() && is_settled {
            self.just_edited.clear();
            return Ok(None);
        }
        let compiled = self.compiler.compile(sdfs, asked, is_ready);
        let (what, lines) = ("lines of SDF shader code", compiled.program.wgsl().lines().count());
        // Trees past the limit are data, so only custom shapes can come to this.
        GpuError::check_limit(what, lines as u64, 2 * Renderer::MAX_SDF_LINES as u64)?;
        let highest = sdfs.iter().flat_map(|(_, sdf)| sdf.materials()).map(|id| id.index() as u64).max();
        GpuError::check_limit("the index of an SDF's material", highest.unwrap_or(0), u16::MAX.into())?;
        // An instruction names a row by an f32.
        GpuError::check_limit("rows of numbers in all SDFs", compiled.program.numbers().len() as u64, 1 << 24)?;
        Ok(Some(compiled))
    }

    pub(super) fn update(
        &mut self,
        Compiled { program, code, asked, wanted }: Compiled,
        sdfs: &Store<Sdf>,
        earlier: &Store<Sdf>,
    ) -> Result<u64, GpuError> {
        let (is_switched, is_uniform) = (std::mem::replace(&mut self.compiled_with, asked) != asked, code.is_uniform);
        self.wanted = wanted;
        if !std::mem::replace(&mut self.is_uniform, is_uniform) && is_uniform {
            self.numbers = GrowingBuffer::new(
                &self.device,
                &self.queue,
                "SDF numbers",
                BufferUsages::STORAGE | BufferUsages::UNIFORM,
            );
            self.numbers.reserve((UNIFORM_ROWS * size_of::<Vec4>()) as u64)?;
        }
        if is_switched || asked.0.step_cache != StepCache::Auto || self.code.as_ref() != Some(&code) {
            self.uses_caches = program.parts().iter().any(|part| part.cache.is_some());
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
            self.parts.entry(id).or_default().push(GpuSdfObject::of(part, first_material, self.uses_caches));
        }
        let is_edited = |id| earlier.get(id).zip(sdfs.get(id)).is_none_or(|(old, new)| !std::ptr::eq(old, new));
        let edited: HashSet<_> = self.caches.keys().copied().filter(|id| is_edited(*id)).collect();
        let restless = &edited & &std::mem::replace(&mut self.just_edited, edited.clone());
        let were_restless = std::mem::replace(&mut self.restless, restless);
        let is_outdated = |id| is_switched || is_edited(id) || were_restless.contains(&id);
        let uploaded = self.update_caches(is_outdated)? + self.upload_grids(&program)?;
        Ok(uploaded + self.numbers.write(0, program.numbers())? + self.materials.write(0, &materials)?)
    }

    /// A tree that every frame edits keeps its cache's room, and goes without it: a fill may cost more than one frame saves.
    fn update_caches(&mut self, is_outdated: impl Fn(SdfId) -> bool) -> Result<u64, GpuError> {
        let cached = || self.parts.iter().map(|(id, parts)| (*id, &parts[0])).filter(|(_, part)| part.cells() > 0);
        let is_stale = |id, part: &GpuSdfObject| {
            is_outdated(id) || self.stale.contains(&id) || self.caches.get(&id) != Some(&part.first_cell)
        };
        // The number of caches decides how fine each is.
        let is_regridded = cached().count() != self.caches.len();
        let at_rest = cached().filter(|(id, _)| !self.restless.contains(id));
        let (stale, unfilled): (_, Vec<GpuSdfObject>) =
            at_rest.filter(|(id, part)| is_regridded || is_stale(*id, part)).unzip();
        self.cache
            .reserve(cached().map(|(_, part)| 4 * u64::from(part.first_cell + part.cells())).max().unwrap_or(0))?;
        (self.caches, self.stale) = (cached().map(|(id, part)| (id, part.first_cell)).collect(), stale);
        for (_, parts) in self.parts.iter_mut().filter(|(id, _)| self.restless.contains(id)) {
            parts[0].cell = 0.0;
        }
        self.unfilled.write(0, &unfilled)
    }

    fn upload_grids(&mut self, program: &Program) -> Result<u64, GpuError> {
        self.cells.reserve(4 * program.cell_words() as u64)?;
        let is_unfilled = |pruning: &&Pruning| !self.prunings.contains(pruning) || self.unpruned.contains(pruning);
        self.unpruned = program.prunings().iter().filter(is_unfilled).cloned().collect();
        self.prunings = program.prunings().to_vec();
        let grids = program.cells();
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
        self.unpruned.clear();
    }

    /// With live edits it does not depend on the trees, so that an edit changes no switch.
    pub(crate) fn has_cache(&self) -> bool {
        self.uses_caches || self.compiler.is_live() && self.compiled_with.0.step_cache != StepCache::Off
    }

    pub(crate) fn unpruned(&self) -> &[Pruning] {
        &self.unpruned
    }

    pub(crate) fn wanted(&self) -> &[SdfCode] {
        &self.wanted
    }

    /// Whether the trees' own code has yet to take over.
    pub(crate) fn is_provisional(&self) -> bool {
        self.wanted.first().is_some_and(|best| self.code.as_ref() != Some(best))
    }

    /// The most cells in a cache that is out of date, and how many such there are.
    pub(crate) fn unfilled_cells(&self) -> Option<UVec2> {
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
