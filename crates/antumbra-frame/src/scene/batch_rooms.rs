//! Sorted lists that share one array, with vacancies, so that an edit moves few entries.

use std::collections::BTreeMap;
use std::ops::Range;

use antumbra_shaders::constants::frame::VACANT_ENTRY;

/// A vacancy that sorts last. One left by a removal keeps its number under `VACANT_ENTRY`, and so its place in the order.
const SPARE: u32 = u32::MAX;

#[derive(Debug)]
pub(super) struct BatchRooms<K> {
    entries: Vec<u32>,
    /// Each list's room, which is its range of `entries`, and how many entries there are not vacant.
    rooms: BTreeMap<K, (Range<usize>, u32)>,
    changes: Vec<Range<usize>>,
    /// How many entries those cover, with repeats.
    changed: usize,
}

impl<K> Default for BatchRooms<K> {
    fn default() -> Self {
        Self { entries: Vec::new(), rooms: BTreeMap::new(), changes: Vec::new(), changed: 0 }
    }
}

impl<K: Copy + Ord> BatchRooms<K> {
    /// With no vacancy.
    pub(super) fn of(mut listed: Vec<(K, u32)>) -> Self {
        listed.sort_unstable();
        let mut all = Self::default();
        for same in listed.chunk_by(|a, b| a.0 == b.0) {
            all.rooms.insert(same[0].0, (all.entries.len()..all.entries.len() + same.len(), same.len() as u32));
            all.entries.extend(same.iter().map(|(_, entry)| entry));
        }
        all
    }

    pub(super) fn entries(&self) -> &[u32] {
        &self.entries
    }

    /// Each list's key, its place and its length.
    pub(super) fn iter(&self) -> impl Iterator<Item = (K, Range<u32>, u32)> {
        self.rooms.iter().map(|(key, (room, count))| (*key, room.start as u32..room.end as u32, *count))
    }

    pub(super) fn is_dense(&self) -> bool {
        3 * self.rooms.values().map(|(_, count)| *count as usize).sum::<usize>() >= self.entries.len()
    }

    pub(super) fn remove(&mut self, key: K, entry: u32) {
        let Some((room, count)) = self.rooms.get_mut(&key) else { return };
        let before = self.entries[room.clone()].partition_point(|other| other % VACANT_ENTRY < entry);
        let Some(at) = (room.start + before..room.end).find(|&at| self.entries[at] == entry) else { return };
        (self.entries[at], *count) = (entry | VACANT_ENTRY, *count - 1);
        if *count == 0 {
            self.rooms.remove(&key);
        }
        self.note(at..at + 1);
    }

    /// `None` once the changes have cost more than a new layout would.
    pub(super) fn insert(&mut self, key: K, entry: u32) -> Option<()> {
        let (mut room, count) = self.rooms.get(&key).cloned().unwrap_or_default();
        if room.len() == count as usize {
            let start = self.entries.len();
            self.entries.extend_from_within(room.clone());
            self.entries[room.clone()].fill(SPARE);
            self.entries.resize(self.entries.len() + room.len() / 2 + 1, SPARE);
            self.note(std::mem::replace(&mut room, start..self.entries.len()));
            self.note(room.clone());
        }
        let list = &mut self.entries[room.clone()];
        let at = list.partition_point(|other| other % VACANT_ENTRY < entry);
        let is_vacant = |place: &usize| list.get(*place).is_some_and(|&other| other >= VACANT_ENTRY);
        let vacancy = (0..list.len()).flat_map(|away| [at + away, at.wrapping_sub(away + 1)]).find(is_vacant)?;
        let moved = if vacancy >= at {
            list.copy_within(at..vacancy, at + 1);
            list[at] = entry;
            at..vacancy + 1
        } else {
            list.copy_within(vacancy + 1..at, vacancy);
            list[at - 1] = entry;
            vacancy..at
        };
        self.note(room.start + moved.start..room.start + moved.end);
        self.rooms.insert(key, (room, count + 1));
        (self.changed < 8 * self.entries.len()).then_some(())
    }

    /// The parts that have changed since the last call.
    pub(super) fn take_changes(&mut self) -> Vec<Range<usize>> {
        let mut changes = std::mem::take(&mut self.changes);
        changes.sort_unstable_by_key(|range| range.start);
        // One copy more costs as much as a few hundred bytes.
        changes.dedup_by(|next, range| {
            let is_near = next.start <= range.end + 64;
            range.end = if is_near { range.end.max(next.end) } else { range.end };
            is_near
        });
        self.changed = 0;
        changes
    }

    fn note(&mut self, range: Range<usize>) {
        self.changed += range.len();
        self.changes.push(range);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn after_any_edits_a_copy_that_follows_the_changes_has_each_list_in_order() {
        let (mut rooms, mut expected, mut copy) = (BatchRooms::default(), BTreeSet::new(), Vec::new());
        for step in 0..4000_u32 {
            let drawn = step.wrapping_mul(0x9e37_79b9) >> 16;
            let (key, entry) = (drawn % 3, drawn / 3 % 150);
            if expected.remove(&(key, entry)) {
                rooms.remove(key, entry);
            } else {
                expected.insert((key, entry));
                rooms.insert(key, entry).unwrap();
            }
            copy.resize(rooms.entries().len(), 0);
            rooms
                .take_changes()
                .into_iter()
                .for_each(|range| copy[range.clone()].copy_from_slice(&rooms.entries()[range]));
            let listed = rooms.iter().flat_map(|(key, room, _)| room.map(move |at| (key, at as usize)));
            assert!(
                listed.map(|(key, at)| (key, copy[at])).filter(|it| it.1 < VACANT_ENTRY).eq(expected.iter().copied())
            );
            assert_eq!(copy.iter().filter(|&&entry| entry < VACANT_ENTRY).count(), expected.len());
        }
    }
}
