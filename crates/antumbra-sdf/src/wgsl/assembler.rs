//! Turns a tree into rows for the interpreter: one that says where its instructions end, those, and their arguments.
//!
//! It has boxes, windows and shells where generated code does, and it also prunes chains of middling length. Within a shell it
//! goes without local bounds.

use glam::{Vec3, Vec4};

use super::array::bounding;
use super::body::{MOST_INLINED_OPERANDS, field_of};
use super::chain::exposures;
use super::interpreter::Depths;
use super::op::{EXPOSED, LISTED, Op};
use super::{Module, Numbers};
use crate::blob::{Blob, Entry};
use crate::bounds::Extent;
use crate::cells::Grid;
use crate::join::Operator;
use crate::layout::{Layout, ring_bound, row_bound};
use crate::modifier::Modifier;
use crate::node::{Kind, Leaf};
use crate::placement::{Placement, rows_of};
use crate::{Join, Node, Relief};

/// A shorter chain is run sooner than its cell is looked up.
const LEAST_PRUNED_OPERANDS: usize = 12;
/// Of chains that could also be code. Each grid has its price in memory, and in time to fill.
const MOST_SMALL_GRIDS: usize = 256;

/// A grid, and where its chain lies among the rows.
#[derive(Debug)]
pub(crate) struct PlacedGrid {
    pub(crate) grid: Grid,
    /// The tree's first row.
    pub(crate) first: usize,
    /// From there: the chain's first step, and the row whose `w` is to say where the grid's words start.
    pub(crate) steps: usize,
    pub(crate) corner: usize,
}

pub(super) struct Assembler<'a> {
    module: &'a mut Module,
    code: Vec<Vec4>,
    arguments: Vec<Vec4>,
    /// Each comes after those within its operands.
    grids: Vec<PlacedGrid>,
    depths: Depths,
}

impl<'a> Assembler<'a> {
    pub(super) fn assemble(module: &'a mut Module, node: &Node, is_exposed: bool) -> (Vec<Vec4>, Vec<PlacedGrid>) {
        let (arguments, grids, depths) = Default::default();
        let mut assembler = Self { module, code: vec![Vec4::ZERO], arguments, grids, depths };
        assembler.node(node, is_exposed);
        let Self { mut code, arguments, mut grids, .. } = assembler;
        let length = code.len();
        code.iter_mut().for_each(|row| row.y += length as f32);
        grids.iter_mut().for_each(|grid| grid.corner += length);
        code[0].x = length as f32;
        code.extend(arguments);
        (code, grids)
    }

    /// Its instructions put the running value aside, and leave the node's in its place.
    fn node(&mut self, node: &Node, is_exposed: bool) {
        if let Some((placement, leaf)) = placed_leaf(node) {
            let row = self.shape(placement, leaf, 0.0, Entry::STARTS);
            return self.code.push(row);
        }
        match &node.kind {
            Kind::Chain(links) if links.len() > 1 && self.is_worth_pruning(node) => self.pruned(node, is_exposed),
            Kind::Chain(links) => self.chain(links, is_exposed),
            Kind::Modified(modifier, child) => self.modified(modifier, child, is_exposed),
            Kind::Array(layout, child) => self.array(layout, child, is_exposed),
            Kind::Leaf(_) => {}
        }
    }

    fn row(&mut self, op: u32, value: f32, flags: u32, arguments: impl IntoIterator<Item = Vec4>) -> Vec4 {
        let first = self.arguments.len();
        self.arguments.extend(arguments);
        Vec4::new(op as f32, first as f32, value, flags as f32)
    }

    /// Returns the instruction's place.
    fn push(&mut self, op: Op, value: f32, flags: u32, arguments: impl IntoIterator<Item = Vec4>) -> usize {
        self.module.interpreter.ops.insert(op);
        let row = self.row(op as u32, value, flags, arguments);
        self.code.push(row);
        self.code.len() - 1
    }

    fn here(&self) -> f32 {
        self.code.len() as f32
    }

    /// Assembles something while so much more is put aside.
    fn deeper(&mut self, by: Depths, assemble: impl FnOnce(&mut Self)) {
        let Depths { values, points, arrays, lists } = self.depths;
        self.depths = Depths {
            values: values + by.values,
            points: points + by.points,
            arrays: arrays + by.arrays,
            lists: lists + by.lists,
        };
        // The shape in hand puts one more value aside.
        let needed = Depths { values: self.depths.values + 1, ..self.depths };
        self.module.interpreter.deepest = self.module.interpreter.deepest.max(needed);
        assemble(self);
        self.depths = Depths { values, points, arrays, lists };
    }

    fn shape(&mut self, placement: Placement, leaf: &Leaf, k: f32, flags: u32) -> Vec4 {
        let (op, numbers) = shape_of(self.module, leaf, placement.factor);
        self.row(op, k, flags, rows_of(placement.to_child).into_iter().chain(numbers))
    }

