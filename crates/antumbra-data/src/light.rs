use std::f32::consts::PI;

use glam::{DVec3, Vec3};

use crate::Pose;

/// A light that casts shadows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Its shape and place.
    pub kind: LightKind,
    /// Linear colour times strength: lux for a directional light, and candela for the others.
    pub intensity: Vec3,
    /// Its size, for soft shadows: in radians for a directional light, and in metres for the others.
    pub radius: f32,
}

/// Where a light's rays come from. The falloffs are those that `KHR_lights_punctual` recommends.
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
        /// The distance by which it has faded to nothing. May be infinite.
        range: f32,
    },
    /// A point light that shines only within a cone.
    Spot {
        /// Where it is.
        position: DVec3,
        /// As for a point light.
        range: f32,
        /// The way it shines.
        direction: Vec3,
        /// The angles from that, in radians, at which it starts to fade and at which it is gone.
        cone: [f32; 2],
    },
}

impl Light {
    /// A light that lies infinitely far in the direction `toward`.
    pub fn directional(toward: Vec3, intensity: Vec3) -> Self {
        Self { kind: LightKind::Directional { toward }, intensity, radius: 0.0 }
    }

    /// A light at `position`, which reaches as far as `range`.
    pub fn point(position: DVec3, intensity: Vec3, range: f32) -> Self {
        Self { kind: LightKind::Point { position, range }, intensity, radius: 0.0 }
    }

    /// The same, within a `cone` about `direction`.
    pub fn spot(position: DVec3, intensity: Vec3, range: f32, direction: Vec3, cone: [f32; 2]) -> Self {
        Self { kind: LightKind::Spot { position, range, direction, cone }, intensity, radius: 0.0 }
    }

    /// The same light, with this [`radius`](Self::radius).
    #[must_use]
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// The light as an object with this pose carries it. A scale changes neither its strength nor its reach, but a scale of
    /// zero puts it out.
    pub fn placed(mut self, pose: &Pose) -> Option<Self> {
        let place = |position: &mut DVec3| *position = pose.position() + pose.basis.as_dmat3() * *position;
        match &mut self.kind {
            LightKind::Directional { toward } => *toward = (pose.basis * *toward).try_normalize()?,
            LightKind::Point { position, .. } => place(position),
            LightKind::Spot { position, direction, .. } => {
                place(position);
                *direction = (pose.basis * *direction).try_normalize()?;
            }
        }
        (pose.basis != glam::Mat3::ZERO).then_some(self)
    }

    /// Whether it has a direction or a place, and a finite size and intensity that are not negative.
    pub fn is_sound(&self) -> bool {
        let is_placed = |position: DVec3, range: f32| position.as_vec3().is_finite() && range > 0.0;
        let has_a_shape = match self.kind {
            LightKind::Directional { toward } => toward.try_normalize().is_some(),
            LightKind::Point { position, range } => is_placed(position, range),
            LightKind::Spot { position, range, direction, cone: [inner, outer] } => {
                is_placed(position, range) && direction.try_normalize().is_some() && [0.0, inner, outer, PI].is_sorted()
            }
        };
        let amounts = self.intensity.extend(self.radius);
        has_a_shape && amounts.is_finite() && amounts.min_element() >= 0.0
    }
}
