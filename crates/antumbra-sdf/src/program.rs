use std::fmt::Write;

use glam::Vec4;

use crate::node::Kind;
use crate::{Join, Node};

/// Trees compiled to WGSL, with their numbers kept out of the text.
///
/// The text depends on the trees' structure alone, so editing a number needs a new upload but no new pipeline, and
/// trees of one structure share their code. It defines
///
/// ```wgsl
/// fn sdf_distance(code: u32, first_number: u32, p: vec3f) -> f32
/// fn sdf_surface(code: u32, first_number: u32, p: vec3f) -> SdfSurface
/// ```
///
/// and reads `sdf_numbers`, an `array<vec4f>` that the host declares and fills from [`numbers`](Self::numbers).
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    wgsl: String,
    numbers: Vec<Vec4>,
    trees: Vec<CompiledTree>,
}

/// The arguments that select one tree of a [`Program`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CompiledTree {
    /// Which generated function evaluates the tree.
    pub code: u32,
    /// Where its numbers start.
    pub first_number: u32,
}

/// What a generated function carries up the tree. Marches need only the distance; the rest is asked once, at the hit.
#[derive(Clone, Copy, PartialEq)]
enum Fold {
    Distance,
    Surface,
}

impl Fold {
    const BOTH: [(Self, &str, &str); 2] =
        [(Self::Distance, "distance", "f32"), (Self::Surface, "surface", "SdfSurface")];
}

impl Program {
    /// Compiles [valid](Node::validate) trees.
    pub fn compile<'a>(trees: impl IntoIterator<Item = &'a Node>) -> Self {
        let mut program =
            Self { wgsl: antumbra_shaders::SDF_SHAPES.to_owned(), numbers: Vec::new(), trees: Vec::new() };
        let mut codes: Vec<[String; 2]> = Vec::new();
        for tree in trees {
            let [distance, surface] = [Fold::Distance, Fold::Surface].map(|fold| Body::of(tree, fold));
            let bodies = [distance.text, surface.text];
            let code = codes.iter().position(|known| *known == bodies).unwrap_or_else(|| {
                codes.push(bodies);
                codes.len() - 1
            });
            program.trees.push(CompiledTree { code: code as u32, first_number: program.numbers.len() as u32 });
            program.numbers.extend(distance.numbers);
        }
        program.wgsl.push_str(&functions(&codes));
        program
    }

    /// The shader text.
    pub fn wgsl(&self) -> &str {
        &self.wgsl
    }

    /// The contents of `sdf_numbers`.
    pub fn numbers(&self) -> &[Vec4] {
        &self.numbers
    }

    /// One entry for each tree, in the order given.
    pub fn trees(&self) -> &[CompiledTree] {
        &self.trees
    }
}

fn functions(codes: &[[String; 2]]) -> String {
    let mut text = String::new();
    for (index, (fold, name, result)) in Fold::BOTH.into_iter().enumerate() {
        let mut cases = String::new();
        for (code, bodies) in codes.iter().enumerate() {
            let _ = write!(text, "\nfn tree_{code}_{name}(n: u32, p0: vec3f) -> {result} {{\n{}}}\n", bodies[index]);
            let _ = writeln!(cases, "        case {code}u: {{ return tree_{code}_{name}(first_number, p); }}");
        }
        let nothing = if fold == Fold::Distance { "SDF_FAR" } else { "sdf_painted(SDF_FAR, 0.0)" };
        let _ = write!(
            text,
            "\nfn sdf_{name}(code: u32, first_number: u32, p: vec3f) -> {result} {{\n    switch code {{\n{cases}        \
             default: {{ return {nothing}; }}\n    }}\n}}\n"
        );
    }
    text
}

/// One function's statements. Points are `p0`, `p1`…, and results `d0`, `d1`….
struct Body {
    fold: Fold,
    text: String,
    numbers: Vec<Vec4>,
    values: usize,
}

impl Body {
    fn of(tree: &Node, fold: Fold) -> Self {
        let mut body = Self { fold, text: String::new(), numbers: Vec::new(), values: 0 };
        let result = body.node(tree, "p0");
        let _ = writeln!(body.text, "    return {result};");
        body
    }

    /// Writes `node`, evaluated at `point`, and returns the name of its result.
    fn node(&mut self, node: &Node, point: &str) -> String {
        if let Some(name) = &node.name {
            // Only these characters are inert in a comment both to WGSL and to naga_oil's preprocessor.
            let inert = |c: char| if c.is_alphanumeric() || " -_.,'".contains(c) { c } else { '_' };
            let _ = writeln!(self.text, "    // {}", name.chars().map(inert).collect::<String>());
        }
        let suffix = if self.fold == Fold::Surface { "_surface" } else { "" };
        match &node.kind {
            Kind::Shape { shape, material } => {
                let (function, sizes) = shape.call();
                let distance = format!("sdf_{function}({point}, {})", self.number(sizes));
                let material = self.number(Vec4::splat(material.unwrap_or(0).into()));
                match self.fold {
                    Fold::Distance => self.declare('d', &distance),
                    Fold::Surface => self.declare('d', &format!("sdf_painted({distance}, {material}.x)")),
                }
            }
            Kind::Join { join, smooth, children } => {
                let function = match join {
                    Join::Union => "union",
                    Join::Subtraction => "subtraction",
                    Join::Intersection => "intersection",
                };
                let k = self.number(Vec4::splat(*smooth));
                let mut folded = None;
                for child in children {
                    let next = self.node(child, point);
                    folded = Some(match folded {
                        Some(so_far) => self.declare('d', &format!("sdf_{function}{suffix}({so_far}, {next}, {k}.x)")),
                        None => next,
                    });
                }
                folded.unwrap_or_default()
            }
            Kind::Place { translation, rotation, scale, child } => {
                let place = self.number(translation.extend(*scale));
                let turn = self.number(rotation.conjugate().into());
                let local = self.declare('p', &format!("sdf_local({point}, {place}, {turn})"));
                let inner = self.node(child, &local);
                self.declare('d', &format!("sdf_scaled{suffix}({inner}, {place}.w)"))
            }
            Kind::Onion { thickness, child } => {
                let half = self.number(Vec4::splat(thickness / 2.0));
                let inner = self.node(child, point);
                self.declare('d', &format!("sdf_onion{suffix}({inner}, {half}.x)"))
            }
        }
    }

    fn number(&mut self, value: Vec4) -> String {
        self.numbers.push(value);
        format!("sdf_numbers[n + {}u]", self.numbers.len() - 1)
    }

    fn declare(&mut self, letter: char, expression: &str) -> String {
        self.values += 1;
        let name = format!("{letter}{}", self.values);
        let _ = writeln!(self.text, "    let {name} = {expression};");
        name
    }
}
