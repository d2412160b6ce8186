use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

/// All stores draw from one count, so that none takes another's handle for its own.
static GENERATIONS: AtomicU32 = AtomicU32::new(0);

/// A handle to an item of a [`Store`]. It goes stale when the item is removed, even if its place is used again. To any store
/// but its own and that one's clones, it is stale from the start.
pub struct Id<T> {
    index: u32,
    generation: u32,
    item: PhantomData<fn() -> T>,
}

impl<T> Id<T> {
    /// The item's place: small, dense, and unique among the store's living items.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.index, self.generation) == (other.index, other.generation)
    }
}

impl<T> Eq for Id<T> {}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.index, self.generation).hash(state);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}v{}", self.index, self.generation)
    }
}

/// Items behind handles. A clone is a free snapshot, and comparing two snapshots tells what changed between them, so
/// no one has to keep a log of edits.
#[derive(Debug)]
pub struct Store<T> {
    places: Arc<Vec<Place<T>>>,
    free: Arc<Vec<u32>>,
}

type Place<T> = (Id<T>, Option<Arc<T>>);

impl<T> Store<T> {
    /// Adds an item. It takes the index of a removed one, if there is any.
    pub fn add(&mut self, item: T) -> Id<T> {
        self.add_shared(Arc::new(item))
    }

    /// Adds an item again, under a handle of its own, without copying it. A stale handle gives `None`.
    pub fn alias(&mut self, id: Id<T>) -> Option<Id<T>> {
        self.get(id)?;
        Some(self.add_shared(self.places[id.index()].1.clone()?))
    }

    /// Adds an item that others may hold too, such as one that was [removed](Self::remove), without copying it.
    pub fn add_shared(&mut self, item: Arc<T>) -> Id<T> {
        let places = Arc::make_mut(&mut self.places);
        let index = Arc::make_mut(&mut self.free).pop().unwrap_or_else(|| {
            let index = places.len() as u32;
            places.push((Id { index, generation: 0, item: PhantomData }, None));
            index
        });
        let (id, place) = &mut places[index as usize];
        (id.generation, *place) = (GENERATIONS.fetch_add(1, Ordering::Relaxed), Some(item));
        *id
    }

    /// The item, unless the handle is stale.
    #[inline]
    pub fn get(&self, id: Id<T>) -> Option<&T> {
        self.places.get(id.index()).filter(|place| place.0 == id)?.1.as_deref()
    }

    /// Puts `item` behind the handle and returns the old one. A stale handle changes nothing and returns `None`.
    pub fn replace(&mut self, id: Id<T>, item: T) -> Option<Arc<T>> {
        self.get(id)?;
        Arc::make_mut(&mut self.places)[id.index()].1.replace(Arc::new(item))
    }

    /// Removes the item and returns it, unless the handle is stale.
    pub fn remove(&mut self, id: Id<T>) -> Option<Arc<T>> {
        self.get(id)?;
        Arc::make_mut(&mut self.free).push(id.index);
        Arc::make_mut(&mut self.places)[id.index()].1.take()
    }

    /// The living items, by index.
    pub fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        self.places.iter().filter_map(|(id, item)| Some((*id, item.as_deref()?)))
    }

    /// One more than the highest index that was ever in use.
    pub fn index_limit(&self) -> usize {
        self.places.len()
    }

    /// Each index whose item differs from `earlier`'s, with what is there now. It costs nothing if there was no edit.
    pub fn changes_since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = (usize, Option<&'a T>)> {
        let unedited = Arc::ptr_eq(&self.places, &earlier.places);
        let limit = if unedited { 0 } else { self.index_limit().max(earlier.index_limit()) };
        let at = |store: &'a Self, index: usize| store.places.get(index).and_then(|it| Some((it.0, it.1.as_ref()?)));
        let identity = move |store, index| at(store, index).map(|(id, item)| (id, Arc::as_ptr(item)));
        (0..limit)
            .filter(move |&index| identity(self, index) != identity(earlier, index))
            .map(move |index| (index, at(self, index).map(|(_, item)| item.as_ref())))
    }
}

impl<T> Default for Store<T> {
    fn default() -> Self {
        Self { places: Arc::default(), free: Arc::default() }
    }
}

impl<T> Clone for Store<T> {
    fn clone(&self) -> Self {
        Self { places: Arc::clone(&self.places), free: Arc::clone(&self.free) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_handle_stays_stale_when_its_place_is_reused() {
        let mut store = Store::default();
        let old = store.add("old");
        store.remove(old);
        let new = store.add("new");
        assert_eq!(old.index(), new.index());
        assert_eq!((store.get(old), store.get(new)), (None, Some(&"new")));
        assert!(store.remove(old).is_none() && store.replace(old, "other").is_none());
    }

    #[test]
    fn a_handle_from_another_store_is_stale() {
        let [mut own, mut other] = [Store::default(), Store::default()];
        let (_, foreign) = (own.add("own"), other.add("foreign"));
        assert_eq!((own.get(foreign), other.clone().get(foreign)), (None, Some(&"foreign")));
    }

    #[test]
    fn a_snapshot_tells_exactly_what_changed() {
        let mut store = Store::default();
        let [_, replaced, removed] = ["kept", "replaced", "removed"].map(|item| store.add(item));
        let snapshot = store.clone();
        assert_eq!(store.changes_since(&snapshot).count(), 0);
        store.add("added");
        store.replace(replaced, "again");
        store.remove(removed);
        let changes: Vec<_> = store.changes_since(&snapshot).collect();
        assert_eq!(changes, [(1, Some(&"again")), (2, None), (3, Some(&"added"))]);
    }
}
