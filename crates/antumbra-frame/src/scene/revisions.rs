use std::sync::Arc;

use antumbra_data::{Assets, FrameData, Sky};

use super::{Scene, glows, materials};

/// Counts of the frames that changed a scene, by which a view knows what it can keep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Revisions {
    pub(crate) surfaces: u64,
    /// Lights, the sky, and what may glow.
    pub(crate) light: u64,
}

impl Revisions {
    /// The counts after `frame`. Of that frame, `scene` must hold only the assets so far, in place of the `earlier` ones.
    pub(super) fn after(scene: &Scene, frame: &FrameData, earlier: &Assets) -> Self {
        let (assets, may_glow) = (&frame.assets, scene.materials.traits.glows);
        let is_repainted = materials::are_edited(assets, earlier);
        let is_remodelled = assets.meshes.changes_since(&earlier.meshes).next().is_some()
            || assets.sdfs.changes_since(&earlier.sdfs).next().is_some();
        let has_moved =
            frame.sdfs != scene.sdfs || [frame.writes.len(), frame.removals.len(), frame.deformations.len()] != [0; 3];
        let is_lamp_edited = || {
            let is_placed = frame.writes.iter().any(|(_, instance)| !instance.moving && glows(instance, assets));
            is_placed || is_remodelled || !frame.removals.is_empty() || frame.sdfs.len() != scene.sdfs.len()
        };
        let is_relit = is_repainted
            || frame.lights != scene.lights
            || !is_same_light(&frame.sky, &scene.sky)
            || may_glow && is_lamp_edited();
        Self {
            surfaces: scene.revisions.surfaces + u64::from(is_repainted || is_remodelled || has_moved),
            light: scene.revisions.light + u64::from(is_relit),
        }
    }
}

fn is_same_light(a: &Sky, b: &Sky) -> bool {
    let light =
        |sky: &Sky| (sky.zenith, sky.horizon, sky.ground, sky.backdrop, sky.environment.as_ref().map(Arc::as_ptr));
    light(a) == light(b)
}
