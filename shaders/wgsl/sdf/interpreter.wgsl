// What the interpreter's instructions call. `antumbra-sdf`'s `op.rs` describes them, and `assembler.rs` their arguments,
// whose first row is `n`. In `at` are the point and the march's tolerance.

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

fn sdf_placed(n: u32, p: vec3f) -> vec3f {
    return sdf_place(p, sdf_numbers[n], sdf_numbers[n + 1u], sdf_numbers[n + 2u]);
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

fn sdf_boxed(n: u32, at: vec4f, level: f32, flags: u32) -> f32 {
    let gap = sdf_box_gap(at.xyz, sdf_numbers[n].xyz, sdf_numbers[n + 1u].xyz);
    return sdf_stand_in(gap, sdf_numbers[n + 2u], at.w, level, flags);
}

// Takes the nearest copy that is left, and returns what may answer for it and all the others.
fn sdf_row_bound(n: u32, at: vec4f, level: f32, flags: u32, walk: ptr<function, SdfWalk>, window: ptr<function, SdfWindow>) -> f32 {
    let sizes = sdf_numbers[n + 1u];
    if (*walk).turn == 1.0 {
        *window = sdf_row_window(sdf_placed(n + 2u, at.xyz), (*walk).count, sizes.xyz, sizes.w);
    }
    let copy = sdf_next_in_row(window, (*walk).count, sizes.xyz, sizes.w);
    (*walk).copy = copy.index;
    return sdf_stand_in(copy.gap, sdf_numbers[n], at.w, level, flags);
}

fn sdf_ring_bound(n: u32, at: vec4f, level: f32, flags: u32, walk: ptr<function, SdfWalk>, window: ptr<function, SdfWindow>) -> f32 {
    let sector = sdf_numbers[n + 1u];
    if (*walk).turn == 1.0 {
        *window = sdf_ring_window(at.xyz, (*walk).count, sector, sdf_numbers[n + 2u].xy);
    }
    let copy = sdf_next_in_ring(window, (*walk).count, sector);
    (*walk).copy = copy.index;
    return sdf_stand_in(copy.gap, sdf_numbers[n], at.w, level, flags);
}

// The ball that may answer for a pruned chain, or 0 if its cell's list must be run.
fn sdf_cell_ball(n: u32, cell: SdfCell, at: vec4f, flags: u32) -> f32 {
    var ball = cell.ball * cell.side;
    if cell.is_outside {
        let gap = length(max(abs(at.xyz - sdf_numbers[n + 2u].xyz) - sdf_numbers[n + 3u].xyz, vec3f()));
        ball = max(gap - sdf_numbers[n + 4u].y * at.w, 0.0);
    }
    return select(0.0, ball, (flags & SDF_EXPOSED) != 0u && abs(ball) > SDF_MARGIN * at.w);
}

// Its rows are the noise's offset and fineness; then the first layer's height, the layers, the slope and the noise.
fn sdf_relief(n: u32, d: f32, p: vec3f) -> f32 {
    let layers = sdf_numbers[n + 1u];
    var q = p * sdf_numbers[n].w + sdf_numbers[n].xyz;
    var rise = 0.0;
    for (var layer = 0.0; layer < layers.y; layer += 1.0) {
        rise += exp2(-layer) * sdf_noise(u32(layers.w), q);
        q = sdf_next_layer(q);
    }
    return (d - rise * layers.x) / layers.z;
}

fn sdf_shelled_relief(n: u32, d: f32, at: vec4f, flags: u32) -> f32 {
    let layers = sdf_numbers[n + 1u];
    // With a tolerance this large, no shell answers.
    let tolerance = select(SDF_FAR, at.w, (flags & SDF_EXPOSED) != 0u);
    var q = at.xyz * sdf_numbers[n].w + sdf_numbers[n].xyz;
    var rise = 0.0;
    var ball = -SDF_FAR;
    for (var layer = 0.0; layer < layers.y; layer += 1.0) {
        let shell = sdf_shell(d - rise * layers.x, layer, layers.xyz, tolerance);
        ball = max(ball, shell.ball);
        if shell.is_clear {
            return ball;
        }
        rise += exp2(-layer) * sdf_noise(u32(layers.w), q);
        q = sdf_next_layer(q);
    }
    return max(ball, (d - rise * layers.x) / layers.z);
}
