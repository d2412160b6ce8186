//! Trees that are built once and traced often: binned SAH (Wald, "On fast Construction of SAH-based Bounding Volume
//! Hierarchies", 2007).

use glam::{UVec3, Vec3A};

use super::tree::{Bounds, Node, Recipe};

const BINS: usize = 16;

/// A box, and its place among those that were given.
type Item = (Bounds, u32);

/// A tree over `boxes`, and their indices in the order of its leaves.
pub(super) fn build(boxes: impl Iterator<Item = Bounds>, leaf_size: usize) -> (Vec<Node>, Vec<u32>) {
    let mut items: Vec<Item> = boxes.zip(0..).collect();
    let mut nodes = Vec::with_capacity(items.len());
    Recipe { leaf_size, bounds: |item: &Item| item.0, split }.build(&mut items, &mut nodes);
    (nodes, items.into_iter().map(|(_, index)| index).collect())
}

fn split(items: &mut [Item]) -> usize {
    let centres = items.iter().map(|item| Bounds::point(item.0.centre())).fold(Bounds::EMPTY, Bounds::union);
    let count = items.len().min(BINS);
    let scale = count as f32 / (centres.max - centres.min).max(Vec3A::splat(1e-30));
    let bin_of = |item: &Item| ((item.0.centre() - centres.min) * scale).as_uvec3().min(UVec3::splat(count as u32 - 1));

    let mut axes = [[(Bounds::EMPTY, 0); BINS]; 3];
    for item in &*items {
        for (bins, bin) in axes.iter_mut().zip(bin_of(item).to_array()) {
            bins[bin as usize] = merge(bins[bin as usize], (item.0, 1));
        }
    }
    let planes = axes.iter().enumerate().filter_map(|(axis, bins)| Some((axis, cheapest_plane(&bins[..count])?)));
    let Some((axis, (_, plane))) = planes.min_by(|a, b| a.1.0.total_cmp(&b.1.0)) else {
        // The centres coincide.
        return items.len() / 2;
    };
    let mut left = 0;
    for index in 0..items.len() {
        if bin_of(&items[index])[axis] < plane {
            items.swap(left, index);
            left += 1;
        }
    }
    left
}

/// A box around some items, and their number.
type Bin = (Bounds, u32);

#[inline]
fn merge(a: Bin, b: Bin) -> Bin {
    (a.0.union(b.0), a.1 + b.1)
}

/// The cost of the best split with items on both sides, and the first bin on its right.
fn cheapest_plane(bins: &[Bin]) -> Option<(f32, u32)> {
    let cost = |(bounds, count): Bin| if count == 0 { f32::INFINITY } else { bounds.half_area() * count as f32 };
    let mut costs = [0.0; BINS];
    let (mut left, mut right) = ((Bounds::EMPTY, 0), (Bounds::EMPTY, 0));
    for plane in 1..bins.len() {
        left = merge(left, bins[plane - 1]);
        costs[plane] += cost(left);
        right = merge(right, bins[bins.len() - plane]);
        costs[bins.len() - plane] += cost(right);
    }
    let planes = costs.into_iter().zip(0..).take(bins.len()).skip(1);
    planes.filter(|(cost, _)| cost.is_finite()).min_by(|a, b| a.0.total_cmp(&b.0))
}
