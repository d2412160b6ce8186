//! Costs that only an engine meets, all with the compute tracer.

use std::time::Instant;

use antumbra_accel::{Accel, GpuMovers, MeshKey, Structure, Tracer};
use antumbra_data::{Camera, Influence, Light, Material, shapes};
use antumbra_frame::{Options, Renderer, Samples, Settings};
use antumbra_gpu::Gpu;
use antumbra_gpu::kernels::{Kernels, WRITTEN};
use antumbra_timing::{Built, Timer};
use antumbra_world::{Animation, Curve, Deformer, Interpolation, Lamp, MeshInstance, Stage, Transform};
use bevy_ecs::prelude::ChildOf;
use glam::{Affine3A, DVec3, Quat, UVec2, Vec3};

use crate::field::Field;
use crate::kernel::Kernel;
use crate::race::{Contender, race};
use crate::ray_sets::{Kind, Rays};
use crate::{Result, heading, median, open_scene};

const CHARACTERS: u32 = 1000;
const JOINTS: u16 = 24;
/// A sphere with this many has 5,040 triangles.
const SEGMENTS: u32 = 72;
const MOVERS: u32 = 1_000_000;

const SCATTER: &str = "
    @group(0) @binding(0) var<storage, read_write> movers: array<Mover>;
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
        let place = vec3f((id.x * vec3u(0xd1b54a33u, 0xabc98389u, 0x8cb92ba7u)) >> vec3u(8u)) / 16777216.0 * vec3f(1000.0, 100.0, 1000.0);
        movers[id.x] = mover(id.x, 0u, mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0), place);
    }";

pub(crate) fn table(gpu: &Gpu, size: UVec2, rounds: usize) -> Result<()> {
    heading(&["work", "ms"]);
    let row = |name: &str, ms: f64| println!("| {name} | {ms:.2} |");
    let names =
        ["the world's tick and prepare, CPU", "the renderer, CPU", "skins and refits, GPU", "the whole frame, GPU"];
    names.iter().zip(crowd(gpu, size, rounds)?).for_each(|(name, ms)| row(&format!("1,000 characters: {name}"), ms));
    row("a million movers from a shader: the build, GPU", million_movers(gpu, rounds)?);
    let names = ["`swarm`: shadow rays", "the same, with one mover 10,000 km away"];
    names.iter().zip(with_a_stray(gpu, size, rounds)?).for_each(|(name, ms)| row(name, ms));
    let names = ["`flight`: shadow rays after ten seconds of edits", "the same, in a fresh tree"];
    names.iter().zip(after_streaming(gpu, size, rounds)?).for_each(|(name, ms)| row(name, ms));
    Ok(())
}

/// Each is a ball with a chain of animated joints, and a phase of its own.
fn crowded_stage() -> Result<Stage> {
    let (mut stage, ball, last) = (Stage::default(), shapes::sphere(1.0, SEGMENTS)?, f32::from(JOINTS - 1));
    let places = ball.vertices().iter().map(|vertex| (vertex.position.y + 1.0) / 2.0 * last);
    let near = |place: f32| {
        [-1.0, 0.0, 1.0, 2.0].map(|by| Influence {
            joint: (place + by).clamp(0.0, last) as u16,
            weight: 2.0 - (by - place.fract()).abs(),
        })
    };
    let influences = places.flat_map(near).collect();
    let mesh = stage.assets_mut().meshes.add(ball.with_skin(influences)?);
    let material = stage.assets_mut().materials.add(Material::default());
    let turns = [-0.05, 0.05, -0.05].map(|angle| Quat::from_rotation_z(angle).to_array());
    let mut sway = Animation::default();
    (sway.rotation, sway.period) =
        (Some(Curve::new(Interpolation::Linear, &[0.0, 1.0, 2.0], turns.as_flattened())?), 2.0);
    for index in 0..CHARACTERS {
        let own = stage.assets_mut().meshes.alias(mesh).ok_or("the mesh is gone")?;
        let (world, mut joints) = (stage.world_mut(), Vec::new());
        let root =
            world.spawn(Transform::at(DVec3::new(f64::from(index % 40) - 20.0, 0.0, f64::from(index / 40)) * 3.0)).id();
        sway.head_start = f64::from(index) * 0.002;
        for joint in 0..JOINTS {
            let (parent, step) = (joints.last().map_or(root, |&(entity, _)| entity), 2.0 / last);
            let entity = world.spawn((Transform::at(DVec3::Y * f64::from(step)), sway.clone(), ChildOf(parent))).id();
            joints.push((entity, Affine3A::from_translation(Vec3::Y * (1.0 - f32::from(joint) * step))));
        }
        world.spawn((MeshInstance::new(own, material), Deformer::new(joints, Vec::new()), ChildOf(root)));
    }
    stage.world_mut().spawn(Lamp(Light::directional(Vec3::ONE, Vec3::splat(3.0))));
    stage.viewpoint_mut().camera = Camera::look_at(DVec3::new(0.0, 40.0, 110.0), DVec3::Z * 40.0, 45.0);
    Ok(stage)
}

