use wgpu::{AdapterInfo, Backend, Features};

/// What answers a ray.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tracer {
    /// The driver's BLAS and TLAS, through wgpu's ray queries.
    RayQuery,
    /// Our own BVHs in storage buffers, walked in WGSL. It runs on any device.
    Compute,
}

impl Tracer {
    /// Ray queries where `features` has them, and otherwise the compute tracer.
    pub fn best_for(features: Features) -> Self {
        if features.contains(Self::RayQuery.features()) { Self::RayQuery } else { Self::Compute }
    }

    /// The faster tracer on this device that can be trusted there: ray queries where it has them, but for two cases.
    /// Lavapipe's are slower than the compute tracer in every measurement. On Metal, wgpu 30 puts no barrier between builds
    /// of acceleration structures (wgpu #9215), and makes a call for each instance in each pass.
    pub fn best_on(features: Features, adapter: &AdapterInfo) -> Self {
        let avoids_queries = adapter.backend == Backend::Metal || antumbra_gpu::adapter_class(adapter) == "lavapipe";
        if avoids_queries { Self::Compute } else { Self::best_for(features) }
    }

    /// What the device must have been asked for. Ray queries also need the adapter's acceleration-structure limits.
    pub fn features(self) -> Features {
        match self {
            Self::RayQuery => Features::EXPERIMENTAL_RAY_QUERY,
            Self::Compute => Features::empty(),
        }
    }

    /// `ray-query` or `compute`.
    pub fn name(self) -> &'static str {
        match self {
            Self::RayQuery => "ray-query",
            Self::Compute => "compute",
        }
    }
}

/// What an [`Accel`](crate::Accel) is made with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// What answers rays.
    pub tracer: Tracer,
    /// How many Moving Instances the dynamic TLAS holds. With ray queries a build costs by capacity, filled or not.
    pub dynamic_capacity: u32,
    /// Whether lavapipe's BLAS are compacted. Turn it off if another thread may submit to the queue during
    /// [`build_static`](crate::Accel::build_static): wgpu 30's compaction and its `submit` take two locks in opposite
    /// orders, and can deadlock.
    pub compaction: bool,
    /// Whether `compaction` applies to other drivers too. wgpu 30 asks for a BLAS's compacted size with no barrier after its
    /// build (wgpu #8825), so a real GPU may answer too early.
    pub compaction_on_any_driver: bool,
    /// Whether the compute tracer's build of the dynamic TLAS is compiled at once, and not when the first mover comes.
    pub precompile: bool,
}

impl Settings {
    /// The dynamic TLAS's capacity, unless another is set.
    pub const DEFAULT_DYNAMIC_CAPACITY: u32 = 10_000;

    /// The default settings for `tracer`.
    pub fn new(tracer: Tracer) -> Self {
        Self {
            tracer,
            dynamic_capacity: Self::DEFAULT_DYNAMIC_CAPACITY,
            compaction: true,
            compaction_on_any_driver: false,
            precompile: true,
        }
    }

    pub(crate) fn compacts_on(&self, adapter: &AdapterInfo) -> bool {
        self.compaction && (self.compaction_on_any_driver || antumbra_gpu::adapter_class(adapter) == "lavapipe")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn adapter(name: &str, backend: Backend) -> AdapterInfo {
        AdapterInfo { name: name.to_owned(), ..AdapterInfo::new(wgpu::DeviceType::Other, backend) }
    }

    #[test]
    fn ray_queries_are_passed_over_on_metal_and_lavapipe() {
        let best = |name, backend| Tracer::best_on(Tracer::RayQuery.features(), &adapter(name, backend));
        assert_eq!([best("Apple M3", Backend::Metal), best("llvmpipe", Backend::Vulkan)], [Tracer::Compute; 2]);
        assert_eq!([best("RTX 4070", Backend::Vulkan), best("RTX 4070", Backend::Dx12)], [Tracer::RayQuery; 2]);
    }

    #[test]
    fn only_lavapipe_compacts_unless_any_driver_is_asked_to() {
        let mut settings = Settings::new(Tracer::RayQuery);
        let [lavapipe, card] = ["llvmpipe", "RTX 4070"].map(|name| adapter(name, Backend::Vulkan));
        assert!(settings.compacts_on(&lavapipe) && !settings.compacts_on(&card));
        settings.compaction_on_any_driver = true;
        assert!(settings.compacts_on(&card));
    }
}
