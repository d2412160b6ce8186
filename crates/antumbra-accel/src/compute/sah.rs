//! Trees that are built once and traced often: binned SAH (Wald, "On fast Construction of SAH-based Bounding Volume
//! Hierarchies", 2007).

use antumbra_gpu::LEAST_SHARE;
use glam::{UVec3, Vec3A};

use super::tree::{Bounds, Branch, Tree};

const BINS: usize = 16;
/// A node is left out if it has more than this share of the area of the one above it: most rays would enter it anyway.
const LIKELY: f32 = 0.6;
/// Past this depth items are simply halved, which bounds the time that the most lopsided input takes.
const DEEPEST: u32 = 64;

/// A box, and its place among those that were given.
type Item = (Bounds, u32);

/// A tree with a leaf for each box, and the boxes' indices in the order of its leaves.
pub(super) fn build(boxes: impl Iterator<Item = Bounds>) -> (Tree, Vec<u32>) {
    let mut items: Vec<Item> = boxes.zip(0..).collect();
    let mut branches = Vec::with_capacity(2 * items.len());
    let bounds = around(&items);
    if !items.is_empty() {
        Subtree { items: &mut items, bounds, first_leaf: 0 }.build(f32::INFINITY, 0, &mut branches);
    }
    branches.shrink_to_fit();
    let order =
        branches.iter().filter(|branch| branch.size == 1).map(|leaf| items[leaf.first_leaf as usize].1).collect();
    // The larger child was put first, so the leaves are no longer in the order of the items.
    let mut leaves = 0;
    for branch in &mut branches {
        branch.first_leaf = leaves;
        leaves += u32::from(branch.size == 1);
    }
    (Tree(branches), order)
}

fn around(items: &[Item]) -> Bounds {
    items.iter().map(|item| item.0).fold(Bounds::EMPTY, Bounds::union)
}

struct Subtree<'a> {
    items: &'a mut [Item],
    bounds: Bounds,
    first_leaf: u32,
}

impl Subtree<'_> {
    fn build(self, area_above: f32, depth: u32, branches: &mut Vec<Branch>) {
        let Self { items, bounds, first_leaf } = self;
        let branch = Branch { bounds: bounds.into(), size: 1, first_leaf };
        if items.len() == 1 {
            return branches.push(branch);
        }
        let (index, is_kept) = (branches.len(), depth == 0 || bounds.half_area() <= LIKELY * area_above);
        branches.extend(is_kept.then_some(branch));
        let area = if is_kept { bounds.half_area() } else { area_above };

        let middle = if items.len() == 2 || depth >= DEEPEST { items.len() / 2 } else { split(items) };
        let (left, right) = items.split_at_mut(middle);
        let mut halves = [(left, first_leaf), (right, first_leaf + middle as u32)].map(|(items, first_leaf)| Subtree {
            bounds: around(items),
            items,
            first_leaf,
        });
        // A ray that may end at any hit is likelier to find one in the larger.
        if halves[0].bounds.half_area() < halves[1].bounds.half_area() {
            halves.swap(0, 1);
        }
        let [first, second] = halves;
        if first.items.len().min(second.items.len()) < LEAST_SHARE {
            first.build(area, depth + 1, branches);
            second.build(area, depth + 1, branches);
        } else {
            let mut rest = Vec::with_capacity(2 * second.items.len());
            rayon::join(|| first.build(area, depth + 1, branches), || second.build(area, depth + 1, &mut rest));
            branches.append(&mut rest);
        }
        if is_kept {
            branches[index].size = (branches.len() - index) as u32;
        }
    }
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
                let expected = below.unwrap_or(boxes[order[branch.first_leaf as usize] as usize]);
                assert_eq!(branch.bounds, expected.into());
            }
            order.sort_unstable();
            assert!(order.into_iter().eq(0..boxes.len() as u32) && tree.0[0].size as usize == tree.0.len());
        }
    }
}
