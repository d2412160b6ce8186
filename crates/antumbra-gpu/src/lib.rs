//! What Antumbra's GPU crates share: the choice of an adapter, the capability floor, buffers that grow, and readback.
//!
//! The other crates work on any `wgpu::Device`. [`Gpu`] is for a caller that has none yet.
//!
//! ```
//! use antumbra_gpu::{Gpu, Pool, read_buffer};
//!
//! let Gpu { device, queue, .. } = Gpu::open(None)?;
//! let mut pool = Pool::<u32>::new(&device, &queue, "numbers", wgpu::BufferUsages::STORAGE);
//! let place = pool.insert(&[7, 8, 9])?;
//! assert_eq!(read_buffer::<u32>(&device, &queue, pool.buffer())?[place.start as usize], 7);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Failures as values
//!
//! wgpu reports a failure to the device's handler, which panics by default. [`catch`] returns it to you instead, and leaves the
//! handler alone.
//!
//! ```
//! # use antumbra_gpu::{GpuError, catch};
//! # let antumbra_gpu::Gpu { device, queue, .. } = antumbra_gpu::Gpu::open(None)?;
//! let too_large = wgpu::BufferDescriptor {
//!     label: None,
//!     size: device.limits().max_buffer_size + 4,
//!     usage: wgpu::BufferUsages::STORAGE,
//!     mapped_at_creation: false,
//! };
//! assert!(catch(&device, || Ok::<_, GpuError>(device.create_buffer(&too_large))).is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! For a device of your own, ask for [`FLOOR`] and the adapter's limits. [`gaps`] names what an adapter lacks.

mod adapter;
mod error;
mod floor;
mod growing;
#[doc(hidden)]
pub mod kernels;
mod pages;
mod pool;
mod readback;
#[doc(hidden)]
pub mod testing;
mod uploader;

pub use adapter::{Gpu, OpenError, adapter_class, adapters};
pub use error::{GpuError, catch, check_alive, wait};
pub use floor::{FLOOR, gaps, short_limits};
pub use growing::GrowingBuffer;
#[doc(hidden)]
pub use pages::Pages;
pub use pool::Pool;
pub use readback::{Readback, read_buffer, read_texture};
pub use uploader::{Uploader, buffer_with};
pub use wgpu;

/// The fewest instances that are worth handing to another thread.
#[doc(hidden)]
pub const LEAST_SHARE: usize = 1024;