    fn chain(&mut self, links: &[(Operator, Node)], is_exposed: bool) {
        for (index, ((operator, child), is_own_exposed)) in links.iter().zip(exposures(links)).enumerate() {
            let (k, flags) = (operator.blend.size(), Entry::new(0, *operator, index == 0).flags());
            if let Some((placement, leaf)) = placed_leaf(child) {
                let row = self.shape(placement, leaf, k, flags);
                self.code.push(row);
                continue;
            }
            let is_exposed = is_exposed && is_own_exposed;
            // The first child is joined by the second one's operator.
            let is_ball_enough = is_exposed && links.get(index.max(1)).is_some_and(|it| it.0.join == Join::Union);
            let has_level = index > 0 && matches!(operator.join, Join::Union | Join::Subtraction);
            let is_boxed = self.module.techniques.boxes && child.facts.is_costly && (is_ball_enough || has_level);
            let target = child.facts.extent.filter(|_| is_boxed).map(|extent| {
                let (target, bound) = (self.arguments.len(), box_rows(bounding(extent, is_ball_enough)));
                self.push(Op::Box, k, flags | exposure(is_ball_enough), bound);
                target
            });
            self.deeper(Depths { values: usize::from(index > 0), ..Depths::default() }, |it| {
                it.node(child, is_exposed)
            });
            target.into_iter().for_each(|target| self.arguments[target].w = self.here());
            if index > 0 {
                self.push(Op::Join, k, flags, []);
            }
        }
    }

    fn is_worth_pruning(&self, Node { facts, .. }: &Node) -> bool {
        let has_room = self.depths.lists == 0 && self.module.small_grids < MOST_SMALL_GRIDS;
        let is_long = facts.operands > MOST_INLINED_OPERANDS || facts.operands >= LEAST_PRUNED_OPERANDS && has_room;
        self.module.techniques.pruning && is_long && !facts.lacks_a_twin && !facts.is_slow_on_the_cpu()
    }

    /// One instruction for each step, which a cell's list chooses among, and then the operands that are more than a shape.
    fn pruned(&mut self, node: &Node, is_exposed: bool) {
        let is_large = node.facts.operands > MOST_INLINED_OPERANDS;
        self.module.small_grids += usize::from(!is_large);
        let grid = Grid::new(Blob::of(node), node.facts.extent, is_exposed, is_large);
        // Without bounds, no ball is known outside the grid.
        let solid = node.facts.extent.map_or(Extent::new(Vec3::splat(-1e18), Vec3::splat(1e18), 1.0), Extent::solid);
        let (corner, header) = (self.arguments.len(), [grid.corner.extend(0.0), grid.cell_size.extend(0.0)]);
        let cell = self.push(Op::Cell, 0.0, LISTED | exposure(is_exposed), header.into_iter().chain(box_rows(solid)));
        let (steps, blob) = (self.code.len(), &grid.blob);
        self.code.resize(steps + blob.steps.len(), Vec4::ZERO);
        self.deeper(Depths { values: blob.depth, lists: 1, ..Depths::default() }, |it| {
            for (place, (step, entry)) in (steps..).zip(blob.steps.iter().zip(&blob.whole)) {
                let (k, flags) = (step.operator.blend.size(), entry.flags());
                it.code[place] = match step.operand.as_ref().map(|operand| (operand, placed_leaf(operand))) {
                    Some((_, Some((placement, leaf)))) => it.shape(placement, leaf, k, flags | LISTED),
                    Some((operand, None)) => {
                        it.module.interpreter.ops.insert(Op::Call);
                        let call = it.row(Op::Call as u32, k, flags, [Vec4::splat(it.here())]);
                        it.node(operand, false);
                        it.push(Op::Join, k, LISTED, []);
                        call
                    }
                    None => {
                        it.module.interpreter.ops.insert(Op::Join);
                        it.row(Op::Join as u32, k, flags | LISTED, [])
                    }
                };
            }
        });
        self.code[cell].z = self.here();
        self.grids.push(PlacedGrid { grid, first: 0, steps, corner });
    }

    fn modified(&mut self, modifier: &Modifier, child: &Node, is_exposed: bool) {
        let mut around = |(enter, arguments): (Op, &[Vec4]), (leave, factor, kept): (Op, f32, Option<Vec4>)| {
            self.push(enter, 0.0, 0, arguments.iter().copied());
            self.deeper(Depths { points: 1, ..Depths::default() }, |it| it.node(child, is_exposed));
            self.push(leave, factor, 0, kept);
        };
        match *modifier {
            Modifier::Place(placement) => {
                around((Op::Place, &placement_rows(&placement)), (Op::Unplace, placement.factor, None));
            }
            Modifier::Mirror(axes) => around((Op::Mirror, &[Vec3::from(axes).extend(0.0)]), (Op::Unplace, 1.0, None)),
            Modifier::Elongate(half) => around((Op::Elongate, &[half.extend(0.0)]), (Op::Unplace, 1.0, None)),
            Modifier::Twist(warp) | Modifier::Bend(warp) => {
                let is_bend = matches!(modifier, Modifier::Bend(_));
                let row = Vec4::new(warp.rate, warp.radius, warp.factor, is_bend.into());
                around((if is_bend { Op::Bend } else { Op::Twist }, &[row]), (Op::Unwarp, 0.0, Some(row)));
            }
            Modifier::Round(by) | Modifier::Onion(by) => {
                self.node(child, false);
                self.push(if matches!(modifier, Modifier::Round(_)) { Op::Round } else { Op::Onion }, by, 0, []);
            }
            Modifier::Clip(extent) => {
                self.node(child, is_exposed);
                self.push(Op::Clip, 0.0, 0, [extent.centre(), extent.half_size()].map(|it| it.extend(0.0)));
            }
            Modifier::Relief(relief) => self.relief(&relief, child, is_exposed),
        }
    }

