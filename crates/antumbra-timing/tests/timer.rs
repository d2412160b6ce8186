//! The timer, alone in a plain wgpu program. Nothing here holds a time to a budget.
#![cfg(test)]

use antumbra_gpu::Gpu;
use antumbra_timing::{Built, FrameTimes, Timer};

fn open() -> (Gpu, Timer) {
    let gpu = Gpu::open(Some("lavapipe")).unwrap_or_else(|error| panic!("{error}"));
    let timer = Timer::new(&gpu.device, &gpu.queue).unwrap();
    (gpu, timer)
}

fn submit_a_pass(gpu: &Gpu, timer: &mut Timer) -> u64 {
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let timestamp_writes = timer.compute_pass("pass");
    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
    let frame = timer.end_frame(&mut encoder);
    gpu.queue.submit([encoder.finish()]);
    frame
}

fn all_finished(gpu: &Gpu, timer: &mut Timer) -> Vec<FrameTimes> {
    antumbra_gpu::wait(&gpu.device, None).unwrap();
    std::iter::from_fn(|| timer.finished()).collect()
}

#[test]
fn a_tlas_build_is_timed_between_markers_and_a_frame_without_one_has_none() {
    let (gpu, mut timer) = open();
    let tlas = gpu.device.create_tlas(&wgpu::CreateTlasDescriptor {
        label: None,
        max_instances: 1000,
        flags: wgpu::AccelerationStructureFlags::PREFER_FAST_TRACE,
        update_mode: wgpu::AccelerationStructureUpdateMode::Build,
    });
    let build = || {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.build_acceleration_structures([], [&tlas]);
        encoder.finish()
    };
    gpu.queue.submit([build()]);
    gpu.queue.submit(timer.bracket("build", Built::Tlas(&tlas), build()));
    submit_a_pass(&gpu, &mut timer);
    submit_a_pass(&gpu, &mut timer);

    let [with, without] = &all_finished(&gpu, &mut timer)[..] else { panic!("two frames were submitted") };
    let [build, pass] = with.spans[..] else { panic!("{with:?}") };
    assert!(build.is_build && build.duration > 0.0 && build.start + build.duration <= pass.start, "{with:?}");
    assert_eq!(without.milliseconds("build"), None);
}

#[test]
fn asking_for_a_frame_that_the_gpu_has_not_run_does_not_wait() {
    let (gpu, mut timer) = open();
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let timestamp_writes = timer.compute_pass("pass");
    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
    timer.end_frame(&mut encoder);
    assert_eq!(timer.finished(), None);
    gpu.queue.submit([encoder.finish()]);
    assert_eq!(all_finished(&gpu, &mut timer).len(), 1);
}

#[test]
fn frames_go_untimed_while_eight_wait_to_be_read_and_keep_their_numbers() {
    let (gpu, mut timer) = open();
    let numbers = |timer: &mut Timer| all_finished(&gpu, timer).iter().map(|it| it.frame).collect::<Vec<_>>();
    assert!((0..12).all(|frame| submit_a_pass(&gpu, &mut timer) == frame));
    assert_eq!(numbers(&mut timer), [0, 1, 2, 3, 4, 5, 6, 7]);
    submit_a_pass(&gpu, &mut timer);
    assert_eq!(numbers(&mut timer), [12]);
}
