use antumbra_data::Camera;
use glam::DVec3;

/// Where a camera is at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CameraKey {
    /// When, in seconds.
    pub time: f64,
    /// Where it is.
    pub eye: DVec3,
    /// What it looks at, with +Y up.
    pub target: DVec3,
    /// Its vertical field of view, in degrees.
    pub fov: f64,
}

impl CameraKey {
    /// A key from its parts.
    pub fn new(time: f64, eye: DVec3, target: DVec3, fov: f64) -> Self {
        Self { time, eye, target, fov }
    }
}

/// A Catmull-Rom curve through camera keys. The camera waits at the first before it, and at the last after it.
#[derive(Clone, Debug, PartialEq)]
pub struct CameraPath(Vec<CameraKey>);

impl CameraPath {
    /// `None` unless there is a key, and each is later than the one before.
    pub fn new(keys: Vec<CameraKey>) -> Option<Self> {
        (!keys.is_empty() && keys.is_sorted_by(|a, b| a.time < b.time)).then_some(Self(keys))
    }

    /// The camera at a time.
    pub fn at(&self, seconds: f64) -> Camera {
        let passed = self.0.partition_point(|key| key.time <= seconds);
        let [before, from, to, after] =
            [-2, -1, 0, 1].map(|by| self.0[passed.saturating_add_signed(by).min(self.0.len() - 1)]);
        let span = to.time - from.time;
        if span == 0.0 {
            return Camera::look_at(from.eye, from.target, from.fov);
        }
        let t = (seconds - from.time) / span;
        let curve = |of: fn(&CameraKey) -> DVec3| {
            let slope = |a: CameraKey, b: CameraKey| (of(&b) - of(&a)) * span / (b.time - a.time);
            let ends = (of(&to) - of(&from)) * t * t * (3.0 - 2.0 * t);
            of(&from) + ends + (slope(before, to) * (1.0 - t) - slope(from, after) * t) * t * (1.0 - t)
        };
        Camera::look_at(curve(|key| key.eye), curve(|key| key.target), from.fov + (to.fov - from.fov) * t)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_on_a_line_at_one_speed_give_that_speed_however_they_are_spaced() {
        let key = |time| CameraKey::new(time, DVec3::X * time, DVec3::NEG_Z, 45.0);
        let path = CameraPath::new(vec![key(0.0), key(1.0), key(5.0), key(6.0)]).unwrap();
        for time in [-1.0, 0.0, 0.3, 1.0, 2.7, 5.9, 6.0, 9.0_f64] {
            assert!((path.at(time).eye.x - time.clamp(0.0, 6.0)).abs() < 1e-12, "{time}");
        }
        assert!(CameraPath::new(vec![key(1.0), key(1.0)]).is_none());
    }
}
