//! The part of `Accel` that admits movers and builds the dynamic TLAS over them.

use std::borrow::Cow;

use antumbra_data::Slot;
use antumbra_gpu::{GpuError, LEAST_SHARE, catch};
use rayon::prelude::*;
use wgpu::{CommandBuffer, CommandEncoder, ComputePassTimestampWrites};

use super::Accel;
use crate::structures::Timed;
use crate::{AccelError, Entry, GpuMovers, Tracer};

/// What is known of the dynamic TLAS's last build.
#[derive(Debug, Default)]
pub(super) struct Dynamic {
    pub(super) has_cutouts: bool,
    pub(super) has_masks: bool,
    /// It may refer to a BLAS that is gone, or have been built for another origin.
    pub(super) is_stale: bool,
    /// The lowest slot that it had no room for, if the stats count any.
    pub(super) first_left_out: Option<Slot>,
    /// Its entries, for `rebuild_dynamic`. Only `build_dynamic` keeps them, and only for the compute tracer.
    kept: Vec<Entry>,
}

impl Accel {
    /// Records the dynamic TLAS's build over this frame's Moving Instances, for the caller to submit. There is nothing
    /// to record if it was empty and still is.
    ///
    /// Past its capacity the lowest slots keep their place, whatever the order of `movers`. The rest are
    /// [counted](crate::Stats::left_out), and warned of once until all fit again.
    ///
    /// # Errors
    ///
    /// If an entry's slot or key is 2²⁴ or more, its pose is unsound, or the device fails.
    pub fn build_dynamic(&mut self, movers: &[Entry]) -> Result<Option<CommandBuffer>, AccelError> {
        let movers = self.admit(movers)?;
        if movers.is_empty() && self.stats.dynamic_instances == 0 {
            return Ok(None);
        }
        let build = self.encode(|accel, pass| accel.record_admitted(&movers, pass))?;
        if self.settings.tracer == Tracer::Compute {
            self.dynamic.kept.extend_from_slice(&movers);
        }
        Ok(Some(build))
    }

    /// [`build_dynamic`](Self::build_dynamic) for movers that a shader writes. Submit it after that shader, and make no edit
    /// between this call and that submit: one that outgrows a buffer leaves the [shader](Self::shader) without movers.
    ///
    /// # Errors
    ///
    /// With ray queries; if there are more than the capacity, or than the buffer holds; or if the device fails.
    pub fn build_dynamic_from(&mut self, movers: GpuMovers) -> Result<CommandBuffer, AccelError> {
        GpuError::check_limit("movers", movers.count.into(), self.settings.dynamic_capacity.into())?;
        if u64::from(movers.count) * GpuMovers::BYTES > movers.buffer.size() {
            return Err(AccelError::Misdescribed("the movers run past the end of their buffer"));
        }
        let build = self.encode(|accel, pass| {
            accel.stats.uploaded_bytes += accel.structures.build_dynamic_from(movers, pass)?;
            Ok(())
        })?;
        self.note_dynamic_build(movers.count);
        (self.dynamic.has_cutouts, self.dynamic.has_masks) = (movers.has_cutouts, movers.has_masks);
        (self.dynamic.first_left_out, self.stats.left_out) = (None, 0);
        Ok(build)
    }

    /// The compute tracer's build as one pass of an encoder, which must be submitted before any edit. `movers` is not empty.
    #[doc(hidden)]
    pub fn record_dynamic(
        &mut self,
        movers: &[Entry],
        encoder: &mut CommandEncoder,
        timestamp_writes: Option<ComputePassTimestampWrites>,
    ) -> Result<(), AccelError> {
        let movers = self.admit(movers)?;
        self.record_admitted(&movers, Timed { encoder, timestamp_writes })
    }

