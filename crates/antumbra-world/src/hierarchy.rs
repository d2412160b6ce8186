//! Composes world transforms: below the entities whose transform changed, and then for whole tables of childless movers.

use bevy_ecs::change_detection::ContiguousRef;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use glam::DAffine3;
use rayon::prelude::*;

use crate::slots::{OwnedSlot, Slots};
use crate::{LEAST_SHARE, PreviousWorldTransform, Transform, WorldTransform};

/// An entity with more ancestors than this is taken to hang from a cycle, and is left where it was.
const MOST_ANCESTORS: usize = 1 << 20;
/// The fewest parents that are worth handing to another thread.
const LEAST_PARENTS: usize = 12;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Node {
    local: &'static Transform,
    world: &'static mut WorldTransform,
    previous: Option<&'static mut PreviousWorldTransform>,
    slot: Option<&'static OwnedSlot>,
    children: Option<&'static Children>,
}

/// All but the movers that have no children. Those are most of what changes, and are placed in parallel afterwards.
type Walked = Or<(With<Children>, Without<PreviousWorldTransform>)>;
type Transforms<'w, 's> = Query<'w, 's, (Entity, Ref<'static, Transform>, Option<&'static ChildOf>), Walked>;

type Leaf<'a> = (Ref<'a, Transform>, &'a mut WorldTransform, &'a mut PreviousWorldTransform, Option<&'a ChildOf>);

/// What a parent hands down.
#[derive(Clone, Copy, Default)]
pub(crate) struct Inherited {
    world: DAffine3,
    is_moving: bool,
    is_unblended: bool,
}

/// A change of parent is a change of transform.
pub(crate) fn watch_parents(world: &mut World) {
    fn touch(entity: Entity, mut transforms: Query<&mut Transform>) {
        transforms.get_mut(entity).iter_mut().for_each(|transform| transform.set_changed());
    }
    world.add_observer(|on: On<Insert<ChildOf>>, transforms: Query<&mut Transform>| touch(on.entity, transforms));
    world.add_observer(|on: On<Remove<ChildOf>>, transforms: Query<&mut Transform>| touch(on.entity, transforms));
}

pub(crate) fn remember(mut movers: Query<(&WorldTransform, &mut PreviousWorldTransform)>) {
    for (worlds, mut previous) in movers.contiguous_iter_mut().into_iter().flatten() {
        let pairs = (worlds, &mut *previous).into_par_iter().with_min_len(LEAST_SHARE);
        pairs.for_each(|(world, previous)| previous.0 = Some(world.affine));
    }
}

/// Its input says whether the changes are a tick's, which makes Moving Instances of what they move. It returns
/// whether it placed any parent.
pub(crate) fn propagate(
    In(is_tick): In<bool>,
    transforms: Transforms,
    mut nodes: Query<Node, Walked>,
    mut slots: ResMut<Slots>,
    mut commands: Commands,
    mut pending: Local<Vec<(Entity, Inherited)>>,
) -> bool {
    let roots = changed_roots(&transforms, &nodes);
    let is_walked = |child: &&Entity| transforms.contains(**child);
    // A flock's parent has many children and none to walk. Finding that out is most of the work, so threads share it.
    let has_walked_child = |(entity, _): &(Entity, _)| {
        nodes.get(*entity).is_ok_and(|node| node.children.into_iter().flatten().any(|child| is_walked(&child)))
    };
    let are_deep: Vec<_> = roots.par_iter().with_min_len(LEAST_PARENTS).map(has_walked_child).collect();

    let mut has_parent_changed = false;
    for (root, is_deep) in roots.into_iter().zip(are_deep) {
        pending.push(root);
        while let Some((entity, inherited)) = pending.pop() {
            let Ok(mut node) = nodes.get_mut(entity) else { continue };
            let handed_down = node.place(inherited, is_tick, &mut slots, |gained| {
                commands.entity(entity).insert(gained);
            });
            has_parent_changed |= node.children.is_some();
            let walked = node.children.filter(|_| is_deep).into_iter().flatten().rev().filter(is_walked);
            pending.extend(walked.map(|&child| (child, handed_down)));
        }
    }
    has_parent_changed
}

