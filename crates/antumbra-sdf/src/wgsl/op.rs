//! The interpreter's instructions.
//!
//! Each is a row of numbers: its op, where its arguments start, a blend's size or the target of a jump, and flags. They work on
//! `running`, the field so far, and `at`, the point with the march's tolerance. A shape whose flags say `SDF_STARTS` puts the
//! running value aside, and a `Join` takes it back.

/// The flags above those of a list's entry. This one takes its own from the entry, and is followed by the list's next.
pub(super) const LISTED: u32 = 0x40;
/// It may answer with any ball that holds no surface.
pub(super) const EXPOSED: u32 = 0x80;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Op {
    Join,
    /// Runs an operand of a pruned chain that is more than a shape.
    Call,
    /// Starts on the list of the point's cell. The chain's steps follow it.
    Cell,
    Box,
    Place,
    Mirror,
    Elongate,
    Twist,
    Bend,
    /// Ends a `Place`, a `Mirror` or an `Elongate`.
    Unplace,
    Unwarp,
    Round,
    Onion,
    Clip,
    Relief,
    ShelledRelief,
    /// An array is this, a `Turn`, perhaps a bound, the copy's place, its child, a `Fold`, and a `Leave`.
    Array,
    Turn,
    RowWindow,
    RingWindow,
    ListBox,
    InRow,
    InRing,
    InList,
    Fold,
    Leave,
}

impl Op {
    /// From this number upward, an instruction is a placed shape that is joined to the running value.
    pub(super) const FIRST_SHAPE: u32 = 32;

    #[rustfmt::skip]
    pub(super) const ALL: [Self; 26] = {
        use Op::*;
        [
            Join, Call, Cell, Box, Place, Mirror, Elongate, Twist, Bend, Unplace, Unwarp, Round, Onion, Clip, Relief,
            ShelledRelief, Array, Turn, RowWindow, RingWindow, ListBox, InRow, InRing, InList, Fold, Leave,
        ]
    };

    /// Its statements, where `rows` are its arguments, and `placed` is the point under the first three. A word in capitals stands for what only some programs need,
    /// and `interpreter.rs` writes that out.
    pub(super) fn wgsl(self) -> &'static [&'static str] {
        match self {
            Self::Join => &["operand = running;", "if (flags & SDF_STARTS) == 0u {", "TAKE_BACK", "}"],
            Self::Call => &["next = u32(rows.a.x);"],
            Self::Cell => &[
                "let cell = sdf_cell(at.xyz, rows.a, rows.b.xyz);",
                "let ball = sdf_cell_ball(rows, cell, at, u32(row.w));",
                "PROBE_CELL",
                "NEST_LIST",
                "list = SdfList(cell.list + 1u, cell.list + 1u, next, u32(row.z), 0u);",
                "if ball == 0.0 {",
                "list.end += sdf_cells[cell.list];",
                "} else {",
                "PUT_ASIDE",
                "runningFIELD = ball;",
                "}",
            ],
            Self::Box => &[
                "let level = row.z + sdf_negated_if(runningFIELD, flags, SDF_NEGATES_EARLIER);",
                "let bound = sdf_boxed(rows, at, level, flags);",
                "if bound > 0.0 {",
                "PUT_ASIDE",
                "runningFIELD = bound;",
                "next = u32(rows.a.w);",
                "} else {",
                "PROBE_BOX",
                "}",
            ],
            Self::Place => &["ENTER", "at = vec4f(placed, at.w / rows.d.x);"],
            Self::Mirror => &["ENTER", "at = vec4f(sdf_mirror(at.xyz, rows.a.xyz), at.w);"],
            Self::Elongate => &["ENTER", "at = vec4f(sdf_elongate(at.xyz, rows.a.xyz), at.w);"],
            Self::Twist => {
                &["ENTER", "let warp = rows.a;", "at = vec4f(sdf_twist(at.xyz, warp.x, warp.y), at.w / warp.z);"]
            }
            Self::Bend => {
                &["ENTER", "let warp = rows.a;", "at = vec4f(sdf_bend(at.xyz, warp.x, warp.y), at.w / warp.z);"]
            }
            Self::Unplace => &["RETURN", "runningFIELD *= row.z;"],
            Self::Unwarp => &[
                "RETURN",
                "let warp = rows.a;",
                "runningFIELD = sdf_beyond(runningFIELD * warp.z, select(at.zx, at.xy, warp.w > 0.0), warp.y);",
            ],
            Self::Round => &["runningFIELD -= row.z;"],
            Self::Onion => &["runningFIELD = abs(runningFIELD) - row.z;"],
            Self::Clip => &["runningFIELD = sdf_clip(runningFIELD, at.xyz, rows.a.xyz, rows.b.xyz);"],
            Self::Relief => &["runningFIELD = sdf_relief(rows, runningFIELD, at.xyz);"],
            Self::ShelledRelief => &["runningFIELD = sdf_shelled_relief(rows, runningFIELD, at, flags);"],
            Self::Array => &[
                "PUT_ASIDE",
                "ENTER",
                "NEST_ARRAY",
                "runningFIELD = SDF_FAR;",
                "walk = SdfWalk(0.0, row.z, 0.0, 1.0);",
            ],
            Self::Turn => &[
                "at = sdf_points[entered - 1u];",
                "next = select(u32(row.z), next, walk.turn < walk.count);",
                "walk.copy = walk.turn;",
                "walk.turn += 1.0;",
            ],
            Self::RowWindow => &["let bound = sdf_row_bound(rows, at, runningFIELD, flags, &walk, &window);", "SKIP"],
            Self::RingWindow => &["let bound = sdf_ring_bound(rows, at, runningFIELD, flags, &walk, &window);", "SKIP"],
            Self::ListBox => &["let bound = sdf_boxed(rows, at, runningFIELD, flags);", "SKIP"],
            Self::InRow => &["at = vec4f(sdf_in_row(at.xyz, walk.copy, walk.count, rows.a.xyz), at.w);"],
            Self::InRing => &["at = vec4f(sdf_in_ring(at.xyz, walk.copy, walk.count, row.z), at.w);"],
            Self::InList => &["walk.factor = rows.d.x;", "at = vec4f(placed, at.w / walk.factor);"],
            Self::Fold => {
                &["operand = running;", "operandFIELD *= walk.factor;", "PAINT_COPY", "TAKE_BACK", "next = u32(row.z);"]
            }
            Self::Leave => &["RETURN", "UNNEST_ARRAY"],
        }
    }
}