    /// Repeats the last build after a buffer has grown: if that build has yet to be submitted, it would fill the old
    /// buffer. Without the entries to do so, it marks the TLAS stale.
    pub(super) fn rebuild_dynamic(&mut self) -> Result<(), AccelError> {
        let (kept, origin) = (std::mem::take(&mut self.dynamic.kept), self.origin());
        self.dynamic.is_stale |= kept.is_empty();
        if !self.dynamic.is_stale {
            let build =
                self.encode(|accel, pass| Ok(accel.structures.build_dynamic(&kept, origin, pass).map(drop)?))?;
            self.queue.submit([build]);
        }
        self.dynamic.kept = kept;
        Ok(())
    }

    fn encode(
        &mut self,
        record: impl FnOnce(&mut Self, Timed) -> Result<(), AccelError>,
    ) -> Result<CommandBuffer, AccelError> {
        let build = catch(&self.device.clone(), || {
            let mut encoder =
                self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("dynamic TLAS") });
            record(self, Timed { encoder: &mut encoder, timestamp_writes: None }).map(|()| encoder.finish())
        });
        build.inspect_err(|_| self.dynamic.is_stale = true)
    }

    fn record_admitted(&mut self, movers: &[Entry], pass: Timed) -> Result<(), AccelError> {
        self.dynamic.is_stale = true;
        self.stats.uploaded_bytes += self.structures.build_dynamic(movers, self.frame.origin, pass)?;
        self.note_dynamic_build(movers.len() as u32);
        Ok(())
    }

    fn note_dynamic_build(&mut self, count: u32) {
        self.dynamic.kept.clear();
        (self.dynamic.is_stale, self.stats.dynamic_instances) = (false, count);
        self.stats.dynamic_builds += 1;
    }

    #[inline]
    fn is_traced(&self, entry: &Entry) -> bool {
        self.structures.triangle_count(entry.mesh).is_some() && !entry.pose.is_collapsed()
    }

    /// The movers that go in the dynamic TLAS. Usually that is all of them, which one pass finds out.
    fn admit<'a>(&mut self, movers: &'a [Entry]) -> Result<Cow<'a, [Entry]>, AccelError> {
        let look = |entry: &Entry| [!(entry.is_sound() && self.is_traced(entry)), entry.is_cutout, entry.is_masked()];
        let either = |a: [bool; 3], b: [bool; 3]| [a[0] | b[0], a[1] | b[1], a[2] | b[2]];
        let [has_odd_one, has_cutouts, has_masks] =
            movers.par_iter().with_min_len(LEAST_SHARE).map(look).reduce(|| [false; 3], either);
        let capacity = self.settings.dynamic_capacity as usize;
        if !has_odd_one && movers.len() <= capacity {
            (self.dynamic.has_cutouts, self.dynamic.has_masks, self.stats.left_out) = (has_cutouts, has_masks, 0);
            return Ok(Cow::Borrowed(movers));
        }
        movers.iter().try_for_each(Entry::check)?;
        let mut admitted: Vec<_> = movers.iter().filter(|entry| self.is_traced(entry)).copied().collect();
        self.keep_lowest_slots(&mut admitted, capacity);
        self.dynamic.has_cutouts = admitted.iter().any(|entry| entry.is_cutout);
        self.dynamic.has_masks = admitted.iter().any(Entry::is_masked);
        Ok(Cow::Owned(admitted))
    }

    fn keep_lowest_slots(&mut self, entries: &mut Vec<Entry>, capacity: usize) {
        let movers = entries.len();
        if movers > capacity {
            entries.select_nth_unstable_by_key(capacity, |entry| entry.slot);
            self.dynamic.first_left_out = Some(entries[capacity].slot);
            entries.truncate(capacity);
            if self.stats.left_out == 0 {
                tracing::warn!(
                    "{movers} instances move, but the dynamic TLAS holds {capacity}: those in the highest slots cast no \
                     shadow. Raise its capacity to include them"
                );
            }
        }
        self.stats.left_out = movers.saturating_sub(capacity) as u32;
    }
}