/// The entities that have changed while no ancestor has, with what their parents hand down.
fn changed_roots(transforms: &Transforms, nodes: &Query<Node, Walked>) -> Vec<(Entity, Inherited)> {
    // Siblings tend to follow each other, so the last parent's answer is kept.
    let (mut roots, mut known) = (Vec::new(), (None, Some(Inherited::default())));
    for (entities, locals, parents) in transforms.contiguous_iter().into_iter().flatten() {
        let (_, ticks) = ContiguousRef::split(locals);
        if ticks.summary_tick_is_changed() == Some(false) {
            continue;
        }
        for (index, _) in ticks.is_changed_iter().enumerate().filter(|(_, is_changed)| *is_changed) {
            let parent = parents.map(|parents| parents[index].parent());
            if parent != known.0 {
                known = (parent, settled(parent, transforms, nodes));
            }
            roots.extend(known.1.map(|inherited| (entities[index], inherited)));
        }
    }
    roots
}

/// Follows [`propagate`], once the components that it hands out have arrived.
pub(crate) fn place_leaves(
    In(has_parent_changed): In<bool>,
    mut leaves: Query<Leaf, Without<Children>>,
    nodes: Query<Node, Walked>,
) {
    for (locals, mut worlds, mut previous, parents) in leaves.contiguous_iter_mut().into_iter().flatten() {
        let (locals, ticks) = ContiguousRef::split(locals);
        if ticks.summary_tick_is_changed() == Some(false) && !(has_parent_changed && parents.is_some()) {
            continue;
        }
        let rows = (locals, &mut *worlds, &mut *previous).into_par_iter().enumerate().with_min_len(LEAST_SHARE);
        rows.for_each_with((None, Inherited::default()), |known, (index, (local, world, previous))| {
            let parent = parents.map(|parents| parents[index].parent());
            if parent != known.0 {
                *known = (parent, Inherited::under(parent, &nodes));
            }
            *world = WorldTransform { affine: known.1.world * local.affine(), is_placed: true };
            if known.1.is_unblended {
                previous.teleport();
            }
        });
    }
}

/// What `parent` hands down, unless it or an ancestor has changed too, and will reach its children from above.
fn settled(parent: Option<Entity>, transforms: &Transforms, nodes: &Query<Node, Walked>) -> Option<Inherited> {
    let find = |entity: Option<Entity>| transforms.get(entity?).ok();
    let ancestors = std::iter::successors(find(parent), |(.., above)| find(above.map(ChildOf::parent)));
    if ancestors.enumerate().any(|(height, (_, local, _))| local.is_changed() || height == MOST_ANCESTORS) {
        return None;
    }
    Some(Inherited::under(parent, nodes))
}

impl Inherited {
    fn under(parent: Option<Entity>, nodes: &Query<Node, Walked>) -> Self {
        let node = parent.and_then(|parent| nodes.get(parent).ok());
        node.map_or_else(Self::default, |node| Self::of(node.world.affine, node.previous.copied()))
    }

    #[inline]
    fn of(world: DAffine3, previous: Option<PreviousWorldTransform>) -> Self {
        Self { world, is_moving: previous.is_some(), is_unblended: previous.is_some_and(|it| it.0.is_none()) }
    }
}

impl NodeItem<'_, '_> {
    #[inline]
    fn place(
        &mut self,
        parent: Inherited,
        is_tick: bool,
        slots: &mut Slots,
        gain: impl FnOnce(PreviousWorldTransform),
    ) -> Inherited {
        let affine = parent.world * self.local.affine();
        let old = std::mem::replace(&mut *self.world, WorldTransform { affine, is_placed: true });
        if let Some(previous) = &mut self.previous {
            if parent.is_unblended {
                previous.teleport();
            }
            return Inherited::of(affine, Some(**previous));
        }
        let has_moved = old.is_placed && old.affine != affine;
        if parent.is_moving || is_tick && has_moved {
            let gained =
                PreviousWorldTransform((is_tick && old.is_placed && !parent.is_unblended).then_some(old.affine));
            gain(gained);
            return Inherited::of(affine, Some(gained));
        }
        if has_moved {
            slots.mark_dirty(self.slot.copied().unwrap_or_default());
        }
        Inherited::of(affine, None)
    }
}
