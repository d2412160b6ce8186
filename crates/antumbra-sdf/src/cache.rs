use glam::{UVec3, Vec3};

use crate::bounds::Extent;
use crate::node::Kind;
use crate::{Join, Node, StepCache};

/// Where a part's step cache lies: cubic cells over its box, X first, each with the distance at its centre.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CacheGrid {
    /// The lowest corner.
    pub corner: Vec3,
    /// A cell's side.
    pub cell: f32,
    /// The cells along each axis.
    pub counts: UVec3,
    /// Where its cells start among those of the whole program.
    pub first_cell: u32,
}

impl CacheGrid {
    /// What all of a program's grids share, and the most that one gets.
    const ALL_CELLS: u32 = 1 << 24;
    const MOST_CELLS: u32 = 1 << 18;

    /// A cached step is a load from memory, which pays only where rays cross much empty space inside a costly part's box.
    pub(crate) fn pays_for(part: &Node, asked: StepCache) -> bool {
        let is_wanted = match asked {
            StepCache::Off => false,
            // A lamp of five shapes is evaluated sooner than that load.
            StepCache::Auto => part.facts.unfolded >= 32,
            StepCache::Here | StepCache::Ahead => part.facts.is_costly,
        };
        is_wanted && filled_share(part) < 0.25
    }

    /// The grid at `place` among `grids` in all. Each has the same room, so that an edit to one moves no other.
    pub(crate) fn new(extent: Extent, place: u32, grids: u32) -> Self {
        let room = (Self::ALL_CELLS / grids.next_power_of_two()).clamp(1, Self::MOST_CELLS);
        let (solid, size) = (extent.solid(), 2.0 * extent.solid().half_size());
        let counts = |cell: f32| (size / cell).ceil().max(Vec3::ONE);
        let mut cell = (size.max_element() / 512.0).max(1e-12);
        while counts(cell).element_product() > room as f32 {
            cell *= 1.02;
        }
        let corner = solid.centre() - counts(cell) * cell / 2.0;
        Self { corner, cell, counts: counts(cell).as_uvec3(), first_cell: place * room }
    }
}

/// About how much of a node's box its shapes' boxes fill.
fn filled_share(node: &Node) -> f32 {
    let volume = |it: &Node| it.facts.extent.map_or(f32::INFINITY, |it| it.solid().half_size().element_product());
    let filled = |it: &Node| filled_share(it) * volume(it);
    let inner = match &node.kind {
        Kind::Leaf(_) => return 1.0,
        Kind::Modified(_, child) => return filled_share(child),
        Kind::Chain(links) => links.iter().filter(|it| it.0.join == Join::Union).map(|it| filled(&it.1)).sum(),
        Kind::Array(layout, child) => layout.count() as f32 * filled(child),
    };
    (inner / volume(node)).min(1.0)
}
