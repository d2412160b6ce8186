//! `<folder>/<adapter>/<scene>.json`: what a scene cost, and what it may cost. docs/goldens.md is the manual.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::stats::Record;

const VERSION: u64 = 1;

#[derive(Debug, Serialize, Deserialize)]
struct Baseline {
    version: u64,
    runs: Vec<Run>,
}

/// A scene's costs with one backend, tracer, size and number of samples.
#[derive(Debug, Serialize, Deserialize)]
struct Run {
    adapter: String,
    driver: String,
    backend: String,
    tracer: String,
    size: String,
    samples: u32,
    /// These depend on the backend and the tracer alone.
    counters: Figures,
    /// This also depends on the size and the samples.
    memory: Figures,
    /// These also depend on the adapter. Lavapipe has none, as its times are those of whatever CPU runs it.
    times: Figures,
}

type Figures = BTreeMap<String, Figure>;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Figure {
    median: f64,
    budget: f64,
}

impl Run {
    fn of(it: &Record) -> Self {
        let figure = |name: &str, median: f64, factor: f64, slack: f64| {
            let [median, budget] = [median, median * factor + slack].map(|value| (value * 1e3).round() / 1e3);
            (name.to_owned(), Figure { median, budget })
        };
        let exact = [
            ("uploaded_bytes", it.uploaded_bytes),
            ("instance_writes", it.instance_writes),
            ("static_builds", it.static_builds),
            ("dynamic_builds", it.dynamic_builds),
            ("moving_instances_left_out", it.moving_instances_left_out),
        ];
        let mut counters = Figures::from(exact.map(|(name, count)| figure(name, count as f64, 1.0, 0.0)));
        // wgpu's own allocations vary a little with what has finished by the time of a submit.
        counters.extend([figure("allocations", it.allocations as f64, 1.05, 40.0)]);
        let gpu = it.gpu_ms.0.iter().filter(|(stage, _)| !stage.ends_with("overlapped"));
        let gpu = gpu.map(|(stage, ms)| figure(&format!("gpu_ms.{stage}"), *ms, 1.25, 0.05));
        // One model of GPU sits in many machines, so the CPU's budgets are loose.
        let cpu = it.cpu_ms.0.iter().map(|(stage, ms)| figure(&format!("cpu_ms.{stage}"), *ms, 2.0, 0.25));
        Self {
            adapter: it.adapter.clone(),
            driver: it.driver.clone(),
            backend: it.backend.clone(),
            tracer: it.tracer.to_owned(),
            size: format!("{}x{}", it.size[0], it.size[1]),
            samples: it.samples,
            counters,
            memory: [figure("gpu_memory_bytes", it.gpu_memory_bytes as f64, 1.02, 0.0)].into(),
            times: gpu.chain(cpu).filter(|_| it.adapter_class != "lavapipe").collect(),
        }
    }

    fn key(&self) -> ((&str, &str), (&str, u32)) {
        ((&self.backend, &self.tracer), (&self.size, self.samples))
    }
}

pub(super) struct Baselines<'a> {
    folder: &'a Path,
}

impl<'a> Baselines<'a> {
    pub(super) fn new(folder: &'a Path) -> Self {
        Self { folder }
    }

    /// Adds the run to its file, in place of one with the same settings.
    pub(super) fn record(&self, record: &Record) -> Result<PathBuf> {
        if let Some(ms) = record.gpu_ms.get("frame").filter(|&ms| !is_possible(ms)) {
            return Err(
                format!("{}: a GPU time of {ms} ms cannot be true, so no baseline is recorded", record.scene).into()
            );
        }
        let (folder, run) = (self.own_folder(record), Run::of(record));
        let path = folder.join(format!("{}.json", record.scene));
        let mut runs = read(&path)?;
        runs.retain(|other| other.key() != run.key());
        runs.push(run);
        runs.sort_by(|a, b| a.key().cmp(&b.key()));
        std::fs::create_dir_all(&folder).map_err(|error| format!("{}: cannot be made: {error}", folder.display()))?;
        let text = serde_json::to_string_pretty(&Baseline { version: VERSION, runs })? + "\n";
        antumbra_golden::write_atomically(&path, text.as_bytes())?;
        Ok(path)
    }

