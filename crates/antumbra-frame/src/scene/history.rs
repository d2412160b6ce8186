use std::sync::Arc;

use antumbra_data::{Assets, FrameData, Pose, SdfId, Slot};
use antumbra_gpu::{GpuError, GrowingBuffer};
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, Queue};

use super::draw_list::DrawList;
use super::instances::{GpuInstance, Instances};
use super::meshes::{GpuVertex, Meshes};

/// The scene as it was in the frame before, for `motion.wgsl`. It is kept only while some viewport wants motion.
#[derive(Debug)]
pub(crate) struct History {
    device: Device,
    queue: Queue,
    watchers: Arc<()>,
    is_kept: bool,
    instances: GrowingBuffer,
    shapes: GrowingBuffer,
    vertices: GrowingBuffer,
    pub(crate) sdfs: Vec<(SdfId, Pose)>,
}

impl History {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        let labels = ["the last frame's instances", "the last frame's shapes", "the last frame's vertices"];
        let [instances, shapes, vertices] =
            labels.map(|label| GrowingBuffer::new(device, queue, label, BufferUsages::STORAGE));
        let (device, queue) = (device.clone(), queue.clone());
        Self { device, queue, watchers: Arc::new(()), is_kept: false, instances, shapes, vertices, sdfs: Vec::new() }
    }

    /// The history is kept for as long as the returned token lives.
    pub(crate) fn watch(&self) -> Arc<()> {
        Arc::clone(&self.watchers)
    }

    /// Copies what `frame` is about to overwrite. It submits the copies, so that they come before any write to the queue.
    pub(super) fn remember(
        &mut self,
        (frame, earlier): (&FrameData, &Assets),
        (instances, draw_list, meshes): (&Instances, &DrawList, &Meshes),
        sdfs: &[(SdfId, Pose)],
    ) -> Result<u64, GpuError> {
        let is_watched = Arc::strong_count(&self.watchers) > 1;
        if std::mem::replace(&mut self.is_kept, is_watched) && !is_watched {
            *self = Self::new(&self.device, &self.queue);
        }
        if !is_watched {
            return Ok(0);
        }
        sdfs.clone_into(&mut self.sdfs);
        let mut encoder =
            self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("history") });
        self.remember_instances(frame, instances.buffer(), draw_list, &mut encoder)?;
        let uploaded = self.remember_shapes(frame, earlier, meshes, &mut encoder)?;
        self.queue.submit([encoder.finish()]);
        Ok(uploaded)
    }

    pub(super) fn buffers(&self) -> [(&str, &Buffer); 3] {
        [
            ("previous_instances", self.instances.buffer()),
            ("previous_shapes", self.shapes.buffer()),
            ("previous_vertices", self.vertices.buffer()),
        ]
    }

    fn remember_instances(
        &mut self,
        frame: &FrameData,
        now: &Buffer,
        draw_list: &DrawList,
        encoder: &mut CommandEncoder,
    ) -> Result<(), GpuError> {
        self.instances.reserve(now.size())?;
        let kept = self.instances.buffer();
        encoder.copy_buffer_to_buffer(now, 0, kept, 0, now.size());
        // A slot that changes hands has no past.
        let fresh = frame.writes.iter().map(|(slot, _)| *slot).filter(|slot| draw_list.kind(*slot).is_none());
        let fresh: Vec<Slot> = fresh.chain(frame.removals.iter().copied()).collect();
        for run in fresh.chunk_by(|a, b| a.index() + 1 == b.index()) {
            let [start, end] =
                [0, run.len()].map(|it| (((run[0].index() + it) * size_of::<GpuInstance>()) as u64).min(now.size()));
            if start < end {
                encoder.clear_buffer(kept, start, Some(end - start));
            }
        }
        Ok(())
    }

    fn remember_shapes(
        &mut self,
        frame: &FrameData,
        earlier: &Assets,
        meshes: &Meshes,
        encoder: &mut CommandEncoder,
    ) -> Result<u64, GpuError> {
        let is_known = |id| {
            earlier.meshes.get(id).zip(frame.assets.meshes.get(id)).is_some_and(|(old, new)| std::ptr::eq(old, new))
        };
        let deformed = || frame.deformations.iter().filter(|(id, _)| is_known(*id)).map(|(id, _)| id.index());
        let bytes = |vertices: u32| u64::from(vertices) * size_of::<GpuVertex>() as u64;
        self.vertices.reserve(deformed().map(|mesh| bytes(meshes.place(mesh).vertices.len() as u32)).sum())?;
        if deformed().next().is_none() {
            encoder.clear_buffer(self.shapes.buffer(), 0, None);
            return Ok(0);
        }
        let (mut starts, mut next) = (vec![0; frame.assets.meshes.index_limit()], 0);
        for mesh in deformed() {
            let vertices = &meshes.place(mesh).vertices;
            let count = vertices.len() as u32;
            encoder.copy_buffer_to_buffer(
                meshes.vertices(),
                bytes(vertices.start),
                self.vertices.buffer(),
                bytes(next),
                bytes(count),
            );
            (starts[mesh], next) = (next + 1, next + count);
        }
        self.shapes.write(0, &starts)
    }
}
