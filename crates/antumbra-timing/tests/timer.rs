//! The timer, alone in a plain wgpu program. Nothing here holds a time to a budget.
#![cfg(test)]

use antumbra_gpu::{Gpu, testing};
use antumbra_timing::{Built, FrameTimes, Timer};

fn open() -> (Gpu, Timer) {
    let gpu = testing::open();
    let timer = Timer::new(&gpu.device, &gpu.queue).unwrap();
    (gpu, timer)
}

/// Metal stamps no pass that is empty.
fn dispatch(gpu: &Gpu, pass: &mut wgpu::ComputePass<'_>) {
    let source = wgpu::ShaderSource::Wgsl("@compute @workgroup_size(1) fn main() {}".into());
    pass.set_pipeline(&gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    }));
    pass.dispatch_workgroups(1, 1, 1);
}

fn submit_a_pass(gpu: &Gpu, timer: &mut Timer) -> u64 {
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let timestamp_writes = timer.compute_pass("pass");
    dispatch(gpu, &mut encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes }));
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
    if !testing::has_ray_queries(&gpu) {
        return;
    }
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
    assert!(with.is_valid && without.is_valid, "{with:?} {without:?}");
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

#[test]
fn frames_that_are_ended_and_never_submitted_hold_up_no_later_one() {
    let (gpu, mut timer) = open();
    for _ in 0..12 {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let timestamp_writes = timer.compute_pass("dropped");
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        timer.end_frame(&mut encoder);
        drop(encoder);
        timer.abandon_frame();
    }
    let submitted = submit_a_pass(&gpu, &mut timer);
    timer.abandon_frame();
    assert_eq!(all_finished(&gpu, &mut timer).iter().map(|times| times.frame).collect::<Vec<_>>(), [submitted]);
}

#[test]
fn queries_are_resolved_only_after_their_frame_has_finished() {
    let (gpu, mut timer) = open();
    let mut late = gpu.device.create_command_encoder(&Default::default());
    let timestamp_writes = timer.compute_pass("late");
    let mut pass = late.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
    dispatch(&gpu, &mut pass);
    drop(pass);
    // A resolve in the encoder that ends the frame would run before the pass, and find nothing written.
    let mut ending = gpu.device.create_command_encoder(&Default::default());
    timer.end_frame(&mut ending);
    gpu.queue.submit([ending.finish(), late.finish()]);
    let [times] = &all_finished(&gpu, &mut timer)[..] else { panic!("one frame was submitted") };
    assert!(times.is_valid && times.total() > 0.0, "{times:?}");
}

#[test]
fn a_frame_whose_queries_were_never_written_is_invalid_on_a_new_sheet_and_on_a_used_one() {
    let (gpu, mut timer) = open();
    let validity = [false, true, false, true].map(|is_written| {
        if is_written {
            submit_a_pass(&gpu, &mut timer);
        } else {
            timer.compute_pass("never recorded");
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            timer.end_frame(&mut encoder);
            gpu.queue.submit([encoder.finish()]);
        }
        all_finished(&gpu, &mut timer)[0].is_valid
    });
    assert_eq!(validity, [false, true, false, true]);
}