    /// Whether the record is within its budgets, and lines that say so.
    pub(super) fn check(&self, record: &Record) -> Result<(bool, String)> {
        let (now, scene, own) = (Run::of(record), &record.scene, self.own_folder(record));
        let mut candidates = Vec::new();
        for folder in std::fs::read_dir(self.folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let path = folder.join(format!("{scene}.json"));
            let fitting = read(&path)?.into_iter().filter(|run| run.key().0 == now.key().0);
            candidates.extend(fitting.map(|run| ((folder != own, run.key() != now.key(), path.clone()), run)));
        }
        let Some(((.., path), then)) = candidates.into_iter().min_by(|a, b| a.0.cmp(&b.0)) else {
            let (backend, tracer, folder) = (&now.backend, &now.tracer, self.folder.display());
            let text = format!(
                "FAILED  {scene}: missing baseline for {backend} and the {tracer} tracer in {folder}; --record makes one\n"
            );
            return Ok((false, text));
        };

        let is_same_picture = then.key() == now.key();
        let is_same_gpu = is_same_picture && then.adapter == now.adapter && !now.times.is_empty();
        let groups = [
            ("counters", true, &now.counters, &then.counters),
            ("memory", is_same_picture, &now.memory, &then.memory),
            ("times", is_same_gpu, &now.times, &then.times),
        ];
        let (mut held, mut text) = (Vec::new(), String::new());
        for (group, _, figures, budgets) in groups.into_iter().filter(|group| group.1) {
            held.push(group);
            for (name, Figure { median: before, budget }) in budgets {
                if let Some(Figure { median, .. }) = figures.get(name).filter(|figure| figure.median > *budget) {
                    text +=
                        &format!("FAILED  {scene}: {name} is {median}, over its budget of {budget}; it was {before}\n");
                }
            }
        }
        if is_same_gpu
            && then.times.contains_key("gpu_ms.frame")
            && !record.gpu_ms.get("frame").is_some_and(is_possible)
        {
            text +=
                &format!("FAILED  {scene}: it has budgets for GPU times, and this run measured none that is valid\n");
        }
        let has_passed = text.is_empty();
        let word = if has_passed { "ok" } else { "FAILED" };
        Ok((has_passed, format!("{text}{word:<8}{scene}: compared {} with {}\n", held.join(", "), path.display())))
    }

    /// Whether the scene has baselines for lavapipe, and all are of ray queries.
    pub(super) fn are_only_of_ray_queries(&self, scene: &str) -> Result<bool> {
        let runs = read(&self.folder.join("lavapipe").join(format!("{scene}.json")))?;
        Ok(!runs.is_empty() && runs.iter().all(|run| run.tracer == antumbra_frame::Tracer::RayQuery.name()))
    }

    fn own_folder(&self, record: &Record) -> PathBuf {
        let name =
            if record.adapter_class == "lavapipe" { &record.adapter_class } else { &record.adapter }.to_lowercase();
        let words: Vec<_> = name.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        self.folder.join(words.join("-"))
    }
}

/// Whether a GPU can have taken this long over a frame: more than nothing, and less than an hour.
fn is_possible(milliseconds: f64) -> bool {
    milliseconds > 0.0 && milliseconds < 3.6e6
}

/// A file's runs, or none if there is no such file.
fn read(path: &Path) -> Result<Vec<Run>> {
    let parse = || -> Result<Baseline> {
        let json: serde_json::Value = serde_json::from_str(&encoding_rs::UTF_8.decode(&std::fs::read(path)?).0)?;
        if let Some(version) = json["version"].as_u64().filter(|&version| version != VERSION) {
            return Err(format!("this is format version {version}, and this Antumbra reads version {VERSION}").into());
        }
        Ok(serde_json::from_value(json)?)
    };
    if path.exists() {
        Ok(parse().map_err(|error| format!("{}: {error}", path.display()))?.runs)
    } else {
        Ok(Vec::new())
    }
}

#[cfg(test)]
#[path = "baseline_tests.rs"]
mod tests;
