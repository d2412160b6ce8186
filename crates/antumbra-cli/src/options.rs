//! The options that `render` and `bench` share.

use std::str::FromStr;

use antumbra_data::Anchor;
use antumbra_frame::{Options, Samples, StepCache, Tracer, View};
use antumbra_gpu::Gpu;
use antumbra_import::Importer;
use clap::{Args, ValueEnum};
use glam::DVec3;

use crate::Result;

/// The longest side of a picture.
const LONGEST_SIDE: u32 = 16_384;
pub(crate) const MOST_FRAMES: i64 = 1_000_000;

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Device")]
pub(crate) struct DeviceOptions {
    /// Part of an adapter's name, or its class, such as `lavapipe` [default: the best]
    #[arg(long, value_name = "NAME")]
    pub(crate) adapter: Option<String>,
    /// What answers shadow rays [default: auto, which takes ray queries where the adapter has them]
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

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Picture")]
pub(crate) struct ShotOptions {
    /// In pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub(crate) size: Option<[u32; 2]>,
    /// In each pixel [default: 4]
    #[arg(long)]
    pub(crate) samples: Option<SampleCount>,
    /// The first frame's moment [default: the scene's golden time]
    #[arg(long, value_name = "SECONDS", allow_hyphen_values = true, value_parser = number)]
    pub(crate) time: Option<f64>,
    /// Frames in a second of the scene's time [default: 60]
    #[arg(long, value_parser = rate)]
    pub(crate) fps: Option<f64>,
    /// Where the camera is, in place of the scene's
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = vector, requires = "target")]
    pub(crate) eye: Option<DVec3>,
    /// What it looks at, with +Y up
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = vector, requires = "eye")]
    pub(crate) target: Option<DVec3>,
    /// The vertical field of view [default: the scene's]
    #[arg(long, value_name = "DEG", allow_hyphen_values = true, value_parser = fov)]
    pub(crate) fov: Option<f64>,
    /// Replace all lights by one sun, which lies in this direction
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = direction)]
    pub(crate) sun: Option<DVec3>,
    /// What the picture shows [default: lit]
    #[arg(long)]
    pub(crate) view: Option<ViewChoice>,
    /// Turn these on; all but the step cache are on by default
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub(crate) enable: Vec<Switch>,
    /// Turn these off
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub(crate) disable: Vec<Switch>,
    /// How many Moving Instances cast shadows [default: the scene's, or 10000]
    #[arg(long, value_name = "N")]
    pub(crate) dynamic_capacity: Option<u32>,
    #[command(flatten)]
    pub(crate) device: DeviceOptions,
}

#[derive(ValueEnum, Clone, Copy, Debug)]
pub(crate) enum TracerChoice {
    Auto,
    RayQuery,
    Compute,
}

#[derive(ValueEnum, Clone, Copy, Debug)]
pub(crate) enum SampleCount {
    #[value(name = "1")]
    One,
    #[value(name = "4")]
    Four,
}

#[derive(ValueEnum, Clone, Copy, Debug)]
pub(crate) enum ViewChoice {
    Lit,
    Shadow,
    Depth,
    Normal,
    Albedo,
    Instance,
    SdfSteps,
    SdfBoxes,
    SdfCells,
}

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Switch {
    Shadows,
    OcclusionCulling,
    SdfBoxes,
    SdfWindows,
    SdfShells,
    SdfStepCache,
    SdfStepCacheAhead,
    SdfDistanceOnly,
    SdfPruning,
}

impl DeviceOptions {
    pub(crate) fn open(&self) -> Result<Gpu> {
        Ok(Gpu::open(self.adapter.as_deref())?)
    }

    pub(crate) fn tracer_on(&self, gpu: &Gpu) -> Tracer {
        match self.tracer {
            None | Some(TracerChoice::Auto) => Tracer::best_for(gpu.device.features()),
            Some(TracerChoice::RayQuery) => Tracer::RayQuery,
            Some(TracerChoice::Compute) => Tracer::Compute,
        }
    }
}

impl TrustOptions {
    pub(crate) fn importer(self) -> Importer {
        let mut importer = Importer::default();
        (importer.outside_files, importer.custom_wgsl) = (self.allow_outside_files, self.allow_wgsl);
        importer
    }
}

impl ShotOptions {
    pub(crate) fn size(&self) -> [u32; 2] {
        self.size.unwrap_or([1280, 720])
    }

