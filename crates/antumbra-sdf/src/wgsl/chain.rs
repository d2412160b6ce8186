//! Joins, and the culling boxes around what they join.

use super::Body;
use super::body::{At, Value};
use crate::join::Operator;
use crate::{Blend, Join, Node};

/// Deeper than this, nothing is boxed: WGSL limits how deep blocks nest.
const MOST_BOXED_DEPTH: usize = 16;

impl Body<'_> {
    pub(super) fn chain(&mut self, links: &[(Operator, Node)], at: &At) -> Value {
        let mut so_far: Option<Value> = None;
        for (index, ((operator, child), is_exposed)) in links.iter().zip(exposures(links)).enumerate() {
            let at = if is_exposed { at.clone() } else { at.exact() };
            let k = (operator.blend != Blend::Hard).then(|| self.numbers.add(operator.blend.size()));
            // The first child is joined by the second one's operator.
            let join = links.get(index.max(1)).map(|(operator, _)| operator.join);
            let level = so_far.as_ref().and_then(|Value { distance, .. }| match (operator.join, &k) {
                (Join::Union, Some(k)) => Some(format!("{distance} + {k}")),
                (Join::Union, None) => Some(distance.clone()),
                (Join::Subtraction, Some(k)) => Some(format!("{k} - {distance}")),
                (Join::Subtraction, None) => Some(format!("-{distance}")),
                _ => None,
            });
            self.comment(child);
            let value =
                self.boxed(child, &at, join == Some(Join::Union), level).unwrap_or_else(|| self.unnamed(child, &at));
            so_far = Some(match so_far {
                Some(earlier) => self.fold(earlier, *operator, k.as_deref(), value),
                None => value,
            });
        }
        so_far.unwrap_or_else(|| self.variables("SDF_FAR"))
    }

    /// An exposed member of a union is skipped while its box is past the margin, and the box answers for it. Any other
    /// child is skipped where its field is sure to be above `level`, from which on it changes nothing.
    fn boxed(&mut self, child: &Node, at: &At, is_in_a_union: bool, level: Option<String>) -> Option<Value> {
        let is_worth_it = self.module.techniques.boxes && child.facts.is_costly && self.depth < MOST_BOXED_DEPTH;
        let extent = child.facts.extent.filter(|_| is_worth_it)?;
        let (value, test) = if let Some(tolerance) = at.tolerance.as_ref().filter(|_| is_in_a_union) {
            // A march stops where the field is within the tolerance, which is farther out where it grows slowly.
            let (gap, band) = (self.gap(&at.point, extent.solid()), self.numbers.add(extent.growth.recip()));
            let value = self.variables(format_args!("{gap} - {band} * {tolerance}"));
            let lead = self.numbers.add(extent.solid().lead());
            let test = format!("{} <= SDF_MARGIN * {tolerance} + {lead}", value.distance);
            (value, test)
        } else {
            let (level, gap) = (level?, self.gap(&at.point, extent));
            let reach = self.numbers.list([extent.padding, extent.growth.recip()]);
            (self.variables("SDF_FAR"), format!("{gap} <= sdf_reach({level}, {reach})"))
        };
        self.block(format_args!("if {test}"), |body| {
            body.probe_box("");
            let inner = body.unnamed(child, at);
            body.line(format_args!("{} = {};", value.distance, inner.distance));
            body.paint_line(format_args!("{} = {};", value.paint, inner.paint));
        });
        Some(value)
    }

    fn fold(&mut self, earlier: Value, operator: Operator, k: Option<&str>, later: Value) -> Value {
        let [of_earlier, of_later, of_result] = operator.signs();
        let signed = |sign: f32, text: &str| format!("{}{text}", if sign < 0.0 { "-" } else { "" });
        let both = |sign: f32| {
            format!("{}, {}", signed(sign * of_earlier, &earlier.distance), signed(sign * of_later, &later.distance))
        };
        let (distances, paints) = (both(1.0), format!("{}, {}", earlier.paint, later.paint));
        let (distance, paint) = match k {
            None => {
                let function = if of_result < 0.0 { "max" } else { "min" };
                (format!("{function}({})", both(of_result)), format!("sdf_nearer_paint({paints}, {distances})"))
            }
            Some(k) => {
                let kind = match operator.blend {
                    Blend::Chamfer(_) => "chamfer",
                    Blend::Fillet(_) => "fillet",
                    _ => "smooth",
                };
                let distance = signed(of_result, &format!("sdf_{kind}_min({distances}, {k})"));
                (distance, format!("sdf_blended_paint({paints}, {distances}, {k})"))
            }
        };
        let distance = self.constant('d', distance);
        let name = distance.replace('d', "s");
        self.paint_line(format_args!("let {name} = {paint};"));
        Value { distance, paint: name }
    }
}

/// Which children of an exposed chain are exposed too. A blend reads both of its fields, and a subtraction the inside of
/// one, so all before the last such must be exact.
pub(super) fn exposures(links: &[(Operator, Node)]) -> impl Iterator<Item = bool> {
    let reads_earlier = |(it, _): &(Operator, Node)| it.blend != Blend::Hard || it.join == Join::SubtractionFrom;
    let first_exposed = links.iter().rposition(reads_earlier).map_or(0, |index| index + 1);
    links.iter().enumerate().map(move |(index, (it, _))| index >= first_exposed && it.join != Join::Subtraction)
}
