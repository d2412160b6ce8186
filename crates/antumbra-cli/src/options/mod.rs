//! The options that `render`, `view` and `bench` share.

pub(crate) mod choices;
mod device;
mod frame;
pub(crate) mod light;
pub(crate) mod model;
pub(crate) mod studio;
pub(crate) mod values;

use std::path::PathBuf;

use antumbra_data::Environment;
use antumbra_import::Importer;
use clap::Args;
use glam::DVec3;

use self::choices::{FormChoice, SampleCount, Switch, ToneChoice, ViewChoice, VisibilityChoice};
pub(crate) use self::device::{DeviceOptions, TrustOptions};
pub(crate) use self::frame::Purpose;
use self::light::LightOptions;
use self::model::ModelOptions;
use self::studio::StudioOptions;
use self::values::{direction, fov, number, rate, size, stops, vector};
use crate::Result;

pub(crate) const MOST_FRAMES: i64 = 1_000_000;

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Picture")]
pub(crate) struct ShotOptions {
    /// In pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub(crate) size: Option<[u32; 2]>,
    /// In each pixel [default: 4]
    #[arg(long)]
    pub(crate) samples: Option<SampleCount>,
    /// What finds the surface behind each sample [default: auto, which traces where that is faster]
    #[arg(long)]
    pub(crate) visibility: Option<VisibilityChoice>,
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
    /// Leave a model's own lights out, so that it gets a sun and a sky
    #[arg(long)]
    pub(crate) without_lights: bool,
    /// Light it with this panorama (.hdr or .exr), or with the built-in `studio`, in place of the sky
    #[arg(long, value_name = "FILE")]
    pub(crate) environment: Option<PathBuf>,
    /// In stops [default: the scene's; for a model, what suits its light]
    #[arg(long, value_name = "STOPS", allow_hyphen_values = true, value_parser = stops)]
    pub(crate) exposure: Option<f64>,
    /// The curve from light to a PNG's colours [default: pbr-neutral]
    #[arg(long, value_name = "CURVE")]
    pub(crate) tone_mapping: Option<ToneChoice>,
    /// Leave the background transparent
    #[arg(long)]
    pub(crate) transparent: bool,
    /// Which of a model's scenes, by name or by number
    #[arg(long = "scene", value_name = "NAME")]
    pub(crate) model_scene: Option<String>,
    /// Which of a model's cameras, or `auto` to frame it [default: the first]
    #[arg(long, value_name = "NAME")]
    pub(crate) camera: Option<String>,
    /// Which of a model's animations, or `none` [default: the first, and all that move other nodes]
    #[arg(long, value_name = "NAME")]
    pub(crate) animation: Option<String>,
    #[command(flatten)]
    pub(crate) model: ModelOptions,
    /// What the picture shows [default: lit]
    #[arg(long)]
    pub(crate) view: Option<ViewChoice>,
    /// Turn these on; soft-shadows, ambient-occlusion and sdf-glow are off by default, and the step cache is on where it pays
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub(crate) enable: Vec<Switch>,
    /// Turn these off; the last three are of real-time lighting
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub(crate) disable: Vec<Switch>,
    /// Whether SDFs are compiled, or interpreted as data [default: auto, which takes the sooner done]
    #[arg(long, value_name = "FORM")]
    pub(crate) sdf_form: Option<FormChoice>,
    /// How many Moving Instances cast shadows [default: the scene's, or 10000]
    #[arg(long, value_name = "N")]
    pub(crate) dynamic_capacity: Option<u32>,
    #[command(flatten)]
    pub(crate) studio: StudioOptions,
    #[command(flatten)]
    pub(crate) light: LightOptions,
    #[command(flatten)]
    pub(crate) device: DeviceOptions,
    /// The frames after the first, which framing allows for.
    #[arg(skip)]
    pub(crate) later_frames: i64,
    #[arg(skip)]
    pub(crate) is_turntable: bool,
    #[arg(skip)]
    pub(crate) purpose: Purpose,
}

impl ShotOptions {
    pub(crate) fn size(&self) -> [u32; 2] {
        self.size.unwrap_or([1280, 720])
    }

    pub(crate) fn aspect(&self) -> f64 {
        f64::from(self.size()[0]) / f64::from(self.size()[1])
    }

    /// A file of that name comes first.
    pub(crate) fn is_in_the_studio(&self) -> bool {
        self.environment.as_deref().is_some_and(|name| name.as_os_str() == "studio" && !name.is_file())
    }

    /// The time of a frame, which may lie between two.
    pub(crate) fn seconds_at(&self, golden_time: f64, number: f64) -> f64 {
        self.time.unwrap_or(golden_time) + number / self.frame_rate()
    }

    pub(crate) fn frame_rate(&self) -> f64 {
        self.fps.unwrap_or(60.0)
    }

    /// Some moments from the first frame to the last.
    pub(crate) fn moments(&self, golden_time: f64) -> Vec<f64> {
        let steps = self.later_frames.min(48);
        (0..=steps).map(|step| self.seconds_at(golden_time, (step * self.later_frames / steps.max(1)) as f64)).collect()
    }

    pub(crate) fn importer(&self) -> Result<Importer> {
        let mut it = self.device.trust.importer();
        (it.scene, it.camera, it.animation) = (self.model_scene.clone(), self.camera.clone(), self.animation.clone());
        it.without_lights = self.without_lights || self.sun.is_some();
        it.aspect = Some(self.aspect());
        it.camera_overridden = self.eye.is_some();
        self.model.apply(&mut it);
        self.environment.iter().try_for_each(|file| crate::output::check_kept(file))?;
        it.frames_all_sides = self.is_turntable;
        let open = |file| if self.is_in_the_studio() { Ok(Environment::studio()) } else { it.open_environment(file) };
        it.environment = self.environment.as_deref().map(open).transpose()?.map(Into::into);
        Ok(it)
    }

    /// These options, with `base`'s wherever they are silent.
    pub(crate) fn over(self, base: &Self) -> Self {
        let still_off = base.disable.iter().filter(|switch| !self.enable.contains(switch));
        let still_on = base.enable.iter().filter(|switch| !self.disable.contains(switch));
        Self {
            size: self.size.or(base.size),
            samples: self.samples.or(base.samples),
            visibility: self.visibility.or(base.visibility),
            studio: self.studio.over(&base.studio),
            later_frames: base.later_frames,
            is_turntable: base.is_turntable,
            light: self.light.over(&base.light),
            time: self.time.or(base.time),
            fps: self.fps.or(base.fps),
            eye: self.eye.or(base.eye),
            target: self.target.or(base.target),
            fov: self.fov.or(base.fov),
            sun: self.sun.or(base.sun),
            without_lights: self.without_lights || base.without_lights,
            environment: self.environment.or(base.environment.clone()),
            exposure: self.exposure.or(base.exposure),
            tone_mapping: self.tone_mapping.or(base.tone_mapping),
            transparent: self.transparent || base.transparent,
            model_scene: self.model_scene.or(base.model_scene.clone()),
            camera: self.camera.or(base.camera.clone()),
            animation: self.animation.or(base.animation.clone()),
            model: self.model.over(&base.model),
            view: self.view.or(base.view),
            disable: still_off.chain(&self.disable).copied().collect(),
            enable: still_on.chain(&self.enable).copied().collect(),
            sdf_form: self.sdf_form.or(base.sdf_form),
            purpose: base.purpose,
            dynamic_capacity: self.dynamic_capacity.or(base.dynamic_capacity),
            device: self.device.over(&base.device),
        }
    }
}
