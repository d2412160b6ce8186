//! Nodes with a `stir`, whose SDF's parts each move on their own.

use std::f64::consts::TAU;

use antumbra_data::{Sdf, SdfId};
use antumbra_world::Stage;
use glam::DVec3;

use super::format::Stir;

/// Adds a copy of the SDF that is made anew for each moment.
pub(super) fn stirred(id: SdfId, Stir { by, period }: Stir, stage: &mut Stage) -> Option<SdfId> {
    let still = stage.assets().sdfs.get(id)?.clone();
    let (living, mut shown) = (stage.assets_mut().sdfs.add(still.clone()), None);
    stage.before_each_frame(move |seconds, _, assets| {
        if shown.replace(seconds) == Some(seconds) {
            return;
        }
        // Roberts's R₃ sequence spreads the phases evenly.
        let phases = |part: usize| DVec3::new(0.819_172_513, 0.671_043_607, 0.549_700_478) * (part + 1) as f64;
        let offset = |part| ((phases(part) + seconds / period.0).map(|turns| (TAU * turns).sin()) * by.0).as_vec3();
        if let Ok(sdf) = Sdf::new(still.tree().with_parts_moved(offset), still.materials().to_vec()) {
            let _ = assets.sdfs.replace(living, sdf);
        }
    });
    Some(living)
}
