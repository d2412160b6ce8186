//! One frame's timestamps, on their way from the GPU.

use std::sync::{Arc, OnceLock};

use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, QuerySet};

const SPANS: u32 = 128;

#[derive(Debug)]
pub(crate) struct Sheet {
    queries: QuerySet,
    resolved: Buffer,
    readable: Buffer,
    pub(crate) frame: u64,
    /// Each span's name, and whether it is a build.
    spans: Vec<(&'static str, bool)>,
    /// Unset while the frame is pending, true once the GPU has run it, and false if it never will.
    has_run: Answer,
    is_resolved: bool,
    is_mapped: Answer,
    /// The latest tick of the sheet's last use. A query that is not written again still holds that tick, or an older one.
    spent_tick: u64,
}

type Answer = Arc<OnceLock<bool>>;

/// Answers no when it is dropped unused, as a callback is whose encoder is never submitted.
struct Reply(Answer);

impl Reply {
    fn give(self, answer: bool) {
        self.0.get_or_init(|| answer);
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        self.0.get_or_init(|| false);
    }
}

/// A span's name, whether it is a build, and its two ticks if they can be true.
pub(crate) type Reading = (&'static str, bool, Option<[u64; 2]>);

impl Sheet {
    pub(crate) fn new(device: &Device) -> Self {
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
            has_run: Answer::default(),
            is_resolved: false,
            is_mapped: Answer::default(),
            spent_tick: 0,
        }
    }

    /// Adds a span if there is room, and returns the first of its two queries.
    pub(crate) fn add(&mut self, name: &'static str, is_build: bool) -> Option<(&QuerySet, u32)> {
        (self.spans.len() < SPANS as usize).then(|| {
            self.spans.push((name, is_build));
            (&self.queries, 2 * (self.spans.len() as u32 - 1))
        })
    }

    /// The sheet is due once the GPU has run `encoder`.
    pub(crate) fn close(&mut self, frame: u64, encoder: &CommandEncoder) {
        self.frame = frame;
        let reply = Reply(Arc::clone(&self.has_run));
        encoder.on_submitted_work_done(move || reply.give(true));
    }

    /// Whether its frame has finished, and its queries have yet to be resolved.
    pub(crate) fn is_due(&self) -> bool {
        self.has_run.get() == Some(&true) && !self.is_resolved
    }

    /// Whether it can never be read.
    pub(crate) fn is_lost(&self) -> bool {
        [&self.has_run, &self.is_mapped].iter().any(|answer| answer.get() == Some(&false))
    }

    pub(crate) fn is_readable(&self) -> bool {
        self.is_mapped.get() == Some(&true)
    }

    pub(crate) fn resolve(&mut self, encoder: &mut CommandEncoder) {
        let count = 2 * self.spans.len() as u32;
        encoder.resolve_query_set(&self.queries, 0..count, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, u64::from(count * wgpu::QUERY_SIZE));
        let reply = Reply(Arc::clone(&self.is_mapped));
        encoder.map_buffer_on_submit(&self.readable, wgpu::MapMode::Read, .., move |result| reply.give(result.is_ok()));
        self.is_resolved = true;
    }

    /// Empties a readable sheet, for another frame.
    pub(crate) fn read(&mut self) -> Option<Vec<Reading>> {
        let bytes = self.readable.get_mapped_range(..).ok()?;
        let pairs = bytes.chunks_exact(16).take(self.spans.len()).map(bytemuck::pod_read_unaligned::<[u64; 2]>);
        let reading = |((name, is_build), ticks)| {
            (name, is_build, Some(ticks).filter(|&ticks| can_be_true(ticks, is_build, self.spent_tick)))
        };
        let readings = self.spans.drain(..).zip(pairs.clone()).map(reading).collect();
        self.spent_tick = pairs.flatten().filter(|&tick| tick != FAILED).max().unwrap_or(self.spent_tick);
        drop(bytes);
        self.readable.unmap();
        (self.has_run, self.is_resolved, self.is_mapped) = Default::default();
        Some(readings)
    }
}

/// What Metal gives for a sample that it could not take.
const FAILED: u64 = u64::MAX;

/// A build's stamps come from two passes, which may overlap, so only a pass's must be in order.
fn can_be_true([begin, end]: [u64; 2], is_build: bool, spent_tick: u64) -> bool {
    [begin, end].iter().all(|&tick| tick > spent_tick && tick != FAILED) && (is_build || begin <= end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_that_are_zero_failed_reversed_or_left_over_are_not_believed() {
        assert!(can_be_true([5, 9], false, 0) && can_be_true([5, 5], false, 4) && can_be_true([9, 5], true, 0));
        for (ticks, spent_tick) in [([0, 0], 0), ([0, 9], 0), ([5, FAILED], 0), ([9, 5], 0), ([5, 9], 9)] {
            assert!(!can_be_true(ticks, false, spent_tick), "{ticks:?}");
        }
    }
}
