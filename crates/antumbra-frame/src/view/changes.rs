//! How much real-time lighting may trust its history. The renderer knows what was edited, so no shader has to guess that.

use std::sync::Arc;

use crate::scene::{Revisions, Scene};

/// The most frames in a mean: while all is still, while things move, and after the light has changed. With `RELIT`, nine tenths
/// of the old light is gone in 20 frames.
const STILL: u32 = 64;
const MOVING: u32 = 32;
const RELIT: u32 = 9;
/// For how many frames after a change the shorter history holds.
const SETTLING: u32 = 24;

#[derive(Debug, Default)]
pub(crate) struct Changes {
    seen: Revisions,
    /// Frames since the light last changed, and since anything did.
    calm: [u32; 2],
    pub(crate) has_camera_moved: bool,
    /// Makes the scene remember the frame before.
    _watch: Option<Arc<()>>,
}

impl Changes {
    pub(super) fn next(&self, scene: &Scene, has_history: bool, has_camera_moved: bool) -> Self {
        let is_relit = has_history && scene.revisions.light != self.seen.light;
        let is_edited = has_history && scene.revisions != self.seen;
        let [light, any] = if has_history { self.calm.map(|frames| frames.saturating_add(1)) } else { [u32::MAX; 2] };
        Self {
            seen: scene.revisions,
            calm: [if is_relit { 0 } else { light }, if is_edited { 0 } else { any }],
            has_camera_moved,
            _watch: Some(scene.history.watch()),
        }
    }

    /// Within the last [`SETTLING`] frames, because what has stopped stays in the history for a while.
    pub(crate) fn has_scene_changed(&self) -> bool {
        self.calm[1] < SETTLING
    }

    pub(crate) fn longest_history(&self) -> u32 {
        match self.calm {
            [..SETTLING, _] => RELIT,
            [_, ..SETTLING] => MOVING,
            _ => STILL,
        }
    }
}
