/// The ways in which a march is made cheaper. None moves a surface, and one that is off leaves no code behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Techniques {
    /// Skips a costly branch while the point is far from its box.
    pub boxes: bool,
    /// Evaluates only the copies of an array that are near the point.
    pub windows: bool,
    /// Skips a relief's noise while the point is outside its reach.
    pub shells: bool,
    /// Steps by stored distances, where those are long enough.
    pub step_cache: StepCache,
    /// Gives marches a function of their own, without materials.
    pub distance_only: bool,
    /// Evaluates only the part of a large tree that matters in the point's cell.
    pub pruning: bool,
}

/// Which stored distances a march tries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StepCache {
    /// None.
    Off,
    /// That of the cell that it is in.
    Here,
    /// Also those of the two cells ahead.
    Ahead,
    /// As [`Here`](Self::Here), for trees of many shapes with nothing endless beside them. A renderer makes it [`Off`](Self::Off)
    /// where filling a cache would not pay.
    Auto,
}

impl Techniques {
    /// Every step evaluates the whole tree.
    pub const NONE: Self = Self {
        boxes: false,
        windows: false,
        shells: false,
        step_cache: StepCache::Off,
        distance_only: false,
        pruning: false,
    };
}

impl Default for Techniques {
    fn default() -> Self {
        Self {
            boxes: true,
            windows: true,
            shells: true,
            step_cache: StepCache::Off,
            distance_only: true,
            pruning: true,
        }
    }
}
