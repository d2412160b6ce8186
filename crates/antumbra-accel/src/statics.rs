use std::sync::Arc;

use antumbra_data::Slot;

use crate::{Entry, MeshKey};

const CHUNK: usize = 256;

/// Entries by slot. A clone is a snapshot, which shares each chunk until that is edited.
#[derive(Clone, Debug, Default)]
pub(crate) struct Entries(Vec<Option<Arc<[Option<Entry>; CHUNK]>>>);

impl Entries {
    #[inline]
    pub(crate) fn get(&self, slot: Slot) -> Option<&Entry> {
        self.0.get(slot.index() / CHUNK)?.as_ref()?[slot.index() % CHUNK].as_ref()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Entry> {
        self.0.iter().flatten().flat_map(|chunk| chunk.iter().flatten())
    }

    fn replace(&mut self, slot: Slot, entry: Option<Entry>) -> Option<Entry> {
        self.0.resize(self.0.len().max(slot.index() / CHUNK + 1), None);
        let chunk = self.0[slot.index() / CHUNK].get_or_insert_with(|| Arc::new([None; CHUNK]));
        std::mem::replace(&mut Arc::make_mut(chunk)[slot.index() % CHUNK], entry)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Census {
    pub(crate) entries: u32,
    pub(crate) cutouts: u32,
    pub(crate) masked: u32,
}

/// The static TLAS's entries, and what has changed since it was built.
#[derive(Debug, Default)]
pub(crate) struct Statics {
    pub(crate) entries: Entries,
    by_mesh: Vec<Census>,
    edited: Vec<Slot>,
    /// The meshes in use whose BLAS has been replaced or removed.
    changed_meshes: Vec<MeshKey>,
}

impl Statics {
    #[inline]
    pub(crate) fn set(&mut self, slot: Slot, entry: Option<Entry>) {
        if self.entries.get(slot) != entry.as_ref() {
            self.replace(slot, entry.filter(|entry| !entry.pose.is_collapsed()));
        }
    }

    fn replace(&mut self, slot: Slot, entry: Option<Entry>) {
        let old = self.entries.replace(slot, entry);
        for (entry, change) in [(old, -1), (entry, 1)].into_iter().filter_map(|(entry, change)| Some((entry?, change)))
        {
            self.by_mesh.resize(self.by_mesh.len().max(entry.mesh.index() + 1), Census::default());
            let Census { entries, cutouts, masked } = &mut self.by_mesh[entry.mesh.index()];
            for (count, counts) in [(entries, true), (cutouts, entry.is_cutout), (masked, entry.is_masked())] {
                *count = count.wrapping_add_signed(change * i32::from(counts));
            }
        }
        self.edited.extend((old != entry).then_some(slot));
        // A program may edit for ever without tracing.
        if self.edited.len() > 2 * CHUNK * self.entries.0.len() {
            self.edited.sort_unstable();
            self.edited.dedup();
        }
    }

    pub(crate) fn mesh_changed(&mut self, mesh: MeshKey) {
        self.changed_meshes.extend(self.by_mesh.get(mesh.index()).filter(|uses| uses.entries > 0).map(|_| mesh));
    }

    pub(crate) fn is_stale(&self) -> bool {
        !(self.edited.is_empty() && self.changed_meshes.is_empty())
    }

    /// The slots whose entry or mesh has changed, each once and in order.
    pub(crate) fn edits(&mut self) -> Vec<Slot> {
        if !self.changed_meshes.is_empty() {
            let mut has_changed = vec![false; self.by_mesh.len()];
            self.changed_meshes.iter().for_each(|mesh| has_changed[mesh.index()] = true);
            self.edited
                .extend(self.entries.iter().filter(|entry| has_changed[entry.mesh.index()]).map(|entry| entry.slot));
        }
        self.edited.sort_unstable();
        self.edited.dedup();
        self.edited.clone()
    }

    pub(crate) fn note_built(&mut self) {
        (self.edited, self.changed_meshes) = Default::default();
    }

    /// Counts the entries whose mesh has a BLAS, and their triangles.
    pub(crate) fn census(&self, triangles_of: impl Fn(MeshKey) -> Option<usize>) -> (Census, u64) {
        let (mut all, mut triangles) = (Census::default(), 0);
        for (key, uses) in (0..).map(MeshKey).zip(&self.by_mesh).filter(|(_, uses)| uses.entries > 0) {
            if let Some(each) = triangles_of(key) {
                all = Census {
                    entries: all.entries + uses.entries,
                    cutouts: all.cutouts + uses.cutouts,
                    masked: all.masked + uses.masked,
                };
                triangles += each as u64 * u64::from(uses.entries);
            }
        }
        (all, triangles)
    }
}
