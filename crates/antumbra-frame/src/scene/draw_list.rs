use std::collections::BTreeMap;
use std::ops::Range;

use antumbra_data::Slot;
use antumbra_gpu::{GpuError, GrowingBuffer, Uploader};
use antumbra_shaders::constants::frame::MOVING_ENTRY;
use bytemuck::{Pod, Zeroable};
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, Queue};

use super::batch_rooms::BatchRooms;
use super::meshes::Meshes;

/// Which triangles are drawn, by their winding on screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Faces {
    CounterClockwise,
    /// The fronts of a mirrored instance.
    Clockwise,
    Both,
}

/// What needs a pipeline of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DrawState {
    pub(crate) is_cutout: bool,
    pub(crate) faces: Faces,
}

impl DrawState {
    pub(crate) fn number(self) -> u32 {
        (self.faces as u32) << 1 | u32::from(self.is_cutout)
    }
}

/// Instances of one kind share a draw. They are drawn in this order, and then in that of their slots, which settles ties in depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Kind {
    pub(super) is_moving: bool,
    pub(super) state: DrawState,
    pub(super) mesh: u32,
    pub(super) is_visible: bool,
}

impl Kind {
    fn entry(self, slot: Slot) -> u32 {
        slot.0 + u32::from(self.is_moving) * MOVING_ENTRY
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Batch {
    start: u32,
    end: u32,
    index_count: u32,
    first_index: u32,
    first_vertex: u32,
}

/// Every instance that can be drawn, for the GPU to cull. A move does not change it, and an edit changes little of it.
#[derive(Debug)]
pub(crate) struct DrawList {
    /// By slot.
    kinds: Vec<Option<Kind>>,
    /// The slots whose kind has changed, each with the one that it had.
    edits: Vec<(Slot, Option<Kind>)>,
    have_meshes_moved: bool,
    rooms: BatchRooms<Kind>,
    batch_count: u32,
    runs: Vec<(DrawState, Range<u32>)>,
    triangle_count: u64,
    slot_buffer: GrowingBuffer,
    batch_buffer: GrowingBuffer,
}

impl DrawList {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        Self {
            kinds: Vec::new(),
            edits: Vec::new(),
            have_meshes_moved: false,
            rooms: BatchRooms::default(),
            batch_count: 0,
            runs: Vec::new(),
            triangle_count: 0,
            slot_buffer: GrowingBuffer::new(device, queue, "the draw list", BufferUsages::STORAGE),
            batch_buffer: GrowingBuffer::new(device, queue, "batches", BufferUsages::STORAGE),
        }
    }

    #[inline]
    pub(super) fn kind(&self, slot: Slot) -> Option<Kind> {
        self.kinds.get(slot.index()).copied().flatten()
    }

    /// Returns whether the slot was of another kind.
    #[inline]
    pub(super) fn set(&mut self, slot: Slot, kind: Option<Kind>) -> bool {
        let old = self.kind(slot);
        if old != kind {
            self.kinds.resize(self.kinds.len().max(slot.index() + 1), None);
            self.kinds[slot.index()] = kind;
            self.edits.push((slot, old));
        }
        old != kind
    }

    /// Notes that meshes have moved in their pools.
    pub(super) fn invalidate(&mut self) {
        self.have_meshes_moved = true;
    }

    /// Whether any instance had one of these meshes in the last frame, and may still have it.
    pub(super) fn may_use(&self, is_among: impl Fn(usize) -> bool) -> bool {
        let mut left: BTreeMap<_, _> = self
            .rooms
            .iter()
            .filter(|(kind, ..)| is_among(kind.mesh as usize))
            .map(|(kind, _, count)| (kind, count))
            .collect();
        for kind in self.edits.iter().filter_map(|(_, old)| *old) {
            left.entry(kind).and_modify(|count| *count -= 1);
        }
        left.values().any(|&count| count > 0)
    }

    pub(super) fn upload(
        &mut self,
        meshes: &Meshes,
        uploader: &mut Uploader,
        encoder: &mut CommandEncoder,
    ) -> Result<u64, GpuError> {
        if self.edits.is_empty() && !self.have_meshes_moved {
            return Ok(0);
        }
        let mut uploaded = 0;
        if self.edit_rooms().is_some() {
            self.slot_buffer.reserve(size_of_val(self.rooms.entries()) as u64)?;
            for range in self.rooms.take_changes() {
                uploaded +=
                    uploader.write(encoder, self.slot_buffer.buffer(), range.start, &self.rooms.entries()[range]);
            }
        } else {
            let listed = |(slot, kind): (Slot, &Option<Kind>)| kind.map(|kind| (kind, kind.entry(slot)));
            self.rooms = BatchRooms::of((0..).map(Slot).zip(&self.kinds).filter_map(listed).collect());
            uploaded += self.slot_buffer.write(0, self.rooms.entries())?;
        }

        let mut batches = Vec::new();
        (self.have_meshes_moved, self.triangle_count, self.runs) = Default::default();
        for (kind, Range { start, end }, count) in self.rooms.iter() {
            let (place, number) = (meshes.place(kind.mesh as usize), batches.len() as u32);
            let (index_count, first_index) =
                (3 * place.triangles.len() as u32 * u32::from(kind.is_visible), 3 * place.triangles.start);
            batches.push(Batch { start, end, index_count, first_index, first_vertex: place.vertices.start });
            self.triangle_count += u64::from(count) * u64::from(index_count / 3);
            match self.runs.last_mut() {
                Some((state, run)) if *state == kind.state => run.end += 1,
                _ => self.runs.push((kind.state, number..number + 1)),
            }
        }
        self.batch_count = batches.len() as u32;
        Ok(uploaded + self.batch_buffer.write(0, &batches)?)
    }

    /// Applies the edits in place. `None` if a new layout is cheaper, and the rooms must then be made anew.
    fn edit_rooms(&mut self) -> Option<()> {
        let mut edits = std::mem::take(&mut self.edits);
        (edits.len() < self.rooms.entries().len()).then_some(())?;
        // Only a slot's first edit knows what the rooms hold.
        edits.sort_by_key(|(slot, _)| *slot);
        edits.dedup_by_key(|(slot, _)| *slot);
        edits
            .iter()
            .filter_map(|&(slot, old)| Some((slot, old?)))
            .for_each(|(slot, old)| self.rooms.remove(old, old.entry(slot)));
        let mut arrivals = edits.iter().filter_map(|&(slot, _)| Some((slot, self.kinds[slot.index()]?)));
        arrivals.try_for_each(|(slot, kind)| self.rooms.insert(kind, kind.entry(slot)))?;
        self.rooms.is_dense().then_some(())
    }

    /// Counts vacant entries too, but is 0 if there is no instance.
    pub(crate) fn len(&self) -> u32 {
        self.rooms.entries().len() as u32
    }

    /// Of all instances.
    pub(crate) fn triangle_count(&self) -> u64 {
        self.triangle_count
    }

    pub(crate) fn batch_count(&self) -> u32 {
        self.batch_count
    }

    pub(crate) fn has_cutouts(&self) -> bool {
        self.runs.iter().any(|(state, _)| state.is_cutout)
    }

    /// The batches that follow each other with one pipeline.
    pub(crate) fn runs(&self) -> &[(DrawState, Range<u32>)] {
        &self.runs
    }

    pub(super) fn slots(&self) -> &Buffer {
        self.slot_buffer.buffer()
    }

    pub(super) fn batches(&self) -> &Buffer {
        self.batch_buffer.buffer()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_are_laid_out_as_the_shaders_read_them() {
        let module = crate::recording::module_with_everything("cull");
        antumbra_shaders::assert_layout!(module, "Batch", Batch { start, end, index_count, first_index, first_vertex });
    }
}
