//! The time that a path tracer takes to an equal error, with no denoiser and no clamp.
//!
//! Each renderer draws a picture, and then a converged one with more samples. The error is the mean squared difference
//! between the two, after a tone curve. It falls as one over the time, so its product with the time is what is compared.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use antumbra_data::{Camera, FrameData, Sky};
use antumbra_frame::{Lighting, Options, Renderer, Settings, Tracer};
use antumbra_gpu::Gpu;
use antumbra_import::Importer;
use clap::{Args, ValueEnum};
use glam::{UVec2, Vec3, Vec4};
use serde_json::json;

use crate::{Result, export, heading, run};

/// A model's name, the eye, the target, the field of view, and the radiance of an even sky.
type Case = (&'static str, [f64; 3], [f64; 3], f64, f32);

pub(crate) const CASES: [Case; 3] = [
    ("box", [0.0, 1.0, 3.7], [0.0, 1.0, 0.0], 40.0, 0.0),
    ("box-balls", [0.0, 1.0, 3.7], [0.0, 1.0, 0.0], 40.0, 0.0),
    ("living-room", [5.105, 0.731, -2.318], [4.143, 0.805, -2.054], 58.7, 1.0),
];
/// The converged picture has this many times the samples.
const CONVERGED: u16 = 16;
/// The pictures disagree if their total light differs by more. Mitsuba's materials are not glTF's.
const MOST_BIAS: f64 = 0.12;

#[derive(Clone, Copy, ValueEnum)]
enum Peer {
    /// On CUDA
    Mitsuba,
    /// On the CPU
    Cycles,
}

#[derive(Args)]
pub(crate) struct Arguments {
    /// Of box.glb, box-balls.glb and living-room.glb
    #[arg(required = true)]
    models: Vec<PathBuf>,
    #[arg(long)]
    peer: Peer,
    /// In each pixel
    #[arg(long, default_value_t = 256, value_parser = clap::value_parser!(u16).range(1..=4095))]
    samples: u16,
    #[arg(long, default_value_t = 8)]
    bounces: u8,
}

/// One renderer's two pictures, and the seconds that the first took.
struct Outcome {
    seconds: f64,
    pictures: [Vec<Vec3>; 2],
    /// Whether the converged picture's samples include the other's.
    is_nested: bool,
}

impl Outcome {
    fn mean(&self) -> f64 {
        self.pictures[1].iter().map(|pixel| f64::from(pixel.element_sum())).sum::<f64>()
            / (3 * self.pictures[1].len()) as f64
    }

    fn error(&self) -> f64 {
        // Reinhard's curve, with the mean at a fifth of white, so that a lamp in view counts for no more than a wall.
        let knee = 4.0 * self.mean() as f32;
        let [rough, converged] =
            self.pictures.each_ref().map(|picture| picture.iter().map(move |&pixel| pixel / (pixel + knee)));
        let sum: f64 = rough.zip(converged).map(|(a, b)| f64::from(a.distance_squared(b))).sum();
        // The converged picture has noise of its own.
        let own = if self.is_nested { -1.0 } else { 1.0 } / f64::from(CONVERGED);
        sum / (3 * self.pictures[0].len()) as f64 / (1.0 + own)
    }
}

pub(crate) fn table(gpu: &Gpu, arguments: &Arguments, size: UVec2) -> Result<()> {
    let paths = f64::from(size.element_product()) * f64::from(arguments.samples);
    heading(&[
        "scene",
        "peer, M paths/s",
        "ours",
        "peer, RMS error",
        "ours",
        "our light over its",
        "our time to its error, over its",
    ]);
    for model in &arguments.models {
        let name = model.file_stem().unwrap_or_default();
        let &(name, eye, target, fov, sky) =
            CASES.iter().find(|case| case.0 == name).ok_or("that model has no camera here")?;
        let mut scene = Importer::default().open(model)?;
        let frame = scene.stage.prepare();
        (frame.camera, frame.sky) = (Camera::look_at(eye.into(), target.into(), fov), Sky::even(Vec3::splat(sky)));
        frame.lights.clear();

        let folder = tempfile::tempdir()?;
        let job = json!({
            "model": model, "shapes": export::shapes(frame, folder.path())?, "eye": eye, "target": target, "fov": fov, "sky": sky,
            "size": size.to_array(), "bounces": arguments.bounces, "samples": [arguments.samples, arguments.samples * CONVERGED],
        });
        let (theirs, ours) = (peer(arguments.peer, &job, folder.path())?, ours(gpu, frame, arguments, size)?);
        let (bias, ratio) =
            (ours.mean() / theirs.mean(), ours.seconds * ours.error() / (theirs.seconds * theirs.error()));
        let [[their_rate, their_error], [rate, error]] =
            [theirs, ours].map(|it| [paths / it.seconds / 1e6, it.error().sqrt()]);
        println!("| {name} | {their_rate:.2} | {rate:.2} | {their_error:.5} | {error:.5} | {bias:.3} | {ratio:.2} |");
        if (bias - 1.0).abs() > MOST_BIAS {
            return Err(format!("the two pictures of {name} do not agree").into());
        }
    }
    Ok(())
}

fn peer(peer: Peer, job: &serde_json::Value, folder: &Path) -> Result<Outcome> {
    let script = match peer {
        Peer::Mitsuba => include_str!("../light_mitsuba.py"),
        Peer::Cycles => include_str!("../light_cycles.py"),
    };
    std::fs::write(folder.join("job.json"), job.to_string())?;
    run(Command::new("python3").args(["-c", script]).arg(folder))?;
    let read = |name: &str| {
        image::open(folder.join(name)).map(|it| it.into_rgb32f().pixels().map(|pixel| Vec3::from(pixel.0)).collect())
    };
    let seconds = std::fs::read_to_string(folder.join("seconds"))?.parse()?;
    Ok(Outcome { seconds, pictures: [read("0.exr")?, read("1.exr")?], is_nested: false })
}

fn ours(gpu: &Gpu, frame: &mut FrameData, arguments: &Arguments, size: UVec2) -> Result<Outcome> {
    let (mut settings, mut options) = (Settings::default(), Options::default());
    settings.tracer = Some(Tracer::best_on(gpu.device.features(), &gpu.adapter.get_info()));
    (options.lighting, options.path.bounces) = (Lighting::Path, arguments.bounces);
    (options.path.clamp, options.path.denoise) = (0.0, false);
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, settings)?;
    let target = renderer.create_linear_target(size.into())?;
    let mut draw = |samples: u16, accumulate: bool| -> Result<(f64, Vec<Vec3>)> {
        let start = Instant::now();
        (options.path.samples, options.accumulate) = (samples, accumulate);
        renderer.render(frame, &target, &options)?;
        frame.writes.clear();
        antumbra_gpu::wait(&gpu.device, None)?;
        let seconds = start.elapsed().as_secs_f64();
        let pixels: Vec<Vec4> =
            bytemuck::pod_collect_to_vec(&antumbra_gpu::read_texture(&gpu.device, &gpu.queue, &target)?);
        Ok((seconds, pixels.into_iter().map(Vec4::truncate).collect()))
    };
    // As for the peers, a first picture takes the compiling out of the time.
    draw(arguments.samples, false)?;
    let (seconds, rough) = draw(arguments.samples, false)?;
    let converged = (1..CONVERGED).map(|_| draw(arguments.samples, true)).last().ok_or("nothing converged")??.1;
    Ok(Outcome { seconds, pictures: [rough, converged], is_nested: true })
}
