/// What the GPU did in one frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrameTimes {
    /// Which frame, counted from the timer's first.
    pub frame: u64,
    /// Its passes and builds, in the order in which they were recorded.
    pub spans: Vec<Span>,
    /// Whether all its timestamps can be true. Some drivers give zeros, error values or an earlier frame's ticks. A span
    /// with such a stamp has no duration here, so the times of a frame that is not valid are too low.
    pub is_valid: bool,
}

/// One pass or one build.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Span {
    /// The name that it was given.
    pub name: &'static str,
    /// When it began, in milliseconds from the timer's first timestamp.
    pub start: f64,
    /// How long it took, in milliseconds.
    pub duration: f64,
    /// Whether it is a build, which was measured between marker passes, or an [early pass](crate::Timer::early_pass).
    pub is_build: bool,
}

/// A span as the GPU stamped it, in milliseconds. A build's stamps are when its first marker ended, and when its second
/// began.
#[derive(Clone, Copy)]
pub(crate) struct Stamps {
    pub(crate) name: &'static str,
    pub(crate) is_build: bool,
    /// Its beginning and its end, unless they cannot be true.
    pub(crate) interval: Option<[f64; 2]>,
}

impl FrameTimes {
    /// Applies the previous-frame rule: a build that is queued behind the frame before it is not charged for the wait.
    /// It takes max(0, B − max(A, P)), between its stamps A and B, where P is when that frame ended.
    pub(crate) fn new(frame: u64, stamps: &[Stamps], previous: Option<(u64, f64)>) -> Self {
        let previous_end = previous.filter(|(number, _)| number + 1 == frame).map_or(f64::MIN, |(_, end)| end);
        let latest = stamps.iter().filter_map(|span| Some(span.interval?[1])).fold(0.0, f64::max);
        let span = |&Stamps { name, is_build, interval }| {
            let [begin, end] = interval.unwrap_or([latest; 2]);
            let start = if is_build { begin.max(previous_end).min(end) } else { begin };
            Span { name, start, duration: (end - start).max(0.0), is_build }
        };
        Self {
            frame,
            spans: stamps.iter().map(span).collect(),
            is_valid: stamps.iter().all(|span| span.interval.is_some()),
        }
    }

    /// The sum of the spans called `name`, if there are any.
    pub fn milliseconds(&self, name: &str) -> Option<f64> {
        self.spans.iter().filter(|span| span.name == name).map(|span| span.duration).reduce(|a, b| a + b)
    }

    /// The whole frame, in milliseconds: from its first pass to its last, and the builds that came before them.
    pub fn total(&self) -> f64 {
        let passes = self.spans.iter().filter(|span| !span.is_build);
        let first = passes.map(|span| span.start).fold(f64::MAX, f64::min);
        let early_builds = self.spans.iter().filter(|span| span.is_build && span.start < first);
        (self.end() - first).max(0.0) + early_builds.map(|span| span.duration).sum::<f64>()
    }

    pub(crate) fn end(&self) -> f64 {
        self.spans.iter().map(|span| span.start + span.duration).fold(0.0, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Frame 8: a build between markers at 10 and 14 ms, then passes from 15 to 17 and from 18 to 21.
    fn after(previous: Option<(u64, f64)>) -> FrameTimes {
        let stamps = [("build", true, 10.0, 14.0), ("draw", false, 15.0, 17.0), ("draw", false, 18.0, 21.0)];
        let stamps = stamps.map(|(name, is_build, begin, end)| Stamps { name, is_build, interval: Some([begin, end]) });
        FrameTimes::new(8, &stamps, previous)
    }

    #[test]
    fn a_build_is_not_charged_for_waiting_on_the_previous_frame() {
        assert_eq!(after(Some((7, 9.0))).milliseconds("build"), Some(4.0));
        assert_eq!(after(Some((7, 13.5))).milliseconds("build"), Some(0.5));
        assert_eq!(after(Some((7, 14.5))).milliseconds("build"), Some(0.0));
    }

    #[test]
    fn a_span_without_true_stamps_adds_no_time_and_makes_its_frame_invalid() {
        let stamps = [None, Some([15.0, 17.0])].map(|interval| Stamps { name: "draw", is_build: false, interval });
        let times = FrameTimes::new(8, &stamps, None);
        assert_eq!((times.is_valid, times.total(), after(None).is_valid), (false, 2.0, true));
    }

    #[test]
    fn only_the_directly_preceding_frame_counts() {
        assert_eq!(after(Some((6, 13.5))).milliseconds("build"), Some(4.0));
    }

    #[test]
    fn a_frame_is_its_builds_and_the_interval_of_its_passes() {
        let times = after(None);
        assert_eq!((times.total(), times.milliseconds("draw"), times.milliseconds("other")), (10.0, Some(5.0), None));
    }
}
