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
    /// Its size, for soft shadows: in radians for a directional light, and in metres for a point or a spot.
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
    /// An evenly glowing panel that shines from one side, toward `up` × `right`. The light's intensity is in candela along
    /// that normal, so its radiance is the intensity over its area.
    Rectangle {
        /// Where its centre is.
        position: DVec3,
        /// From its centre to the middle of one edge, in metres.
        right: Vec3,
        /// From its centre to the middle of a neighbouring edge.
        up: Vec3,
        /// As for a point light.
        range: f32,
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

    /// A panel about `position`, with the half edges `right` and `up`. It shines toward `up` × `right`.
    pub fn rectangle(position: DVec3, intensity: Vec3, range: f32, right: Vec3, up: Vec3) -> Self {
        Self { kind: LightKind::Rectangle { position, right, up, range }, intensity, radius: 0.0 }
    }

    /// The same light, with this [`radius`](Self::radius).
    #[must_use]
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// The light, moved by the pose of an object that carries it. A scale changes neither its strength nor its range, but a
    /// scale of zero gives `None`. A rectangle's edges are scaled, and a mirrored one shines toward the mirror image of its front.
    pub fn placed(mut self, pose: &Pose) -> Option<Self> {
        let place = |position: &mut DVec3| *position = pose.position() + pose.basis.as_dmat3() * *position;
        match &mut self.kind {
            LightKind::Directional { toward } => *toward = (pose.basis * *toward).try_normalize()?,
            LightKind::Point { position, .. } => place(position),
            LightKind::Spot { position, direction, .. } => {
                place(position);
                *direction = (pose.basis * *direction).try_normalize()?;
            }
            LightKind::Rectangle { position, right, up, .. } => {
                place(position);
                let handedness = if pose.basis.as_dmat3().determinant() < 0.0 { -1.0 } else { 1.0 };
                (*right, *up) = (pose.basis * *right * handedness, pose.basis * *up);
                up.cross(*right).try_normalize()?;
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
            LightKind::Rectangle { position, right, up, range } => {
                is_placed(position, range) && up.cross(right).try_normalize().is_some()
            }
        };
        let amounts = self.intensity.extend(self.radius);
        has_a_shape && amounts.is_finite() && amounts.min_element() >= 0.0
    }
}

#[cfg(test)]
mod tests {
    use glam::DAffine3;

    use super::*;

    #[test]
    fn a_rectangle_is_scaled_and_mirrored_with_its_carrier_and_needs_an_area() {
        let panel = |right| Light::rectangle(DVec3::Z, Vec3::ONE, f32::INFINITY, right, Vec3::Y);
        let scaled = |scale| panel(Vec3::X).placed(&DAffine3::from_scale(scale).into()).map(|light| light.kind);
        let Some(LightKind::Rectangle { position, right, up, .. }) = scaled(DVec3::new(2.0, 3.0, -1.0)) else {
            panic!("it was put out")
        };
        assert_eq!((position, up.cross(right)), (DVec3::NEG_Z, Vec3::Z * 6.0));
        assert_eq!(scaled(DVec3::new(0.0, 1.0, 1.0)), None);
        assert_eq!([Vec3::X, Vec3::Y, Vec3::NAN].map(|right| panel(right).is_sound()), [true, false, false]);
    }
}
