use antumbra_data::Anchor;
use glam::DVec3;

/// How many cells the eye may be from the origin. Within 8, an f32 resolves 61 µm; a smaller number would rebuild the static TLAS
/// more often.
const ROAMING_CELLS: f64 = 8.0;
/// Past this many, the next origin is chosen.
const LEAVING_CELLS: f64 = 6.0;
/// The next origin is given up when the eye is back within this many, or is farther than this from it.
const STAYING_CELLS: f64 = 5.0;

/// Where the TLAS frame is, and where it will go next. Both follow from the eye's path alone, so no picture depends on how soon a
/// tree is ready.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TlasFrame {
    pub(crate) origin: Anchor,
    pub(crate) next: Option<Anchor>,
    is_placed: bool,
}

impl TlasFrame {
    /// `looks_ahead` says that the static TLAS is too large to build at the last moment.
    pub(crate) fn following(self, eye: DVec3, looks_ahead: bool) -> Self {
        let cells_from = |origin: Anchor| (eye - origin.position()).abs().max_element() / Anchor::CELL;
        let (away, here) = (cells_from(self.origin), Anchor::split(eye).0);
        let next = self.next.filter(|&next| looks_ahead && away > STAYING_CELLS && cells_from(next) <= STAYING_CELLS);
        if self.is_placed && away <= ROAMING_CELLS {
            Self { next: next.or((looks_ahead && away > LEAVING_CELLS).then_some(here)), ..self }
        } else {
            Self { origin: next.unwrap_or(here), next: None, is_placed: true }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_origin_is_known_ahead_and_is_given_up_after_a_turn_or_a_leap() {
        let mut frame = TlasFrame::default();
        let seen = [0.0, 400.0, 500.0, 520.0, 800.0, 600.0, 800.0, 6400.0].map(|x| {
            frame = frame.following(DVec3::X * x, true);
            (frame.origin.0.x, frame.next.map(|next| next.0.x))
        });
        assert_eq!(
            seen,
            [(0, None), (0, Some(6)), (0, Some(6)), (6, None), (6, Some(13)), (6, None), (6, Some(13)), (100, None)]
        );
    }
}
