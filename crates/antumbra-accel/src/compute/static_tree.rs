//! The static TLAS, as a large base and a small tree of what has come since. An entry that goes is shut out of the base where it
//! lies. So an edit costs by its own size, and a new base is built in the background before the small tree grows large.

use std::collections::BTreeSet;

use antumbra_data::{Anchor, Slot};
use antumbra_gpu::{GpuError, Uploader};
use antumbra_shaders::constants::bvh::{BVH_DYNAMIC, BVH_SHUT, BVH_STATIC};
use wgpu::{Device, Queue};

use super::blas::Meshes;
use super::pools::{Place, Pools};
use super::rebuild::{Builder, Rebuild};
use super::top_level::{Base, TopLevel};
use super::tree::{Address, Node};
use crate::structures::{MANY_STATICS, StaticContents};

/// A new base is started when the small tree has more entries than this, which take a quarter of a millisecond to
/// build, or when a sixteenth of the base's number have come or gone.
const MOST_RECENT: usize = 512;

#[derive(Debug)]
pub(super) struct StaticTree {
    device: Device,
    queue: Queue,
    uploader: Uploader,
    base: Base,
    /// How many of its leaves have been shut, counting repeats.
    shut: usize,
    recent: BTreeSet<Slot>,
    recent_place: Place,
    recent_root: Option<Node>,
    /// At most one for each origin.
    rebuilds: Vec<Rebuild>,
    builder: Option<Builder>,
}