    fn relief(&mut self, relief: &Relief, child: &Node, is_exposed: bool) {
        self.node(child, false);
        let noise = self.module.interpreter.noise(relief.noise) as f32;
        let arguments = [
            relief.offset().extend(relief.width.recip()),
            Vec4::new(relief.first_height(), relief.layers as f32, relief.slope(), noise),
            Vec4::new(relief.height.abs(), relief.steepest(), 0.0, 0.0),
        ];
        let op = if self.module.techniques.shells { Op::ShelledRelief } else { Op::Relief };
        self.push(op, 0.0, exposure(is_exposed), arguments);
    }

    fn array(&mut self, layout: &Layout, child: &Node, is_exposed: bool) {
        self.push(Op::Array, layout.count() as f32, 0, []);
        let turn = self.push(Op::Turn, 0.0, 0, []);
        let extent = child.facts.extent.filter(|_| self.module.techniques.windows);
        let window = extent.and_then(|extent| self.bound(layout, extent, turn, is_exposed));
        match layout {
            Layout::Row { step, .. } => self.push(Op::InRow, 0.0, 0, [step.extend(0.0)]),
            Layout::Ring { radius, .. } => self.push(Op::InRing, *radius, 0, []),
            Layout::List(placements) => self.push(Op::InList, 0.0, 0, placements.iter().flat_map(placement_rows)),
        };
        self.deeper(Depths { values: 1, points: 1, arrays: 1, lists: 0 }, |it| it.node(child, is_exposed));
        self.push(Op::Fold, turn as f32, 0, []);
        window.into_iter().chain([turn]).for_each(|leaving| self.code[leaving].z = self.here());
        self.push(Op::Leave, 0.0, 0, []);
    }

    /// Returns the instruction, if a far copy ends the array. In a list, it goes on to the next turn.
    fn bound(&mut self, layout: &Layout, child: Extent, turn: usize, is_exposed: bool) -> Option<usize> {
        let (extent, flags) = (bounding(child, is_exposed), exposure(is_exposed));
        let [_, _, reach] = box_rows(extent);
        match *layout {
            Layout::Row { count, step } => {
                let bound = row_bound(count, step, extent);
                let arguments = [reach, bound.half_size.extend(bound.spacing)].into_iter().chain(rows_of(bound.to_box));
                Some(self.push(Op::RowWindow, 0.0, flags, arguments))
            }
            Layout::Ring { radius, .. } => {
                let heights = Vec4::new(extent.min.y, extent.max.y, 0.0, 0.0);
                Some(self.push(Op::RingWindow, 0.0, flags, [reach, ring_bound(radius, extent), heights]))
            }
            Layout::List(ref placements) => {
                let boxes = placements.iter().map(|it| box_rows(bounding(it.extent(child), is_exposed)));
                let boxes = boxes.flat_map(|[centre, half_size, reach]| [centre, half_size, reach, Vec4::ZERO]);
                self.push(Op::ListBox, turn as f32, flags, boxes);
                None
            }
        }
    }
}

/// A shape's op, and its rows: first its placement's factor, its material and its index, and then its own numbers.
pub(super) fn shape_of(module: &mut Module, leaf: &Leaf, factor: f32) -> (u32, Vec<Vec4>) {
    let mut numbers = Numbers::after([factor, leaf.material.unwrap_or(0).into(), leaf.index as f32]);
    let field = field_of(leaf, "p", module, &mut numbers);
    (module.interpreter.shape(field), numbers.finish())
}

fn placed_leaf(node: &Node) -> Option<(Placement, &Leaf)> {
    match &node.kind {
        Kind::Leaf(leaf) => Some((Placement::NONE, leaf)),
        Kind::Modified(Modifier::Place(outer), child) => {
            placed_leaf(child).map(|(inner, leaf)| (outer.around(inner), leaf))
        }
        _ => None,
    }
}

fn exposure(is_exposed: bool) -> u32 {
    EXPOSED * u32::from(is_exposed)
}

fn placement_rows(placement: &Placement) -> [Vec4; 4] {
    let [x, y, z] = rows_of(placement.to_child);
    [x, y, z, Vec4::splat(placement.factor)]
}

/// As `sdf_boxed` reads them.
fn box_rows(extent: Extent) -> [Vec4; 3] {
    let reach = Vec4::new(extent.padding, extent.growth.recip(), extent.lead(), 0.0);
    [extent.centre().extend(0.0), extent.half_size().extend(0.0), reach]
}
