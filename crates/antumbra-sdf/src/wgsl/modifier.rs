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

    fn relief(&mut self, relief: &Relief, child: &Node, at: &At) -> Value {
        let inner = self.node(child, &at.exact());
        let slope = self.numbers.add(relief.slope());
        let Some(tolerance) = at.tolerance.as_ref().filter(|_| self.module.techniques.shells) else {
            let field = self.roughened(relief, &inner.distance, &slope, &at.point, None);
            return Value { distance: self.constant('d', field), ..inner };
        };
        // The shell's edge is at twice the reach, so that a ray that grazes it does not crawl.
        // Within it both bounds hold, and near a hit the field is the larger.
        let (d, reach) = (self.name('d'), self.numbers.add(relief.height.abs()));
        self.line(format_args!("var {d} = sdf_shell({}, {reach}, {slope}, {tolerance});", inner.distance));
        self.block(format_args!("if {d} <= {reach} + {tolerance}"), |body| {
            let (steepest, slopes) = (body.numbers.add(relief.steepest()), body.name('g'));
            let bounds = relief.local_bounds().map(|bounds| bounds.map(|it| body.numbers.add(it)));
            let field = body.roughened(relief, &inner.distance, &slope, &at.point, bounds.as_ref().and(Some(&slopes)));
            let local = bounds.map_or(format!("{steepest}, 0.0"), |[scale, curvature]| {
                format!("1.0 + {slopes} * {scale}, {curvature}")
            });
            let ball = format!("sdf_within_shell({field}, {slope}, {steepest}, {local}, {tolerance})");
            body.line(format_args!("{d} = max({d}, {ball});"));
        });
        Value { distance: d, ..inner }
    }

    /// Sums the layers, and returns the WGSL for the field. Given a name, it also sums their value noise's slopes.
    fn roughened(&mut self, relief: &Relief, d: &str, slope: &str, p: &str, slopes: Option<&str>) -> String {
        let offset = self.numbers.add(relief.offset());
        let [fineness, first_height, layers] =
            [relief.width.recip(), relief.first_height(), relief.layers as f32].map(|it| self.numbers.add(it));
        let (q, rise) = (self.name('p'), self.name('h'));
        self.line(format_args!("var {q} = {p} * {fineness} + {offset};"));
        self.line(format_args!("var {rise} = 0.0;"));
        slopes.inspect(|sum| self.line(format_args!("var {sum} = 0.0;")));
        self.block(format_args!("for (var layer = 0.0; layer < {layers}; layer += 1.0)"), |body| {
            body.line(format_args!("{rise} += exp2(-layer) * {}({q});", relief.noise.name()));
            slopes.inspect(|sum| body.line(format_args!("{sum} += sdf_hills_slope({q});")));
            body.line(format_args!("{q} = sdf_next_layer({q});"));
        });
        format!("({d} - {rise} * {first_height}) / {slope}")
    }
}
