//! One picture, drawn until it has converged.

use std::num::NonZeroU16;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use antumbra_frame::Options;

use crate::Result;
use crate::oidn::Oidn;
use crate::shot::{Measured, Shot};

/// How many frames a still with noisy light is the mean of, and how many paths a pixel has, unless the scene or the user says.
const FRAMES: u16 = 32;
const PATHS: u16 = 64;
/// Paths are added in frames of about this long. How they are shared among frames changes no pixel.
const STEP: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(crate) struct Still {
    /// How many frames, or paths in a pixel.
    pub(crate) samples: Option<NonZeroU16>,
    pub(crate) time_limit: Option<Duration>,
    /// The share of a frame's time over which the samples are spread.
    pub(crate) shutter: f64,
    pub(crate) oidn: Option<Oidn>,
    /// Once this is set, the picture is finished as it is.
    pub(crate) interrupt: Arc<AtomicBool>,
}

impl Still {
    pub(crate) fn samples(&self, shot: &Shot) -> u16 {
        let Options { shadows, soft_shadows, ambient_occlusion, sdf_glow, .. } = shot.options;
        let is_noisy = shadows && (soft_shadows || ambient_occlusion || sdf_glow) || self.shutter > 0.0;
        let scenes = shot.effects().accumulate.map(u16::from);
        let (by_quality, is_scenes_path) =
            (shot.asked().light.samples(), shot.effects().lighting == Some(antumbra_import::Lighting::Path));
        let usual = match shot.traces_paths() {
            false if shot.is_realtime() => FRAMES,
            true if self.time_limit.is_some() && self.shutter == 0.0 && by_quality.is_none() => u16::MAX,
            // A number that was chosen for soft shadows says nothing of paths.
            true => by_quality.or(scenes.filter(|_| is_scenes_path)).unwrap_or(PATHS),
            false if is_noisy => by_quality.or(scenes).unwrap_or(FRAMES),
            false => 1,
        };
        self.samples.map_or(usual, Into::into)
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed)
    }

    /// Draws frame `number`, and returns what its first sample cost. `step` gets the number of samples that each draw adds.
    pub(crate) fn draw(&self, shot: &mut Shot, number: i64, step: impl Fn(u16)) -> Result<Measured> {
        if shot.is_realtime() {
            return self.draw_in_real_time(shot, number, step);
        }
        let (options, wanted, start) = (shot.options, self.samples(shot), Instant::now());
        let moment = |done: u16| self.shutter * (f64::from(done) + 0.5) / f64::from(wanted);
        (shot.options.accumulate, shot.options.path.denoise, shot.subframe) = (false, false, moment(0));
        let mut first = shot.draw(number)?;
        step(1);

        shot.options.accumulate = true;
        let (mut done, warm) = (1, Instant::now());
        while done < wanted && !self.is_interrupted() {
            let each = warm.elapsed().checked_div(u32::from(done - 1)).unwrap_or_default();
            let left = self.time_limit.map_or(Duration::MAX, |limit| limit.saturating_sub(start.elapsed()));
            if left <= each {
                break;
            }
            let fitting = (STEP.min(left).div_duration_f64(each) as u16).clamp(1, done.saturating_mul(4));
            let samples =
                if shot.traces_paths() && self.shutter == 0.0 && done > 1 { fitting.min(wanted - done) } else { 1 };
            (shot.options.path.samples, shot.subframe) = (samples, moment(done));
            shot.draw(number)?;
            done += samples;
            step(samples);
        }
        if shot.traces_paths() {
            let paths = f64::from(shot.target.width()) * f64::from(shot.target.height()) * f64::from(done - 1);
            first.paths_per_second = (done > 1).then(|| paths / warm.elapsed().as_secs_f64());
            first.stats.path_samples = done.into();
            self.denoise(shot, number, options.path.denoise)?;
        }
        if done < wanted && (wanted < u16::MAX || self.is_interrupted()) {
            tracing::warn!("stopped after {done} of {wanted} samples");
        }
        (shot.options, shot.subframe) = (options, 0.0);
        Ok(first)
    }

    /// The first picture, and each of `--cameras`, has no history, so its frame is drawn repeatedly to build one. Any other
    /// takes one frame, with the history that the picture before it left.
    fn draw_in_real_time(&self, shot: &mut Shot, number: i64, step: impl Fn(u16)) -> Result<Measured> {
        let (wanted, start, mut done) = (self.samples(shot), Instant::now(), 1);
        if self.shutter > 0.0 {
            return Err("--shutter needs --lighting direct or path".into());
        }
        if number == 0 || !shot.views.is_empty() {
            shot.renderer.reset_history();
            while done < wanted && self.time_limit.is_none_or(|limit| start.elapsed() < limit) {
                shot.draw(number)?;
                done += 1;
                step(1);
            }
        }
        step(wanted - done + 1);
        shot.draw(number)
    }

    fn denoise(&self, shot: &mut Shot, number: i64, is_wanted: bool) -> Result<()> {
        if let Some(oidn) = &self.oidn {
            let mut picture = shot.renderer.read_paths()?.ok_or("the picture has no paths")?;
            oidn.denoise(&mut picture)?;
            shot.renderer.develop(&picture, &shot.target)?;
        } else if is_wanted {
            (shot.options.path.samples, shot.options.path.denoise) = (0, true);
            shot.draw(number)?;
        }
        Ok(())
    }
}
