use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::{Arc, LazyLock};

use antumbra_sdf::Program;

/// The 64 KiB that every adapter allows a uniform buffer.
pub(super) const UNIFORM_ROWS: usize = 4096;

/// The compiled trees' WGSL, and that of what prunes them. It is part of a pipeline's key, so its hash is worked out once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SdfCode {
    hashed: Arc<(u64, String, Option<String>)>,
    pub(crate) is_custom: bool,
    pub(super) is_uniform: bool,
}

/// What the text is fitted to.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Driver {
    pub(crate) wants_a_uniform: bool,
    pub(crate) compiles_slowly: bool,
    pub(crate) prunes: bool,
}

impl SdfCode {
    pub(crate) fn of(program: &Program, Driver { wants_a_uniform, compiles_slowly, prunes }: Driver) -> Self {
        static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        const CELLS: &str = "@group(0) @binding(14) var<storage> sdf_cells: array<u32>;\n";
        const PRUNED: &str = "@group(0) @binding(14) var<storage, read_write> sdf_cells: array<u32>;\n\
                              @group(0) @binding(21) var<storage, read_write> sdf_taken: array<atomic<u32>, 8>;\n";
        let is_uniform = wants_a_uniform && program.numbers().len() <= UNIFORM_ROWS;
        let is_slow = compiles_slowly && program.wgsl().contains("fn sdf_data_");
        let speed = format!("const SDF_COMPILES_SLOWLY: bool = {is_slow};\n");
        let numbers = match is_uniform {
            true => format!("@group(0) @binding(10) var<uniform> sdf_numbers: array<vec4f, {UNIFORM_ROWS}>;\n"),
            false => "@group(0) @binding(10) var<storage> sdf_numbers: array<vec4f>;\n".to_owned(),
        };
        let text = [&*numbers, &speed, if program.reads_cells() { CELLS } else { "" }, program.wgsl()].concat();
        let pruner = program.pruner_wgsl().filter(|_| prunes).map(|pruner| [&*numbers, PRUNED, pruner].concat());
        Self {
            hashed: Arc::new((HASHER.hash_one(&text), text, pruner)),
            is_custom: program.has_custom_code(),
            is_uniform,
        }
    }

    pub(crate) fn wgsl(&self) -> &str {
        &self.hashed.1
    }

    pub(crate) fn pruner(&self) -> Option<&str> {
        self.hashed.2.as_deref()
    }
}

impl Hash for SdfCode {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hashed.0.hash(state);
    }
}
