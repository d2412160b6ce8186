//! Who owns which slot, and which slots must be written. Hooks keep both, so that no frame has to visit every entity.

use antumbra_data::Slot;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::{Component, Entity, Resource};
use bevy_ecs::world::DeferredWorld;

#[derive(Component, Clone, Copy, Debug, Default)]
pub(crate) struct OwnedSlot(pub(crate) Option<Slot>);

#[derive(Resource, Debug, Default)]
pub(crate) struct Slots {
    /// By slot.
    owners: Vec<Option<Entity>>,
    /// Freed in earlier frames, the most recent last.
    free: Vec<Slot>,
    /// Freed since the last frame.
    freed: Vec<Slot>,
    /// To be written in the next frame, in any order and with repeats.
    dirty: Vec<Slot>,
}

impl Slots {
    pub(crate) fn owner(&self, slot: Slot) -> Option<Entity> {
        self.owners.get(slot.index()).copied().flatten()
    }

    pub(crate) fn mark_dirty(&mut self, owned: OwnedSlot) {
        self.dirty.extend(owned.0);
    }

    pub(crate) fn mark_all_dirty(&mut self) {
        self.dirty.extend((0..self.owners.len() as u32).map(Slot));
    }

    /// Lists the slots that were freed, which may now be used again, and returns the owners of those that are dirty.
    pub(crate) fn end_frame(&mut self, removals: &mut Vec<Slot>) -> impl Iterator<Item = Entity> {
        removals.clone_from(&self.freed);
        self.free.append(&mut self.freed);
        self.dirty.sort_unstable();
        self.dirty.dedup();
        self.dirty.drain(..).filter_map(|slot| self.owners[slot.index()])
    }
}

pub(crate) fn take_slot(mut world: DeferredWorld, context: HookContext) {
    let Some(mut slots) = world.get_resource_mut::<Slots>() else { return };
    let slot = slots.free.pop().unwrap_or_else(|| {
        slots.owners.push(None);
        Slot(slots.owners.len() as u32 - 1)
    });
    slots.owners[slot.index()] = Some(context.entity);
    if let Some(mut owned) = world.get_mut::<OwnedSlot>(context.entity) {
        owned.0 = Some(slot);
    }
}

pub(crate) fn free_slot(mut world: DeferredWorld, context: HookContext) {
    let owned = world.get_mut::<OwnedSlot>(context.entity).and_then(|mut owned| owned.0.take());
    if let Some((slot, mut slots)) = owned.zip(world.get_resource_mut::<Slots>()) {
        slots.owners[slot.index()] = None;
        slots.freed.push(slot);
    }
}

pub(crate) fn mark_dirty(mut world: DeferredWorld, context: HookContext) {
    let owned = world.get::<OwnedSlot>(context.entity).copied();
    if let Some((owned, mut slots)) = owned.zip(world.get_resource_mut::<Slots>()) {
        slots.mark_dirty(owned);
    }
}
