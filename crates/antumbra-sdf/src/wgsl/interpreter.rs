//! The WGSL that runs trees that are held as data. It has only the ops and the shapes that a program uses.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;

use super::module::FOLDS;
use super::op::Op;
use crate::blob::Entry;
use crate::{Noise, Techniques};

/// How much the interpreter has put aside.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Depths {
    pub(super) values: usize,
    pub(super) points: usize,
    pub(super) arrays: usize,
    pub(super) lists: usize,
}

impl Depths {
    pub(super) fn max(self, other: Self) -> Self {
        Self {
            values: self.values.max(other.values),
            points: self.points.max(other.points),
            arrays: self.arrays.max(other.arrays),
            lists: self.lists.max(other.lists),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Interpreter {
    pub(super) ops: BTreeSet<Op>,
    /// By each one's WGSL.
    shapes: HashMap<String, u32>,
    noises: BTreeMap<u32, Noise>,
    pub(super) deepest: Depths,
}

impl Interpreter {
    /// Takes on every op and noise that the techniques allow, and room for all but the deepest trees.
    pub(super) fn generalise(&mut self, techniques: Techniques) {
        let is_allowed = |op: &Op| match op {
            Op::Call | Op::Cell => techniques.pruning,
            Op::Box => techniques.boxes,
            Op::RowWindow | Op::RingWindow | Op::ListBox => techniques.windows,
            Op::ShelledRelief => techniques.shells,
            Op::Relief => !techniques.shells,
            _ => true,
        };
        self.ops.extend(Op::ALL.into_iter().filter(is_allowed));
        self.noises.extend(Noise::ALL.map(|noise| (noise as u32, noise)));
        self.deepest = Depths { values: 16, points: 16, arrays: 8, lists: 2 };
    }

    /// The op of the shape with this WGSL.
    pub(super) fn shape(&mut self, field: String) -> u32 {
        let next = Op::FIRST_SHAPE + self.shapes.len() as u32;
        *self.shapes.entry(field).or_insert(next)
    }

    pub(super) fn noise(&mut self, noise: Noise) -> u32 {
        self.noises.insert(noise as u32, noise);
        noise as u32
    }

    pub(super) fn is_used(&self) -> bool {
        !self.shapes.is_empty()
    }

    fn has(&self, ops: &[Op]) -> bool {
        ops.iter().any(|op| self.ops.contains(op))
    }

    /// It defines `sdf_run_<fold>` and `sdf_data_<fold>` for these folds.
    pub(super) fn wgsl(&self, folds: &[(&str, &str)], probes: bool) -> String {
        let Depths { values, points, arrays, lists } = self.deepest;
        let mut stacks = vec![
            ("points".to_owned(), "vec4f", points, points > 0),
            ("walks".to_owned(), "SdfWalk", arrays, arrays > 1),
            ("windows".to_owned(), "SdfWindow", arrays, arrays > 1 && self.has(&[Op::RowWindow, Op::RingWindow])),
            ("lists".to_owned(), "SdfList", lists, lists > 1 && self.has(&[Op::Cell])),
        ];
        let has_groups = self.has(&[Op::Join, Op::Fold]);
        stacks.extend(folds.iter().map(|(fold, result)| (format!("{fold}_aside"), *result, values, has_groups)));
        let mut text = String::new();
        for (name, element, depth, _) in stacks.into_iter().filter(|(.., is_needed)| *is_needed) {
            let _ = write!(text, "var<private> sdf_{name}: array<{element}, {}>;\n\n", depth.next_power_of_two());
        }
        let shapes = self.shapes.iter().map(|(field, op)| (*op, field.clone()));
        text += &switch("sdf_shape(kind: u32, n: u32, first: vec4f, second: vec4f, p: vec3f)", shapes.collect());
        let noises = self.noises.iter().map(|(kind, noise)| (*kind, format!("{}(p)", noise.name())));
        text += &switch("sdf_noise(kind: u32, p: vec3f)", noises.collect());
        folds.iter().fold(text, |text, &(fold, result)| text + &indented(&self.run(fold, result, probes)))
    }

    fn run(&self, fold: &str, result: &str, probes: bool) -> String {
        let (is_plain, has_lists) = (fold == FOLDS[0].0, self.has(&[Op::Cell]));
        let (has_groups, has_windows) = (self.has(&[Op::Join, Op::Fold]), self.has(&[Op::RowWindow, Op::RingWindow]));
        let (nests_lists, nests_arrays) = (has_lists && self.deepest.lists > 1, self.deepest.arrays > 1);
        let when = |is_needed: bool, text: &str| if is_needed { text.to_owned() } else { String::new() };
        let cases: String = (self.ops.iter())
            .map(|op| format!("// {op:?}\ncase {}u: {{\n{}\n}}\n", *op as u32, op.wgsl().join("\n")))
            .collect();
        let text = format!(
            "// Runs the tree whose rows start at `first`, from one instruction up to another.
            fn sdf_run_{fold}(first: u32, start: u32, stop: u32, p: vec3f, tolerance: f32) -> {result} {{
            var at = vec4f(p, tolerance);
            var running = {result}();
            VARIABLES
            var next = start;
            while next != stop {{
            let row = sdf_numbers[first + next];
            let op = u32(row.x);
            var n = first + u32(row.y);
            FIND_COPY
            // Lavapipe is slow to compile each load, so all ops share these.
            let rows = SdfRows(sdf_numbers[n], sdf_numbers[n + 1u], sdf_numbers[n + 2u], sdf_numbers[n + 3u], sdf_numbers[n + 4u]);
            let placed = sdf_place(at.xyz, rows.a, rows.b, rows.c);
            var flags = u32(row.w);
            TAKE_FLAGS
            next++;
            var operand = running;
            if op >= {first_shape}u {{
            if (flags & SDF_STARTS) != 0u {{
            PUT_ASIDE
            }}
            operandFIELD = sdf_shape(op, n + 3u, rows.d, rows.e, placed) * rows.d.x;
            PAINT_SHAPE
            }} else {{
            switch op {{
            {cases}default: {{}}
            }}
            }}
            if op >= {first_shape}u || op == {join}u || op == {fold_op}u {{
            running = sdf_step_{fold}(running, operand, select(row.z, 0.0, op == {fold_op}u), flags);
            }}
            NEXT_ENTRY
            }}
            return running;
            }}

            fn sdf_data_{fold}(first: u32, p: vec3f, tolerance: f32) -> {result} {{
            return sdf_run_{fold}(first, 1u, u32(sdf_numbers[first].x), p, tolerance);
            }}\n\n",
            first_shape = Op::FIRST_SHAPE,
            join = Op::Join as u32,
            fold_op = Op::Fold as u32,
        );
        let variables = [
            when(has_groups, "var held = 0u;\n"),
            when(self.deepest.points > 0, "var entered = 0u;\n"),
            when(self.has(&[Op::Array]), "var walk = SdfWalk();\n"),
            when(has_windows, "var window = SdfWindow();\n"),
            when(nests_arrays, "var arrays = 0u;\n"),
            when(has_lists, "var list = SdfList(0u, 0u, 0u, stop, SDF_STARTS);\n"),
            when(nests_lists, "var lists = 0u;\n"),
        ];
        let next_entry = format!(
            "if (u32(row.w) & SDF_LISTED) != 0u {{
            if list.cursor < list.end {{
            list.entry = sdf_cells[list.cursor];
            list.cursor++;
            next = list.steps + (list.entry >> {}u);
            }} else {{
            next = list.resume;{}
            }}
            }}",
            Entry::FLAG_BITS,
            when(nests_lists, "\nlists = max(lists, 1u) - 1u;\nlist = sdf_lists[lists];"),
        );
        let nest =
            format!("sdf_walks[arrays] = walk;\n{}arrays++;", when(has_windows, "sdf_windows[arrays] = window;\n"));
        let unnest =
            format!("arrays--;\nwalk = sdf_walks[arrays];{}", when(has_windows, "\nwindow = sdf_windows[arrays];"));
        let find_copy = format!(
            "n += select(0u, 4u * u32(walk.copy), op == {}u || op == {}u);",
            Op::ListBox as u32,
            Op::InList as u32
        );
        let words = [
            ("FIND_COPY", when(self.has(&[Op::InList]), &find_copy)),
            ("VARIABLES", variables.concat().trim_end().to_owned()),
            ("TAKE_FLAGS", when(has_lists, "flags = select(flags, list.entry, (flags & SDF_LISTED) != 0u);")),
            ("NEXT_ENTRY", when(has_lists, &next_entry)),
            ("NEST_LIST", when(nests_lists, "sdf_lists[lists] = list;\nlists++;")),
            ("UNNEST_ARRAY", when(nests_arrays, &unnest)),
            ("NEST_ARRAY", when(nests_arrays, &nest)),
            ("PUT_ASIDE", when(has_groups, &format!("sdf_{fold}_aside[held] = running;\nheld++;"))),
            ("TAKE_BACK", format!("held--;\nrunning = sdf_{fold}_aside[held];")),
            ("ENTER", "sdf_points[entered] = at;\nentered++;".to_owned()),
            ("RETURN", "entered--;\nat = sdf_points[entered];".to_owned()),
            (
                "SKIP",
                "if bound > 0.0 {\nrunningFIELD = min(runningFIELD, bound);\nnext = u32(row.z);\n} else {\nPROBE_COPY\n}"
                    .to_owned(),
            ),
            ("PAINT_SHAPE", when(!is_plain, "operand.paint = sdf_paint(rows.d.y, rows.d.z);")),
            ("PAINT_COPY", when(!is_plain, "operand.paint = sdf_copy_paint(operand.paint, walk.copy, walk.count);")),
            ("PROBE_CELL", when(probes, "sdf_probe.cell = cell.index;\nsdf_probe.steps = sdf_cells[cell.list];")),
            ("PROBE_BOX", when(probes, "sdf_probe_box(n);")),
            ("PROBE_COPY", when(probes, "sdf_probe_box(n + u32(walk.copy));")),
            ("FIELD", when(!is_plain, ".distance")),
        ];
        let written = |text: String, (word, meaning): &(&str, String)| match meaning.is_empty() && *word != "FIELD" {
            true => text.replace(&format!("{word}\n"), ""),
            false => text.replace(word, meaning),
        };
        words.iter().fold(text, written)
    }
}

/// A function that returns the expression of its `kind`, or nothing if there is none.
fn switch(signature: &str, cases: BTreeMap<u32, String>) -> String {
    let Some(&last) = cases.keys().last() else { return String::new() };
    let case = |(&kind, value): (&u32, &String)| {
        let label = if kind == last { "default".to_owned() } else { format!("case {kind}u") };
        format!("        {label}: {{ value = {value}; }}\n")
    };
    format!(
        "fn {signature} -> f32 {{\n    var value: f32;\n    switch kind {{\n{}    }}\n    return value;\n}}\n\n",
        cases.iter().map(case).collect::<String>()
    )
}

/// Each line as deep as its braces.
fn indented(text: &str) -> String {
    let mut depth = 0;
    let line = |line: &str| {
        depth -= usize::from(line.starts_with('}'));
        let own = if line.is_empty() { 0 } else { 4 * depth };
        depth += usize::from(line.ends_with('{'));
        format!("{:own$}{line}\n", "")
    };
    text.lines().map(str::trim).map(line).collect()
}