    /// Also refuses options that contradict each other.
    pub(crate) fn frame_options(&self) -> Result<Options> {
        if let Some(both) = self.enable.iter().find(|it| self.disable.contains(it)).and_then(Switch::to_possible_value)
        {
            return Err(format!("{} is both enabled and disabled", both.get_name()).into());
        }
        if self.eye.is_some() && self.eye == self.target {
            return Err("--eye and --target must differ".into());
        }
        let mut options = Options::default();
        options.samples = if matches!(self.samples, Some(SampleCount::One)) { Samples::One } else { Samples::Four };
        options.view = match self.view.unwrap_or(ViewChoice::Lit) {
            ViewChoice::Lit => View::Lit,
            ViewChoice::Shadow => View::Shadow,
            ViewChoice::Depth => View::Depth,
            ViewChoice::Normal => View::Normal,
            ViewChoice::Albedo => View::Albedo,
            ViewChoice::Instance => View::Instance,
            ViewChoice::SdfSteps => View::SdfSteps,
            ViewChoice::SdfBoxes => View::SdfBoxes,
            ViewChoice::SdfCells => View::SdfCells,
        };
        let is_on = |switch, usually| !self.disable.contains(&switch) && (usually || self.enable.contains(&switch));
        let sdf = &mut options.sdf;
        for (switch, setting) in [
            (Switch::Shadows, &mut options.shadows),
            (Switch::OcclusionCulling, &mut options.occlusion_culling),
            (Switch::SdfBoxes, &mut sdf.boxes),
            (Switch::SdfWindows, &mut sdf.windows),
            (Switch::SdfShells, &mut sdf.shells),
            (Switch::SdfDistanceOnly, &mut sdf.distance_only),
            (Switch::SdfPruning, &mut sdf.pruning),
        ] {
            *setting = is_on(switch, *setting);
        }
        let looks_ahead = is_on(Switch::SdfStepCacheAhead, sdf.step_cache == StepCache::Ahead);
        sdf.step_cache = match is_on(Switch::SdfStepCache, looks_ahead || sdf.step_cache != StepCache::Off) {
            true if looks_ahead => StepCache::Ahead,
            true => StepCache::Here,
            false => StepCache::Off,
        };
        Ok(options)
    }

    /// These options, with `base`'s wherever they are silent.
    pub(crate) fn over(self, base: &Self) -> Self {
        let still_off = base.disable.iter().filter(|switch| !self.enable.contains(switch));
        let still_on = base.enable.iter().filter(|switch| !self.disable.contains(switch));
        Self {
            size: self.size.or(base.size),
            samples: self.samples.or(base.samples),
            time: self.time.or(base.time),
            fps: self.fps.or(base.fps),
            eye: self.eye.or(base.eye),
            target: self.target.or(base.target),
            fov: self.fov.or(base.fov),
            sun: self.sun.or(base.sun),
            view: self.view.or(base.view),
            disable: still_off.chain(&self.disable).copied().collect(),
            enable: still_on.chain(&self.enable).copied().collect(),
            dynamic_capacity: self.dynamic_capacity.or(base.dynamic_capacity),
            device: DeviceOptions {
                adapter: self.device.adapter.or(base.device.adapter.clone()),
                tracer: self.device.tracer.or(base.device.tracer),
                trust: TrustOptions {
                    allow_outside_files: self.device.trust.allow_outside_files || base.device.trust.allow_outside_files,
                    allow_wgsl: self.device.trust.allow_wgsl || base.device.trust.allow_wgsl,
                },
            },
        }
    }
}

type Parsed<T> = std::result::Result<T, &'static str>;

pub(crate) fn list<T: FromStr, const N: usize>(text: &str, separators: &[char]) -> Option<[T; N]> {
    text.split(separators).map(|part| part.trim().parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn size(text: &str) -> Parsed<[u32; 2]> {
    let fits = |sides: &[u32; 2]| sides.iter().all(|side| (1..=LONGEST_SIDE).contains(side));
    list(text, &['x', 'X', '×']).filter(fits).ok_or("expected a width and a height from 1 to 16384, as in 1280x720")
}

pub(crate) fn number(text: &str) -> Parsed<f64> {
    text.trim().parse().ok().filter(|it: &f64| it.abs() <= Anchor::REACH).ok_or("expected a number within ±6e10")
}

fn rate(text: &str) -> Parsed<f64> {
    number(text).ok().filter(|&it| it >= 0.001).ok_or("expected a number from 0.001")
}

fn fov(text: &str) -> Parsed<f64> {
    number(text).ok().filter(|&it| it > 0.0 && it < 180.0).ok_or("expected degrees between 0 and 180")
}

fn vector(text: &str) -> Parsed<DVec3> {
    let is_within_reach = |it: &DVec3| it.abs().cmple(DVec3::splat(Anchor::REACH)).all();
    list(text, &[','])
        .map(DVec3::from_array)
        .filter(is_within_reach)
        .ok_or("expected three numbers within ±6e10, as in 1,2.5,-3")
}

fn direction(text: &str) -> Parsed<DVec3> {
    vector(text)?.try_normalize().ok_or("a direction cannot be 0,0,0")
}
