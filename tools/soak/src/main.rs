//! The soak benchmark. It fails if memory grows, or if its last picture is not that of a fresh renderer.

mod workshop;

use std::alloc::System;
use std::process::ExitCode;

use antumbra_frame::{Options, Renderer, Settings, Tracer};
use antumbra_golden::{Comparison, Tolerance};
use antumbra_gpu::Gpu;
use image::RgbaImage;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

use self::workshop::Workshop;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const FRAMES: u32 = 10_000;
/// The run is reported in this many laps. The first fills pools and caches, so the last is held against the second.
const LAPS: usize = 5;
const MOST_GROWTH: f64 = 1.05;
const GAUGES: [&str; 3] = ["heap", "resident", "GPU"];

fn main() -> Result<ExitCode> {
    let (gpu, mut has_passed) = (Gpu::open(None)?, true);
    println!("{}", gpu.device.adapter_info().name);
    for tracer in
        [Tracer::Compute, Tracer::RayQuery].into_iter().filter(|it| gpu.device.features().contains(it.features()))
    {
        let (peaks, comparison) = soak(&gpu, tracer, FRAMES)?;
        println!("\n{} tracer: the most MiB in each {} frames", tracer.name(), FRAMES as usize / LAPS);
        for (gauge, peaks) in GAUGES.into_iter().zip(peaks) {
            println!("{gauge:<9}{}", peaks.map(|bytes| format!("{:9.2}", bytes as f64 / 1_048_576.0)).concat());
            has_passed &= peaks[LAPS - 1] as f64 <= MOST_GROWTH * peaks[1] as f64;
        }
        println!("against a fresh renderer: {comparison}");
        has_passed &= comparison.is_within(Tolerance::default());
    }
    Ok(ExitCode::from(u8::from(!has_passed)))
}

/// Each gauge's peak in each lap, and how the last picture differs from a fresh renderer's.
fn soak(gpu: &Gpu, tracer: Tracer, frames: u32) -> Result<([[u64; LAPS]; 3], Comparison)> {
    let mut settings = Settings::default();
    (settings.tracer, settings.precompile, settings.timing) = (Some(tracer), false, true);
    let fresh = || Renderer::new(&gpu.device, &gpu.queue, settings);
    let (mut renderer, mut workshop, mut peaks) = (fresh()?, Workshop::new()?, [[0; LAPS]; 3]);
    for frame in 0..frames {
        workshop.edit(frame)?;
        let (_, gpu_bytes) = draw(gpu, &mut renderer, &mut workshop)?;
        let heap = ALLOCATOR.stats().bytes_allocated - ALLOCATOR.stats().bytes_deallocated;
        for (peaks, bytes) in peaks.iter_mut().zip([heap as u64, resident_bytes().unwrap_or(0), gpu_bytes]) {
            let peak = &mut peaks[frame as usize * LAPS / frames as usize];
            *peak = bytes.max(*peak);
        }
    }
    workshop.size = [160, 90];
    let (worn, _) = draw(gpu, &mut renderer, &mut workshop)?;
    workshop.stage.resend();
    Ok((peaks, Comparison::of(&draw(gpu, &mut fresh()?, &mut workshop)?.0, &worn)?))
}

/// The picture, and the renderer's GPU memory.
fn draw(gpu: &Gpu, renderer: &mut Renderer, workshop: &mut Workshop) -> Result<(RgbaImage, u64)> {
    let target = renderer.create_target(workshop.size)?;
    let stats = renderer.render(workshop.stage.prepare(), &target, &Options::default())?;
    let bytes = antumbra_gpu::read_texture(&gpu.device, &gpu.queue, &target)?;
    renderer.finished_times();
    Ok((RgbaImage::from_raw(target.width(), target.height(), bytes).ok_or("a short picture")?, stats.gpu_memory_bytes))
}

/// `None` except on Linux. On lavapipe, it includes all that the driver holds.
fn resident_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(1024 * status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse::<u64>().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_hundreds_of_edits_the_picture_is_that_of_a_fresh_renderer() {
        let gpu = antumbra_gpu::testing::open();
        let querying = antumbra_gpu::testing::has_ray_queries(&gpu).then_some(Tracer::RayQuery);
        for tracer in [Tracer::Compute].into_iter().chain(querying) {
            let (_, comparison) = soak(&gpu, tracer, 300).unwrap();
            assert!(comparison.is_within(Tolerance::default()), "{comparison}");
        }
    }
}
