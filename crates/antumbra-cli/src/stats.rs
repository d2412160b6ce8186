//! What `--stats` writes.

use std::path::{Path, PathBuf};

use antumbra_frame::{FrameStats, SdfSteps, Tracer};
use antumbra_golden::write_atomically;
use clap::Args;
use serde::Serialize;

use crate::Result;
use crate::output::check_writable;
use crate::shot::{Measured, Shot};

#[derive(Args)]
#[command(next_help_heading = "Measurements")]
pub(crate) struct RecordOptions {
    /// Write counters and times as JSON, one line for each scene
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    /// Write the GPU's passes as a trace that Perfetto opens
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

impl RecordOptions {
    pub(crate) fn is_wanted(&self) -> bool {
        self.stats.is_some() || self.trace.is_some()
    }

    pub(crate) fn has_trace(&self) -> bool {
        self.trace.is_some()
    }

    pub(crate) fn check_writable(&self) -> Result<()> {
        self.stats.iter().chain(&self.trace).try_for_each(|path| check_writable(path))
    }

    pub(crate) fn write(&self, records: &[Record], traced: &[Measured]) -> Result<()> {
        let write = |path: &Path, text: String| write_atomically(path, text.as_bytes());
        if let Some(path) = &self.stats {
            let lines = records.iter().map(|record| Ok(serde_json::to_string(record)? + "\n"));
            write(path, lines.collect::<Result<_>>()?)?;
        }
        if let Some(path) = &self.trace {
            write(path, antumbra_timing::chrome_trace(traced.iter().filter_map(|frame| frame.gpu.as_ref())))?;
        }
        Ok(())
    }
}

/// Milliseconds by stage, in the order in which they run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stages(pub(crate) Vec<(&'static str, f64)>);

impl Serialize for Stages {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|&(stage, ms)| (stage, (ms * 1e6).round() / 1e6)))
    }
}

impl Stages {
    pub(crate) fn cpu(frame: &Measured) -> Self {
        let stages = frame.stats.cpu_ms.iter().copied();
        Self(stages.clone().chain([("frame", stages.map(|(_, ms)| ms).sum())]).collect())
    }

    pub(crate) fn gpu(frame: &Measured) -> Self {
        let Some(times) = &frame.gpu else { return Self::default() };
        let names = distinct(times.spans.iter().map(|span| span.name));
        let stages = names.into_iter().filter_map(|name| Some((name, times.milliseconds(name)?)));
        Self(stages.chain([("frame", times.total())]).collect())
    }

    pub(crate) fn get(&self, stage: &str) -> Option<f64> {
        self.0.iter().find(|it| it.0 == stage).map(|it| it.1)
    }

    /// Each stage's quantile over the frames. It counts as 0 in a frame where it did not run.
    fn quantile(frames: &[Measured], of: fn(&Measured) -> Self, share: f64) -> Self {
        let frames: Vec<_> = frames.iter().map(of).collect();
        let names = distinct(frames.iter().flat_map(|frame| frame.0.iter().map(|it| it.0)));
        let of_stage = |name| quantile(frames.iter().map(|frame| frame.get(name).unwrap_or(0.0)), share);
        Self(names.into_iter().map(|name| (name, of_stage(name))).collect())
    }
}

fn distinct(names: impl Iterator<Item = &'static str>) -> Vec<&'static str> {
    let mut seen = std::collections::HashSet::new();
    names.filter(|name| seen.insert(*name)).collect()
}

/// The least of `values` that at least `share` of them do not exceed, or 0 if there are none.
pub(crate) fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(((values.len() as f64 * share).ceil() as usize).saturating_sub(1)).copied().unwrap_or(0.0)
}

