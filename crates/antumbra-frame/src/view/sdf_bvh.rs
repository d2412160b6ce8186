//! The BVH over the SDF objects' boxes. It is split at medians, refitted as they move, and built again once it has aged.

use antumbra_data::Aabb;
use antumbra_shaders::constants::frame::SDF_LEAF;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// A box that is this large is that of a part without bounds.
const ENDLESS: f32 = 1e5;
/// How far the inner nodes' area may grow by refits.
const AGED: f32 = 1.5;
/// A subtree of this many objects is worth another thread.
const LEAST_SHARE: usize = 4096;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Child {
    lower: Vec3,
    link: u32,
    upper: Vec3,
    after_upper: u32,
}

/// Each node comes before its first child's subtree, and then its second's.
#[derive(Debug, Default)]
pub(super) struct SdfBvh {
    nodes: Vec<[Child; 2]>,
    fresh_area: f32,
}

impl SdfBvh {
    /// There are two boxes or more.
    pub(super) fn update(&mut self, boxes: &[Aabb]) -> &[[Child; 2]] {
        if self.nodes.len() + 1 != boxes.len() || self.refit(boxes) > AGED * self.fresh_area {
            let centre = |(index, it): (u32, &Aabb)| (it.min.midpoint(it.max), index);
            let (mut leaves, endless): (Vec<_>, Vec<_>) =
                (0..).zip(boxes).map(centre).partition(|(_, index)| is_bounded(boxes[*index as usize]));
            // Each endless box would otherwise widen all the nodes above it.
            let first = Some(leaves.len()).filter(|&bounded| bounded > 0 && !endless.is_empty());
            leaves.extend(endless);
            self.nodes.resize(boxes.len() - 1, Zeroable::zeroed());
            build(&mut leaves, first, &mut self.nodes, 0);
            self.fresh_area = self.refit(boxes);
        }
        &self.nodes
    }

    /// Returns the area of the inner nodes that have bounds.
    fn refit(&mut self, boxes: &[Aabb]) -> f32 {
        let mut area = 0.0;
        for index in (0..self.nodes.len()).rev() {
            self.nodes[index] = self.nodes[index].map(|child| {
                let bounds =
                    child.link.checked_sub(SDF_LEAF).map(|object| boxes[object as usize]).unwrap_or_else(|| {
                        let [a, b] = self.nodes[child.link as usize];
                        let both = Aabb { min: a.lower.min(b.lower), max: a.upper.max(b.upper) };
                        let size = both.max - both.min;
                        area += if is_bounded(both) { size.dot(Vec3::new(size.y, size.z, size.x)) } else { 0.0 };
                        both
                    });
                Child { lower: bounds.min, upper: bounds.max, ..child }
            });
        }
        area
    }
}

fn is_bounded(bounds: Aabb) -> bool {
    (bounds.max - bounds.min).min_element() < ENDLESS
}

/// Links `nodes`, whose first has the index `root`, over the leaves, and returns the link to them. The first child takes `first` leaves, if
/// that is given.
fn build(leaves: &mut [(Vec3, u32)], first: Option<usize>, nodes: &mut [[Child; 2]], root: u32) -> u32 {
    let Some((node, below)) = nodes.split_first_mut() else { return SDF_LEAF | leaves[0].1 };
    let half = first.unwrap_or_else(|| {
        let around = Aabb::around(leaves.iter().map(|(centre, _)| *centre));
        let (axis, half) = ((around.max - around.min).max_position(), leaves.len() / 2);
        leaves.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        half
    });
    let ((low, high), (low_nodes, high_nodes)) = (leaves.split_at_mut(half), below.split_at_mut(half - 1));
    let mut low = || build(low, None, low_nodes, root + 1);
    let mut high = || build(high, None, high_nodes, root + half as u32);
    (node[0].link, node[1].link) = if half >= LEAST_SHARE { rayon::join(low, high) } else { (low(), high()) };
    root
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_are_laid_out_as_the_shaders_read_them() {
        let module = crate::recording::module_with_everything("sdf_march");
        antumbra_shaders::assert_layout!(module, "SdfChild", Child { lower, link, upper });
    }
}
