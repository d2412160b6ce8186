use std::fmt::{Display, Write};

use glam::Vec4;

use super::assembler::Assembler;
use super::{Module, Number, Numbers, PlacedGrid};
use crate::Node;
use crate::bounds::Extent;
use crate::node::{Form, Kind, Leaf};

/// A tree with more operands than this is held as data. Drivers are slow to compile so much code, and boxes cannot help
/// one long blend.
pub(super) const MOST_INLINED_OPERANDS: usize = 128;

/// One function's statements, in both folds. They are written together, so their distances are the same expression.
/// Points are `p0`, `p1`…, distances `d1`…, and paints `s1`….
pub(crate) struct Body<'a> {
    pub(super) module: &'a mut Module,
    pub(super) numbers: Numbers,
    grids: Vec<PlacedGrid>,
    texts: [String; 2],
    pub(super) depth: usize,
    names: usize,
}

/// Where a node is evaluated.
#[derive(Clone)]
pub(super) struct At {
    pub(super) point: String,
    /// The march's, in the node's units, if the node is **exposed**: nothing above it reads its field but for its sign
    /// and to take the nearest. Such a node may answer with any ball that holds no surface. Any other must be exact.
    pub(super) tolerance: Option<String>,
}

impl At {
    fn start(tolerance: Option<&str>) -> Self {
        Self { point: "p0".to_owned(), tolerance: tolerance.map(str::to_owned) }
    }

    pub(super) fn exact(&self) -> Self {
        Self { point: self.point.clone(), tolerance: None }
    }

    /// At a child's point, where the child's field will be multiplied by `factor`.
    pub(super) fn inside(&self, point: String, factor: Option<&str>) -> Self {
        let divided = |tolerance: &String| factor.map_or(tolerance.clone(), |factor| format!("{tolerance} / {factor}"));
        Self { point, tolerance: self.tolerance.as_ref().map(divided) }
    }
}

/// The WGSL for a node's answer.
pub(super) struct Value {
    pub(super) distance: String,
    pub(super) paint: String,
}

impl<'a> Body<'a> {
    pub(super) fn new(module: &'a mut Module, numbers: Numbers) -> Self {
        Self { module, numbers, grids: Vec::new(), texts: Default::default(), depth: 1, names: 0 }
    }

    /// Adds a part's functions to the module. Returns their number, their rows of numbers and their grids.
    /// It is held as data if its code would be too long.
    pub(crate) fn of_part(module: &'a mut Module, node: &Node) -> (u32, Vec<Vec4>, Vec<PlacedGrid>) {
        let mut body = Self::new(module, Numbers::default());
        let code = (body.module.lines_left != Some(0)).then(|| body.function(node, Some("tolerance")));
        let texts = code.filter(|texts| body.module.admits(texts)).unwrap_or_else(|| {
            (body.numbers, body.grids) = Default::default();
            let value = body.data(node, &At::start(Some("tolerance")));
            body.returning(value)
        });
        (body.module.add("part", "n: u32, p0: vec3f, tolerance: f32", &texts), body.numbers.rows, body.grids)
    }

    pub(super) fn function(&mut self, node: &Node, tolerance: Option<&str>) -> [String; 2] {
        let value = self.node(node, &At::start(tolerance));
        self.returning(value)
    }

    fn returning(&mut self, Value { distance, paint }: Value) -> [String; 2] {
        self.lines([format!("return {distance};"), format!("return SdfSurface({distance}, {paint});")]);
        self.names = 0;
        std::mem::take(&mut self.texts)
    }

    pub(super) fn node(&mut self, node: &Node, at: &At) -> Value {
        self.comment(node);
        self.unnamed(node, at)
    }

    pub(super) fn comment(&mut self, node: &Node) {
        // Only these characters are inert in a comment both to WGSL and to naga_oil's preprocessor.
        let inert = |it: char| if it.is_alphanumeric() || " -_.,'".contains(it) { it } else { '_' };
        if let Some(name) = &node.name {
            self.line(format_args!("// {}", name.chars().map(inert).collect::<String>()));
        }
    }

