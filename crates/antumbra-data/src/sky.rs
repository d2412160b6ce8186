use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};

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
    /// A linear colour that the camera sees in place of the sky, which still gives its light. It is shown as it is, whatever the
    /// exposure and the tone mapping.
    pub backdrop: Option<Vec3>,
    /// A floor that shows only as a soft shadow on the sky, on the backdrop or in the alpha.
    pub ground_shadow: Option<GroundShadow>,
}

/// A level rectangle that is darkened by what is close above it, wherever the light comes from. It hides and lights nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroundShadow {
    /// Its middle.
    pub centre: DVec3,
    /// Along X and Z.
    pub half_size: Vec2,
    /// An object's shadow fades with its distance, and ends at this one.
    pub reach: f32,
}

impl GroundShadow {
    /// The one under a box, with room for all of its shadow.
    pub fn under([min, max]: [DVec3; 2]) -> Self {
        let size = (max - min).as_vec3();
        let reach = (0.3 * size.max_element()).max(1e-9);
        Self { centre: min.midpoint(max).with_y(min.y), half_size: Vec2::new(size.x, size.z) / 2.0 + reach, reach }
    }

    fn is_sound(&self) -> bool {
        let lengths = self.half_size.extend(self.reach);
        self.centre.is_finite() && lengths.is_finite() && lengths.min_element() > 0.0
    }
}

impl Sky {
    /// A sky from its three colours.
    pub fn new(zenith: Vec3, horizon: Vec3, ground: Vec3) -> Self {
        Self {
            zenith,
            horizon,
            ground,
            environment: None,
            occlusion_reach: f32::INFINITY,
            backdrop: None,
            ground_shadow: None,
        }
    }

    /// A sky with this radiance all round.
    pub fn even(radiance: Vec3) -> Self {
        Self::new(radiance, radiance, radiance)
    }

    /// Whether its colours are finite, its occlusion reach is above zero, and any ground shadow has a finite size.
    pub fn is_sound(&self) -> bool {
        (self.zenith + self.horizon + self.ground + self.backdrop.unwrap_or_default()).is_finite()
            && self.occlusion_reach > 0.0
            && self.ground_shadow.as_ref().is_none_or(GroundShadow::is_sound)
    }
}

impl Default for Sky {
    /// A clear day, to go with a sun of about 3 lux.
    fn default() -> Self {
        Self::new(Vec3::new(0.20, 0.33, 0.62), Vec3::new(0.62, 0.68, 0.76), Vec3::new(0.24, 0.22, 0.20))
    }
}
