use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use wgpu::{Buffer, BufferUsages, CommandBuffer, CommandEncoder, Device, QuerySet, Queue};

use crate::frame_times::Stamps;
use crate::marker::Markers;
use crate::{Built, FrameTimes};

/// Hands out timestamp writes, and reads them back when they are ready.
///
/// A frame may have 128 spans, and 8 frames may wait to be read. What comes beyond either goes untimed.
#[derive(Debug)]
pub struct Timer {
    device: Device,
    milliseconds_per_tick: f64,
    markers: Markers,
    frame: u64,
    recording: Option<Sheet>,
    waiting: VecDeque<Sheet>,
    spare: Vec<Sheet>,
    first_tick: Option<u64>,
    previous: Option<(u64, f64)>,
}

const SPANS: u32 = 128;
const FRAMES: usize = 8;

/// One frame's timestamps, on their way from the GPU.
#[derive(Debug)]
struct Sheet {
    queries: QuerySet,
    resolved: Buffer,
    readable: Buffer,
    frame: u64,
    /// Each span's name, and whether it is a build.
    spans: Vec<(&'static str, bool)>,
    mapped: Arc<OnceLock<bool>>,
}

impl Timer {
    /// What the device must have been asked for.
    pub const FEATURES: wgpu::Features = wgpu::Features::TIMESTAMP_QUERY;

    /// A timer, unless the device lacks [`FEATURES`](Self::FEATURES).
    pub fn new(device: &Device, queue: &Queue) -> Option<Self> {
        device.features().contains(Self::FEATURES).then(|| Self {
            device: device.clone(),
            milliseconds_per_tick: f64::from(queue.get_timestamp_period()) / 1e6,
            markers: Markers::default(),
            frame: 0,
            recording: None,
            waiting: VecDeque::new(),
            spare: Vec::new(),
            first_tick: None,
            previous: None,
        })
    }

    /// The `timestamp_writes` for a compute pass. The pass must then be recorded and submitted.
    pub fn compute_pass(&mut self, name: &'static str) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let (query_set, begin) = self.span(name, false)?;
        let [beginning_of_pass_write_index, end_of_pass_write_index] = [Some(begin), Some(begin + 1)];
        Some(wgpu::ComputePassTimestampWrites { query_set, beginning_of_pass_write_index, end_of_pass_write_index })
    }

    /// The `timestamp_writes` for a render pass. The pass must then be recorded and submitted.
    pub fn render_pass(&mut self, name: &'static str) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        let (query_set, begin) = self.span(name, false)?;
        let [beginning_of_pass_write_index, end_of_pass_write_index] = [Some(begin), Some(begin + 1)];
        Some(wgpu::RenderPassTimestampWrites { query_set, beginning_of_pass_write_index, end_of_pass_write_index })
    }

    /// Puts `build`, which writes `built`, between two marker passes. Submit the three in one call, so that no wait for
    /// the CPU falls between them.
    pub fn bracket(&mut self, name: &'static str, built: Built<'_>, build: CommandBuffer) -> [CommandBuffer; 3] {
        let device = self.device.clone();
        let (pipeline, bind_group) = self.markers.reading(&device, built);
        let span = self.span(name, true);
        let [before, after] = [false, true].map(|is_after| {
            let timestamp_writes = span.map(|(query_set, begin)| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: is_after.then_some(begin + 1),
                end_of_pass_write_index: (!is_after).then_some(begin),
            });
            let mut encoder = device.create_command_encoder(&Default::default());
            let mut pass =
                encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(name), timestamp_writes });
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &bind_group, &[]);
            pass.dispatch_workgroups(1, 1, 1);
            drop(pass);
            encoder.finish()
        });
        [before, build, after]
    }

    /// Ends the frame, in the last encoder that it submits, and returns the frame's number.
    pub fn end_frame(&mut self, encoder: &mut CommandEncoder) -> u64 {
        if let Some(mut sheet) = self.recording.take() {
            let count = 2 * sheet.spans.len() as u32;
            encoder.resolve_query_set(&sheet.queries, 0..count, &sheet.resolved, 0);
            encoder.copy_buffer_to_buffer(&sheet.resolved, 0, &sheet.readable, 0, u64::from(count * wgpu::QUERY_SIZE));
            let mapped = Arc::clone(&sheet.mapped);
            encoder.map_buffer_on_submit(&sheet.readable, wgpu::MapMode::Read, .., move |result| {
                mapped.get_or_init(|| result.is_ok());
            });
            sheet.frame = self.frame;
            self.waiting.push_back(sheet);
        }
        self.frame += 1;
        self.frame - 1
    }

    /// Forgets the spans of a frame whose commands will not be submitted after all.
    pub fn abandon_frame(&mut self) {
        self.recording = None;
    }

    /// The oldest frame that has not been returned yet, if the GPU has finished it. wgpu notices that in any `submit`
    /// or `poll`.
    pub fn finished(&mut self) -> Option<FrameTimes> {
        let mut sheet = self.waiting.pop_front_if(|sheet| sheet.mapped.get().is_some())?;
        let bytes = sheet.readable.get_mapped_range(..).ok()?;
        let tick = |index: usize| bytemuck::pod_read_unaligned::<u64>(&bytes[8 * index..][..8]);
        let first = *self.first_tick.get_or_insert(tick(0));
        let time = |index| tick(index).wrapping_sub(first).cast_signed() as f64 * self.milliseconds_per_tick;
        let spans = sheet.spans.drain(..).zip((0..).step_by(2));
        let stamps = spans.map(|((name, is_build), at)| Stamps { name, is_build, begin: time(at), end: time(at + 1) });
        let times = FrameTimes::new(sheet.frame, stamps, self.previous);
        self.previous = Some((times.frame, times.end()));
        drop(bytes);
        sheet.readable.unmap();
        self.spare.push(Sheet { mapped: Arc::default(), ..sheet });
        Some(times)
    }

    /// Adds a span to the frame, and returns the first of its two queries.
    fn span(&mut self, name: &'static str, is_build: bool) -> Option<(&QuerySet, u32)> {
        if self.recording.is_none() && self.waiting.len() < FRAMES {
            self.recording = Some(self.spare.pop().unwrap_or_else(|| Sheet::new(&self.device)));
        }
        let sheet = self.recording.as_mut().filter(|sheet| sheet.spans.len() < SPANS as usize)?;
        sheet.spans.push((name, is_build));
        Some((&sheet.queries, 2 * (sheet.spans.len() as u32 - 1)))
    }
}

impl Sheet {
    fn new(device: &Device) -> Self {
        let (label, count) = (Some("timestamps"), 2 * SPANS);
        let size = u64::from(count * wgpu::QUERY_SIZE);
        let buffer =
            |usage| device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false });
        Self {
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label,
                ty: wgpu::QueryType::Timestamp,
                count,
            }),
            resolved: buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: buffer(BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            frame: 0,
            spans: Vec::new(),
            mapped: Arc::default(),
        }
    }
}
