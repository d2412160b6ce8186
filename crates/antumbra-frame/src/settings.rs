use antumbra_accel::Tracer;

/// What a [`Renderer`](crate::Renderer) is made with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// What answers rays. `None` takes ray queries where the device has them, but for Metal.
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
    /// Whether the shadow pass is also compiled ahead for the first and the last Moving Instance and static instance, so
    /// that their coming and going causes no hitch. Turn it off for a single picture.
    pub precompile: bool,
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
        }
    }
}
