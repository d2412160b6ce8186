//! Trees that are built once and traced often: binned SAH (Wald, "On fast Construction of SAH-based Bounding Volume
//! Hierarchies", 2007).

use antumbra_gpu::LEAST_SHARE;
use glam::{UVec3, Vec3A};

use super::collapse::{Binary, collapse};
use super::tree::{Bounds, Tree};

const BINS: usize = 16;
/// Past this depth items are simply halved, which bounds the time that the most lopsided input takes.
const DEEPEST: u32 = 64;

/// A box, and its place among those that were given.
type Item = (Bounds, u32);

/// A tree with a leaf for each box, and the boxes' indices in the order of its leaves.
pub(super) fn build(boxes: impl Iterator<Item = Bounds>) -> (Tree, Vec<u32>) {
    let mut items: Vec<Item> = boxes.zip(0..).collect();
    if items.is_empty() {
        return Default::default();
    }
    let mut binary = vec![Binary { bounds: Bounds::EMPTY.into(), leaves: 0, item: 0 }; 2 * items.len() - 1];
    divide(&mut items, 0, &mut binary);
    drop(items);
    collapse(&binary)
}

/// Fills `nodes` with the binary tree over `items`.
fn divide(items: &mut [Item], depth: u32, nodes: &mut [Binary]) {
    let Some((root, below)) = nodes.split_first_mut() else { return };
    if let [(bounds, item)] = *items {
        *root = Binary { bounds: bounds.into(), leaves: 1, item };
        return;
    }
    let leaves = items.len();
    let middle = if leaves == 2 || depth >= DEEPEST { leaves / 2 } else { split(items) };
    let ((left, right), (first, second)) = (items.split_at_mut(middle), below.split_at_mut(2 * middle - 1));
    if middle.min(leaves - middle) < LEAST_SHARE {
        divide(left, depth + 1, first);
        divide(right, depth + 1, second);
    } else {
        rayon::join(|| divide(left, depth + 1, first), || divide(right, depth + 1, second));
    }
    let bounds = Bounds::from(first[0].bounds).union(second[0].bounds.into());
    *root = Binary { bounds: bounds.into(), leaves: leaves as u32, item: 0 };
}

/// Reorders the items, and says how many go to the left: neither none nor all.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_box_has_one_leaf_inside_all_its_ancestors_however_lopsided_they_are() {
        let mut random = fastrand::Rng::with_seed(1);
        let scattered: Vec<_> = (0..5000).map(|_| Vec3A::new(random.f32(), random.f32(), random.f32())).collect();
        let spreading: Vec<_> = (0..5000).map(|index| Vec3A::X * 1.015_f32.powi(index - 2500)).collect();
        for corners in [scattered, spreading, vec![Vec3A::ONE; 5000], vec![Vec3A::ONE]] {
            let boxes: Vec<_> = corners.iter().map(|&min| Bounds { min, max: min * 1.01 + 1e-20 }).collect();
            let (tree, mut order) = build(boxes.iter().copied());
            for (index, branch) in tree.0.iter().enumerate() {
                let below = tree.children(index).map(|child| tree.0[child].bounds.into()).reduce(Bounds::union);
                let expected = below.unwrap_or_else(|| boxes[order[branch.link as usize] as usize]);
                assert!(branch.bounds == expected.into() && tree.children(index).count() <= 4);
            }
            order.sort_unstable();
            assert!(order.into_iter().eq(0..boxes.len() as u32) && tree.0[0].leaves as usize == boxes.len());
        }
    }
}
