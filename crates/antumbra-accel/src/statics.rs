use antumbra_data::Slot;

use crate::{Entry, MeshKey};

/// The static TLAS's entries, and whether they have changed since it was built.
#[derive(Debug, Default)]
pub(crate) struct Statics {
    by_slot: Vec<Option<Entry>>,
    /// How many entries each mesh has.
    uses: Vec<u32>,
    pub(crate) is_stale: bool,
}

impl Statics {
    #[inline]
    pub(crate) fn set(&mut self, slot: Slot, entry: Option<Entry>) {
        if self.by_slot.get(slot.index()).and_then(Option::as_ref) != entry.as_ref() {
            self.replace(slot, entry);
        }
    }

    fn replace(&mut self, slot: Slot, entry: Option<Entry>) {
        self.is_stale = true;
        self.by_slot.resize(self.by_slot.len().max(slot.index() + 1), None);
        if let Some(old) = std::mem::replace(&mut self.by_slot[slot.index()], entry) {
            self.uses[old.mesh.index()] -= 1;
        }
        if let Some(Entry { mesh, .. }) = entry {
            self.uses.resize(self.uses.len().max(mesh.index() + 1), 0);
            self.uses[mesh.index()] += 1;
        }
    }

    /// Notes that a mesh has a new BLAS, or none.
    pub(crate) fn mesh_changed(&mut self, mesh: MeshKey) {
        self.is_stale |= self.uses.get(mesh.index()).is_some_and(|&uses| uses > 0);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Entry> {
        self.by_slot.iter().flatten()
    }
}
