// What the interpreter's instructions call. `antumbra-sdf`'s `op.rs` describes them, and `assembler.rs` their arguments.
// In `at` are the point and the march's tolerance.

// Flags of an instruction, above those of a step.
const SDF_LISTED: u32 = 0x40u;

const SDF_EXPOSED: u32 = 0x80u;

// A cell's list, while it is being run.
struct SdfList {
    cursor: u32,
    end: u32,
    // The instructions of the chain's first step, and of what follows the chain.
    steps: u32,
    resume: u32,
    entry: u32,
}

// An array, while it is being run.
struct SdfWalk {
    turn: f32,
    count: f32,
    copy: f32,
    // What the copy's field is multiplied by.
    factor: f32,
}

// An instruction's first five rows of arguments.
struct SdfRows {
    a: vec4f,
    b: vec4f,
    c: vec4f,
    d: vec4f,
    e: vec4f,
}

// What may answer for a branch whose bound is `gap` away, or 0 if it must be evaluated. `reach` is the bound's padding,
// inverse growth and lead. Where the field must be exact, a branch changes nothing from `level` upward.
fn sdf_stand_in(gap: f32, reach: vec4f, tolerance: f32, level: f32, flags: u32) -> f32 {
    if (flags & SDF_EXPOSED) == 0u {
        return select(0.0, SDF_FAR, gap > sdf_reach(level, reach.x, reach.y));
    }
    let ball = gap - reach.y * tolerance;
    return select(0.0, ball, ball > SDF_MARGIN * tolerance + reach.z);
}

fn sdf_boxed(rows: SdfRows, at: vec4f, level: f32, flags: u32) -> f32 {
    let gap = sdf_box_gap(at.xyz, rows.a.xyz, rows.b.xyz);
    return sdf_stand_in(gap, rows.c, at.w, level, flags);
}

// Takes the nearest copy that is left, and returns what may answer for it and all the others.
fn sdf_row_bound(rows: SdfRows, at: vec4f, level: f32, flags: u32, walk: ptr<function, SdfWalk>, window: ptr<function, SdfWindow>) -> f32 {
    let sizes = rows.b;
    if (*walk).turn == 1.0 {
        *window = sdf_row_window(sdf_place(at.xyz, rows.c, rows.d, rows.e), (*walk).count, sizes.xyz, sizes.w);
    }
    let copy = sdf_next_in_row(window, (*walk).count, sizes.xyz, sizes.w);
    (*walk).copy = copy.index;
    return sdf_stand_in(copy.gap, rows.a, at.w, level, flags);
}

fn sdf_ring_bound(rows: SdfRows, at: vec4f, level: f32, flags: u32, walk: ptr<function, SdfWalk>, window: ptr<function, SdfWindow>) -> f32 {
    let sector = rows.b;
    if (*walk).turn == 1.0 {
        *window = sdf_ring_window(at.xyz, (*walk).count, sector, rows.c.xy);
    }
    let copy = sdf_next_in_ring(window, (*walk).count, sector);
    (*walk).copy = copy.index;
    return sdf_stand_in(copy.gap, rows.a, at.w, level, flags);
}

// The ball that may answer for a pruned chain, or 0 if its cell's list must be run. It bounds the field itself, so it needs
// less of a margin than a box does.
fn sdf_cell_ball(rows: SdfRows, cell: SdfCell, at: vec4f, flags: u32) -> f32 {
    var ball = cell.ball;
    if cell.is_outside {
        let gap = length(max(abs(at.xyz - rows.c.xyz) - rows.d.xyz, vec3f()));
        ball = max(gap - rows.e.y * at.w, 0.0);
    }
    return select(0.0, ball, (flags & SDF_EXPOSED) != 0u && abs(ball) > 4.0 * at.w);
}

// Its rows are the noise's offset and fineness; then the first layer's height, the layers, the slope and the noise.
fn sdf_relief(rows: SdfRows, d: f32, p: vec3f) -> f32 {
    let layers = rows.b;
    var q = p * rows.a.w + rows.a.xyz;
    var rise = 0.0;
    for (var layer = 0.0; layer < layers.y; layer += 1.0) {
        rise += exp2(-layer) * sdf_noise(u32(layers.w), q);
        q = sdf_next_layer(q);
    }
    return (d - rise * layers.x) / layers.z;
}

// The shell's edge is at twice the reach, so that a ray that grazes it does not crawl.
fn sdf_shelled_relief(rows: SdfRows, d: f32, at: vec4f, flags: u32) -> f32 {
    let reach = rows.c.x;
    let is_exposed = (flags & SDF_EXPOSED) != 0u;
    var ball = select(-SDF_FAR, sdf_shell(d, reach, rows.b.z, at.w), is_exposed);
    if ball <= reach + at.w {
        let field = sdf_relief(rows, d, at.xyz);
        ball = max(ball, select(field, sdf_within_shell(field, rows.b.z, rows.c.y, rows.c.y, 0.0, at.w), is_exposed));
    }
    return ball;
}
