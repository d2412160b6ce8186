//! Nodes with one child, and the shells around reliefs.

use glam::{Mat3A, Vec3};

use super::Body;
use super::body::{At, Value};
use crate::modifier::{Modifier, Warp};
use crate::placement::{Placement, rows_of};
use crate::{Node, Relief};

impl Body<'_> {
    pub(super) fn modified(&mut self, modifier: &Modifier, child: &Node, at: &At) -> Value {
        match modifier {
            Modifier::Place(placement) => self.placed(placement, child, at),
            Modifier::Mirror(axes) => self.folded("mirror", Vec3::from(*axes), child, at),
            Modifier::Elongate(half_lengths) => self.folded("elongate", *half_lengths, child, at),
            Modifier::Round(by) | Modifier::Onion(by) => {
                let (inner, by) = (self.node(child, &at.exact()), self.numbers.add(*by));
                let d = &inner.distance;
                let field = if matches!(modifier, Modifier::Onion(_)) { format!("abs({d})") } else { d.clone() };
                Value { distance: self.constant('d', format_args!("{field} - {by}")), ..inner }
            }
            Modifier::Clip(extent) => {
                let (inner, sizes) = (self.node(child, at), self.numbers.list([extent.centre(), extent.half_size()]));
                let field = format!("sdf_clip({}, {}, {sizes})", inner.distance, at.point);
                Value { distance: self.constant('d', field), ..inner }
            }
            Modifier::Twist(warp) => self.warped("twist", "zx", warp, child, at),
            Modifier::Bend(warp) => self.warped("bend", "xy", warp, child, at),
            Modifier::Relief(relief) => self.relief(relief, child, at),
        }
    }

    fn placed(&mut self, Placement { to_child, factor }: &Placement, child: &Node, at: &At) -> Value {
        // Where the numbers cannot change, what does nothing is left out.
        let point = if self.numbers.is_baked && to_child.matrix3 == Mat3A::IDENTITY {
            format!("{} - {}", at.point, self.numbers.add(-Vec3::from(to_child.translation)))
        } else {
            format!("sdf_place({}, {})", at.point, self.numbers.list(rows_of(*to_child)))
        };
        let factor = (!self.numbers.is_baked || *factor != 1.0).then(|| self.numbers.add(*factor));
        let point = self.constant('p', point);
        let inner = self.node(child, &at.inside(point, factor.as_deref()));
        let Some(factor) = factor else { return inner };
        Value { distance: self.constant('d', format_args!("{} * {factor}", inner.distance)), ..inner }
    }

    fn folded(&mut self, function: &str, by: Vec3, child: &Node, at: &At) -> Value {
        let by = self.numbers.add(by);
        let point = self.constant('p', format_args!("sdf_{function}({}, {by})", at.point));
        self.node(child, &at.inside(point, None))
    }

    fn warped(&mut self, function: &str, across: &str, warp: &Warp, child: &Node, at: &At) -> Value {
        let (p, [rate, radius, factor]) =
            (&at.point, [warp.rate, warp.radius, warp.factor].map(|it| self.numbers.add(it)));
        let point = self.constant('p', format_args!("sdf_{function}({p}, {rate}, {radius})"));
        let inner = self.node(child, &at.inside(point, Some(&factor)));
        let field = format!("sdf_beyond({} * {factor}, {p}.{across}, {radius})", inner.distance);
        Value { distance: self.constant('d', field), ..inner }
    }

    /// Where it is exposed, a point that is clear of the shell around some layers is spared the rest.
    fn relief(&mut self, relief: &Relief, child: &Node, at: &At) -> Value {
        let inner = self.node(child, &at.exact());
        let (d, tolerance) = (&inner.distance, at.tolerance.as_ref().filter(|_| self.module.techniques.shells));
        let (offset, fineness) = (self.numbers.add(relief.offset()), self.numbers.add(relief.width.recip()));
        let layers = self.numbers.add(Vec3::new(relief.first_height(), relief.layers as f32, relief.slope()));
        let layers = self.constant('l', layers);
        let [q, rise, layer, ball] = ['p', 'h', 'i', 'd'].map(|letter| self.name(letter));
        self.line(format_args!("var {q} = {} * {fineness} + {offset};", at.point));
        self.line(format_args!("var {rise} = 0.0;"));
        self.line(format_args!("var {layer} = 0.0;"));
        tolerance.inspect(|_| self.line(format_args!("var {ball} = -SDF_FAR;")));
        self.block(format_args!("for (; {layer} < {layers}.y; {layer} += 1.0)"), |body| {
            if let Some(tolerance) = tolerance {
                body.line(format_args!(
                    "let shell = sdf_shell({d} - {rise} * {layers}.x, {layer}, {layers}, {tolerance});"
                ));
                body.line(format_args!("{ball} = max({ball}, shell.ball);"));
                body.line("if shell.is_clear { break; }");
            }
            body.line(format_args!("{rise} += exp2(-{layer}) * {}({q});", relief.noise.name()));
            body.line(format_args!("{q} = sdf_next_layer({q});"));
        });
        let field = format!("({d} - {rise} * {layers}.x) / {layers}.z");
        // Near a hit, the field is the larger.
        let shelled = |_| format!("select(max({ball}, {field}), {ball}, {layer} < {layers}.y)");
        Value { distance: self.constant('d', tolerance.map_or(field.clone(), shelled)), ..inner }
    }
}
