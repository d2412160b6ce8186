use glam::{DVec3, Vec3};

/// A light that casts hard shadows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Its shape and place.
    pub kind: LightKind,
    /// Linear colour times strength: lux for a directional light, candela for a point light.
    pub intensity: Vec3,
}

/// Where a light's rays come from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// Parallel rays, as from the sun.
    Directional {
        /// The direction in which the light lies.
        toward: Vec3,
    },
    /// Rays from one point, which fall off with the square of distance.
    Point {
        /// Where it is.
        position: DVec3,
        /// The distance by which it has faded to nothing, as `KHR_lights_punctual` recommends. May be infinite.
        range: f32,
    },
}

impl Light {
    /// A light that lies infinitely far in the direction `toward`.
    pub fn directional(toward: Vec3, intensity: Vec3) -> Self {
        Self { kind: LightKind::Directional { toward }, intensity }
    }

    /// A light at `position`, which reaches as far as `range`.
    pub fn point(position: DVec3, intensity: Vec3, range: f32) -> Self {
        Self { kind: LightKind::Point { position, range }, intensity }
    }

    /// Whether it has a direction or a place, and a finite intensity that is not negative.
    pub fn is_sound(&self) -> bool {
        let placed = match self.kind {
            LightKind::Directional { toward } => toward.try_normalize().is_some(),
            LightKind::Point { position, range } => position.as_vec3().is_finite() && range > 0.0,
        };
        placed && self.intensity.is_finite() && self.intensity.min_element() >= 0.0
    }
}

/// The background, which also lights every surface, without shadows. Its colours are linear radiances.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sky {
    /// Straight up.
    pub zenith: Vec3,
    /// Level with the eye.
    pub horizon: Vec3,
    /// Below the horizon.
    pub ground: Vec3,
}

impl Sky {
    /// A sky from its three colours.
    pub fn new(zenith: Vec3, horizon: Vec3, ground: Vec3) -> Self {
        Self { zenith, horizon, ground }
    }
}

impl Default for Sky {
    /// A clear day, to go with a sun of about 3 lux.
    fn default() -> Self {
        Self::new(Vec3::new(0.20, 0.33, 0.62), Vec3::new(0.62, 0.68, 0.76), Vec3::new(0.24, 0.22, 0.20))
    }
}
