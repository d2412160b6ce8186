//! From a model's file to a PNG: whole processes, under GNU `time`. All get one camera, one sun and no sky.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use antumbra_import::Importer;
use glam::DVec3;
use image::RgbaImage;
use serde_json::json;

use crate::{Result, antumbra, heading, median, run};

const F3D: &str = include_str!("../render_f3d.py");
const BLENDER: &str = include_str!("../render_blender.py");
/// Toward the sun.
const SUN: [f64; 3] = [-0.3, 0.8, 0.5];
const NO_SKY: &str = "(zenith: (0, 0, 0), horizon: (0, 0, 0), ground: (0, 0, 0))";
/// Of the pixels that either of two pictures covers, both must cover this share.
const LEAST_OVERLAP: f64 = 0.9;

struct Contender {
    name: &'static str,
    /// The command, without its last word, which is the picture.
    words: Vec<String>,
    /// The Python module that it must load before it can start.
    module: Option<&'static str>,
}

/// Leaves each one's picture in `pictures`.
pub(crate) fn table(model: &Path, pictures: &Path, rounds: usize, adapter: &str) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let contenders = contenders(&model.canonicalize()?, folder.path(), adapter)?;
    std::fs::create_dir_all(pictures)?;
    let (peak, picture) = (folder.path().join("peak"), |index: usize| pictures.join(format!("{index}.png")));
    let seconds = |command: &mut Command| {
        let start = Instant::now();
        run(command).map(|()| start.elapsed().as_secs_f64())
    };

    let mut results = contenders.each_ref().map(|_| [const { Vec::new() }; 3]);
    // The first round fills the caches of files and shaders.
    for round in 0..=rounds {
        for (index, Contender { words, module, .. }) in contenders.iter().enumerate() {
            let mut timed = Command::new("time");
            let whole = seconds(timed.args(["--format=%M", "--output"]).arg(&peak).args(words).arg(picture(index)))?;
            let load = |module| seconds(Command::new("python").args(["-c", &format!("import {module}")]));
            let megabytes = std::fs::read_to_string(&peak)?.trim().parse::<f64>()? * 1024.0 / 1e6;
            let figures = [whole, module.map_or(Ok(0.0), load)?, megabytes];
            results[index].iter_mut().zip(figures).filter(|_| round > 0).for_each(|(all, figure)| all.push(figure));
        }
    }
    heading(&["renderer", "seconds", "of which Python's start-up", "peak MB", "outline shared with ours"]);
    let ours = image::open(picture(0))?.into_rgba8();
    for (index, (Contender { name, .. }, figures)) in contenders.iter().zip(results).enumerate() {
        let [whole, start_up, megabytes] = figures.map(median);
        let shared = overlap(&ours, &image::open(picture(index))?.into_rgba8());
        println!("| {name} | {whole:.2} | {start_up:.2} | {megabytes:.0} | {:.1}% |", 100.0 * shared);
        if shared < LEAST_OVERLAP {
            return Err(format!("{name} drew something else: see {}", picture(index).display()).into());
        }
    }
    Ok(())
}

fn contenders(model: &Path, folder: &Path, adapter: &str) -> Result<[Contender; 5]> {
    let camera = Importer::default().open(model)?.stage.prepare().camera;
    let [eye, target] = [camera.eye, camera.eye + camera.rotation * DVec3::NEG_Z].map(|point| point.to_array());
    let job = json!({ "model": model, "eye": eye, "target": target, "fov": camera.fov, "sun": SUN }).to_string();

    let (scene, fov) = (folder.join("scene.ron"), camera.fov);
    let [eye, target, sun] = [eye, target, SUN].map(<(f64, f64, f64)>::from);
    let nodes = format!("[(light: Sun(toward: {sun:?}, lux: 3)), (model: {})]", json!(model));
    let camera = format!("[(eye: {eye:?}, target: {target:?}, fov: {fov})]");
    std::fs::write(&scene, format!("(version: 1, sky: {NO_SKY}, camera: {camera}, nodes: {nodes})"))?;

    let [antumbra, scene] = [antumbra()?, scene].map(|path| path.display().to_string());
    let of = |name, module, words: &[&str]| Contender {
        name,
        module,
        words: words.iter().map(|&word| word.into()).collect(),
    };
    let render = [&antumbra, "render", &scene, "--samples", "1", "--transparent", "--adapter", adapter];
    Ok([
        of("Antumbra", None, &[&render[..], &["-o"]].concat()),
        of("Antumbra, `--tracer ray-query`", None, &[&render[..], &["--tracer", "ray-query", "-o"]].concat()),
        of("F3D, which draws no shadows", Some("f3d"), &["python", "-c", F3D, &job]),
        of("Blender's Cycles, on the CPU", Some("bpy"), &["python", "-c", BLENDER, "CYCLES", &job]),
        of("Blender's EEVEE", Some("bpy"), &["python", "-c", BLENDER, "BLENDER_EEVEE", &job]),
    ])
}

fn overlap(ours: &RgbaImage, theirs: &RgbaImage) -> f64 {
    let covered = || ours.pixels().zip(theirs.pixels()).map(|(a, b)| [a[3] > 127, b[3] > 127]);
    covered().filter(|[a, b]| a & b).count() as f64 / covered().filter(|[a, b]| a | b).count().max(1) as f64
}
