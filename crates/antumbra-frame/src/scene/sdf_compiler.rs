//! Chooses the form that the SDF trees take, and compiles them to it.

use antumbra_data::{Sdf, Store};
use antumbra_sdf::{Compiler, Program, StepCache, Techniques};
use wgpu::Device;

use super::SdfCode;
use super::sdf_code::Driver;
use crate::hardware::Hardware;
use crate::{Renderer, SdfForm, Settings};

/// A live edit's first frames are worth about so many samples: a second of a window.
const LIVE_SAMPLES: u64 = 1 << 20;
/// The samples on which a GPU's step cache saves more time than its shader takes to compile.
const SAMPLES_WORTH_A_CACHE: u64 = 1 << 31;

#[derive(Debug)]
pub(super) struct SdfCompiler {
    compiler: Compiler,
    form: SdfForm,
    hardware: Hardware,
    driver: Driver,
    /// What the last [`Compiled`] wanted.
    wanted: Vec<SdfCode>,
}

#[derive(Clone, Copy)]
enum Form {
    /// The trees that do not fit are data.
    Code { most_lines: usize },
    /// All are data, for the interpreter that runs any tree.
    Universal,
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
        Self { compiler, form: settings.sdf_form, hardware, driver, wanted: Vec::new() }
    }

    pub(super) fn is_live(&self) -> bool {
        self.form == SdfForm::Live
    }

    /// With [`StepCache::Auto`] turned off where it would not pay.
    pub(super) fn resolve(&self, mut techniques: Techniques) -> Techniques {
        if techniques.step_cache == StepCache::Auto {
            techniques.step_cache = usual_cache(self.form, self.hardware.is_software());
        }
        techniques
    }

    /// `is_ready` says whether some code could be drawn with, and nothing be compiled.
    pub(super) fn compile(
        &mut self,
        sdfs: &Store<Sdf>,
        asked: (Techniques, bool),
        is_ready: impl Fn(&SdfCode) -> bool,
    ) -> Compiled {
        (self.compiler.techniques, self.compiler.probes) = asked;
        let (program, code) = match self.form {
            SdfForm::Code => self.compile_as(sdfs, Form::Code { most_lines: Renderer::MAX_SDF_LINES }),
            SdfForm::Data => self.compile_as(sdfs, Form::Code { most_lines: 0 }),
            SdfForm::Soonest { samples } => self.compile_as(sdfs, self.soonest(samples)),
            SdfForm::Live => self.compile_live(sdfs, is_ready),
        };
        Compiled { program, code, asked, wanted: self.wanted.clone() }
    }

    fn compile_live(&mut self, sdfs: &Store<Sdf>, is_ready: impl Fn(&SdfCode) -> bool) -> (Program, SdfCode) {
        // Lavapipe compiles a pipeline as it first runs it, so there no thread can hide a long wait.
        let forms = [self.soonest(if self.hardware.is_software() { LIVE_SAMPLES } else { u64::MAX }), Form::Universal];
        // Most edits change only numbers, and leave the trees' own code as it is.
        if self.wanted.first().is_some_and(&is_ready) {
            let (program, code) = self.compile_as(sdfs, forms[0]);
            if code == self.wanted[0] {
                return (program, code);
            }
        }
        let trial = |form: Form| {
            // One that leaves the grids to the GPU spends no time on them.
            let (mut trial, Compiler { techniques, probes, longest_chain, .. }) = (Compiler::default(), &self.compiler);
            (trial.techniques, trial.probes, trial.longest_chain) = (*techniques, *probes, *longest_chain);
            trial.prunes_on_gpu = true;
            SdfCode::of(&form.compile(&mut trial, sdfs), self.driver)
        };
        self.wanted = forms.map(trial).into();
        let ready = forms.into_iter().zip(&self.wanted).find(|(_, code)| is_ready(code));
        self.compile_as(sdfs, ready.map_or(self.soonest(LIVE_SAMPLES), |(form, _)| form))
    }

    fn compile_as(&mut self, sdfs: &Store<Sdf>, form: Form) -> (Program, SdfCode) {
        let program = form.compile(&mut self.compiler, sdfs);
        let code = SdfCode::of(&program, self.driver);
        (program, code)
    }

    fn soonest(&self, samples: u64) -> Form {
        Form::Code { most_lines: self.hardware.sdf_lines_worth_compiling(samples).min(Renderer::MAX_SDF_LINES / 2) }
    }
}

impl Form {
    fn compile(self, compiler: &mut Compiler, sdfs: &Store<Sdf>) -> Program {
        (compiler.most_lines, compiler.is_universal) = match self {
            Self::Code { most_lines } => (Some(most_lines), false),
            Self::Universal => (Some(0), true),
        };
        compiler.compile(sdfs.iter().map(|(_, sdf)| sdf.tree()))
    }
}

/// A cache needs one more shader. That is seconds on a CPU, and a longer wait after each live edit.
fn usual_cache(form: SdfForm, is_software: bool) -> StepCache {
    match form {
        _ if is_software => StepCache::Off,
        SdfForm::Live | SdfForm::Soonest { samples: ..SAMPLES_WORTH_A_CACHE } => StepCache::Off,
        _ => StepCache::Auto,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_gpu_with_many_frames_to_draw_gets_a_step_cache_unasked() {
        let (picture, film) = (SdfForm::Soonest { samples: 1 << 23 }, SdfForm::Soonest { samples: 1 << 33 });
        let cached = |is_software| {
            [SdfForm::Code, film, picture, SdfForm::Live].map(|it| usual_cache(it, is_software) == StepCache::Auto)
        };
        assert_eq!([cached(false), cached(true)], [[true, true, false, false], [false; 4]]);
    }
}
