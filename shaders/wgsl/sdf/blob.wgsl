// Large trees, which are held as a list of steps, and the grids of shorter lists that pruning makes for them (Barbier
// and others, "Lipschitz Pruning", 2025). `antumbra-sdf`'s `blob.rs` and `cells.rs` describe both.

// The flags of a step, in the `w` of its row, and of an entry of a list, below its step's index.
const SDF_NEGATES_EARLIER: u32 = 0x1u;

const SDF_NEGATES_OPERAND: u32 = 0x2u;

const SDF_NEGATES_RESULT: u32 = 0x4u;

const SDF_CHAMFERS: u32 = 0x8u;

const SDF_STARTS: u32 = 0x10u;

const SDF_FILLETS: u32 = 0x20u;

const SDF_FLAG_BITS: u32 = 6u;

// The lowest bits of a cell's word.
const SDF_BALL: u32 = 1u;

const SDF_BRICK: u32 = 2u;

const SDF_TOP_CELLS: u32 = 4096u;

fn sdf_negated_if(d: f32, flags: u32, flag: u32) -> f32 {
    return select(d, -d, (flags & flag) != 0u);
}

// One step: `operand` joined to what came before it.
fn sdf_step_distance(earlier: f32, operand: f32, k: f32, flags: u32) -> f32 {
    let a = sdf_negated_if(select(earlier, SDF_FAR, (flags & SDF_STARTS) != 0u), flags, SDF_NEGATES_EARLIER);
    let b = sdf_negated_if(operand, flags, SDF_NEGATES_OPERAND);
    var least = select(sdf_smooth_min(a, b, k), sdf_chamfer_min(a, b, k), (flags & SDF_CHAMFERS) != 0u);
    if (flags & SDF_FILLETS) != 0u {
        least = sdf_fillet_min(a, b, k);
    }
    return sdf_negated_if(least, flags, SDF_NEGATES_RESULT);
}

fn sdf_step_surface(earlier: SdfSurface, operand: SdfSurface, k: f32, flags: u32) -> SdfSurface {
    let a = sdf_negated_if(select(earlier.distance, SDF_FAR, (flags & SDF_STARTS) != 0u), flags, SDF_NEGATES_EARLIER);
    let b = sdf_negated_if(operand.distance, flags, SDF_NEGATES_OPERAND);
    let d = sdf_step_distance(earlier.distance, operand.distance, k, flags);
    return SdfSurface(d, sdf_blended_paint(earlier.paint, operand.paint, a, b, k));
}

struct SdfCell {
    // Where its list starts in `sdf_cells`: the length, then the entries.
    list: u32,
    // The radius of a ball around the point that holds no surface, with the field's sign. Near the surface it is 0.
    ball: f32,
    index: vec3u,
    is_outside: bool,
}

// `corner` is the grid's lowest, and where its words start, in 64s, so that an f32 holds it. `size` is that of a top cell.
fn sdf_cell(p: vec3f, corner: vec4f, size: vec3f) -> SdfCell {
    let start = 64u * u32(corner.w);
    let place = (p - corner.xyz) / size;
    var list = start + SDF_TOP_CELLS;
    if any(place < vec3f()) || any(place >= vec3f(16.0)) {
        return SdfCell(list, 0.0, vec3u(), true);
    }
    var index = vec3u(place);
    var word = sdf_cells[start + dot(index, vec3u(1u, 16u, 256u))];
    var fineness = 1.0;
    while word % 4u == SDF_BRICK && fineness < 64.0 {
        let brick = start + word / 4u;
        fineness *= 4.0;
        index = vec3u(place * fineness);
        word = sdf_cells[brick + dot(index % 4u, vec3u(1u, 4u, 16u))];
        list = brick + 64u;
    }
    let d = bitcast<f32>(word);
    let ball = sign(d) * (abs(d) - length((place - (vec3f(index) + 0.5) / fineness) * size));
    let is_far = (word & SDF_BALL) != 0u;
    return SdfCell(select(start + word / 4u, list, is_far), select(0.0, ball, is_far), index, false);
}