fn crowd(gpu: &Gpu, size: UVec2, rounds: usize) -> Result<[f64; 4]> {
    let (mut stage, mut settings, mut options) = (crowded_stage()?, Settings::default(), Options::default());
    (settings.tracer, settings.timing, options.samples) = (Some(Tracer::Compute), true, Samples::One);
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, settings)?;
    let target = renderer.create_target(size.into())?;
    let frame = |tick: usize| {
        let start = Instant::now();
        stage.advance_to((tick as f64 + 0.5) / 64.0);
        let frame = stage.prepare();
        let world = start.elapsed().as_secs_f64() * 1e3;
        let cpu = renderer.render(frame, &target, &options)?.cpu_ms.iter().map(|(_, ms)| ms).sum();
        antumbra_gpu::wait(&gpu.device, None)?;
        let times = renderer.finished_times().ok_or("no time came back")?;
        Ok([world, cpu, ["deform", "blas"].iter().filter_map(|name| times.milliseconds(name)).sum(), times.total()])
    };
    let frames = (0..4 * rounds).map(frame).collect::<Result<Vec<_>>>()?;
    Ok(std::array::from_fn(|index| median(frames.iter().map(|frame| frame[index]).collect())))
}

fn million_movers(Gpu { device, queue, .. }: &Gpu, rounds: usize) -> Result<f64> {
    let (mut settings, mut timer) =
        (antumbra_accel::Settings::new(Tracer::Compute), Timer::new(device, queue).ok_or("no timestamps")?);
    settings.dynamic_capacity = MOVERS;
    let mut accel = Accel::new(device, queue, settings)?;
    accel.set_meshes([(MeshKey(0), Some(&shapes::cuboid(Vec3::ONE)?))])?;
    let (size, usage) =
        (u64::from(MOVERS) * GpuMovers::BYTES, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC);
    let movers = device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
    let scatter = Kernels::new(device, [GpuMovers::WGSL, SCATTER].concat(), [(0, WRITTEN)].into_iter(), ["main"]);
    let round = |_| {
        let [mut before, mut after] = [(); 2].map(|()| device.create_command_encoder(&Default::default()));
        let mut pass = before.begin_compute_pass(&Default::default());
        pass.set_pipeline(&scatter.pipelines()[0]);
        pass.set_bind_group(0, &scatter.bind([(0, movers.as_entire_binding())].into_iter()), &[]);
        pass.dispatch_workgroups(MOVERS / 64, 1, 1);
        drop(pass);
        let build = accel.build_dynamic_from(GpuMovers::new(&movers, MOVERS))?;
        let Structure::Buffer(built) = accel.dynamic_structure() else { return Err("it has no buffer".into()) };
        let bracket = timer.bracket("build", Built::Buffer(built), build);
        timer.end_frame(&mut after);
        antumbra_gpu::wait(
            device,
            Some(queue.submit([before.finish()].into_iter().chain(bracket).chain([after.finish()]))),
        )?;
        Ok(timer.finished().and_then(|times| times.milliseconds("build")).ok_or("no time came back")?)
    };
    Ok(median((0..rounds).map(round).collect::<Result<_>>()?))
}

fn race_shadows(gpu: &Gpu, field: &Field, mut both: [Accel; 2], size: UVec2, rounds: usize) -> Result<Vec<f64>> {
    let rays = Rays::new(Kind::Shadow, field, gpu, &mut both[0], size)?;
    let contender = |mut accel: Accel| Ok(Box::new(Kernel::new(gpu, &mut accel, &rays)?) as Box<dyn Contender>);
    race(&mut both.into_iter().map(contender).collect::<Result<Vec<_>>>()?, rounds)
}

fn with_a_stray(gpu: &Gpu, size: UVec2, rounds: usize) -> Result<Vec<f64>> {
    let mut field = Field::open("swarm")?;
    let together = field.accel(gpu, Tracer::Compute)?;
    field.movers[0].pose.anchor.0.x = 156_250;
    race_shadows(gpu, &field, [together, field.accel(gpu, Tracer::Compute)?], size, rounds)
}

/// The renderer's `shadow_mask`, at the end of a flight and in a renderer that starts there.
fn after_streaming(gpu: &Gpu, size: UVec2, rounds: usize) -> Result<[f64; 2]> {
    let (mut settings, options) = (Settings::default(), Options::default());
    (settings.tracer, settings.timing) = (Some(Tracer::Compute), true);
    let fly = |frames: std::ops::Range<u32>| -> Result<_> {
        let (mut stage, mut renderer) =
            (open_scene("flight")?.stage, Renderer::new(&gpu.device, &gpu.queue, settings)?);
        for frame in frames {
            stage.seek(f64::from(frame) / 60.0);
            renderer.skip(stage.prepare(), &options)?;
        }
        Ok((renderer.create_target(size.into())?, stage, renderer, Vec::new()))
    };
    // They take turns, because a GPU that has been idle is slow for a while.
    let mut both = [fly(0..600)?, fly(599..600)?];
    for _ in 0..rounds {
        for (target, stage, renderer, all) in &mut both {
            renderer.render(stage.prepare(), target, &options)?;
            antumbra_gpu::wait(&gpu.device, None)?;
            let times = std::iter::from_fn(|| renderer.finished_times()).last();
            all.push(times.and_then(|times| times.milliseconds("shadow_mask")).unwrap_or(f64::NAN));
        }
    }
    Ok(both.map(|(.., all)| median(all)))
}
