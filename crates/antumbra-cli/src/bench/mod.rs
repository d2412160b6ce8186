mod baseline;
mod ceiling;
mod table;

use std::path::PathBuf;
use std::time::Instant;

use antumbra_gpu::Gpu;
use clap::{Args, Parser};

use self::baseline::Baselines;
use self::ceiling::Ceiling;
use crate::formats::Format;
use crate::options::{MOST_FRAMES, ShotOptions};
use crate::output::{check_heard, check_writable_folder, progress, say};
use crate::scene::{SceneSource, check_distinct};
use crate::shot::{Measured, Shot, Timing};
use crate::stats::{Record, RecordOptions, quantile};
use crate::{Result, Verdict};

/// The most frames that are timed with two in flight.
const OVERLAPPED_FRAMES: i64 = 16;

const EXAMPLES: &str = "\
Examples:
  antumbra bench town --versus '--disable occlusion-culling'
  antumbra bench my-scene.ron --record
  antumbra bench my-scene.ron --check --stats stats.json
  antumbra bench my-scene.ron --ceiling gpu_ms.frame=16.6,static_builds=0";

/// The options that change what is drawn, and that a baseline does not hold.
#[rustfmt::skip]
const UNRECORDED: [&str; 33] = [
    "time", "fps", "eye", "fov", "sun", "without_lights", "environment", "model_scene", "camera", "animation", "view",
    "enable", "disable", "dynamic_capacity", "visibility", "lighting", "bounces", "clamp", "denoise", "fstop",
    "focus", "quality", "sdf_form", "variant", "max_texture_size", "background", "ground", "orbit", "margin",
    "orthographic", "environment_rotation", "sun_size", "sun_strength",
];

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Reference scenes' names, or .ron, .gltf, .glb, .obj, .stl, .ply, .fbx or .json files
    #[arg(required = true, value_name = "SCENE")]
    scenes: Vec<PathBuf>,
    /// How many frames are measured
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = clap::value_parser!(i64).range(1..=MOST_FRAMES))]
    frames: i64,
    /// How many come before those. It takes three to compile, compact and fill the staging buffers
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(i64).range(0..=MOST_FRAMES))]
    warmup: i64,
    /// A/B: alternate each frame with one that also has these options, and print the ratios
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true, conflicts_with_all = ["record", "check"])]
    versus: Option<String>,
    /// Write the results as baselines, with budgets
    #[arg(long, conflicts_with = "check", conflicts_with_all = UNRECORDED)]
    record: bool,
    /// Fail if a result is over its budget, or has no baseline
    #[arg(long)]
    check: bool,
    /// Fail if a figure's median is over this, on any adapter and without a baseline
    #[arg(long, value_name = "FIGURE=MOST", value_delimiter = ',', conflicts_with = "versus")]
    ceiling: Vec<Ceiling>,
    /// The folder of baselines, which has a folder for each adapter
    #[arg(long, visible_alias = "baselines", default_value = "baselines")]
    dir: PathBuf,
    #[command(flatten)]
    shot: ShotOptions,
    #[command(flatten)]
    files: RecordOptions,
}

#[derive(Parser)]
#[command(name = "antumbra bench --versus", no_binary_name = true)]
struct Versus {
    #[command(flatten)]
    shot: ShotOptions,
}

