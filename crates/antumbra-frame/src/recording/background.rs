//! A thread that compiles pipelines while frames go on.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use wgpu::ComputePipeline;

use super::pipelines::{Key, Pipeline, Pipelines};

#[derive(Debug, Default)]
pub(super) struct Background {
    work: Arc<Mutex<Work>>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

#[derive(Debug, Default)]
struct Work {
    /// Taken from the end.
    wanted: Vec<Key>,
    /// Those that are compiling, finished or failed. None is begun again for as long as it is asked for.
    begun: HashSet<Key>,
    finished: Vec<(Key, Arc<Pipeline<ComputePipeline>>)>,
    is_running: bool,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Background {
    /// These take the place of all that was asked for before. `compiler` makes what the thread compiles with.
    pub(super) fn ask(&self, keys: Vec<Key>, compiler: impl FnOnce() -> Pipelines) {
        let mut work = locked(&self.work);
        work.begun.retain(|key| keys.contains(key));
        work.wanted = keys.into_iter().rev().filter(|key| !work.begun.contains(key)).collect();
        if !work.wanted.is_empty() && !std::mem::replace(&mut work.is_running, true) {
            let (shared, compiler) = (Arc::clone(&self.work), compiler());
            *locked(&self.thread) = Some(std::thread::spawn(move || run(&shared, compiler)));
        }
    }

    /// The newest of the others are left for a sibling.
    pub(super) fn take_finished(&self, is_wanted: impl Fn(&Key) -> bool) -> Vec<(Key, Arc<Pipeline<ComputePipeline>>)> {
        let finished = &mut locked(&self.work).finished;
        let taken = finished.extract_if(.., |(key, _)| is_wanted(key)).collect();
        finished.drain(..finished.len().saturating_sub(16));
        taken
    }

    pub(super) fn is_running(&self) -> bool {
        locked(&self.work).is_running
    }
}

fn run(shared: &Mutex<Work>, mut compiler: Pipelines) {
    let next = || {
        let mut work = locked(shared);
        let key = work.wanted.pop();
        work.is_running = key.is_some();
        work.begun.extend(key.clone());
        key
    };
    while let Some(key) = next() {
        match compiler.compile(key.clone()) {
            Ok(pipeline) => locked(shared).finished.push((key, pipeline)),
            Err(error) => tracing::warn!("SDFs stay as data, because their code did not compile: {error}"),
        }
    }
}

/// A process must not end while a driver compiles, so this waits for the pipeline in hand.
impl Drop for Background {
    fn drop(&mut self) {
        locked(&self.work).wanted.clear();
        locked(&self.thread).take().map(JoinHandle::join);
    }
}
