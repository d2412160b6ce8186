use antumbra_shaders::constants::frame::{PATH_FIELDS, REALTIME_FIELDS, SHADOW_RAY_FIELDS};
use bytemuck::{Pod, Zeroable};
use glam::UVec3;
use wgpu::{Buffer, BufferUsages};

use crate::error::Result;
use crate::recording::{Bindings, Kernel, Named, Recorder, Switch, Threads};

const SHADOW_RAY_WORDS: u64 = 4 * SHADOW_RAY_FIELDS as u64;
/// What `Queues` has before its entries.
const QUEUE_HEAD_WORDS: u64 = 5;
/// Most paths end within this many rounds. Each of these is timed kernel by kernel, and submitted by itself.
const EARLY_ROUNDS: u32 = 6;
/// How many of the later rounds share a pass and a submission.
const ROUNDS_TOGETHER: u32 = 4;

/// `Batch` in the shaders.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Batch {
    pub(super) first_pixel: u32,
    pub(super) path_count: u32,
    pub(super) first_sample: u32,
    pub(super) samples: u32,
    pub(super) bounces: u32,
    pub(super) brightest: f32,
    pub(super) stride: u32,
    pub(super) width: u32,
}

fn path_words(recorder: &Recorder) -> u64 {
    4 * u64::from(PATH_FIELDS + REALTIME_FIELDS * u32::from(recorder.options.is_realtime()))
}

/// Room for a batch of paths.
pub(super) struct Wavefront {
    buffers: Vec<Named<Buffer>>,
    dispatches: Named<Buffer>,
}

impl Wavefront {
    pub(super) fn bytes_for_a_path(recorder: &Recorder) -> u64 {
        4 * (path_words(recorder) + SHADOW_RAY_WORDS + 2)
    }

    pub(super) fn new(recorder: &mut Recorder, capacity: u32) -> Result<Self> {
        let (capacity, plain) = (u64::from(capacity), BufferUsages::empty());
        let buffers = vec![
            recorder.buffer("paths", capacity * path_words(recorder), plain)?,
            recorder.buffer("shadow_rays", capacity * SHADOW_RAY_WORDS, plain)?,
            recorder.buffer("queues", QUEUE_HEAD_WORDS + 2 * capacity, plain)?,
        ];
        Ok(Self { buffers, dispatches: recorder.buffer("dispatches", 8, BufferUsages::INDIRECT)? })
    }

    /// In each round, every live path goes on to its next surface. The last round only takes the light that is there.
    /// The kernel `last` then reads each pixel's paths.
    pub(super) fn trace(
        &self,
        recorder: &mut Recorder,
        batch: &Batch,
        last: &'static str,
        shared: &[&dyn Bindings],
    ) -> Result<()> {
        let given: [&dyn Bindings; 4] = [&shared, &self.buffers, &self.dispatches, &recorder.uniform("batch", batch)];
        let has_sdfs = recorder.variant.has(Switch::Sdfs);
        recorder.variant.set(Switch::Primary, false);
        recorder.compile_ahead(&[
            ("scatter", None),
            ("march_paths", Some(Switch::Sdfs)),
            ("extend", None),
            ("connect", None),
        ])?;
        let mut kernel = |shader, is_primary| {
            recorder.variant.set(Switch::Primary, is_primary);
            recorder.kernel(shader, shader, &given)
        };
        let (generate, primary) = (kernel("generate", false)?, kernel("extend", true)?);
        let march = has_sdfs.then(|| kernel("march_paths", false)).transpose()?;
        let [extend, scatter, advance, connect, gather] =
            ["extend", "scatter", "advance", "connect", last].map(|name| kernel(name, false));
        let (extend, scatter, advance, connect, gather) = (extend?, scatter?, advance?, connect?, gather?);

        let threads = |count: u32| Threads::AtLeast(UVec3::new(count, 1, 1));
        let [each_path, each_shadow_ray] = [0, 16].map(|offset| Threads::Indirect(&self.dispatches, offset));
        let round = |index: u32| -> Vec<(&Kernel, Threads)> {
            let (extend, live) = if index == 0 { (&primary, threads(batch.path_count)) } else { (&extend, each_path) };
            let for_paths = [extend].into_iter().chain(&march).chain([&scatter]).map(|kernel| (kernel, live));
            for_paths.chain([(&advance, threads(1)), (&connect, each_shadow_ray)]).collect()
        };

        recorder.dispatch("generate", [(&generate, threads(batch.path_count))]);
        let rounds = batch.bounces + 2;
        for index in 0..rounds.min(EARLY_ROUNDS) {
            round(index).into_iter().for_each(|step| recorder.dispatch(step.0.shader(), [step]));
            recorder.flush();
        }
        for first in (EARLY_ROUNDS..rounds).step_by(ROUNDS_TOGETHER as usize) {
            recorder.dispatch("late_bounces", (first..rounds.min(first + ROUNDS_TOGETHER)).flat_map(round));
            recorder.flush();
        }
        recorder.dispatch(last, [(&gather, threads(batch.path_count / batch.samples))]);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_buffers_have_the_sizes_that_the_shaders_index_by() {
        let module = crate::recording::module_with_everything("scatter");
        antumbra_shaders::assert_layout!(
            module,
            "Batch",
            Batch { first_pixel, path_count, first_sample, samples, bounces, brightest, stride, width }
        );
        let mut types = module.types.iter().map(|(_, ty)| ty);
        let queues =
            types.find(|ty| ty.name.as_deref().map(antumbra_shaders::declared_name) == Some("Queues")).unwrap();
        assert_eq!(u64::from(queues.inner.size(module.to_ctx())), 4 * (QUEUE_HEAD_WORDS + 1));
    }
}