/// One scene with one set of options.
struct Run {
    shot: Shot,
    load_ms: f64,
    frames: Vec<Measured>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Verdict> {
    let scenes = arguments.scenes.iter().map(|scene| SceneSource::find(scene)).collect::<Result<Vec<_>>>()?;
    if arguments.record || arguments.check {
        check_distinct(scenes.iter().map(SceneSource::name))?;
    }
    if arguments.record {
        check_writable_folder(&arguments.dir)?;
    }
    arguments.files.check_writable()?;
    let mut sides = vec![(arguments.shot.clone(), arguments.shot.device.open()?)];
    if let Some(words) = &arguments.versus {
        let options = Versus::parse_from(words.split_whitespace()).shot.over(&arguments.shot);
        let is_same_adapter = options.device.adapter == arguments.shot.device.adapter;
        let gpu = if is_same_adapter { sides[0].1.clone() } else { options.device.open()? };
        sides.push((options, gpu));
    }

    let baselines = Baselines::new(&arguments.dir);
    let (mut records, mut traced, mut has_passed) = (Vec::new(), Vec::new(), true);
    for scene in &scenes {
        check_heard()?;
        let mut sides = sides.clone();
        let (options, gpu) = &mut sides[0];
        let is_querying = arguments.check && baselines.are_only_of_ray_queries(&scene.name())?;
        if let Some(querying) = options.device.querying_instead(gpu).filter(|_| is_querying) {
            options.device = querying;
        }
        let mut runs = measure(scene, &sides, arguments)?;
        for run in &mut runs {
            if let Some(fault) = run.drop_invalid_times() {
                if arguments.record {
                    return Err(format!("{}: {fault}, so no baseline is recorded", scene.name()).into());
                }
                tracing::warn!("{}: {fault}, so GPU times are left out", scene.name());
            }
            let record = run.finish(scene, arguments.frames)?;
            say(table::of_record(&record))?;
            if arguments.record {
                say(format_args!("recorded {}\n", baselines.record(&record)?.display()))?;
            } else if arguments.check {
                let (is_within_budget, text) = baselines.check(&record)?;
                has_passed &= is_within_budget;
                say(text)?;
            }
            for ceiling in &arguments.ceiling {
                let (is_under, line) = ceiling.check(&record);
                has_passed &= is_under;
                say(line)?;
            }
            records.push(record);
        }
        if let ([a, b], Some(words)) = (&runs[..], &arguments.versus) {
            say(table::of_ratios(&a.frames, &b.frames, words))?;
        }
        traced = runs.swap_remove(0).frames;
    }
    arguments.files.write(&records, &traced)?;
    Ok(Verdict::of(has_passed))
}

fn measure(scene: &SceneSource, sides: &[(ShotOptions, Gpu)], arguments: &Arguments) -> Result<Vec<Run>> {
    let open = |(options, gpu): &(ShotOptions, Gpu)| {
        let start = Instant::now();
        let opened = scene.open(&options.importer()?)?;
        let load_ms = start.elapsed().as_secs_f64() * 1e3;
        Ok(Run { shot: Shot::new(opened, gpu, options, Timing::On, Format::Png)?, load_ms, frames: Vec::new() })
    };
    let mut runs = sides.iter().map(open).collect::<Result<Vec<_>>>()?;
    let bar = progress(&scene.name(), (arguments.warmup + arguments.frames) as u64);
    for number in -arguments.warmup..arguments.frames {
        for turn in 0..sides.len() {
            // A, B, B, A: neither side always follows the other.
            let run = &mut runs[(turn as i64 + number).rem_euclid(sides.len() as i64) as usize];
            run.frames.extend(Some(run.shot.draw(number)?).filter(|_| number >= 0));
        }
        bar.inc(1);
    }
    Ok(runs)
}

impl Run {
    /// If any frame's timestamps are invalid, drops the GPU times of all, as the rest cannot be trusted, and says why.
    fn drop_invalid_times(&mut self) -> Option<String> {
        let times = self.frames.iter().filter_map(|frame| frame.gpu.as_ref());
        let invalid = times.filter(|times| !times.is_valid || times.total() <= 0.0).count();
        (invalid > 0).then(|| {
            self.frames.iter_mut().for_each(|frame| frame.gpu = None);
            format!("the driver gave zero or invalid timestamps in {invalid} of {} frames", self.frames.len())
        })
    }

    fn finish(&mut self, scene: &SceneSource, frames: i64) -> Result<Record> {
        let mut record = Record::of(scene.name(), self.load_ms, &self.shot, &self.frames);
        if record.gpu_ms.get("dynamic_tlas").is_some() {
            let builds = self.overlapped_builds(frames..frames + frames.min(OVERLAPPED_FRAMES))?;
            let quantiles = [(&mut record.gpu_ms, 0.5), (&mut record.gpu_ms_p95, 0.95)];
            for (stages, share) in quantiles.into_iter().filter(|_| !builds.is_empty()) {
                stages.0.push(("dynamic_tlas_overlapped", quantile(builds.iter().copied(), share)));
            }
        }
        Ok(record)
    }

    /// The dynamic TLAS's build times while each frame is submitted before the last has finished, as in a game.
    fn overlapped_builds(&mut self, numbers: std::ops::Range<i64>) -> Result<Vec<f64>> {
        let Gpu { device, queue, .. } = self.shot.gpu.clone();
        let (mut builds, mut previous) = (Vec::new(), queue.submit([]));
        for number in numbers.clone() {
            self.shot.submit(number)?;
            let older = std::mem::replace(&mut previous, queue.submit([]));
            antumbra_gpu::wait(&device, Some(older).filter(|_| number + 1 < numbers.end))?;
            let finished = std::iter::from_fn(|| self.shot.renderer.finished_times());
            builds.extend(
                finished.filter(|times| times.is_valid).map(|times| times.milliseconds("dynamic_tlas").unwrap_or(0.0)),
            );
        }
        Ok(builds)
    }
}
