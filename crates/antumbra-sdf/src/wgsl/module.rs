use std::collections::HashMap;
use std::fmt::Write;

use super::library;
use crate::{CustomShape, Techniques};

/// The two forms of a function, with what each returns. Marches need only the distance; the rest is asked at the hit.
pub(super) const FOLDS: [(&str, &str); 2] = [("distance", "f32"), ("surface", "SdfSurface")];

/// The functions of one shader. Those that differ only in their comments are written once.
pub(crate) struct Module {
    pub(super) techniques: Techniques,
    pub(super) probes: bool,
    pub(super) text: String,
    /// By kind, and then by code.
    known: HashMap<&'static str, HashMap<String, u32>>,
}

impl Module {
    pub(crate) fn new(techniques: Techniques, probes: bool) -> Self {
        Self { techniques, probes, text: String::new(), known: HashMap::new() }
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
        let code = bodies[1].lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        let (number, is_new) = self.number(kind, code);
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
        if self.number("helpers", helpers.clone()).1 && !helpers.is_empty() {
            let _ = write!(self.text, "{helpers}\n\n");
        }
        let (number, is_new) = self.number("custom", body.clone());
        let name = format!("sdf_custom_{number}_field");
        if is_new {
            let _ = write!(self.text, "fn {name}(p: vec3f, numbers: vec4f) -> f32 {{\n    {body}\n}}\n\n");
        }
        name
    }

    /// The whole text of a [`Program`](crate::Program).
    pub(crate) fn program(mut self) -> String {
        const ARGUMENTS: &str = "first_number, p, tolerance";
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
