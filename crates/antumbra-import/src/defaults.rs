//! The light for a file that brings none.

use antumbra_data::{Light, Sky};
use antumbra_world::{Lamp, Stage};
use glam::Vec3;

/// From the framing camera's left, so that shadows fall where it can see them.
const TOWARD_SUN: Vec3 = Vec3::new(-0.45, 0.75, 0.6);
const SUNLIGHT: Vec3 = Vec3::new(3.0, 2.85, 2.6);
/// The real sun's, in radians.
pub(crate) const SUN_RADIUS: f32 = 0.004_65;
/// That of a sun behind haze, which flatters a model more.
const HAZY_RADIUS: f32 = 0.04;

/// Paler than a scene's, so that it tints a model less, and grey where a framing camera sees it.
pub(crate) fn studio_sky() -> Sky {
    Sky::new(Vec3::new(0.36, 0.44, 0.60), Vec3::new(0.56, 0.59, 0.64), Vec3::new(0.20, 0.205, 0.22))
}

pub(crate) fn light_if_dark(stage: &mut Stage) {
    let is_dark = stage.viewpoint_mut().sky.environment.is_none();
    let world = stage.world_mut();
    if is_dark && world.query::<&Lamp>().iter(world).next().is_none() {
        world.spawn(Lamp(Light::directional(TOWARD_SUN, SUNLIGHT).with_radius(HAZY_RADIUS)));
    }
}
