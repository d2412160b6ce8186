//! Results for a person to read.

use std::fmt::Write;

use indicatif::{HumanBytes, HumanCount};

use crate::shot::Measured;
use crate::stats::{Record, Stages, quantile};

pub(super) fn of_record(it: &Record) -> String {
    let Record { scene, adapter, tracer, size: [width, height], samples, frames, .. } = it;
    let mut text =
        format!("{scene}: {adapter}, {tracer} tracer, {width}x{height}, samples {samples}, frames {frames}\n");
    for (title, medians, p95) in [("CPU ms", &it.cpu_ms, &it.cpu_ms_p95), ("GPU ms", &it.gpu_ms, &it.gpu_ms_p95)] {
        let _ = writeln!(text, "  {title:<28}{:>12}{:>12}", "median", "p95");
        for ((stage, median), (_, p95)) in medians.0.iter().zip(&p95.0) {
            let _ = writeln!(text, "    {stage:<26}{median:>12.3}{p95:>12.3}");
        }
    }
    let _ = writeln!(text, "  {:<28}{:>12}", "In a frame", "median");
    let counters = [
        ("static instances", it.static_instances),
        ("moving instances", it.moving_instances),
        ("of them left out", it.moving_instances_left_out),
        ("instance writes", it.instance_writes),
        ("static TLAS builds", it.static_builds),
        ("dynamic TLAS builds", it.dynamic_builds),
        ("uploaded bytes", it.uploaded_bytes),
        ("heap allocations", it.allocations),
    ];
    let marches = [
        ("SDF steps", it.sdf_steps),
        ("cached SDF steps", it.sdf_cached_steps),
        ("marches out of steps", it.sdf_marches_out_of_steps),
    ];
    for (name, count) in counters.into_iter().chain(marches.into_iter().filter(|_| it.sdf_steps > 0)) {
        let _ = writeln!(text, "    {name:<26}{:>12}", HumanCount(count).to_string());
    }
    let memory = if it.gpu_memory_is_estimate { "GPU memory (estimate)" } else { "GPU memory" };
    let _ = writeln!(text, "    {memory:<26}{:>12}", HumanBytes(it.gpu_memory_bytes).to_string());
    text
}

/// Frames are paired, so that a machine's slow moment weighs on both sides of a ratio.
pub(super) fn of_ratios(a: &[Measured], b: &[Measured], difference: &str) -> String {
    let mut text = format!("B/A, where B adds `{difference}`. The spread holds the middle 80% of the frames' ratios\n");
    for (title, of) in [("CPU ms", Stages::cpu as fn(&Measured) -> Stages), ("GPU ms", Stages::gpu)] {
        let pairs: Vec<_> = a.iter().zip(b).map(|(a, b)| (of(a), of(b))).collect();
        let _ = writeln!(text, "  {title:<20}{:>10}{:>10}{:>9}  spread", "A", "B", "ratio");
        for &(stage, _) in pairs.first().map_or(&[][..], |(a, _)| &a.0) {
            let both = pairs.iter().filter_map(|(a, b)| a.get(stage).zip(b.get(stage))).filter(|(a, _)| *a > 0.0);
            if both.clone().next().is_some() {
                let (a, b) = (quantile(both.clone().map(|it| it.0), 0.5), quantile(both.clone().map(|it| it.1), 0.5));
                let [low, ratio, high] = [0.1, 0.5, 0.9].map(|share| quantile(both.clone().map(|(a, b)| b / a), share));
                let _ = writeln!(text, "    {stage:<18}{a:>10.3}{b:>10.3}{ratio:>8.2}x  {low:.2} to {high:.2}");
            }
        }
    }
    text
}
