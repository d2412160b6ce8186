//! What lies behind a pixel, in words.

use antumbra_frame::Picked;
use glam::UVec2;

use crate::Result;
use crate::shot::Shot;

pub(crate) fn describe_pick(shot: &mut Shot, pixel: UVec2) -> Result<String> {
    let Some(pick) = shot.renderer.pick(pixel.as_vec2() + 0.5)? else { return Ok("sky".to_owned()) };
    let stage = shot.stage();
    let (owner, what) = match pick.picked {
        Picked::Instance { slot, triangle, .. } => {
            (stage.owner_of(slot), format!("slot {}, triangle {triangle}", slot.0))
        }
        Picked::Sdf { index, sdf, shape, copy, .. } => {
            let location = stage.assets().sdfs.get(sdf).and_then(|sdf| sdf.tree().locate(shape, copy));
            let named = location.filter(|it| !it.path.is_empty()).map(|it| format!(" of {it}")).unwrap_or_default();
            (stage.sdf_owners().get(index).copied(), format!("SDF object {index}, shape {shape}{named}"))
        }
        other => (None, format!("{other:?}")),
    };
    let names: Vec<_> =
        owner.into_iter().flat_map(|owner| stage.names_of(owner)).map(|name| format!("{name:?}")).collect();
    let node = if names.is_empty() { String::new() } else { names.join(" in ") + ", " };
    let [x, y, z] = pick.position.to_array();
    Ok(format!("{node}{what}, {:.4} m away, at {x:.4},{y:.4},{z:.4}", pick.distance))
}
