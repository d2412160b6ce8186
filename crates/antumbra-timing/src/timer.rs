use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};

use wgpu::{CommandBuffer, CommandEncoder, Device, PollStatus, PollType, QuerySet, Queue};

use crate::frame_times::Stamps;
use crate::marker::Markers;
use crate::sheet::Sheet;
use crate::{Built, FrameTimes};

/// Hands out timestamp writes, and reads them back when they are ready.
///
/// A frame may have 128 spans, and 8 frames may wait to be read. What comes beyond either goes untimed.
#[derive(Debug)]
pub struct Timer {
    device: Device,
    queue: Queue,
    milliseconds_per_tick: f64,
    markers: Markers,
    frame: u64,
    recording: Option<Sheet>,
    waiting: VecDeque<Sheet>,
    spare: Vec<Sheet>,
    first_tick: Option<u64>,
    previous: Option<(u64, f64)>,
}

const FRAMES: usize = 8;

impl Timer {
    /// What the device must have been asked for.
    pub const FEATURES: wgpu::Features = wgpu::Features::TIMESTAMP_QUERY;

    /// A timer, unless the device lacks [`FEATURES`](Self::FEATURES).
    pub fn new(device: &Device, queue: &Queue) -> Option<Self> {
        device.features().contains(Self::FEATURES).then(|| Self {
            device: device.clone(),
            queue: queue.clone(),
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
        self.compute_span(name, false)
    }

    /// The same for a pass that is submitted ahead of its frame. As for a build, the wait between them is no part of the frame's
    /// [total](FrameTimes::total).
    pub fn early_pass(&mut self, name: &'static str) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        self.compute_span(name, true)
    }

    fn compute_span(&mut self, name: &'static str, is_build: bool) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let (query_set, begin) = self.span(name, is_build)?;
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
            sheet.close(self.frame, encoder);
            self.waiting.push_back(sheet);
        }
        self.frame += 1;
        self.frame - 1
    }

    /// Forgets the spans of a frame whose commands will not be submitted after all. A frame that has been ended is
    /// forgotten when its last encoder is dropped unsubmitted.
    pub fn abandon_frame(&mut self) {
        self.recording = None;
    }

    /// The oldest frame that has not been returned yet, if the GPU has finished it. wgpu notices that in any `submit`
    /// or `poll`.
    ///
    /// This submits a small copy of the timestamps. On an idle GPU it waits for that copy, so that a caller who has
    /// waited for the GPU gets the times at once. It never waits behind other work: a later call returns them then.
    pub fn finished(&mut self) -> Option<FrameTimes> {
        self.waiting.retain(|sheet| !sheet.is_lost());
        self.resolve_finished_frames();
        let mut sheet = self.waiting.pop_front_if(|sheet| sheet.is_readable())?;
        let stamps = sheet.read()?.into_iter().map(|(name, is_build, ticks)| {
            let interval = ticks.map(|ticks| {
                let first = *self.first_tick.get_or_insert(ticks[0]);
                ticks.map(|tick| tick.wrapping_sub(first).cast_signed() as f64 * self.milliseconds_per_tick)
            });
            Stamps { name, is_build, interval }
        });
        let times = FrameTimes::new(sheet.frame, &stamps.collect::<Vec<_>>(), self.previous);
        self.previous = times.is_valid.then(|| (times.frame, times.end()));
        self.spare.push(sheet);
        Some(times)
    }

    /// Metal gives zeros or old ticks for queries that are resolved before their submission has finished.
    fn resolve_finished_frames(&mut self) {
        if !self.waiting.iter().any(Sheet::is_due) {
            return;
        }
        let is_idle = self.poll(PollType::Poll).is_some_and(|status| status.is_queue_empty());
        let descriptor = wgpu::CommandEncoderDescriptor { label: Some("timestamps") };
        let mut encoder = self.device.create_command_encoder(&descriptor);
        self.waiting.iter_mut().filter(|sheet| sheet.is_due()).for_each(|sheet| sheet.resolve(&mut encoder));
        let submission_index = Some(self.queue.submit([encoder.finish()]));
        if is_idle {
            self.poll(PollType::Wait { submission_index, timeout: None });
        }
    }

    fn poll(&self, kind: PollType) -> Option<PollStatus> {
        // `poll` reports a lost device by panicking.
        catch_unwind(AssertUnwindSafe(|| self.device.poll(kind))).ok()?.ok()
    }

    /// Adds a span to the frame, and returns the first of its two queries.
    fn span(&mut self, name: &'static str, is_build: bool) -> Option<(&QuerySet, u32)> {
        self.waiting.retain(|sheet| !sheet.is_lost());
        if self.recording.is_none() && self.waiting.len() < FRAMES {
            self.recording = Some(self.spare.pop().unwrap_or_else(|| Sheet::new(&self.device)));
        }
        self.recording.as_mut()?.add(name, is_build)
    }
}
