// Culling boxes, windows over arrays, and shells around reliefs.

// A bound stands in for the field only where it is this many tolerances, so that it is never taken for a surface.
const SDF_MARGIN: f32 = 10.0;

// What the views `sdf-boxes` and `sdf-cells` show.
struct SdfProbe {
    // A bit for each box that was opened.
    boxes: u32,
    // The last cell of a pruned tree that was looked up, and the length of its list.
    cell: vec3u,
    steps: u32,
}

var<private> sdf_probe: SdfProbe;

fn sdf_probe_box(box: u32) {
    sdf_probe.boxes |= 1u << ((box * 0x9e3779b9u) >> 27u);
}

fn sdf_box_gap(p: vec3f, centre: vec3f, half_size: vec3f) -> f32 {
    return length(max(abs(p - centre) - half_size, vec3f()));
}

// How far from its box a field can be as low as `level`.
fn sdf_reach(level: f32, padding: f32, inverse_growth: f32) -> f32 {
    return max((level + padding) * inverse_growth, 0.0);
}

// The distance to all that a relief can reach, less the band around it in which a march may stop.
fn sdf_shell(d: f32, reach: f32, slope: f32, tolerance: f32) -> f32 {
    return d - reach - slope * tolerance;
}

// Within the shell: a ball that is larger than the field, except at a hit. The field is a height over `slope`. That height falls
// no faster than `steepest`; nor faster than `local`, to which `curvature` adds with each metre from the point.
fn sdf_within_shell(field: f32, slope: f32, steepest: f32, local: f32, curvature: f32, tolerance: f32) -> f32 {
    let height = max(field - tolerance, 0.0) * slope;
    let step = max(height / steepest, 2.0 * height / (local + sqrt(local * local + 2.0 * curvature * height)));
    return min(field, tolerance) + step;
}

fn sdf_in_row(p: vec3f, copy: f32, count: f32, stride: vec3f) -> vec3f {
    return p - stride * (copy - 0.5 * (count - 1.0));
}

fn sdf_in_ring(p: vec3f, copy: f32, count: f32, radius: f32) -> vec3f {
    let q = sdf_turn_back(p.zx, 2.0 * SDF_PI * copy / count);
    return vec3f(q.y, p.y, q.x - radius);
}

fn sdf_copy_paint(paint: SdfPaint, copy: f32, count: f32) -> SdfPaint {
    return SdfPaint(paint.material, paint.other_material, paint.blend, paint.shape, paint.copy * u32(count) + u32(copy));
}

// A walk over an array, from the nearest copy outward, so that each copy's bound stands for all that are left.
struct SdfWindow {
    // The point's place along the array, in copies.
    place: f32,
    // The next copy on each side.
    low: f32,
    high: f32,
    // A row: the point's distance from its side. A ring: from its axis, and from the slab that holds it.
    across: vec2f,
}

// The nearest copy that is left, and the distance to its bound.
struct SdfCopy {
    index: f32,
    gap: f32,
}

fn sdf_take(window: ptr<function, SdfWindow>, is_high: bool) -> f32 {
    let copy = select((*window).low, (*window).high, is_high);
    (*window).low -= f32(!is_high);
    (*window).high += f32(is_high);
    return copy;
}

// `q` is measured from the first copy's box, with x along the row.
fn sdf_row_window(q: vec3f, count: f32, half_size: vec3f, spacing: f32) -> SdfWindow {
    let low = clamp(floor(q.x / spacing), -1.0, count - 1.0);
    return SdfWindow(q.x / spacing, low, low + 1.0, max(abs(q.yz) - half_size.yz, vec2f()));
}

fn sdf_next_in_row(window: ptr<function, SdfWindow>, count: f32, half_size: vec3f, spacing: f32) -> SdfCopy {
    let it = *window;
    let copy = sdf_take(window, it.high < count && (it.low < 0.0 || it.high - it.place < it.place - it.low));
    return SdfCopy(copy, length(vec3f(max(abs(it.place - copy) * spacing - half_size.x, 0.0), it.across)));
}

// A copy is bounded by a sector of an annulus: its middle's angle, half its width, and its two radii.
fn sdf_ring_window(p: vec3f, count: f32, sector: vec4f, heights: vec2f) -> SdfWindow {
    let place = (sdf_bearing(p.xz) - sector.x) * count / (2.0 * SDF_PI);
    return SdfWindow(place, floor(place), floor(place) + 1.0, vec2f(length(p.xz), p.y - clamp(p.y, heights.x, heights.y)));
}

fn sdf_next_in_ring(window: ptr<function, SdfWindow>, count: f32, sector: vec4f) -> SdfCopy {
    let it = *window;
    let copy = sdf_take(window, it.high - it.place < it.place - it.low);
    let angle = max(abs(it.place - copy) * 2.0 * SDF_PI / count - sector.y, 0.0);
    let outward = it.across.x * cos(angle);
    let gap = vec3f(outward - clamp(outward, sector.z, sector.w), it.across.x * sin(angle), it.across.y);
    // Within the sector's angles, the gap must be exactly 0, which `sin` does not promise.
    let level = vec3f(it.across.x - clamp(it.across.x, sector.z, sector.w), 0.0, it.across.y);
    return SdfCopy(copy - count * floor((copy + 0.5) / count), length(select(gap, level, angle == 0.0)));
}
