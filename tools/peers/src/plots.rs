//! A frame's cost against instances, movers, lights and pixels: `antumbra bench` on scaled copies of reference scenes.

use std::path::Path;
use std::process::Command;

use glam::UVec2;
use plotters::coord::Shift;
use plotters::prelude::*;
use serde_json::Value;

use crate::{Result, antumbra, heading, run};

/// What is plotted: its name, where the stats have it, and its colour.
const LINES: [(&str, &str, RGBColor); 4] = [
    ("GPU frame", "/gpu_ms/frame", RGBColor(0, 114, 178)),
    ("visibility", "/gpu_ms/visibility", RGBColor(0, 158, 115)),
    ("shadow mask", "/gpu_ms/shadow_mask", RGBColor(213, 94, 0)),
    ("CPU frame", "/cpu_ms/frame", RGBColor(90, 90, 90)),
];

/// A scene's text and a picture's size, with so many of what grows.
struct Step {
    amount: u32,
    text: String,
    size: UVec2,
}

/// A reference scene, with each of some texts in it replaced.
fn edited(scene: &str, edits: &[(&str, String)]) -> Result<String> {
    let text = String::from_utf8(antumbra_scenes::read(&Path::new(scene).with_extension("ron"))?)?;
    edits.iter().try_fold(text, |text, (old, new)| match text.matches(old).count() {
        1 => Ok(text.replace(old, new)),
        _ => Err(format!("{scene} no longer has `{old}` once").into()),
    })
}

fn axes(size: UVec2) -> Result<[(&'static str, Vec<Step>); 4]> {
    let instances = |side: u32| {
        let text = edited("town", &[("(50, 1, 50)", format!("({side}, 1, {side})"))])?;
        Ok(Step { amount: 100 * side * side, text, size })
    };
    let movers = |flock: u32| {
        let capacity = ("version: 1,", format!("version: 1, dynamic_capacity: {},", 100 * flock));
        let text = edited("town", &[("Scatter(count: 100,", format!("Scatter(count: {flock},")), capacity])?;
        Ok(Step { amount: 100 * flock, text, size })
    };
    // Over the same ground, so that more of them reach each surface.
    let lights = |side: u32| {
        let grid = format!("({side}, 1, {side}), step: ({0}, 0, {0})), vary", 48.0 / f64::from(side));
        Ok(Step {
            amount: side * side,
            text: edited("many-lights", &[("(20, 1, 20), step: (2.4, 0, 2.4)), vary", grid)])?,
            size,
        })
    };
    let pixels = |factor: f64| {
        let size = (size.as_dvec2() * factor.sqrt()).round().as_uvec2();
        Ok(Step { amount: size.element_product(), text: edited("town", &[])?, size })
    };
    Ok([
        ("static instances in town", [16, 28, 50, 89, 158].map(instances).into_iter().collect::<Result<_>>()?),
        ("movers in town", [10, 32, 100, 316, 1000].map(movers).into_iter().collect::<Result<_>>()?),
        ("lights in many-lights", [3, 6, 10, 20, 32].map(lights).into_iter().collect::<Result<_>>()?),
        ("pixels of town", [0.1, 0.316, 1.0, 3.16, 10.0].map(pixels).into_iter().collect::<Result<_>>()?),
    ])
}

/// The adapter's name, and a time for each of the lines.
fn measure(step: &Step, adapter: &str, frames: usize) -> Result<(String, [f64; 4])> {
    let folder = tempfile::tempdir()?;
    let [scene, stats] = ["scene.ron", "stats.json"].map(|name| folder.path().join(name));
    std::fs::write(&scene, &step.text)?;
    let options = format!("--size {}x{} --samples 1 --tracer compute --frames {frames}", step.size.x, step.size.y);
    let mut bench = Command::new(antumbra()?);
    run(bench.arg("bench").arg(scene).args(options.split(' ')).args(["--adapter", adapter, "--stats"]).arg(&stats))?;
    let stats: Value = serde_json::from_slice(&std::fs::read(stats)?)?;
    let times = LINES.iter().map(|(_, path, _)| stats.pointer(path)?.as_f64()).collect::<Option<Vec<_>>>();
    let times = times.and_then(|times| times.try_into().ok()).ok_or("the stats lack a time")?;
    Ok((stats["adapter"].as_str().unwrap_or_default().to_owned(), times))
}

fn draw(panel: &DrawingArea<SVGBackend, Shift>, axis: &str, points: &[(f64, [f64; 4])], has_key: bool) -> Result<()> {
    let amounts = points[0].0 / 1.2..points[points.len() - 1].0 * 1.2;
    let mut chart = ChartBuilder::on(panel)
        .margin(14)
        .x_label_area_size(42)
        .y_label_area_size(48)
        .build_cartesian_2d(amounts.log_scale(), (0.05..100.0).log_scale())?;
    let short = |&number: &f64| match number {
        1e6.. => format!("{}M", number / 1e6),
        1e3.. => format!("{}k", number / 1e3),
        _ => format!("{}", number as f32),
    };
    let mut mesh = chart.configure_mesh();
    mesh.x_desc(axis).y_desc("ms").label_style(("sans-serif", 16)).light_line_style(BLACK.mix(0.05));
    mesh.x_label_formatter(&short).y_label_formatter(&short).draw()?;
    for (index, (name, _, colour)) in LINES.into_iter().enumerate() {
        let (line, style) =
            (points.iter().map(|(amount, times)| (*amount, times[index])), colour.filled().stroke_width(2));
        let series = chart.draw_series(LineSeries::new(line, style).point_size(3))?;
        series.label(name).legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    if has_key {
        let mut key = chart.configure_series_labels();
        key.position(SeriesLabelPosition::UpperLeft).label_font(("sans-serif", 16)).background_style(WHITE).draw()?;
    }
    Ok(())
}

pub(crate) fn table(output: &Path, size: UVec2, frames: usize, adapter: &str) -> Result<()> {
    heading(&["what grows", "to"].into_iter().chain(LINES.map(|line| line.0)).collect::<Vec<_>>());
    let (mut panels, mut name) = (Vec::new(), String::new());
    for (axis, steps) in axes(size)? {
        let mut points = Vec::new();
        for step in steps {
            let times;
            (name, times) = measure(&step, adapter, frames)?;
            println!("| {axis} | {} | {} |", step.amount, times.map(|ms| format!("{ms:.2}")).join(" | "));
            points.push((step.amount.into(), times));
        }
        panels.push((axis, points));
    }
    let sheet = SVGBackend::new(output, (900, 680)).into_drawing_area();
    sheet.fill(&WHITE)?;
    let title = format!("{name}, {}×{} unless the pixels grow, one sample", size.x, size.y);
    for (index, panel) in sheet.titled(&title, ("sans-serif", 20))?.split_evenly((2, 2)).iter().enumerate() {
        draw(panel, panels[index].0, &panels[index].1, index == 0)?;
    }
    Ok(sheet.present()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_axis_spans_a_hundredfold_in_scenes_that_differ() {
        for (axis, steps) in axes(UVec2::new(2560, 1440)).unwrap() {
            assert!(steps[4].amount / steps[0].amount >= 97, "{axis}");
            assert!(steps.windows(2).all(|it| (&it[0].text, it[0].size) != (&it[1].text, it[1].size)), "{axis}");
        }
    }
}
