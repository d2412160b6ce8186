//! Pictures are read back, encoded and written on other threads, while the next are drawn.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::thread::JoinHandle;

use antumbra_golden::write_atomically;

use super::data_passes::Passes;
use crate::formats::{Failure, Format};
use crate::shot::Shot;

/// About the most memory that pending pictures may take.
const MOST_BYTES: u64 = 1 << 29;

/// Jobs on threads of their own, whose results come out in the order of posting. Few are ever pending, so memory stays flat.
pub(super) struct Outbox<T> {
    jobs: VecDeque<JoinHandle<Result<T, Failure>>>,
    most: usize,
}

impl<T: Send + 'static> Outbox<T> {
    pub(super) fn for_pictures_of([width, height]: [u32; 2]) -> Self {
        let fitting = MOST_BYTES / (16 * u64::from(width) * u64::from(height));
        Self { jobs: VecDeque::new(), most: rayon::current_num_threads().min(fitting as usize) }
    }

    pub(super) fn post(&mut self, job: impl FnOnce() -> Result<T, Failure> + Send + 'static) -> crate::Result<()> {
        self.jobs.push_back(std::thread::Builder::new().spawn(job)?);
        Ok(())
    }

    /// The oldest result if it is ready. With too many jobs pending, this waits for it.
    pub(super) fn next_due(&mut self) -> Option<crate::Result<T>> {
        (self.jobs.len() > self.most || self.jobs.front()?.is_finished()).then(|| self.next_of_all())?
    }

    /// Waits for the oldest result. `None` means that no job is left.
    pub(super) fn next_of_all(&mut self) -> Option<crate::Result<T>> {
        let result = self.jobs.pop_front()?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Some(result.map_err(|failure| failure as _))
    }
}

/// What has been drawn is written, whatever ends the command.
impl<T> Drop for Outbox<T> {
    fn drop(&mut self) {
        self.jobs.drain(..).for_each(|job| _ = job.join());
    }
}

/// The job that writes a shot's last picture, and any passes beside it. Taking passes gives the renderer further frames, so
/// anything else that needs this one, such as a pick, must come first.
pub(super) fn writing(
    shot: &mut Shot,
    passes: Option<(&mut Passes, i64)>,
    (path, format): (PathBuf, Format),
) -> crate::Result<impl FnOnce() -> Result<PathBuf, Failure> + Send + use<>> {
    let (size, readback) = (shot.asked().size(), shot.read_back()?);
    let passes = passes.map(|(passes, number)| passes.take(shot, number)).transpose()?;
    Ok(move || {
        passes.map(|passes| passes.write_beside(&path)).transpose()?;
        write_atomically(&path, &format.encode(size, readback.finish()?)?)?;
        Ok(path)
    })
}
