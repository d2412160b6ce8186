//! Turns the command's options into the renderer's.

use antumbra_frame::{Lighting, Options, Samples, SdfForm, StepCache, ToneMapping, View, Visibility};
use antumbra_import::Effects;
use clap::ValueEnum;

use super::ShotOptions;
use super::choices::{FormChoice, SampleCount, Switch, ToneChoice, ViewChoice, VisibilityChoice};
use crate::Result;

/// What decides the SDFs' form, if the user does not.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Purpose {
    /// Goldens and baselines must not depend on a guess at times.
    #[default]
    Checking,
    /// Each is the mean of so many frames or paths, if the user says.
    Pictures(Option<std::num::NonZeroU16>),
    #[cfg(feature = "view")]
    Viewing,
}

impl ShotOptions {
    /// Also refuses options that contradict each other.
    pub(crate) fn frame_options(&self, effects: Effects) -> Result<Options> {
        if let Some(both) = self.enable.iter().find(|it| self.disable.contains(it)).and_then(Switch::to_possible_value)
        {
            return Err(format!("{} is both enabled and disabled", both.get_name()).into());
        }
        if self.eye.is_some() && self.eye == self.target {
            return Err("--eye and --target must differ".into());
        }
        if self.studio.orthographic && self.fov.is_some() && self.eye.is_none() {
            return Err("--orthographic has no field of view; leave out --fov, and use --margin".into());
        }
        let mut options = Options::default();
        options.samples = if matches!(self.samples, Some(SampleCount::One)) { Samples::One } else { Samples::Four };
        (options.soft_shadows, options.ambient_occlusion) = (effects.soft_shadows, effects.ambient_occlusion);
        options.soft_shadows |= self.studio.softens_shadows();
        (options.sdf_glow, options.transparent_background) = (effects.sdf_glow, self.transparent);
        options.visibility = match self.visibility {
            None | Some(VisibilityChoice::Auto) => Visibility::Auto,
            Some(VisibilityChoice::Raster) => Visibility::Raster,
            Some(VisibilityChoice::Traced) => Visibility::Traced,
        };
        self.light.apply(effects, &mut options)?;
        if let Some(ToneChoice::Agx) = self.tone_mapping {
            options.tone_mapping = ToneMapping::Agx;
        }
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
            (Switch::SoftShadows, &mut options.soft_shadows),
            (Switch::AmbientOcclusion, &mut options.ambient_occlusion),
            (Switch::SoftShadows, &mut options.realtime.soft_shadows),
            (Switch::AmbientOcclusion, &mut options.realtime.ambient_occlusion),
            (Switch::BouncedLight, &mut options.realtime.bounced_light),
            (Switch::Reflections, &mut options.realtime.reflections),
            (Switch::TemporalAntialiasing, &mut options.realtime.antialiasing),
            (Switch::SdfGlow, &mut options.sdf_glow),
            (Switch::OcclusionCulling, &mut options.occlusion_culling),
            (Switch::SdfBoxes, &mut sdf.boxes),
            (Switch::SdfWindows, &mut sdf.windows),
            (Switch::SdfShells, &mut sdf.shells),
            (Switch::SdfDistanceOnly, &mut sdf.distance_only),
            (Switch::SdfPruning, &mut sdf.pruning),
        ] {
            *setting = is_on(switch, *setting);
        }
        if self.disable.contains(&Switch::SdfStepCache) {
            sdf.step_cache = StepCache::Off;
        } else if self.enable.contains(&Switch::SdfStepCacheAhead) {
            sdf.step_cache = StepCache::Ahead;
        } else if self.enable.contains(&Switch::SdfStepCache) {
            sdf.step_cache = StepCache::Here;
        }
        Ok(options)
    }

    pub(crate) fn sdf_form(&self, options: &Options) -> SdfForm {
        match (self.sdf_form, self.purpose) {
            (Some(FormChoice::Data), _) => SdfForm::Data,
            (Some(FormChoice::Code), _) | (_, Purpose::Checking) => SdfForm::Code,
            #[cfg(feature = "view")]
            (_, Purpose::Viewing) => SdfForm::Live,
            (_, Purpose::Pictures(accumulated)) => {
                let is_noisy = options.soft_shadows || options.ambient_occlusion || options.sdf_glow;
                let usual = if is_noisy || options.lighting != Lighting::Direct { 32 } else { 1 };
                // A path costs about as much as a pixel's four samples do.
                let each = u64::from(options.samples.count()) * accumulated.map_or(usual, |it| it.get().into());
                let pixels: u64 = self.size().map(u64::from).iter().product();
                SdfForm::Soonest { samples: pixels.saturating_mul(each).saturating_mul(self.later_frames as u64 + 1) }
            }
        }
    }
}