impl StaticTree {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        let (device, queue, uploader) = (device.clone(), queue.clone(), Uploader::new(device));
        let (base, shut, recent, recent_place, recent_root, rebuilds, builder) = Default::default();
        Self { device, queue, uploader, base, shut, recent, recent_place, recent_root, rebuilds, builder }
    }

    /// Returns the bytes uploaded. After an error it is empty, and the next call builds all of it.
    pub(super) fn update(
        &mut self,
        contents: StaticContents,
        meshes: &Meshes,
        pools: &mut Pools,
    ) -> Result<u64, GpuError> {
        let is_wanted = |origin| {
            contents.count >= MANY_STATICS && [Some(contents.frame.origin), contents.frame.next].contains(&Some(origin))
        };
        self.rebuilds.iter_mut().for_each(|rebuild| rebuild.edited.extend(contents.edited));
        // A rebuild for the next origin is dropped too, once many edits have piled up while it waits.
        let is_useless = |it: &mut Rebuild| {
            !is_wanted(it.origin) || Some(it.origin) == contents.frame.next && it.edited.len() > 2 * MOST_RECENT
        };
        self.rebuilds.extract_if(.., is_useless).for_each(|rebuild| pools.free(rebuild.place));

        let uploaded = self.catch_up(contents, meshes, pools).inspect_err(|_| self.clear(pools))?;
        let is_aged = self.recent.len() > MOST_RECENT || self.recent.len().max(self.shut) > self.base.leaves.len() / 16;
        let origins = is_aged.then_some(contents.frame.origin).into_iter().chain(contents.frame.next);
        let mut has_started = true;
        origins.for_each(|origin| has_started &= self.start(origin, contents, meshes, pools));
        // Build here if no rebuild could start: a browser has no thread for one, and a full buffer no room.
        if is_aged && !has_started {
            return Ok(uploaded + self.build(contents, meshes, pools).inspect_err(|_| self.clear(pools))?);
        }
        Ok(uploaded)
    }

    fn catch_up(&mut self, contents: StaticContents, meshes: &Meshes, pools: &mut Pools) -> Result<u64, GpuError> {
        let origin = contents.frame.origin;
        let is_small = |edits: usize| contents.count >= MANY_STATICS && edits <= contents.count / 4;
        let can_edit = self.base.origin == origin
            && self.base.root.is_some()
            && is_small(contents.edited.len() + self.recent.len());
        let is_due = |it: &mut Rebuild| it.origin == origin && (!can_edit || it.is_ready());
        let due = self.rebuilds.extract_if(.., is_due).next();
        match due {
            Some(mut rebuild) if is_small(rebuild.edited.len()) => {
                let (mut encoder, edited) =
                    (self.device.create_command_encoder(&Default::default()), std::mem::take(&mut rebuild.edited));
                let (base, uploaded) = rebuild.finish(pools, &mut encoder)?;
                self.queue.submit([encoder.finish()]);
                self.clear(pools);
                self.base = base;
                Ok(uploaded + self.edit(&edited, contents, meshes, pools)?)
            }
            Some(outdated) => {
                pools.free(outdated.place);
                self.build(contents, meshes, pools)
            }
            None if can_edit && contents.edited.is_empty() => Ok(0),
            None if can_edit => self.edit(contents.edited, contents, meshes, pools),
            None => self.build(contents, meshes, pools),
        }
    }

    /// Returns whether a rebuild for that origin is under way.
    fn start(&mut self, origin: Anchor, contents: StaticContents, meshes: &Meshes, pools: &mut Pools) -> bool {
        if self.rebuilds.iter().any(|rebuild| rebuild.origin == origin) {
            return true;
        }
        self.builder = self.builder.take().or_else(Builder::new);
        let start = |builder| Rebuild::start((&self.device, builder), contents, origin, meshes, pools).ok();
        let started = self.builder.as_ref().and_then(start);
        started.map(|rebuild| self.rebuilds.push(rebuild)).is_some()
    }

    fn clear(&mut self, pools: &mut Pools) {
        pools.free(std::mem::take(&mut self.base).place);
        pools.free(std::mem::take(&mut self.recent_place));
        (self.shut, self.recent, self.recent_root) = Default::default();
    }

    fn build(&mut self, contents: StaticContents, meshes: &Meshes, pools: &mut Pools) -> Result<u64, GpuError> {
        self.clear(pools);
        let top = TopLevel::over(contents.entries.iter(), contents.frame.origin, meshes);
        let (base, nodes) =
            top.as_base(contents.frame.origin, pools.allocate(top.tree.0.len() + 1, top.instances.len())?);
        self.base = base;
        Ok(pools.nodes.write(BVH_STATIC, &[self.base.root.unwrap_or(Node::empty(BVH_DYNAMIC))])?
            + pools.nodes.write(self.base.place.nodes.start, &nodes)?
            + pools.instances.write(self.base.place.instances.start, &top.instances)?)
    }

    fn edit(
        &mut self,
        slots: &[Slot],
        contents: StaticContents,
        meshes: &Meshes,
        pools: &mut Pools,
    ) -> Result<u64, GpuError> {
        let mut is_recent_changed = false;
        for &slot in slots {
            let is_there = contents.entries.get(slot).is_some_and(|entry| meshes.get(entry.mesh).is_some());
            is_recent_changed |= self.recent.remove(&slot) || is_there;
            self.recent.extend(is_there.then_some(slot));
        }
        let (mut encoder, mut uploaded) = (self.device.create_command_encoder(&Default::default()), 0);
        let spare = self.base.place.nodes.start;
        if is_recent_changed {
            let top = TopLevel::over(
                self.recent.iter().filter_map(|&slot| contents.entries.get(slot)),
                self.base.origin,
                meshes,
            );
            pools.free(std::mem::take(&mut self.recent_place));
            self.recent_place = pools.allocate(top.tree.0.len(), top.instances.len())?;
            let (first, items) = (self.recent_place.nodes.start, self.recent_place.instances.start);
            let nodes = top.tree.nodes(Address { nodes: first, items, end: spare + 1 });
            self.recent_root = nodes.first().copied();
            uploaded += self.uploader.write(&mut encoder, pools.nodes.buffer(), first as usize, &nodes)
                + self.uploader.write(&mut encoder, pools.instances.buffer(), items as usize, &top.instances)
                + self.uploader.write(&mut encoder, pools.nodes.buffer(), spare as usize, self.recent_root.as_slice());
        }
        for leaf in slots.iter().flat_map(|&slot| self.base.leaves_of(slot)) {
            let word = (leaf as usize * size_of::<Node>() + std::mem::offset_of!(Node, half_size)) / 4;
            uploaded += self.uploader.write(&mut encoder, pools.nodes.buffer(), word, &[BVH_SHUT; 3]);
            self.shut += 1;
        }
        let base = self.base.root.unwrap_or(Node::empty(BVH_DYNAMIC));
        let root = self.recent_root.map_or(base, |recent| Node::over([recent, base], spare));
        uploaded += self.uploader.write(&mut encoder, pools.nodes.buffer(), BVH_STATIC as usize, &[root]);
        self.uploader.finish(&encoder);
        self.queue.submit([encoder.finish()]);
        Ok(uploaded)
    }
}
