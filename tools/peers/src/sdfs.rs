//! SDFs at their edges: a large tree that lives, an edit to a tree's structure, and many objects.

use std::time::Instant;

use antumbra_data::{Camera, FrameData, Instance, Light, Material, Pose, Sdf, Slot, shapes};
use antumbra_frame::{FrameStats, Lighting, Options, Renderer, Samples, SdfForm, Settings, Tracer};
use antumbra_gpu::Gpu;
use antumbra_sdf::{Blend, Bounds, Join, Node, Shape};
use glam::{DVec3, Mat3, UVec2, Vec2, Vec3};

use crate::{Result, heading, median, open_scene};

struct Trial<'a> {
    gpu: &'a Gpu,
    renderer: Renderer,
    target: wgpu::Texture,
    frame: FrameData,
    options: Options,
}

/// One frame's milliseconds.
struct Times {
    pruning: f64,
    gpu: f64,
    whole: f64,
    stats: FrameStats,
}

pub(crate) fn table(gpu: &Gpu, tree: &str, size: UVec2, rounds: usize) -> Result<()> {
    heading(&["frame", "pruning on the GPU", "GPU", "CPU", "from the edit to the picture"]);
    let mut scene = open_scene(tree)?;
    let mut frame = scene.stage.prepare().clone();
    frame.camera = Camera::look_at(DVec3::new(0.6, 0.45, 1.3), DVec3::ZERO, 45.0);
    let id = frame.sdfs.first().ok_or("the scene has no SDF")?.0;
    let still = frame.assets.sdfs.get(id).ok_or("the scene has no SDF")?.clone();
    let Bounds::Box { min, max } = still.tree().bounds() else { return Err("its tree has no bounds".into()) };
    let mut trial = Trial::new(gpu, frame, size, SdfForm::Code)?;
    trial.row("the tree, still", rounds, |_, _| Ok(()))?;
    trial.row("the tree, with every part moving", rounds, |frame, round| {
        let offset =
            |part| (Vec3::new(1.3, 2.9, 0.7) * part as f32 + round as f32 / 10.0).map(f32::sin) * (max - min) / 100.0;
        let _ =
            frame.assets.sdfs.replace(id, Sdf::new(still.tree().with_parts_moved(offset), still.materials().to_vec())?);
        Ok(())
    })?;

    for (lighting, name) in [(Lighting::Direct, "direct"), (Lighting::Path, "one path")] {
        for (side, moves) in [(10, false), (100, false), (100, true), (316, false)] {
            let mut trial = Trial::new(gpu, crowd(side)?, size, SdfForm::Code)?;
            (trial.options.lighting, trial.options.path.bounces, trial.options.path.denoise) = (lighting, 4, false);
            let turn = Mat3::from_rotation_y(if moves { 0.02 } else { 0.0 });
            trial.row(
                &format!("{} {} objects, {name}", side * side, if moves { "moving" } else { "still" }),
                rounds,
                |frame, _| {
                    frame.sdfs.iter_mut().for_each(|(_, pose)| pose.basis = turn * pose.basis);
                    Ok(())
                },
            )?;
        }
    }

    for (form, name) in [(SdfForm::Code, "as code"), (SdfForm::Live, "live")] {
        let mut trial = Trial::new(gpu, crowd(2)?, size, form)?;
        while trial.draw(Instant::now())?.stats.is_compiling {}
        trial.row(&format!("an edit to a tree's structure, {name}"), rounds.min(5), |frame, round| {
            let id = frame.sdfs[0].0;
            let materials = frame.assets.sdfs.get(id).ok_or("the pawn is gone")?.materials().to_vec();
            let collar = |it: usize| {
                Node::shape(Shape::Torus { radius: 0.2, tube: 0.02 }).translated(Vec3::Y * it as f32 / 16.0)
            };
            let _ =
                frame.assets.sdfs.replace(id, Sdf::new((0..=round).map(collar).fold(pawn(), Node::union), materials)?);
            Ok(())
        })?;
    }
    Ok(())
}

fn pawn() -> Node {
    let body = Node::shape(Shape::Cone { radius: 0.3, height: 0.6, top_radius: 0.05 }).translated(Vec3::Y * 0.3);
    body.joined(Join::Union, Blend::Smooth(0.1), Node::shape(Shape::Sphere { radius: 0.17 }).translated(Vec3::Y * 0.7))
}

/// The square of `side` pawns, scattered over ten metres of floor. However many there are, they cover as much of it.
fn crowd(side: u32) -> Result<FrameData> {
    let mut frame = FrameData::default();
    let material = frame.assets.materials.add(Material::default());
    let (floor, tree) = (frame.assets.meshes.add(shapes::plane(Vec2::splat(40.0))?), Sdf::new(pawn(), vec![material])?);
    frame.writes.push((Slot(0), Instance::new(Pose::new(Mat3::IDENTITY, DVec3::ZERO), floor, material)));
    let (tree, scale) = (frame.assets.sdfs.add(tree), Mat3::IDENTITY * (10.0 / side as f32));
    // Roberts's R₂ sequence.
    let place =
        |index: u32| 10.0 * (DVec3::new(0.754_877_666, 0.0, 0.569_840_291) * f64::from(index) + 0.5).fract() - 5.0;
    frame.sdfs.extend((0..side * side).map(|index| (tree, Pose::new(scale, place(index).with_y(0.0)))));
    frame.camera = Camera::look_at(DVec3::new(0.0, 6.0, 4.5), DVec3::new(0.0, 0.0, 0.5), 40.0);
    frame.lights.push(Light::directional(Vec3::new(-0.5, 0.8, 0.3), Vec3::splat(3.0)));
    Ok(frame)
}

impl<'a> Trial<'a> {
    fn new(gpu: &'a Gpu, frame: FrameData, size: UVec2, form: SdfForm) -> Result<Self> {
        let (mut settings, mut options) = (Settings::default(), Options::default());
        (settings.tracer, settings.timing, settings.precompile, settings.sdf_form) =
            (Some(Tracer::Compute), true, false, form);
        options.samples = Samples::One;
        let renderer = Renderer::new(&gpu.device, &gpu.queue, settings)?;
        Ok(Self { gpu, target: renderer.create_target(size.into())?, renderer, frame, options })
    }

    fn draw(&mut self, start: Instant) -> Result<Times> {
        let stats = self.renderer.render(&self.frame, &self.target, &self.options)?;
        self.frame.writes.clear();
        antumbra_gpu::wait(&self.gpu.device, None)?;
        let whole = start.elapsed().as_secs_f64() * 1e3;
        let times = std::iter::from_fn(|| self.renderer.finished_times()).last().ok_or("the frame was not timed")?;
        Ok(Times { pruning: times.milliseconds("sdf_prune").unwrap_or(0.0), gpu: times.total(), whole, stats })
    }

    fn row(&mut self, name: &str, rounds: usize, edit: impl Fn(&mut FrameData, usize) -> Result<()>) -> Result<()> {
        self.draw(Instant::now())?;
        let mut frames = Vec::new();
        for round in 0..rounds {
            let start = Instant::now();
            edit(&mut self.frame, round)?;
            let Times { pruning, gpu, whole, stats } = self.draw(start)?;
            frames.push([pruning, gpu, stats.cpu_ms.iter().map(|(_, ms)| ms).sum(), whole]);
        }
        let medians = [0, 1, 2, 3].map(|column| format!("{:.2}", median(frames.iter().map(|it| it[column]).collect())));
        println!("| {name} | {} |", medians.join(" | "));
        Ok(())
    }
}
