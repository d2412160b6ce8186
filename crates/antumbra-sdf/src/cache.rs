use glam::{UVec3, Vec3};

use crate::bounds::Extent;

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
