use std::panic::{AssertUnwindSafe, catch_unwind};

use wgpu::{BufferUsages, Device, ErrorFilter, PollType, SubmissionIndex};

/// Why work on a device failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// Something is larger than the adapter allows, or than we do.
    #[error("{what}: {requested} is more than the limit of {maximum}")]
    PastLimit {
        /// What was counted.
        what: String,
        /// How many were needed.
        requested: u64,
        /// How many there may be.
        maximum: u64,
    },
    /// The device's memory is exhausted.
    #[error("the GPU is out of memory")]
    OutOfMemory,
    /// The device no longer works.
    #[error("the GPU device was lost")]
    Lost,
    /// The device gave up some work without a word, as Metal does when a watchdog stops it.
    #[error("the GPU did not finish its work")]
    Unfinished,
    /// wgpu or the driver refused a call.
    #[error("the GPU refused a command: {0}")]
    Refused(String),
}

impl GpuError {
    /// Holds a count to its limit.
    ///
    /// # Errors
    ///
    /// [`PastLimit`](Self::PastLimit), if `requested` is more than `maximum`.
    pub fn check_limit(what: impl std::fmt::Display, requested: u64, maximum: u64) -> Result<(), Self> {
        if requested > maximum { Err(Self::PastLimit { what: what.to_string(), requested, maximum }) } else { Ok(()) }
    }
}

/// Runs `work`, and returns as an error whatever wgpu raised on this thread meanwhile. The device's own error handler,
/// which belongs to whoever made the device, is left alone.
///
/// # Errors
///
/// If `work` fails, or wgpu finds a call invalid, runs out of memory or loses the device.
pub fn catch<T, E: From<GpuError>>(device: &Device, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    match scoped(device, work) {
        (result @ Ok(_), None) => result,
        (_, Some(wgpu::Error::OutOfMemory { .. })) => Err(GpuError::OutOfMemory.into()),
        _ if is_lost(device) => Err(GpuError::Lost.into()),
        (_, Some(error)) => Err(GpuError::Refused(error.to_string()).into()),
        (result, None) => result,
    }
}

fn scoped<T>(device: &Device, work: impl FnOnce() -> T) -> (T, Option<wgpu::Error>) {
    // A browser answers later, and must not be waited for. There, errors go to the device's own handler.
    if cfg!(target_family = "wasm") {
        return (work(), None);
    }
    let scopes = [ErrorFilter::Internal, ErrorFilter::Validation, ErrorFilter::OutOfMemory];
    let [internal, validation, memory] = scopes.map(|filter| device.push_error_scope(filter));
    let result = work();
    // Exhausted memory comes first, because what follows it fails validation too.
    (result, [memory, validation, internal].map(|scope| pollster::block_on(scope.pop())).into_iter().flatten().next())
}

/// Checks that the device is not lost. Work that makes no new resource raises no error on a lost device.
///
/// # Errors
///
/// If the device has been lost.
pub fn check_alive(device: &Device) -> Result<(), GpuError> {
    if is_lost(device) { Err(GpuError::Lost) } else { Ok(()) }
}

/// wgpu reports a loss only to the device's own callback. So this makes a buffer: a lost device gives an invalid one,
/// and raises no error.
fn is_lost(device: &Device) -> bool {
    let probe = wgpu::BufferDescriptor {
        label: None,
        size: 4,
        usage: BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC,
        mapped_at_creation: true,
    };
    matches!(scoped(device, || device.create_buffer(&probe).get_mapped_range_mut(..).is_err()), (true, None))
}

/// Blocks until the GPU has finished `submission`, or all that was submitted.
///
/// # Errors
///
/// If the device is lost meanwhile.
pub fn wait(device: &Device, submission: Option<SubmissionIndex>) -> Result<(), GpuError> {
    // `poll` reports a lost device by panicking.
    let poll = || device.poll(PollType::Wait { submission_index: submission, timeout: None });
    let polled = catch_unwind(AssertUnwindSafe(poll)).map_err(|_| GpuError::Lost)?;
    polled.map(drop).map_err(|error| GpuError::Refused(error.to_string()))
}
