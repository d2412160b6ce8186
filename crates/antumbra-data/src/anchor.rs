use glam::{DVec3, IVec3, Vec3};

/// A point of the 64 m grid, in whole cells. An anchor and an f32 offset hold any position to within 2 µm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Anchor(pub IVec3);

impl Anchor {
    /// The grid's spacing, in metres.
    pub const CELL: f64 = 64.0;

    /// How far from the origin a position may be on each axis, in metres. The difference of two anchors within it fits
    /// an `i32`.
    pub const REACH: f64 = 6e10;

    /// The anchor nearest to `position`, and the offset from it. Flooring instead would turn −1 mm into 63.999 m, and
    /// so cost a small scene at the origin most of its precision.
    #[inline]
    pub fn split(position: DVec3) -> (Self, Vec3) {
        let cells = position / Self::CELL;
        let anchor = Self((cells + DVec3::splat(0.5).copysign(cells)).as_ivec3());
        (anchor, (position - anchor.position()).as_vec3())
    }

    /// Where it is, in metres.
    #[inline]
    pub fn position(self) -> DVec3 {
        self.0.as_dvec3() * Self::CELL
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_just_below_zero_keeps_its_precision() {
        assert_eq!(Anchor::split(DVec3::splat(-0.001)), (Anchor::default(), Vec3::splat(-0.001)));
    }

    #[test]
    fn a_position_ten_thousand_kilometres_out_survives_to_two_micrometres() {
        let position = DVec3::new(1e7 + 31.987_654_3, -1e7 - 33.3, 0.123_456_7);
        let (anchor, offset) = Anchor::split(position);
        assert!(offset.abs().max_element() <= 32.0);
        assert!((anchor.position() + offset.as_dvec3() - position).abs().max_element() < 2e-6);
    }
}
