use std::collections::HashMap;
use std::fmt::Write;

use super::interpreter::Interpreter;
use super::{assembler, library};
use crate::node::{Form, Leaf};
use crate::{CustomShape, Shape, Techniques};

/// The two forms of a function, with what each returns. Marches need only the distance; the rest is asked at the hit.
pub(super) const FOLDS: [(&str, &str); 2] = [("distance", "f32"), ("surface", "SdfSurface")];

/// A driver inlines the interpreter at each call, which costs it about as much as this many lines.
const INTERPRETER_LINES: usize = 80;

/// The functions of one shader. Those that differ only in their comments are written once.
pub(crate) struct Module {
    pub(super) techniques: Techniques,
    pub(super) probes: bool,
    pub(super) text: String,
    /// How many more lines the parts' code may take, if there is a limit.
    pub(crate) lines_left: Option<usize>,
    pub(crate) longest_chain: Option<usize>,
    pub(super) interpreter: Interpreter,
    pub(super) small_grids: usize,
    /// The text of the custom shapes, which is also in `text`.
    customs: String,
    /// By kind, and then by code.
    known: HashMap<&'static str, HashMap<String, u32>>,
}

impl Module {
    pub(crate) fn new(techniques: Techniques, probes: bool) -> Self {
        let (text, lines_left, longest_chain, interpreter, small_grids, customs, known) = Default::default();
        Self { techniques, probes, text, lines_left, longest_chain, interpreter, small_grids, customs, known }
    }

    /// Makes the text the same for all trees, by holding them as data for an interpreter that knows every shape.
    pub(crate) fn generalise(&mut self) {
        self.lines_left = Some(0);
        self.interpreter.generalise(self.techniques);
        for shape in Shape::one_of_each() {
            assembler::shape_of(self, &Leaf { form: Form::Shape(shape), material: None, index: 0 }, 1.0);
        }
    }

    /// Whether a part's code is known already or fits. It is then counted.
    pub(super) fn admits(&mut self, bodies: &[String; 2]) -> bool {
        let is_known = self.known.get("part").is_some_and(|known| known.contains_key(&uncommented(&bodies[1])));
        let own: usize = bodies.iter().map(|body| uncommented(body).lines().count()).sum();
        let lines = if is_known { 0 } else { own + INTERPRETER_LINES * bodies[1].matches("sdf_data_").count() };
        let fits = self.lines_left.is_none_or(|left| lines <= left);
        self.lines_left = self.lines_left.map(|left| if fits { left - lines } else { left });
        fits
    }

    /// Its number among those of its kind, and whether it is new.
    fn number(&mut self, kind: &'static str, code: String) -> (u32, bool) {
        let known = self.known.entry(kind).or_default();
        let next = known.len() as u32;
        let number = *known.entry(code).or_insert(next);
        (number, number == next)
    }

    /// Adds `sdf_<kind>_<number>_<fold>` for each fold that is in use, and returns the number.
    pub(super) fn add(&mut self, kind: &'static str, parameters: &str, bodies: &[String; 2]) -> u32 {
        let (number, is_new) = self.number(kind, uncommented(&bodies[1]));
        let skipped = if is_new { usize::from(!self.techniques.distance_only) } else { FOLDS.len() };
        for ((fold, result), body) in FOLDS.iter().zip(bodies).skip(skipped) {
            let _ = write!(self.text, "fn sdf_{kind}_{number}_{fold}({parameters}) -> {result} {{\n{body}}}\n\n");
        }
        number
    }

    /// Returns the function's name.
    pub(super) fn add_custom(&mut self, shape: &CustomShape) -> String {
        let [helpers, body] =
            [&shape.helpers, &shape.body].map(|text| text.trim().lines().collect::<Vec<_>>().join("\n"));
        let start = self.text.len();
        if self.number("helpers", helpers.clone()).1 && !helpers.is_empty() {
            let _ = write!(self.text, "{helpers}\n\n");
        }
        let (number, is_new) = self.number("custom", body.clone());
        let name = format!("sdf_custom_{number}_field");
        if is_new {
            let _ = write!(self.text, "fn {name}(p: vec3f, numbers: vec4f) -> f32 {{\n    {body}\n}}\n\n");
        }
        self.customs += &self.text[start..];
        name
    }

    /// The text that prunes on the GPU, if anything could be pruned.
    pub(crate) fn pruner(&self) -> Option<String> {
        self.interpreter.ops.contains(&super::op::Op::Cell).then(|| {
            let (interpreter, depth) = (self.interpreter.wgsl(&FOLDS[..1], false), self.interpreter.deepest.values);
            let groups = format!("var<private> sdf_groups: array<SdfGroup, {}>;\n\n", depth.next_power_of_two());
            let own = [self.customs.as_str(), &interpreter, &groups].concat();
            library::needed_by(&format!("{own}sdf_prune_cell")) + &own
        })
    }

    /// The whole text of a [`Program`](crate::Program).
    pub(crate) fn program(mut self) -> String {
        const ARGUMENTS: &str = "first_number, p, tolerance";
        if self.interpreter.is_used() {
            self.text += &self.interpreter.wgsl(&FOLDS[usize::from(!self.techniques.distance_only)..], self.probes);
        }
        let parts = self.known.get("part").map_or(0, HashMap::len);
        for ((fold, result), nothing) in FOLDS.into_iter().zip(["SDF_FAR", "SdfSurface(SDF_FAR, SdfPaint())"]) {
            let text = &mut self.text;
            let _ =
                writeln!(text, "fn sdf_{fold}(code: u32, first_number: u32, p: vec3f, tolerance: f32) -> {result} {{");
            if fold == "distance" && !self.techniques.distance_only {
                let _ = write!(text, "    return sdf_surface(code, {ARGUMENTS}).distance;\n}}\n\n");
                continue;
            }
            text.push_str("    switch code {\n");
            for code in 0..parts {
                let case = if code + 1 == parts { "default".to_owned() } else { format!("case {code}u") };
                let _ = writeln!(text, "        {case}: {{ return sdf_part_{code}_{fold}({ARGUMENTS}); }}");
            }
            if parts == 0 {
                let _ = writeln!(text, "        default: {{ return {nothing}; }}");
            }
            text.push_str("    }\n}\n\n");
        }
        let probe = if self.probes { "sdf_probe" } else { "" };
        library::needed_by(&format!("{}{probe}", self.text)) + &self.text
    }
}

fn uncommented(body: &str) -> String {
    body.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")).collect()
}
