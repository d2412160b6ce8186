//! The dynamic TLAS: what its build costs over a minute of motion, and what the tree is then worth.

use std::time::Instant;

use antumbra_accel::{Accel, Structure, Tracer};
use antumbra_gpu::Gpu;
use antumbra_timing::{Built, Timer};
use glam::UVec2;

use crate::bare::BareTlas;
use crate::field::{Field, rows_of};
use crate::kernel::Kernel;
use crate::race::{Contender, race};
use crate::ray_sets::{Kind, Rays};
use crate::{Result, heading, median};

const MINUTE: f64 = 60.0;

/// The milliseconds that `submit` takes. Then it waits for the GPU, so that one frame is in flight.
fn on_cpu(gpu: &Gpu, submit: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    submit()?;
    let ms = start.elapsed().as_secs_f64() * 1e3;
    antumbra_gpu::wait(&gpu.device, None)?;
    Ok(ms)
}

/// From the entries to the end of the build's own submit.
fn cpu_ms(gpu: &Gpu, accel: &mut Accel, field: &Field) -> Result<f64> {
    on_cpu(gpu, || {
        gpu.queue.submit(accel.build_dynamic(&field.movers)?);
        Ok(())
    })
}

/// Between marker passes, with the copy of the entries to the GPU.
fn gpu_ms(gpu: &Gpu, accel: &mut Accel, field: &Field, timer: &mut Timer) -> Result<f64> {
    let build = accel.build_dynamic(&field.movers)?.ok_or("nothing moves in this scene")?;
    let built = match accel.dynamic_structure() {
        Structure::Tlas(tlas) => Built::Tlas(tlas),
        Structure::Buffer(buffer) => Built::Buffer(buffer),
        other => return Err(format!("{other:?} cannot be timed").into()),
    };
    let (bracket, mut encoder) =
        (timer.bracket("build", built, build), gpu.device.create_command_encoder(&Default::default()));
    timer.end_frame(&mut encoder);
    antumbra_gpu::wait(&gpu.device, Some(gpu.queue.submit(bracket.into_iter().chain([encoder.finish()]))))?;
    Ok(timer.finished().and_then(|times| times.milliseconds("build")).ok_or("no time came back")?)
}

/// The medians of what `measure` returns, over a minute of the scene.
fn over_a_minute<const N: usize>(
    field: &mut Field,
    frames: usize,
    mut measure: impl FnMut(&Field) -> Result<[f64; N]>,
) -> Result<[f64; N]> {
    let at = |frame| {
        field.seek(MINUTE * frame as f64 / frames as f64)?;
        measure(field)
    };
    let all = (1..=frames).map(at).collect::<Result<Vec<_>>>()?;
    Ok(std::array::from_fn(|index| median(all.iter().map(|it| it[index]).collect())))
}

/// The driver's build on the GPU and, with ray queries, our CPU time and that of the bare wgpu calls. Ray queries build
/// as that tracer does, to trace fast; the pipeline's time is the better of that and building fast.
fn of_driver(gpu: &Gpu, field: &mut Field, frames: usize, timer: &mut Timer) -> Result<(f64, Option<[f64; 2]>)> {
    if Tracer::best_for(gpu.device.features()) == Tracer::RayQuery {
        let (mut accel, mut bare) =
            (field.accel(gpu, Tracer::RayQuery)?, BareTlas::new(gpu, field.movers.len() as u32));
        let [on_gpu, ours, _, bare] = over_a_minute(field, frames, |field| {
            let transforms: Vec<_> = field.movers.iter().map(rows_of).collect();
            let mut bare_ms = || {
                on_cpu(gpu, || {
                    bare.build(&transforms);
                    Ok(())
                })
            };
            // Each is timed directly after a build of its own.
            Ok([gpu_ms(gpu, &mut accel, field, timer)?, cpu_ms(gpu, &mut accel, field)?, bare_ms()?, bare_ms()?])
        })?;
        return Ok((on_gpu, Some([ours, bare])));
    }
    #[cfg(feature = "pipeline")]
    {
        use wgpu31::AccelerationStructureFlags as Flags;
        let mut driver = crate::driver::Driver::new(gpu)?;
        driver.build(field)?;
        let build = |field: &Field, flags| {
            let tlas = driver.tlas(&field.movers, flags);
            let time = || driver.time(|encoder| encoder.build_acceleration_structures([], [&tlas]));
            time().and(time())
        };
        let both =
            |field: &Field| Ok([build(field, Flags::PREFER_FAST_BUILD)?, build(field, Flags::PREFER_FAST_TRACE)?]);
        let [fast_build, fast_trace] = over_a_minute(field, frames.div_ceil(8), both)?;
        Ok((fast_build.min(fast_trace), None))
    }
    #[cfg(not(feature = "pipeline"))]
    Err(crate::NO_PEER.into())
}

pub(crate) fn table(gpu: &Gpu, scenes: &[String], size: UVec2, rounds: usize) -> Result<()> {
    let mut timer = Timer::new(&gpu.device, &gpu.queue).ok_or("this adapter has no timestamps")?;
    let mut rows = [const { Vec::new() }; 8];
    for scene in scenes {
        let (mut field, frames) = (Field::open(scene)?, 8 * rounds);
        let mut moving = field.accel(gpu, Tracer::Compute)?;
        let both = |field: &Field| Ok([cpu_ms(gpu, &mut moving, field)?, gpu_ms(gpu, &mut moving, field, &mut timer)?]);
        let [cpu, on_gpu] = over_a_minute(&mut field, frames, both)?;
        let (driver, queries) = of_driver(gpu, &mut Field::open(scene)?, frames, &mut timer)?;

        let movers = field.movers.len();
        let rays = Rays::new(Kind::Shadow, &field, gpu, &mut moving, size)?;
        let contender = |mut accel: Accel| Ok(Box::new(Kernel::new(gpu, &mut accel, &rays)?) as Box<dyn Contender>);
        let contenders = [moving, field.frozen_accel(gpu, Tracer::Compute)?].into_iter().map(contender);
        let traced = race(&mut contenders.collect::<Result<Vec<_>>>()?, rounds)?;

        let [morton, sah] = [0, 1].map(|index| Some(traced[index]));
        let times =
            [Some(cpu), Some(on_gpu), Some(driver), morton, sah, queries.map(|it| it[0]), queries.map(|it| it[1])];
        rows[0].push(movers.to_string());
        rows[1..].iter_mut().zip(times).for_each(|(row, ms)| row.extend(ms.map(|ms| format!("{ms:.3}"))));
    }
    heading(&[""].into_iter().chain(scenes.iter().map(String::as_str)).collect::<Vec<_>>());
    let names = [
        "movers",
        "compute tracer's build, CPU",
        "compute tracer's build, GPU",
        "driver's build, GPU",
        "shadow rays",
        "rays with the movers made static",
        "ray-query tracer's build, CPU",
        "the bare wgpu calls, CPU",
    ];
    for (name, row) in names.iter().zip(rows).filter(|(_, row)| !row.is_empty()) {
        println!("| {name} | {} |", row.join(" | "));
    }
    Ok(())
}
