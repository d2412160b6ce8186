use bevy_ecs::prelude::Resource;

/// The tick that is running, or else the newest.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clock {
    pub(crate) tick: i64,
}

impl Clock {
    /// Ticks in a second. A power of two, so that every tick's time is exact.
    pub const RATE: f64 = 64.0;

    /// The tick's number. The first to run is 1.
    pub fn tick(&self) -> i64 {
        self.tick
    }

    /// The time that the tick brings the world to.
    pub fn seconds(&self) -> f64 {
        self.tick as f64 / Self::RATE
    }
}
