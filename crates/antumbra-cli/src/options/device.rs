//! Which adapter and tracer draw, and how far a file is trusted.

use antumbra_frame::Tracer;
use antumbra_gpu::Gpu;
use antumbra_import::Importer;
use clap::Args;

use super::choices::TracerChoice;
use crate::Result;

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Device")]
pub(crate) struct DeviceOptions {
    /// Part of an adapter's name, or its class, such as `lavapipe` [default: the best]
    #[arg(long, value_name = "NAME")]
    pub(crate) adapter: Option<String>,
    /// What answers rays [default: auto, which takes ray queries on ray-tracing hardware, but for Metal]
    #[arg(long)]
    pub(crate) tracer: Option<TracerChoice>,
    #[command(flatten)]
    pub(crate) trust: TrustOptions,
}

#[derive(Args, Clone, Copy, Debug, Default)]
pub(crate) struct TrustOptions {
    /// Let a model name files outside its own folder
    #[arg(long, help_heading = "Options")]
    allow_outside_files: bool,
    /// Let a scene file run its own shader code
    #[arg(long, help_heading = "Options")]
    allow_wgsl: bool,
}

impl DeviceOptions {
    pub(crate) fn open(&self) -> Result<Gpu> {
        Ok(Gpu::open(self.adapter.as_deref())?)
    }

    pub(crate) fn tracer_on(&self, gpu: &Gpu) -> Tracer {
        match self.tracer {
            None | Some(TracerChoice::Auto) => Tracer::best_on(gpu.device.features(), &gpu.device.adapter_info()),
            Some(TracerChoice::RayQuery) => Tracer::RayQuery,
            Some(TracerChoice::Compute) => Tracer::Compute,
        }
    }

    /// The same with ray queries, if the user left the choice open and it passed them over on lavapipe. Goldens and baselines
    /// may have been made with them.
    pub(crate) fn querying_instead(&self, gpu: &Gpu) -> Option<Self> {
        let is_open = matches!(self.tracer, None | Some(TracerChoice::Auto));
        let is_lavapipe = antumbra_gpu::adapter_class(&gpu.device.adapter_info()) == "lavapipe";
        (is_open && is_lavapipe && Tracer::best_for(gpu.device.features()) == Tracer::RayQuery)
            .then(|| Self { tracer: Some(TracerChoice::RayQuery), ..self.clone() })
    }

    pub(super) fn over(self, base: &Self) -> Self {
        let trust = TrustOptions {
            allow_outside_files: self.trust.allow_outside_files || base.trust.allow_outside_files,
            allow_wgsl: self.trust.allow_wgsl || base.trust.allow_wgsl,
        };
        Self { adapter: self.adapter.or(base.adapter.clone()), tracer: self.tracer.or(base.tracer), trust }
    }
}

impl TrustOptions {
    pub(crate) fn importer(self) -> Importer {
        let mut importer = Importer::default();
        (importer.outside_files, importer.custom_wgsl) = (self.allow_outside_files, self.allow_wgsl);
        importer
    }
}
