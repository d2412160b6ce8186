use antumbra_accel::Tracer;

/// What a [`Renderer`](crate::Renderer) is made with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// What answers rays. `None` takes ray queries where the device has them, except on Metal.
    pub tracer: Option<Tracer>,
    /// How many Moving Instances cast shadows. Past it, the lowest slots do.
    pub dynamic_capacity: u32,
    /// Whether lavapipe's BLAS are compacted. Turn it off if another thread may submit to the queue while a frame is
    /// taken in; [`antumbra_accel::Settings::compaction`] says why.
    pub compaction: bool,
    /// Whether `compaction` applies to other drivers too; [`antumbra_accel::Settings::compaction_on_any_driver`] gives the risk.
    pub compaction_on_any_driver: bool,
    /// The most samples or paths in one dispatch. A larger picture is drawn in bands, which [`render`](crate::Renderer::render)
    /// submits one by one, so that a slow GPU meets no watchdog. It changes no pixel. `None` goes by the kind of adapter.
    pub dispatch_limit: Option<std::num::NonZeroU32>,
    /// Whether passes are [timed](crate::Renderer::finished_times), where the device can.
    pub timing: bool,
    /// Whether the shadow and traced-visibility passes are also compiled ahead for either TLAS being empty or not, so that
    /// the first Moving Instance to come, or the last to go, causes no hitch. Turn it off for a single picture.
    pub precompile: bool,
    /// Whether SDF trees become code or data.
    pub sdf_form: SdfForm,
    /// Whether large trees are pruned on the GPU, or on the CPU. `None` takes the GPU, unless that is a CPU too.
    pub prunes_sdfs_on_gpu: Option<bool>,
}

/// How SDF trees reach the GPU. Code marches faster. Data, which an interpreter runs, is compiled far sooner. Both have one
/// surface, and a chain of over 128 parts is always data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SdfForm {
    /// As code, up to [`MAX_SDF_LINES`](crate::Renderer::MAX_SDF_LINES).
    Code,
    /// As data.
    Data,
    /// As whichever is expected to finish sooner on this kind of adapter. No timer has a say.
    Soonest {
        /// How many will be drawn in all: pixels, times samples or paths, times frames.
        samples: u64,
    },
    /// An edit to a tree's structure shows at once, as data, while its code is compiled on another thread.
    Live,
}

impl Default for Settings {
    fn default() -> Self {
        let dynamic_capacity = antumbra_accel::Settings::DEFAULT_DYNAMIC_CAPACITY;
        Self {
            tracer: None,
            dynamic_capacity,
            compaction: true,
            compaction_on_any_driver: false,
            dispatch_limit: None,
            timing: false,
            precompile: true,
            sdf_form: SdfForm::Code,
            prunes_sdfs_on_gpu: None,
        }
    }
}