/// The medians over some frames of one scene. Scripts rely on these names.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Record {
    pub(crate) scene: String,
    pub(crate) adapter: String,
    pub(crate) adapter_class: String,
    pub(crate) driver: String,
    pub(crate) backend: String,
    pub(crate) tracer: &'static str,
    pub(crate) visibility: &'static str,
    pub(crate) size: [u32; 2],
    pub(crate) samples: u32,
    pub(crate) frames: usize,
    pub(crate) static_instances: u64,
    pub(crate) moving_instances: u64,
    pub(crate) moving_instances_left_out: u64,
    pub(crate) instance_writes: u64,
    pub(crate) static_builds: u64,
    pub(crate) dynamic_builds: u64,
    pub(crate) sdf_steps: u64,
    pub(crate) sdf_cached_steps: u64,
    pub(crate) sdf_marches_out_of_steps: u64,
    pub(crate) uploaded_bytes: u64,
    pub(crate) allocations: u64,
    pub(crate) gpu_memory_bytes: u64,
    pub(crate) gpu_memory_is_estimate: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) path_samples: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) paths_per_second: Option<f64>,
    /// The time to read the file and build its world.
    pub(crate) load_ms: f64,
    pub(crate) cpu_ms: Stages,
    pub(crate) cpu_ms_p95: Stages,
    pub(crate) cpu_ms_max: Stages,
    pub(crate) gpu_ms: Stages,
    pub(crate) gpu_ms_p95: Stages,
}

impl Record {
    pub(crate) fn of(scene: String, load_ms: f64, shot: &Shot, frames: &[Measured]) -> Self {
        let adapter = shot.gpu.device.adapter_info();
        let median = |of: fn(&FrameStats) -> u64| quantile(frames.iter().map(|it| of(&it.stats) as f64), 0.5) as u64;
        let steps = |of: fn(&SdfSteps) -> u64| quantile(frames.iter().map(|it| of(&it.sdf_steps) as f64), 0.5) as u64;
        Self {
            scene,
            adapter_class: antumbra_gpu::adapter_class(&adapter),
            adapter: adapter.name,
            driver: adapter.driver_info,
            backend: adapter.backend.to_string(),
            tracer: shot.renderer.tracer().name(),
            visibility: if shot.traces_paths() || shot.is_realtime() || median(|it| it.is_traced.into()) > 0 {
                "traced"
            } else {
                "raster"
            },
            size: [shot.target.width(), shot.target.height()],
            samples: shot.options.samples.count(),
            frames: frames.len(),
            static_instances: median(|it| it.static_instances.into()),
            moving_instances: median(|it| it.moving_instances.into()),
            moving_instances_left_out: median(|it| it.moving_instances_left_out.into()),
            instance_writes: median(|it| it.instance_writes.into()),
            static_builds: median(|it| it.static_builds.into()),
            dynamic_builds: median(|it| it.dynamic_builds.into()),
            sdf_steps: steps(|it| it.evaluated),
            sdf_cached_steps: steps(|it| it.cached),
            sdf_marches_out_of_steps: steps(|it| it.exhausted),
            uploaded_bytes: median(|it| it.uploaded_bytes),
            allocations: quantile(frames.iter().map(|it| it.allocations as f64), 0.5) as u64,
            gpu_memory_bytes: median(|it| it.gpu_memory_bytes),
            gpu_memory_is_estimate: shot.renderer.tracer() == Tracer::RayQuery,
            path_samples: shot.traces_paths().then(|| median(|it| it.path_samples.into())),
            paths_per_second: Some(quantile(frames.iter().filter_map(|it| it.paths_per_second), 0.5))
                .filter(|&it| it > 0.0),
            load_ms,
            cpu_ms: Stages::quantile(frames, Stages::cpu, 0.5),
            cpu_ms_p95: Stages::quantile(frames, Stages::cpu, 0.95),
            cpu_ms_max: Stages::quantile(frames, Stages::cpu, 1.0),
            gpu_ms: Stages::quantile(frames, Stages::gpu, 0.5),
            gpu_ms_p95: Stages::quantile(frames, Stages::gpu, 0.95),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quantile_is_the_nearest_rank() {
        let of = |count: u32, share| quantile((1..=count).rev().map(f64::from), share);
        assert_eq!([of(1, 0.5), of(5, 0.5), of(20, 0.95), of(100, 0.95), of(10, 0.95)], [1.0, 3.0, 19.0, 95.0, 10.0]);
    }
}
