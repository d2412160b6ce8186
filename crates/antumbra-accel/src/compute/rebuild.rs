//! A build of the static tree on another thread.

use std::sync::mpsc::{Receiver, channel};
use std::sync::{Mutex, PoisonError};
use std::thread::JoinHandle;

use antumbra_data::{Anchor, Slot};
use antumbra_gpu::{GpuError, buffer_with, catch};
use bytemuck::cast_slice;
use rayon::{ThreadPool, ThreadPoolBuilder};
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device};

use super::blas::Meshes;
use super::leaves::Instance;
use super::pools::{Place, Pools};
use super::top_level::{Base, TopLevel};
use super::tree::Node;
use crate::structures::StaticContents;

/// The thread that builds. It has a pool of its own, so that no frame's thread steals a share of a long build.
#[derive(Debug)]
pub(super) struct Builder {
    /// Dropped first, which ends the thread after its last build.
    pool: ThreadPool,
    _thread: Joined,
}

/// Waits for a thread. A build holds the device, and NVIDIA's driver crashes if that is dropped while the process ends (wgpu #8365).
#[derive(Debug)]
struct Joined(Option<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        self.0.take().map(JoinHandle::join);
    }
}

impl Builder {
    /// `None` where there are no threads.
    pub(super) fn new() -> Option<Self> {
        let mut handle = None;
        let spawn = |thread: rayon::ThreadBuilder| {
            handle = Some(std::thread::Builder::new().name("static TLAS".to_owned()).spawn(|| thread.run())?);
            Ok(())
        };
        let pool = ThreadPoolBuilder::new().num_threads(1).spawn_handler(spawn).build().ok()?;
        Some(Self { pool, _thread: Joined(handle) })
    }
}

/// A base, with its nodes and its instances ready to be copied. The thread that takes it over touches none of their bytes.
#[derive(Debug)]
struct Staged(Base, [Buffer; 2]);

#[derive(Debug)]
pub(super) struct Rebuild {
    pub(super) origin: Anchor,
    /// The slots that were edited since it began, with repeats.
    pub(super) edited: Vec<Slot>,
    pub(super) place: Place,
    /// The lock only makes it `Sync`.
    receiver: Mutex<Receiver<Result<Staged, GpuError>>>,
    result: Option<Result<Staged, GpuError>>,
}

impl Rebuild {
    pub(super) fn start(
        (device, builder): (&Device, &Builder),
        contents: StaticContents,
        origin: Anchor,
        meshes: &Meshes,
        pools: &mut Pools,
    ) -> Result<Self, GpuError> {
        let [nodes, instances] = TopLevel::most_records(contents.count);
        let (place, (sender, receiver)) = (pools.allocate(nodes, instances)?, channel());
        let (device, entries, meshes, its_place) =
            (device.clone(), contents.entries.clone(), meshes.clone(), place.clone());
        builder.pool.spawn(move || {
            let top = TopLevel::over(entries.iter(), origin, &meshes);
            let (base, nodes) = top.as_base(origin, its_place);
            let stage = |bytes| buffer_with(&device, bytes, BufferUsages::COPY_SRC);
            // No one listens if it has been given up.
            let _ = sender
                .send(catch(&device, || Ok(Staged(base, [cast_slice(&nodes), cast_slice(&top.instances)].map(stage)))));
        });
        Ok(Self { origin, edited: Vec::new(), place, receiver: receiver.into(), result: None })
    }

    pub(super) fn is_ready(&mut self) -> bool {
        if self.result.is_none() {
            self.result = self.receiver.get_mut().unwrap_or_else(PoisonError::into_inner).try_recv().ok();
        }
        self.result.is_some()
    }

    /// Waits for it, and records its copy into the pools. Returns the base and the bytes copied.
    pub(super) fn finish(self, pools: &mut Pools, encoder: &mut CommandEncoder) -> Result<(Base, u64), GpuError> {
        let receiver = self.receiver.into_inner().unwrap_or_else(PoisonError::into_inner);
        let result = self.result.or_else(|| receiver.recv().ok()).unwrap_or(Err(GpuError::Unfinished));
        let Staged(base, [nodes, instances]) = result.inspect_err(|_| pools.free(self.place.clone()))?;
        let [first_node, first_instance] = [self.place.nodes.start, self.place.instances.start].map(u64::from);
        encoder.copy_buffer_to_buffer(&nodes, 0, pools.nodes.buffer(), first_node * size_of::<Node>() as u64, None);
        encoder.copy_buffer_to_buffer(
            &instances,
            0,
            pools.instances.buffer(),
            first_instance * size_of::<Instance>() as u64,
            None,
        );
        Ok((base, nodes.size() + instances.size()))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn what_its_builds_hold_does_not_outlive_a_builder() {
        let (builder, device) = (Builder::new().unwrap(), Arc::new(()));
        for held in [Arc::clone(&device), Arc::clone(&device)] {
            builder.pool.spawn(move || {
                std::thread::sleep(std::time::Duration::from_millis(50));
                drop(held);
            });
        }
        drop(builder);
        assert_eq!(Arc::strong_count(&device), 1);
    }
}
