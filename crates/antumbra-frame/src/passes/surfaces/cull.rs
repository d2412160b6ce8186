use glam::UVec3;
use wgpu::util::DrawIndexedIndirectArgs;
use wgpu::{Buffer, BufferUsages};

use crate::error::Result;
use crate::recording::{Named, Recorder, Switch};

/// An indirect draw for each batch of the draw list, and the slots of the instances that they draw.
pub(super) struct Draws {
    pub(super) arguments: Named<Buffer>,
    pub(super) slots: Named<Buffer>,
}

/// The early phase, or with the early phase's `pyramid`, the late one.
pub(super) fn cull(recorder: &mut Recorder, pyramid: Option<Named<Buffer>>) -> Result<Draws> {
    let scene = recorder.scene;
    let (entries, batches) = (scene.draw_list.len(), scene.draw_list.batch_count());
    let words = u64::from(entries / 32 + 1);
    let survivors = recorder.buffer("survivors", words, BufferUsages::COPY_DST)?;
    let ranks = recorder.buffer("ranks", words, BufferUsages::empty())?;
    let slots = recorder.buffer("drawn_slots", entries.into(), BufferUsages::VERTEX)?;
    let argument_words = u64::from(batches) * size_of::<DrawIndexedIndirectArgs>() as u64 / 4;
    let arguments = recorder.buffer("draws", argument_words, BufferUsages::INDIRECT)?;
    // Only a hint from the last frame: if it is lost, or a slot is reused, that costs time and never a pixel.
    let remember = || recorder.transients.buffer("was_hidden", scene.instances.slot_limit(), BufferUsages::empty());
    let was_hidden = recorder.variant.has(Switch::OcclusionCulling).then(remember).transpose()?;
    let first_left_out = recorder.first_left_out.filter(|_| recorder.variant.has(Switch::LeftOut));
    let left_out = first_left_out.map(|slot| recorder.uniform("first_left_out", &slot.0));

    recorder.encoder.clear_buffer(&survivors, 0, None);
    recorder.variant.set(Switch::LatePhase, pyramid.is_some());
    let each_entry = UVec3::new(entries, 1, 1);
    let steps = [("test", each_entry), ("count", UVec3::ONE), ("emit", each_entry)];
    recorder.compute("cull", &steps, &[&pyramid, &left_out, &was_hidden, &survivors, &ranks, &slots, &arguments])?;
    Ok(Draws { arguments, slots })
}
