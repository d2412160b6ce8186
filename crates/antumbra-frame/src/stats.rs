use std::time::Instant;

/// What one frame held, and what it cost the CPU.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameStats {
    /// Instances in the static TLAS.
    pub static_instances: u32,
    /// Moving Instances, including those left out.
    pub moving_instances: u32,
    /// Moving Instances that are drawn but cast no shadow, because the dynamic TLAS is full.
    pub moving_instances_left_out: u32,
    /// Records written to the instance buffer.
    pub instance_writes: u32,
    /// Builds of the static TLAS: 0 or 1.
    pub static_builds: u32,
    /// Builds of the dynamic TLAS: 0 or 1.
    pub dynamic_builds: u32,
    /// Whether a BLAS still waits for compaction, which will build the static TLAS once more.
    pub is_compacting: bool,
    /// Whether the triangles behind the samples were found by rays.
    pub is_traced: bool,
    /// With path lighting, how many paths each pixel of the picture is the mean of.
    pub path_samples: u32,
    /// With [`SdfForm::Live`](crate::SdfForm::Live), whether SDFs were run as data until their code is ready.
    pub is_sdf_provisional: bool,
    /// Whether pipelines are being compiled in the background.
    pub is_compiling: bool,
    /// Pipelines that the frame had to wait for.
    pub compiled_pipelines: u32,
    /// Bytes sent to the GPU, a TLAS's instance records among them.
    pub uploaded_bytes: u64,
    /// Bytes of buffers and textures, without the target. With ray queries it includes an estimate for the driver's
    /// structures.
    pub gpu_memory_bytes: u64,
    /// Milliseconds in each stage that ran, in order: `upload`, `blas`, `static_tlas`, `dynamic_tlas`, `markers` (the
    /// timer's own cost), `record` and `submit`.
    pub cpu_ms: Vec<(&'static str, f64)>,
}

/// What one frame's marches did, those of the eye and of shadows together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SdfSteps {
    /// Steps that evaluated a tree.
    pub evaluated: u64,
    /// Steps that were taken from the step cache instead.
    pub cached: u64,
    /// Marches that ran out of steps.
    pub exhausted: u64,
}

/// Times stages that follow each other.
pub(crate) struct Stopwatch {
    last: Instant,
    pub(crate) laps: Vec<(&'static str, f64)>,
}

impl Stopwatch {
    pub(crate) fn start() -> Self {
        Self { last: Instant::now(), laps: Vec::with_capacity(9) }
    }

    /// Ends a stage, or a further part of one, and starts the next.
    pub(crate) fn lap(&mut self, stage: &'static str) {
        let start = std::mem::replace(&mut self.last, Instant::now());
        let ms = (self.last - start).as_secs_f64() * 1e3;
        match self.laps.iter_mut().find(|(name, _)| *name == stage) {
            Some((_, so_far)) => *so_far += ms,
            None => self.laps.push((stage, ms)),
        }
    }
}
