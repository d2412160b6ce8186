//! The options that set a model up for a product shot.

use antumbra_data::{Camera, GroundShadow, Light, LightKind};
use antumbra_import::{Framing, Scene};
use clap::Args;
use glam::{DQuat, Vec3};

use crate::options::ShotOptions;
use crate::options::choices::GroundChoice;
use crate::options::values::{color, limit, margin, number, orbit, sun_size};

#[derive(Args, Clone, Copy, Debug, Default)]
#[command(next_help_heading = "Studio")]
pub(crate) struct StudioOptions {
    /// Show exactly this sRGB colour, such as '#ffffff', in place of the sky, which still gives its light
    #[arg(long, value_name = "COLOUR", value_parser = color, conflicts_with = "transparent")]
    background: Option<Vec3>,
    /// `shadow` is a floor that shows only a soft shadow under the model [default: none]
    #[arg(long)]
    ground: Option<GroundChoice>,
    /// Frame it tightly from here: degrees from the front toward the right, and above the level [default: 24,18]
    #[arg(long, value_name = "AZIMUTH,ELEVATION", allow_hyphen_values = true, value_parser = orbit, conflicts_with_all = ["eye", "camera"])]
    orbit: Option<[f64; 2]>,
    /// Frame it tightly, with this share of the picture free at each side [default: 0.05]
    #[arg(long, value_name = "SHARE", allow_hyphen_values = true, value_parser = margin, conflicts_with_all = ["eye", "camera"])]
    margin: Option<f64>,
    /// Frame it tightly with parallel rays; with --eye, see as much at the target as --fov would
    #[arg(long, conflicts_with = "camera")]
    pub(crate) orthographic: bool,
    /// Turn the panorama about +Y, counter-clockwise as seen from above
    #[arg(long, value_name = "DEG", allow_hyphen_values = true, value_parser = number)]
    environment_rotation: Option<f64>,
    /// Each sun's radius, which softens its shadows; the real one's is 0.27 [default: the scene's; 2.3 for --sun]
    #[arg(long, value_name = "DEG", allow_hyphen_values = true, value_parser = sun_size)]
    sun_size: Option<f64>,
    /// Each sun's strength [default: the scene's; 3 for --sun]
    #[arg(long, value_name = "LUX", allow_hyphen_values = true, value_parser = limit)]
    sun_strength: Option<f64>,
}

impl StudioOptions {
    /// Gives the scene its backdrop, ground, panorama's rotation and framing. A rotation without a panorama is an error.
    pub(crate) fn set_up(&self, scene: &mut Scene, asked: &ShotOptions) -> crate::Result<()> {
        let moments = &asked.moments(scene.golden_time);
        let has_ground = self.ground == Some(GroundChoice::Shadow);
        let ground = has_ground.then(|| scene.bounds(moments)).flatten().map(GroundShadow::under);
        let sky = &mut scene.stage.viewpoint_mut().sky;
        (sky.backdrop, sky.ground_shadow) = (self.background, ground);
        if let Some(degrees) = self.environment_rotation {
            let environment =
                sky.environment.as_ref().ok_or("--environment-rotation needs a panorama; give --environment")?;
            sky.environment = Some(environment.turned((degrees % 360.0).to_radians() as f32).into());
        }

        if asked.eye.is_none() && (self.frames_tightly() || is_cropped_by_fov(scene, asked, moments)) {
            let mut framing = Framing::default();
            [framing.azimuth, framing.elevation] = self.orbit.unwrap_or([framing.azimuth, framing.elevation]);
            (framing.margin, framing.fov) = (self.margin.unwrap_or(framing.margin), asked.fov.unwrap_or(framing.fov));
            (framing.aspect, framing.is_orthographic) = (asked.aspect(), self.orthographic);
            framing.is_for_all_sides = asked.is_turntable;
            scene.frame(&framing, moments);
        }
        Ok(())
    }

    pub(crate) fn frames_tightly(&self) -> bool {
        self.orbit.is_some() || self.margin.is_some() || self.orthographic
    }

    /// `--sun-size` turns soft shadows on, as it would do nothing to hard ones.
    pub(crate) fn softens_shadows(&self) -> bool {
        self.sun_size.is_some_and(|degrees| degrees > 0.0)
    }

    pub(crate) fn adjust_suns(&self, lights: &mut [Light]) {
        for sun in lights.iter_mut().filter(|light| matches!(light.kind, LightKind::Directional { .. })) {
            sun.radius = self.sun_size.map_or(sun.radius, |degrees| degrees.to_radians() as f32);
            if let Some(lux) = self.sun_strength {
                sun.intensity *= lux as f32 / sun.intensity.max_element().max(1e-9);
            }
        }
    }

    /// These options, with `base`'s for any that are not given.
    pub(crate) fn over(self, base: &Self) -> Self {
        Self {
            background: self.background.or(base.background),
            ground: self.ground.or(base.ground),
            orbit: self.orbit.or(base.orbit),
            margin: self.margin.or(base.margin),
            orthographic: self.orthographic || base.orthographic,
            environment_rotation: self.environment_rotation.or(base.environment_rotation),
            sun_size: self.sun_size.or(base.sun_size),
            sun_strength: self.sun_strength.or(base.sun_strength),
        }
    }
}

/// Whether `--fov` is too narrow for where the usual framing has put the camera.
fn is_cropped_by_fov(scene: &mut Scene, asked: &ShotOptions, moments: &[f64]) -> bool {
    let (mut camera, focus) = (scene.stage.viewpoint_mut().camera, scene.focus);
    let Some(fov) = asked.fov.filter(|&fov| scene.is_framed && fov < camera.fov) else { return false };
    camera.fov = fov;
    let turns = (0..if asked.is_turntable { 24 } else { 1 }).map(|step| f64::from(15 * step).to_radians());
    let cameras: Vec<_> = turns.map(|angle| circled(camera, focus, angle)).collect();
    scene.is_cropped_by(&cameras, asked.aspect(), moments)
}

/// The camera, taken this many radians around the upright line through `focus`.
pub(crate) fn circled(mut camera: Camera, focus: glam::DVec3, angle: f64) -> Camera {
    let turn = DQuat::from_rotation_y(angle);
    (camera.eye, camera.rotation) = (focus + turn * (camera.eye - focus), turn * camera.rotation);
    camera
}
