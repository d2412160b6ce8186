use std::sync::Arc;

use glam::Vec3;

use crate::Environment;

/// The background, which also lights every surface. Its colours are linear radiances.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sky {
    /// Straight up.
    pub zenith: Vec3,
    /// Level with the eye.
    pub horizon: Vec3,
    /// Below the horizon.
    pub ground: Vec3,
    /// A picture of the surroundings, which stands in for the three colours. A renderer uploads it when the `Arc` changes.
    pub environment: Option<Arc<Environment>>,
    /// With ambient occlusion, how near something must be to shut out the sky's light. May be infinite.
    pub occlusion_reach: f32,
}

impl Sky {
    /// A sky from its three colours.
    pub fn new(zenith: Vec3, horizon: Vec3, ground: Vec3) -> Self {
        Self { zenith, horizon, ground, environment: None, occlusion_reach: f32::INFINITY }
    }

    /// A sky with this radiance all round.
    pub fn even(radiance: Vec3) -> Self {
        Self::new(radiance, radiance, radiance)
    }

    /// Whether its colours are finite, and its reach is above zero.
    pub fn is_sound(&self) -> bool {
        (self.zenith + self.horizon + self.ground).is_finite() && self.occlusion_reach > 0.0
    }
}

impl Default for Sky {
    /// A clear day, to go with a sun of about 3 lux.
    fn default() -> Self {
        Self::new(Vec3::new(0.20, 0.33, 0.62), Vec3::new(0.62, 0.68, 0.76), Vec3::new(0.24, 0.22, 0.20))
    }
}
