use antumbra_data::Camera;
use glam::{DQuat, DVec2, DVec3};

/// How far a drag of one pixel turns the camera, in radians.
const TURN: f64 = 0.006;
/// The most pitch, in radians. It stops short of the poles, where +Y could not be up.
const STEEPEST: f64 = 1.55;

/// The user's camera. Its speeds are in proportion to how far its target is, so that they suit any size of scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rig {
    pub(super) eye: DVec3,
    pub(super) target: DVec3,
}

impl Rig {
    /// It sees what `camera` does, with its target as far off as `focus`.
    pub(super) fn of(camera: &Camera, focus: DVec3) -> Self {
        let distance = camera.eye.distance(focus).max(1e-6);
        Self { eye: camera.eye, target: camera.eye + camera.rotation * DVec3::NEG_Z * distance }
    }

    pub(super) fn orbit(&mut self, drag: DVec2) {
        self.eye = self.target - self.offset_after(drag);
    }

    pub(super) fn look(&mut self, drag: DVec2) {
        self.target = self.eye + self.offset_after(drag);
    }

    pub(super) fn zoom(&mut self, notches: f64) {
        let (back, distance) = (self.eye - self.target).normalize_and_length();
        self.eye = self.target + back * (distance * 0.85_f64.powf(notches)).clamp(1e-4, 1e9);
    }

    /// `by` is in the camera's own space, and in distances to the target.
    pub(super) fn fly(&mut self, by: DVec3) {
        let step = Camera::look_at(self.eye, self.target, 45.0).rotation * by * self.eye.distance(self.target);
        (self.eye, self.target) = (self.eye + step, self.target + step);
    }

    fn offset_after(&self, drag: DVec2) -> DVec3 {
        let (forward, distance) = (self.target - self.eye).normalize_and_length();
        let yaw = (-forward.x).atan2(-forward.z) - drag.x * TURN;
        let pitch = (forward.y.clamp(-1.0, 1.0).asin() - drag.y * TURN).clamp(-STEEPEST, STEEPEST);
        DQuat::from_rotation_y(yaw) * DQuat::from_rotation_x(pitch) * DVec3::NEG_Z * distance
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn orbiting_keeps_the_target_and_looking_keeps_the_eye() {
        let start = Rig { eye: DVec3::Z * 2.0, target: DVec3::ZERO };
        let (mut orbited, mut looked, quarter) = (start, start, DVec2::X * std::f64::consts::FRAC_PI_2 / TURN);
        orbited.orbit(quarter);
        looked.look(quarter);
        assert!(orbited.eye.abs_diff_eq(DVec3::X * -2.0, 1e-9) && orbited.target == start.target);
        looked.fly(DVec3::NEG_Z);
        assert!(looked.eye.abs_diff_eq(DVec3::new(2.0, 0.0, 2.0), 1e-9));
    }
}
