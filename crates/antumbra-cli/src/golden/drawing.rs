//! One scene's picture, as its settings and its recorded view ask for it.

use antumbra_data::Camera;
use antumbra_golden::{Lighting, RecordedCamera, RecordedView, Setup, Visibility};
use antumbra_gpu::Gpu;
use glam::{DQuat, DVec3};
use image::RgbaImage;

use super::listing::Listed;
use crate::Result;
use crate::formats::Format;
use crate::options::choices::{LightingChoice, VisibilityChoice};
use crate::options::light::LightOptions;
use crate::options::model::ModelOptions;
use crate::options::{DeviceOptions, ShotOptions};
use crate::output::progress;
use crate::shot::{Shot, Timing};
use crate::still::Still;

#[derive(Clone, Copy)]
pub(super) struct Drawing<'a> {
    pub(super) scene: &'a Listed,
    pub(super) setup: Setup,
    pub(super) device: &'a DeviceOptions,
    pub(super) gpu: &'a Gpu,
}

impl Drawing<'_> {
    /// The picture, and the view that was used: what the scene and the settings leave open is taken from `recorded`, or
    /// else chosen as `render` chooses it.
    pub(super) fn draw(&self, recorded: RecordedView) -> Result<(RgbaImage, RecordedView)> {
        let (mut options, mut used) = (self.shot_options(), RecordedView::default());
        let mut scene = self.scene.source.open(&options.importer()?)?;
        let viewpoint = scene.stage.viewpoint_mut();
        if viewpoint.path.is_none() && viewpoint.carrier.is_none() && self.setup.camera.is_none() {
            let camera = &mut viewpoint.camera;
            if let Some(RecordedCamera { eye, rotation, fov, near, .. }) = recorded.camera {
                (camera.eye, camera.rotation, camera.fov, camera.near) =
                    (eye.into(), DQuat::from_array(rotation), fov, near);
            }
            let Camera { eye, rotation, fov, near, .. } = *camera;
            used.camera = Some(RecordedCamera::new(eye.into(), rotation.into(), fov, near));
        }
        if scene.lacks_exposure {
            used.exposure = Some(recorded.exposure.map_or_else(|| self.metered(), Ok)?);
            options.exposure = used.exposure.map(f64::from);
        }

        let mut shot = Shot::new(scene, self.gpu, &options, Timing::Off, Format::Png)?;
        let still = Still { samples: self.setup.accumulate, ..Still::default() };
        let bar = progress(&self.scene.name, still.samples(&shot).into());
        still.draw(&mut shot, 0, |samples| bar.inc(samples.into()))?;
        Ok((shot.picture()?, used))
    }

    fn shot_options(&self) -> ShotOptions {
        let Setup { size, camera, time, visibility, lighting, bounces, .. } = self.setup;
        let visibility = match visibility {
            Visibility::Auto => VisibilityChoice::Auto,
            Visibility::Traced => VisibilityChoice::Traced,
            _ => VisibilityChoice::Raster,
        };
        let lighting = lighting.map(|asked| match asked {
            Lighting::Path => LightingChoice::Path,
            Lighting::Realtime => LightingChoice::Realtime,
            _ => LightingChoice::Direct,
        });
        ShotOptions {
            size: Some(size),
            time,
            visibility: Some(visibility),
            light: LightOptions { lighting, bounces, ..LightOptions::default() },
            eye: camera.map(|camera| DVec3::from(camera.eye)),
            target: camera.map(|camera| DVec3::from(camera.target)),
            fov: camera.and_then(|camera| camera.fov),
            model: ModelOptions::strict(),
            device: self.device.clone(),
            ..ShotOptions::default()
        }
    }

    /// The exposure that `render` would give the scene.
    fn metered(&self) -> Result<f32> {
        let options = self.shot_options();
        let scene = self.scene.source.open(&options.importer()?)?;
        Ok(Shot::new(scene, self.gpu, &options, Timing::Off, Format::Png)?.exposure())
    }
}
