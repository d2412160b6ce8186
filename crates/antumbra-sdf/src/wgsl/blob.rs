//! Large trees. Their joins become rows of numbers, and operands of one structure share a function.
//!
//! A blob's rows are its grid's corner and its cells' size, if it is pruned; one for each step, which holds the case of
//! its operand, where that operand's numbers start, the blend's size and the flags; and then the operands' numbers.

use glam::Vec4;

use super::body::{At, Value};
use super::module::FOLDS;
use super::{Body, Number, Numbers};
use crate::Node;
use crate::blob::{Blob, Entry};
use crate::cells::Grid;

const HEADER_ROWS: usize = 2;

impl Body<'_> {
    pub(super) fn blob(&mut self, node: &Node, at: &At) -> Value {
        let (blob, start) = (Blob::of(node), self.numbers.rows.len());
        let (mut rows, operands) = self.steps(&blob, start);
        let is_pruned = self.module.techniques.pruning && !(node.facts.lacks_a_twin || node.facts.is_slow_on_the_cpu());
        let mut walker = Body::new(self.module, Numbers::default());
        walker.walk(&blob, &operands, is_pruned);
        let texts = walker.finish();
        let number = self.module.add("blob", "n: u32, p: vec3f, list: u32", &texts);
        let call = |body: &mut Self, table: &str, list: &str, into: &Value| {
            let [distance, surface] =
                FOLDS.map(|(fold, _)| format!("sdf_blob_{number}_{fold}({table}, {}, {list})", at.point));
            let whole = body.name('b');
            body.paint_line(format_args!("let {whole} = {surface};"));
            body.lines([format!("{} = {distance};", into.distance), format!("{} = {whole}.distance;", into.distance)]);
            body.paint_line(format_args!("{} = {whole}.paint;", into.paint));
        };
        if !is_pruned {
            let (table, value) = (self.numbers.add(Number::Table(rows)), self.variables("SDF_FAR"));
            call(self, &table, &format!("{}u", blob.steps.len()), &value);
            return value;
        }

        let grid = Grid::new(blob, node.facts.extent, at.tolerance.is_some());
        rows[..HEADER_ROWS].copy_from_slice(&[grid.corner.extend(0.0), grid.cell_size.extend(0.0)]);
        self.grids.push((grid, start));
        let table = self.numbers.add(Number::Table(rows));
        let header = format!("sdf_numbers[{table}], sdf_numbers[{table} + 1u].xyz");
        let cell = self.constant('c', format_args!("sdf_cell({}, {header})", at.point));
        if self.module.probes {
            self.line(format_args!("sdf_probe.cell = {cell}.index;"));
            self.line(format_args!("sdf_probe.steps = sdf_cells[{cell}.list];"));
        }
        let list = format!("{cell}.list");
        let Some(tolerance) = &at.tolerance else {
            let value = self.variables("SDF_FAR");
            call(self, &table, &list, &value);
            return value;
        };
        let mut ball = format!("{cell}.ball * {cell}.side");
        if let Some(extent) = node.facts.extent {
            let (gap, band) = (self.gap(&at.point, extent.solid()), self.numbers.add(extent.growth.recip()));
            ball = format!("select({ball}, max({gap} - {band} * {tolerance}, 0.0), {cell}.is_outside)");
        }
        let value = self.variables(ball);
        self.block(format_args!("if abs({}) <= SDF_MARGIN * {tolerance}", value.distance), |body| {
            call(body, &table, &list, &value);
        });
        value
    }

    /// The blob's rows, which will lie from `start` onward, and the operands' functions by their cases.
    fn steps(&mut self, blob: &Blob, start: usize) -> (Vec<Vec4>, Vec<u32>) {
        let (mut rows, mut operands) = (vec![Vec4::ZERO; HEADER_ROWS + blob.steps.len()], Vec::new());
        for (index, (step, entry)) in blob.steps.iter().zip(&blob.whole).enumerate() {
            let first_number = rows.len();
            let case = step.operand.as_ref().map_or(-1.0, |operand| {
                let mut body = Body::new(self.module, Numbers::default());
                let texts = body.function(operand, None);
                let function = body.module.add("operand", "n: u32, p0: vec3f", &texts);
                self.grids.extend(body.grids.into_iter().map(|(grid, row)| (grid, start + first_number + row)));
                rows.extend(body.numbers.rows);
                if !operands.contains(&function) {
                    operands.push(function);
                }
                function as f32
            });
            rows[HEADER_ROWS + index] =
                Vec4::new(case, first_number as f32, step.operator.blend.size(), entry.flags() as f32);
        }
        (rows, operands)
    }

    /// The loop over a list. `list` is where that starts in `sdf_cells` or, without pruning, how many steps there are.
    fn walk(&mut self, blob: &Blob, operands: &[u32], is_pruned: bool) {
        let each = |line: &dyn Fn(&str, &str) -> String| FOLDS.map(|(fold, result)| line(fold, result));
        let has_groups = blob.depth > 1;
        self.lines(each(&|_, result| format!("var running = {result}();")));
        if has_groups {
            self.lines(each(&|_, result| format!("var aside: array<{result}, {}>;", blob.depth)));
            self.line("var depth = 0u;");
        }
        self.line(if is_pruned { "let count = sdf_cells[list];" } else { "let count = list;" });
        self.block("for (var index = 0u; index < count; index++)", |body| {
            if is_pruned {
                body.line("let flags = sdf_cells[list + 1u + index];");
                body.line(format_args!(
                    "let row = sdf_numbers[n + {HEADER_ROWS}u + (flags >> {}u)];",
                    Entry::FLAG_BITS
                ));
            } else {
                body.line(format_args!("let row = sdf_numbers[n + {HEADER_ROWS}u + index];"));
                body.line("let flags = u32(row.w);");
            }
            body.line("var operand = running;");
            if has_groups {
                body.block("if (flags & SDF_STARTS) != 0u", |body| {
                    body.line("aside[depth] = running;");
                    body.line("depth++;");
                });
            }
            body.block("switch i32(row.x)", |body| {
                if has_groups {
                    body.line("case -1: { depth--; running = aside[depth]; }");
                }
                for (function, place) in operands.iter().zip(1..) {
                    let case = if place == operands.len() { "default".to_owned() } else { format!("case {function}") };
                    let call = |fold: &str| format!("sdf_operand_{function}_{fold}(n + u32(row.y), p)");
                    body.lines(each(&|fold, _| format!("{case}: {{ operand = {}; }}", call(fold))));
                }
            });
            body.lines(each(&|fold, _| format!("running = sdf_step_{fold}(running, operand, row.z, flags);")));
        });
        self.line("return running;");
    }
}