    pub(super) fn unnamed(&mut self, node: &Node, at: &At) -> Value {
        match &node.kind {
            Kind::Leaf(leaf) => self.leaf(leaf, &at.point),
            Kind::Chain(links)
                if links.len() > 1
                    && node.facts.operands > self.module.longest_chain.unwrap_or(MOST_INLINED_OPERANDS)
                    && !self.numbers.is_baked =>
            {
                self.data(node, at)
            }
            Kind::Chain(links) => self.chain(links, at),
            Kind::Modified(modifier, child) => self.modified(modifier, child, at),
            Kind::Array(layout, child) => self.array(layout, child, at),
        }
    }

    /// Leaves the node to the interpreter.
    fn data(&mut self, node: &Node, at: &At) -> Value {
        let (rows, grids) = Assembler::assemble(self.module, node, at.tolerance.is_some());
        let first = self.numbers.rows.len();
        self.grids.extend(grids.into_iter().map(|grid| PlacedGrid { first, ..grid }));
        let (table, tolerance) = (self.numbers.add(Number::Table(rows)), at.tolerance.as_deref().unwrap_or("0.0"));
        let (distance, arguments) = (self.name('d'), format!("{table}, {}, {tolerance}", at.point));
        let whole = distance.replace('d', "b");
        self.paint_line(format_args!("let {whole} = sdf_data_surface({arguments});"));
        self.lines([
            format!("let {distance} = sdf_data_distance({arguments});"),
            format!("let {distance} = {whole}.distance;"),
        ]);
        Value { distance, paint: format!("{whole}.paint") }
    }

    fn leaf(&mut self, leaf: &Leaf, p: &str) -> Value {
        let field = field_of(leaf, p, self.module, &mut self.numbers);
        let paint = format!("sdf_paint({})", self.numbers.list([leaf.material.unwrap_or(0).into(), leaf.index as f32]));
        Value { distance: self.constant('d', field), paint }
    }

    /// The WGSL for the distance from `p` to the extent's box.
    pub(super) fn gap(&mut self, p: &str, extent: Extent) -> String {
        format!("sdf_box_gap({p}, {})", self.numbers.list([extent.centre(), extent.half_size()]))
    }

    /// Notes that a box was opened, if the module has probes.
    pub(super) fn probe_box(&mut self, copy: &str) {
        if self.module.probes {
            self.line(format_args!("sdf_probe_box(n + {}u{copy});", self.numbers.rows.len()));
        }
    }

    pub(super) fn name(&mut self, letter: char) -> String {
        self.names += 1;
        format!("{letter}{}", self.names)
    }

    pub(super) fn constant(&mut self, letter: char, expression: impl Display) -> String {
        let name = self.name(letter);
        self.line(format_args!("let {name} = {expression};"));
        name
    }

    /// A distance and a paint that a block will set.
    pub(super) fn variables(&mut self, distance: impl Display) -> Value {
        let value = Value { distance: self.name('d'), paint: format!("s{}", self.names) };
        self.line(format_args!("var {} = {distance};", value.distance));
        self.paint_line(format_args!("var {} = SdfPaint();", value.paint));
        value
    }

    pub(super) fn block(&mut self, head: impl Display, write: impl FnOnce(&mut Self)) {
        self.line(format_args!("{head} {{"));
        self.depth += 1;
        write(self);
        self.depth -= 1;
        self.line("}");
    }

    pub(super) fn line(&mut self, text: impl Display) {
        self.lines([&text, &text]);
    }

    /// One for each fold.
    pub(super) fn lines(&mut self, texts: [impl Display; 2]) {
        for (whole, text) in self.texts.iter_mut().zip(texts) {
            let _ = writeln!(whole, "{:1$}{text}", "", 4 * self.depth);
        }
    }

    pub(super) fn paint_line(&mut self, text: impl Display) {
        let _ = writeln!(self.texts[1], "{:1$}{text}", "", 4 * self.depth);
    }
}

/// The WGSL for a leaf's field at `p`.
pub(super) fn field_of(leaf: &Leaf, p: &str, module: &mut Module, numbers: &mut Numbers) -> String {
    match &leaf.form {
        Form::Shape(shape) => shape.wgsl(p, numbers),
        Form::Custom(custom) => {
            let (function, own) = (module.add_custom(custom), numbers.add(custom.numbers));
            let field = format!("{function}({p}, {own}) / {}", numbers.add(custom.slope));
            custom.extent().map_or(field.clone(), |it| {
                let [centre, half_size] = [it.centre(), it.half_size()].map(|it| numbers.add(it));
                format!("max({field}, sdf_box({p} - {centre}, {half_size}, 0.0))")
            })
        }
    }
}
