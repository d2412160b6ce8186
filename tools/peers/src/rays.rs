//! The compute tracer and the driver's own traversal: the same rays for both, and the same answers from each.

use std::time::Instant;

use antumbra_accel::Tracer;
use antumbra_gpu::Gpu;
use clap::ValueEnum;
use glam::UVec2;

use crate::field::Field;
use crate::kernel::Kernel;
use crate::race::{Contender, race};
use crate::ray_sets::{Kind, Rays};
use crate::referee::judge;
use crate::{Result, heading};

/// Makes a contender for some rays.
type Entrant = Box<dyn FnMut(&Rays) -> Result<Box<dyn Contender>>>;

/// What `build` makes, and the milliseconds from the meshes in memory until the GPU is done.
fn timed<T>(gpu: &Gpu, build: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    let built = build()?;
    antumbra_gpu::wait(&gpu.device, None)?;
    Ok((built, start.elapsed().as_secs_f64() * 1e3))
}

fn ours(gpu: &Gpu, mut accel: antumbra_accel::Accel) -> Entrant {
    let gpu = gpu.clone();
    Box::new(move |rays| Ok(Box::new(Kernel::new(&gpu, &mut accel, rays)?)))
}

/// The driver's own traversal of one TLAS that holds everything: its ray queries where it has them.
fn driver(gpu: &Gpu, field: &Field) -> Result<(Entrant, f64)> {
    if Tracer::best_for(gpu.device.features()) == Tracer::RayQuery {
        let (accel, ms) = timed(gpu, || field.frozen_accel(gpu, Tracer::RayQuery))?;
        return Ok((ours(gpu, accel), ms));
    }
    #[cfg(feature = "pipeline")]
    {
        let mut driver = crate::driver::Driver::new(gpu)?;
        let (tlas, ms) = timed(gpu, || driver.build(field))?;
        let driver = std::rc::Rc::new(driver);
        Ok((Box::new(move |rays| Ok(Box::new(crate::pipeline::Pipeline::new(driver.clone(), &tlas, rays)))), ms))
    }
    #[cfg(not(feature = "pipeline"))]
    Err(crate::NO_PEER.into())
}

pub(crate) fn table(gpu: &Gpu, scenes: &[String], kinds: &[Kind], size: UVec2, rounds: usize) -> Result<()> {
    heading(&["scene", "work", "rays", "answers that differ", "driver", "compute tracer", "ratio"]);
    for scene in scenes {
        let mut field = Field::open(scene)?;
        let name = field.name.clone();
        let row = |work: &str, rays: &str, differing: &str, theirs: f64, ours: f64| {
            println!("| {name} | {work} | {rays} | {differing} | {theirs:.3} | {ours:.3} | {:.2}× |", theirs / ours);
        };
        let (mut opaque, our_build) = timed(gpu, || field.accel(gpu, Tracer::Compute))?;
        let (mut theirs, their_build) = driver(gpu, &field)?;
        row("static build", "", "", their_build, our_build);
        for &kind in kinds {
            let rays = Rays::new(kind, &field, gpu, &mut opaque, size)?;
            let mut contenders = if kind == Kind::AlphaTested {
                field.set_cutouts(true);
                let both = [driver(gpu, &field)?.0(&rays)?, ours(gpu, field.accel(gpu, Tracer::Compute)?)(&rays)?];
                field.set_cutouts(false);
                both
            } else {
                [theirs(&rays)?, Box::new(Kernel::new(gpu, &mut opaque, &rays)?)]
            };
            let times = race(&mut contenders, rounds)?;
            let ruling = judge(&field, &rays, [&contenders[0].outputs()?, &contenders[1].outputs()?]);
            let work = kind.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default();
            row(&work, &rays.count().to_string(), &ruling.to_string(), times[0], times[1]);
            if ruling.wrong[1] > 0 {
                return Err(format!("{name}: the compute tracer is wrong about {} rays", ruling.wrong[1]).into());
            }
        }
    }
    Ok(())
}
