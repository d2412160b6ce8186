//! Arrays, and the windows over them.

use glam::{Vec2, Vec4};

use super::body::{At, Value};
use super::{Body, Number};
use crate::Node;
use crate::bounds::Extent;
use crate::layout::{Layout, ring_bound, row_bound};
use crate::placement::{Placement, rows_of};

/// The WGSL for a copy's bound.
struct Bound {
    gap: String,
    padding: String,
    inverse_growth: String,
    lead: String,
}

impl Body<'_> {
    pub(super) fn array(&mut self, layout: &Layout, child: &Node, at: &At) -> Value {
        let extent = child.facts.extent.filter(|_| self.module.techniques.windows);
        let count = self.numbers.add(layout.count() as f32);
        let nearest = self.variables("SDF_FAR");
        let walk =
            extent.and_then(|extent| self.window(layout, bounding(extent, at.tolerance.is_some()), &count, &at.point));
        // An f32 counts exactly up to 2²⁴, which is the most copies that an array may have.
        let turn = self.name('i');
        self.block(format_args!("for (var {turn} = 0.0; {turn} < {count}; {turn} += 1.0)"), |body| {
            let copy = walk.map_or(turn.clone(), |(next, mut bound)| {
                let copy = body.constant('c', next);
                bound.gap = format!("{copy}.gap");
                body.skip(&bound, at, &nearest.distance, "break");
                format!("{copy}.index")
            });
            let p = &at.point;
            let (point, factor) = match layout {
                Layout::Row { step, .. } => {
                    (format!("sdf_in_row({p}, {copy}, {count}, {})", body.numbers.add(*step)), None)
                }
                Layout::Ring { radius, .. } => {
                    (format!("sdf_in_ring({p}, {copy}, {count}, {})", body.numbers.add(*radius)), None)
                }
                Layout::List(placements) => body.listed(placements, extent, &copy, at, &nearest.distance),
            };
            if extent.is_some() {
                body.probe_box(&format!(" + u32({copy})"));
            }
            let point = body.constant('p', point);
            let Value { distance, paint } = body.node(child, &at.inside(point, factor.as_deref()));
            let d = factor.map_or(distance.clone(), |factor| body.constant('d', format_args!("{distance} * {factor}")));
            let Value { distance: least, paint: its_paint } = &nearest;
            let paint = format!("sdf_copy_paint({paint}, {copy}, {count})");
            body.paint_line(format_args!("{its_paint} = sdf_nearer_paint({its_paint}, {paint}, {least}, {d});"));
            body.line(format_args!("{least} = min({least}, {d});"));
        });
        nearest
    }

    /// Starts a walk over a row or a ring. Returns the WGSL that takes its next copy, and that copy's bound but for its gap.
    fn window(&mut self, layout: &Layout, extent: Extent, count: &str, p: &str) -> Option<(String, Bound)> {
        let (kind, start, sizes) = match *layout {
            Layout::Row { count: copies, step } => {
                let bound = row_bound(copies, step, extent);
                let rows = self.numbers.list(rows_of(bound.to_box));
                let sizes = self.numbers.list([Number::from(bound.half_size), bound.spacing.into()]);
                ("row", format!("sdf_place({p}, {rows}), {count}, {sizes}"), sizes)
            }
            Layout::Ring { radius, .. } => {
                let sector = self.numbers.add(ring_bound(radius, extent));
                let heights = self.numbers.add(Vec2::new(extent.min.y, extent.max.y));
                ("ring", format!("{p}, {count}, {sector}, {heights}"), sector)
            }
            Layout::List(_) => return None,
        };
        let window = self.name('w');
        self.line(format_args!("var {window} = sdf_{kind}_window({start});"));
        let [padding, inverse_growth, lead] =
            [extent.padding, extent.growth.recip(), extent.lead()].map(|it| self.numbers.add(it));
        let next = format!("sdf_next_in_{kind}(&{window}, {count}, {sizes})");
        Some((next, Bound { gap: String::new(), padding, inverse_growth, lead }))
    }

    /// Skips a listed copy that is far, and returns the WGSL for the point in one that is not, and for its factor.
    fn listed(
        &mut self,
        placements: &[Placement],
        extent: Option<Extent>,
        copy: &str,
        at: &At,
        nearest: &str,
    ) -> (String, Option<String>) {
        let record = |placement: &Placement| {
            let bound = extent.map(|child| bounding(placement.extent(child), at.tolerance.is_some()));
            let lead = bound.map_or(0.0, |it| it.lead());
            let bound = bound.map(|it| [it.centre().extend(it.padding), it.half_size().extend(it.growth.recip())]);
            rows_of(placement.to_child)
                .into_iter()
                .chain([Vec4::new(placement.factor, lead, 0.0, 0.0)])
                .chain(bound.into_iter().flatten())
        };
        let rows: Vec<_> = placements.iter().flat_map(record).collect();
        let stride = rows.len() / placements.len().max(1);
        let table = self.numbers.add(Number::Table(rows));
        let first = self.constant('r', format_args!("{table} + {stride}u * u32({copy})"));
        let [x, y, z, factor, centre, half_size] =
            [0, 1, 2, 3, 4, 5].map(|row| format!("sdf_numbers[{first} + {row}u]"));
        if extent.is_some() {
            let gap = format!("sdf_box_gap({}, {centre}.xyz, {half_size}.xyz)", at.point);
            let [padding, inverse_growth] = [centre, half_size].map(|row| format!("{row}.w"));
            let bound = Bound { gap, padding, inverse_growth, lead: format!("{factor}.y") };
            self.skip(&bound, at, nearest, "continue");
        }
        (format!("sdf_place({}, {x}, {y}, {z})", at.point), Some(format!("{factor}.x")))
    }

    /// Leaves out a copy that is past the margin or, where the field must be exact, that cannot be the nearest.
    fn skip(&mut self, Bound { gap, padding, inverse_growth, lead }: &Bound, at: &At, nearest: &str, jump: &str) {
        let Some(tolerance) = &at.tolerance else {
            let test = format!("if {gap} > sdf_reach({nearest}, {padding}, {inverse_growth})");
            return self.block(test, |body| body.line(format_args!("{jump};")));
        };
        let d = self.constant('d', format_args!("{gap} - {inverse_growth} * {tolerance}"));
        self.block(format_args!("if {d} > SDF_MARGIN * {tolerance} + {lead}"), |body| {
            body.line(format_args!("{nearest} = min({nearest}, {d});"));
            body.line(format_args!("{jump};"));
        });
    }
}

/// An exposed copy is bounded by the box around its solid, and any other by a bound on its field.
pub(super) fn bounding(extent: Extent, is_exposed: bool) -> Extent {
    if is_exposed { extent.solid() } else { extent }
}
