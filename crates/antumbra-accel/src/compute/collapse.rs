//! Makes a tree with up to four children to a node out of a binary one.

use antumbra_data::Aabb;

use super::tree::{Bounds, Branch, Tree};

/// As many as `walk_ordered.wgsl` tests together.
const WIDTH: usize = 4;

/// A node of a binary tree, in which each node comes directly before those that are under it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Binary {
    pub(super) bounds: Aabb,
    /// How many leaves are under it. A leaf is 1.
    pub(super) leaves: u32,
    /// What a leaf holds.
    pub(super) item: u32,
}

/// The tree, and its leaves' items in the order of a walk.
pub(super) fn collapse(binary: &[Binary]) -> (Tree, Vec<u32>) {
    let unplaced = Branch { bounds: binary[0].bounds, leaves: 0, link: 0, skip: 0 };
    let (mut tree, mut order) = (Tree(vec![unplaced]), Vec::with_capacity(binary[0].leaves as usize));
    tree.0[0] = place(binary, 0, &mut tree.0, &mut order);
    // A last child has no `skip` yet, and takes its parent's. Going backward, each parent has its own by then.
    for parent in [0].into_iter().chain((1..tree.0.len()).rev()) {
        let Branch { leaves, link, skip, .. } = tree.0[parent];
        if leaves > 1 {
            tree.0[link as usize..]
                .iter_mut()
                .filter(|child| child.skip == 0)
                .take(1)
                .for_each(|last| last.skip = skip);
        }
    }
    tree.0.shrink_to_fit();
    (tree, order)
}

/// Appends all that is under a node, and returns the node itself.
fn place(binary: &[Binary], index: usize, branches: &mut Vec<Branch>, order: &mut Vec<u32>) -> Branch {
    let Binary { bounds, leaves, item } = binary[index];
    if leaves == 1 {
        order.push(item);
        return Branch { bounds, leaves, link: order.len() as u32 - 1, skip: 0 };
    }
    let children = children(binary, index).map(|child| Some(place(binary, child?, branches, order)));
    let (link, count) = (branches.len() as u32, children.iter().flatten().count() as u32);
    let linked = |(child, next): (&Branch, u32)| Branch { skip: if next < count { link + next } else { 0 }, ..*child };
    branches.extend(children.iter().flatten().zip(1..).map(linked));
    Branch { bounds, leaves, link, skip: 0 }
}

/// Opens the largest child until there are enough. The largest come first, as a ray that may end at any hit is likelier to
/// find one there.
fn children(binary: &[Binary], parent: usize) -> [Option<usize>; WIDTH] {
    // Positive floats sort as their bits do.
    let area = |index: usize| Bounds::from(binary[index].bounds).half_area().to_bits();
    let mut children = [None; WIDTH];
    children[0] = Some(parent);
    for free in 1..WIDTH {
        let inner = (0..free).filter_map(|at| Some((at, children[at]?))).filter(|&(_, node)| binary[node].leaves > 1);
        let Some((at, node)) = inner.max_by_key(|&(_, node)| area(node)) else { break };
        (children[at], children[free]) = (Some(node + 1), Some(node + 2 * binary[node + 1].leaves as usize));
    }
    children.sort_by_key(|child| std::cmp::Reverse(child.map(area)));
    children
}
