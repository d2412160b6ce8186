//! The options that say how a picture is lit.

use antumbra_data::{Camera, DepthOfField};
use antumbra_frame::{Lighting, Options};
use antumbra_import::Effects;
use clap::Args;
use glam::DVec3;

use crate::Result;
use crate::options::choices::{DenoiseChoice, LightingChoice, QualityChoice};
use crate::options::values::{fstop, limit, positive};

#[derive(Args, Clone, Copy, Debug, Default)]
#[command(next_help_heading = "Light")]
pub(crate) struct LightOptions {
    /// Choose the lighting, the samples and the denoiser at once; other options override it
    #[arg(long)]
    pub(crate) quality: Option<QualityChoice>,
    /// `path` bounces light, and makes glass refract; `realtime` does most of that in each frame [default: the scene's, or direct]
    #[arg(long)]
    pub(crate) lighting: Option<LightingChoice>,
    /// How often a path may bounce [default: the scene's, or 32; in real time, at most 6]
    #[arg(long, value_name = "N")]
    pub(crate) bounces: Option<u8>,
    /// Dim bounced light that is over X times white; 0 leaves it alone [default: the scene's, or 10; 0 for an EXR]
    #[arg(long, value_name = "X", allow_hyphen_values = true, value_parser = limit)]
    pub(crate) clamp: Option<f64>,
    /// What cleans up paths' noise; `oidn` is an installed Open Image Denoise [default: filter]
    #[arg(long)]
    pub(crate) denoise: Option<DenoiseChoice>,
    /// Give paths a depth of field, as of a full-frame camera at this f-number
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = fstop)]
    pub(crate) fstop: Option<f64>,
    /// The depth that is sharp [default: that of the target]
    #[arg(long, value_name = "METRES", allow_hyphen_values = true, value_parser = positive)]
    pub(crate) focus: Option<f64>,
}

impl LightOptions {
    /// Sets the lighting in `options`, and refuses a flag that this lighting would ignore.
    pub(crate) fn apply(&self, effects: Effects, options: &mut Options) -> Result<()> {
        let usual = match (self.quality, effects.lighting) {
            (None, Some(antumbra_import::Lighting::Realtime)) => LightingChoice::Realtime,
            (Some(QualityChoice::Good | QualityChoice::Final), _) | (None, Some(antumbra_import::Lighting::Path)) => {
                LightingChoice::Path
            }
            _ => LightingChoice::Direct,
        };
        let lighting = self.lighting.unwrap_or(usual);
        let is_direct = lighting == LightingChoice::Direct;
        let given = [
            ("--bounces", self.bounces.is_some() && is_direct),
            ("--clamp", self.clamp.is_some() && is_direct),
            ("--denoise", self.denoise == Some(DenoiseChoice::Filter) && is_direct),
            ("--denoise oidn", self.denoise == Some(DenoiseChoice::Oidn)),
            ("--fstop", self.fstop.is_some()),
            ("--focus", self.focus.is_some()),
        ];
        if let Some((flag, _)) = given.iter().find(|(_, is_given)| *is_given && lighting != LightingChoice::Path) {
            let other = if ["--bounces", "--clamp", "--denoise"].contains(flag) { " or realtime" } else { "" };
            return Err(format!("{flag} needs --lighting path{other}").into());
        }
        if is_direct {
            return Ok(());
        }
        if self.focus.is_some() && self.fstop.is_none() && effects.fstop.is_none() {
            return Err("--focus needs --fstop".into());
        }
        options.lighting = if lighting == LightingChoice::Path { Lighting::Path } else { Lighting::Realtime };
        let path = &mut options.path;
        let scenes = effects.bounces.map(|bounces| u8::try_from(bounces).unwrap_or(u8::MAX));
        path.bounces = self.bounces.or(scenes).unwrap_or(path.bounces);
        path.clamp = self.clamp.map(|clamp| clamp as f32).or(effects.clamp).unwrap_or(path.clamp);
        path.denoise = self.denoise != Some(DenoiseChoice::Off);
        Ok(())
    }

    /// Paths in a pixel, or frames of noisy direct light, if the quality says.
    pub(crate) fn samples(&self) -> Option<u16> {
        self.quality.map(|quality| match quality {
            QualityChoice::Draft => 8,
            QualityChoice::Good => 64,
            QualityChoice::Final => 512,
        })
    }

    pub(crate) fn depth_of_field(&self, effects: Effects, camera: &Camera, target: DVec3) -> Option<DepthOfField> {
        let to_target = (target - camera.eye).dot(camera.rotation * DVec3::NEG_Z).max(camera.near);
        let focus = self.focus.or(effects.focus.map(f64::from)).unwrap_or(to_target);
        self.fstop.or(effects.fstop.map(f64::from)).map(|fstop| DepthOfField::new(fstop, focus))
    }

    /// These options, with `base`'s for any that are not given. `--lighting direct` inherits none, as it would refuse them.
    pub(crate) fn over(self, base: &Self) -> Self {
        if self.lighting == Some(LightingChoice::Direct) {
            return self;
        }
        Self {
            quality: self.quality.or(base.quality),
            lighting: self.lighting.or(base.lighting),
            bounces: self.bounces.or(base.bounces),
            clamp: self.clamp.or(base.clamp),
            denoise: self.denoise.or(base.denoise),
            fstop: self.fstop.or(base.fstop),
            focus: self.focus.or(base.focus),
        }
    }
}
