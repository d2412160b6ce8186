//! Scales that flatten a node, or leave nothing of it.

use glam::DVec3;

/// What is flattened along one axis keeps this share of its size there, so that its transform can be inverted.
pub(crate) const THINNEST: f64 = 1e-5;

pub(crate) fn thickened(scale: DVec3) -> DVec3 {
    let is_zero = scale.cmpeq(DVec3::ZERO);
    let thickness = if is_zero.bitmask().count_ones() == 1 { THINNEST * scale.abs().max_element() } else { 0.0 };
    DVec3::select(is_zero, DVec3::splat(thickness), scale)
}

/// Whether a scale is as flat as a [thickened] one, or leaves nothing.
pub(crate) fn is_collapsing(scale: DVec3) -> bool {
    scale.abs().min_element() <= 2.0 * THINNEST * scale.abs().max_element()
}
