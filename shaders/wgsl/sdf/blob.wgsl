// Large trees, which are held as a list of steps, and the grids of shorter lists that pruning makes for them (Barbier
// and others, "Lipschitz Pruning", 2025). `antumbra-sdf`'s `blob.rs` and `cells.rs` describe both.

// The flags of a step, in the `w` of its row, and of an entry of a list, above its step's index.
const SDF_NEGATES_EARLIER: u32 = 0x1u;

const SDF_NEGATES_OPERAND: u32 = 0x2u;

const SDF_NEGATES_RESULT: u32 = 0x4u;

const SDF_CHAMFERS: u32 = 0x8u;

const SDF_STARTS: u32 = 0x10u;

const SDF_FILLETS: u32 = 0x20u;

const SDF_FLAG_BITS: u32 = 6u;

// In place of a list, a cell may have a brick of 4³ finer cells.
const SDF_BRICK: u32 = 0x80000000u;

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
    // The radius of a ball around the point that holds no surface, or 0 if it is too small to be worth a step.
    ball: f32,
    side: f32,
    index: vec3u,
    is_outside: bool,
}

// `corner` is the grid's lowest, and where its words start, in sixteens. `sizes` are a cell's, and how many lie along a side.
fn sdf_cell(p: vec3f, corner: vec4f, sizes: vec4f) -> SdfCell {
    let start = 16u * u32(corner.w);
    let size = sizes.xyz;
    let side = u32(sizes.w);
    let place = (p - corner.xyz) / size;
    if any(place < vec3f()) || any(place >= sizes.www) {
        return SdfCell(start + 2u * side * side * side, 0.0, 1.0, vec3u(), true);
    }
    var index = vec3u(place);
    var fineness = 1.0;
    var at = start + 2u * dot(index, vec3u(1u, side, side * side));
    var list = sdf_cells[at + 1u];
    if list >= SDF_BRICK {
        index = vec3u(4.0 * place);
        fineness = 4.0;
        at = start + list - SDF_BRICK + 2u * dot(index & vec3u(3u), vec3u(1u, 4u, 16u));
        list = sdf_cells[at + 1u];
    }
    let d = bitcast<f32>(sdf_cells[at]);
    let ball = abs(d) - length((place - (vec3f(index) + 0.5) / fineness) * size);
    return SdfCell(start + list, select(0.0, ball, 2.0 * ball * fineness > length(size)), sign(d), index, false);
}
