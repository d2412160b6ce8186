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
