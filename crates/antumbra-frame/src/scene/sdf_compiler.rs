//! Chooses the form that the SDF trees take, and compiles them to it.

use antumbra_data::{Sdf, Store};
use antumbra_sdf::{Compiler, Program, Techniques};
use wgpu::Device;

use super::SdfCode;
use super::sdf_code::Driver;
use crate::hardware::Hardware;
use crate::{Renderer, SdfForm, Settings};

/// A live edit's first frames are worth about so many samples: a second of a window.
const LIVE_SAMPLES: u64 = 1 << 20;

#[derive(Debug)]
pub(super) struct SdfCompiler {
    compiler: Compiler,
    form: SdfForm,
    hardware: Hardware,
    driver: Driver,
}

/// The trees, ready to be uploaded.
pub(crate) struct Compiled {
    pub(super) program: Program,
    pub(super) code: SdfCode,
    /// The techniques, and whether it has probes.
    pub(super) asked: (Techniques, bool),
    /// For live edits: the trees' own code, and the interpreter that runs any.
    pub(super) wanted: Vec<SdfCode>,
}

impl SdfCompiler {
    pub(super) fn new(device: &Device, hardware: Hardware, settings: &Settings) -> Self {
        let (mut compiler, limits) = (Compiler::default(), device.limits());
        compiler.prunes_on_gpu = settings.prunes_sdfs_on_gpu.unwrap_or(!hardware.is_software());
        compiler.prunes_coarsely =
            matches!(settings.sdf_form, SdfForm::Soonest { samples } if hardware.prunes_coarsely(samples));
        // On lavapipe a pruned chain of this length marches about as fast as its code, which is slow to compile.
        compiler.longest_chain = (hardware.is_software() && settings.sdf_form != SdfForm::Code).then_some(16);
        // Half of a binding leaves room for the grids' own cells.
        let bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) / 2;
        compiler.grid_words = Some((bytes.min(1 << 30) / 4) as usize).filter(|_| compiler.prunes_on_gpu);
        // Lavapipe branches around each load from a storage buffer, and before LLVM 17 it compiles in time that grows far
        // faster than the branches: over eight minutes for `optics-bench`, against eight seconds with a uniform buffer. Mesa
        // 26 has no such trouble, and crashes on the uniform buffer.
        let driver = device.adapter_info().driver_info;
        let wants_a_uniform = ["(LLVM 15.", "(LLVM 16."].iter().any(|old| driver.contains(old));
        let driver =
            Driver { wants_a_uniform, compiles_slowly: hardware.is_software(), prunes: compiler.prunes_on_gpu };
        Self { compiler, form: settings.sdf_form, hardware, driver }
    }

    pub(super) fn is_live(&self) -> bool {
        self.form == SdfForm::Live
    }

    /// `is_ready` says whether some code could be drawn with, and nothing be compiled.
    pub(super) fn compile(
        &mut self,
        sdfs: &Store<Sdf>,
        asked: (Techniques, bool),
        is_ready: impl Fn(&SdfCode) -> bool,
    ) -> Compiled {
        let trees = || sdfs.iter().map(|(_, sdf)| sdf.tree());
        let lines_for = |samples| self.hardware.sdf_lines_worth_compiling(samples).min(Renderer::MAX_SDF_LINES / 2);
        let mut wanted = Vec::new();
        let (most_lines, is_universal) = match self.form {
            SdfForm::Code => (Renderer::MAX_SDF_LINES, false),
            SdfForm::Data => (0, false),
            SdfForm::Soonest { samples } => (lines_for(samples), false),
            SdfForm::Live => {
                // Lavapipe compiles a pipeline as it first runs it, so there no thread can hide a long wait.
                let own = lines_for(if self.hardware.is_software() { LIVE_SAMPLES } else { u64::MAX });
                let forms = [(own, false), (0, true)];
                wanted.extend(forms.map(|(most_lines, is_universal)| {
                    // One that leaves the grids to the GPU spends no time on them.
                    let mut trial = Compiler::default();
                    ((trial.techniques, trial.probes), trial.longest_chain) = (asked, self.compiler.longest_chain);
                    (trial.most_lines, trial.is_universal, trial.prunes_on_gpu) =
                        (Some(most_lines), is_universal, true);
                    SdfCode::of(&trial.compile(trees()), self.driver)
                }));
                let ready = forms.into_iter().zip(&wanted).find(|(_, code)| is_ready(code));
                ready.map_or((lines_for(LIVE_SAMPLES), false), |(form, _)| form)
            }
        };
        (self.compiler.techniques, self.compiler.probes) = asked;
        (self.compiler.most_lines, self.compiler.is_universal) = (Some(most_lines), is_universal);
        let program = self.compiler.compile(trees());
        Compiled { code: SdfCode::of(&program, self.driver), program, asked, wanted }
    }
}
