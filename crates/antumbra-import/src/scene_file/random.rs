/// A stateless RNG: a hash of a path of numbers, so that appending a node leaves the others' choices as they were.
///
/// Stored scenes depend on every bit of it, which is why it is not a library's.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Random(u64);

impl Random {
    /// One step further along the path, by SplitMix64's mixer (Steele, Lea and Flood, 2014).
    #[inline]
    pub(super) fn at(self, step: u64) -> Self {
        let mut bits = self.0.wrapping_add(step.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(bits ^ bits >> 31)
    }

    /// From 0 up to 1.
    #[inline]
    pub(super) fn share(self) -> f64 {
        (self.0 >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// From −1 up to 1 on each axis.
    pub(super) fn vector(self) -> glam::DVec3 {
        glam::DVec3::from([0, 1, 2].map(|axis| self.at(axis).share())) * 2.0 - 1.0
    }

    /// One of `count` indices.
    pub(super) fn below(self, count: usize) -> usize {
        (self.share() * count as f64) as usize
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_first_step_is_splitmix64s_published_first_output() {
        assert_eq!(super::Random::default().at(0).0, 0xe220_a839_7b1d_cdaf);
    }
}
