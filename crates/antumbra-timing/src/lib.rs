//! GPU times for passes, and for TLAS builds, in any wgpu program. It never waits for your work: a frame's times
//! arrive when that has finished, some frames later.
//!
//! A build is not a pass, so it takes no timestamps, and a GPU may run it beside unrelated passes. Only a pass that
//! reads the result is ordered against it. [`Timer::bracket`] therefore puts it between two **marker passes** that do.
//!
//! ```
//! # let antumbra_gpu::Gpu { device, queue, .. } = antumbra_gpu::Gpu::open(None)?;
//! let mut timer = antumbra_timing::Timer::new(&device, &queue).ok_or("the device has no timestamps")?;
//!
//! let mut encoder = device.create_command_encoder(&Default::default());
//! let timestamp_writes = timer.compute_pass("blur");
//! encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
//! timer.end_frame(&mut encoder);
//! queue.submit([encoder.finish()]);
//!
//! device.poll(wgpu::PollType::wait_indefinitely())?;
//! let times = timer.finished().ok_or("not yet")?;
//! assert!(times.milliseconds("blur").is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # In a frame loop
//!
//! 1. Give each pass the writes of [`Timer::compute_pass`] or [`Timer::render_pass`].
//! 2. Hand a build's command buffer to [`Timer::bracket`], and submit the three that come back in its place.
//! 3. Call [`Timer::end_frame`] on the frame's last encoder.
//! 4. Ask for [`Timer::finished`] until it gives `None`. [`chrome_trace`] turns those frames into a file for Perfetto.
//!
//! `examples/tlas_build.rs` does all four.

mod frame_times;
mod marker;
mod sheet;
mod timer;
mod trace;

pub use frame_times::{FrameTimes, Span};
pub use marker::Built;
pub use timer::Timer;
pub use trace::chrome_trace;
pub use wgpu;
