//! From a model's file to a PNG: whole processes, under GNU `time`.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::{Result, antumbra, heading, median, run};

const F3D: &str = include_str!("../render_f3d.py");
const BLENDER: &str = include_str!("../render_blender.py");

pub(crate) fn table(model: &Path, rounds: usize, adapter: &str) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [picture, peak] = ["picture.png", "peak"].map(|name| folder.path().join(name));
    let (antumbra, model) = (antumbra()?.display().to_string(), model.display().to_string());
    let ours =
        |tracer| vec![&*antumbra, "render", &model, "--samples", "1", "--adapter", adapter, "--tracer", tracer, "-o"];
    let blender = |engine| vec!["python", "-c", BLENDER, engine, &model];
    let renderers = [
        ("F3D, which draws no shadows", vec!["python", "-c", F3D, &model]),
        ("Antumbra", ours("auto")),
        ("Antumbra, `--tracer ray-query`", ours("ray-query")),
        ("Blender's Cycles, on the CPU", blender("CYCLES")),
        ("Blender's EEVEE", blender("BLENDER_EEVEE")),
    ];

    let mut results = renderers.each_ref().map(|_| (Vec::new(), Vec::new()));
    // The first round fills the caches of files and shaders.
    for round in 0..=rounds {
        for ((name, words), (seconds, megabytes)) in renderers.iter().zip(&mut results) {
            let start = Instant::now();
            run(Command::new("time").args(["--format=%M", "--output"]).arg(&peak).args(words).arg(&picture))?;
            if round > 0 {
                seconds.push(start.elapsed().as_secs_f64());
                megabytes.push(std::fs::read_to_string(&peak)?.trim().parse::<f64>()? * 1024.0 / 1e6);
            }
            std::fs::remove_file(&picture).map_err(|error| format!("{name} wrote no picture: {error}"))?;
        }
    }
    heading(&["renderer", "seconds", "over F3D's", "peak MB"]);
    let results = results.map(|(seconds, megabytes)| (median(seconds), median(megabytes)));
    for ((name, _), (seconds, megabytes)) in renderers.iter().zip(results) {
        println!("| {name} | {seconds:.2} | {:.2}× | {megabytes:.0} |", seconds / results[0].0);
    }
    Ok(())
}
