use serde_json::json;

use crate::FrameTimes;

/// The frames in the Trace Event format, which Perfetto and `chrome://tracing` open. Builds have a track of their own,
/// because they may overlap passes.
pub fn chrome_trace<'a>(frames: impl IntoIterator<Item = &'a FrameTimes>) -> String {
    let track = |id: u32, name| json!({"ph": "M", "name": "thread_name", "pid": 1, "tid": id, "args": {"name": name}});
    let mut events = vec![track(1, "GPU passes"), track(2, "GPU builds")];
    for times in frames {
        events.extend(times.spans.iter().map(|span| {
            json!({
                "ph": "X", "name": span.name, "pid": 1, "tid": 1 + u32::from(span.is_build),
                "ts": span.start.max(0.0) * 1e3, "dur": span.duration * 1e3, "args": {"frame": times.frame},
            })
        }));
    }
    json!({"traceEvents": events, "displayTimeUnit": "ms"}).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Span;

    #[test]
    fn a_span_becomes_a_complete_event_in_microseconds() -> serde_json::Result<()> {
        let span = Span { name: "a \"build\"", start: 2.0, duration: 0.5, is_build: true };
        let trace: serde_json::Value =
            serde_json::from_str(&chrome_trace([&FrameTimes { frame: 3, spans: vec![span], is_valid: true }]))?;
        let expected = json!({
            "ph": "X", "name": "a \"build\"", "pid": 1, "tid": 2, "ts": 2000.0, "dur": 500.0, "args": {"frame": 3},
        });
        assert_eq!(trace["traceEvents"][2], expected);
        Ok(())
    }
}
