// The shapes and their profiles. Each has a twin on the CPU in `antumbra-sdf`, and most follow Inigo Quilez's formulas.
//
// In every file of this folder, blank lines part the items, and an item comes after those that it uses: a program
// takes only the ones that it needs.

const SDF_PI: f32 = 3.14159265;

// The distance to a right-angled corner, from the distances to its two faces.
fn sdf_corner(q: vec2f) -> f32 {
    return length(max(q, vec2f())) + min(max(q.x, q.y), 0.0);
}

fn sdf_solid_corner(q: vec3f) -> f32 {
    return length(max(q, vec3f())) + min(max(q.x, max(q.y, q.z)), 0.0);
}

fn sdf_segment(q: vec2f, a: vec2f, b: vec2f) -> f32 {
    let along = b - a;
    return length(q - a - along * saturate(dot(q - a, along) / max(dot(along, along), 1e-30)));
}

// The angle from +y toward +x. `atan2` is undefined at the origin.
fn sdf_bearing(q: vec2f) -> f32 {
    return atan2(q.x, select(q.y, 1e-18, abs(q.y) < 1e-18));
}

// Its axis is q.x = 0.
fn sdf_trapezoid(q: vec2f, bottom: f32, top: f32, half_height: f32) -> f32 {
    let cap = vec2f(max(q.x - select(top, bottom, q.y < 0.0), 0.0), abs(q.y) - half_height);
    let side = sdf_segment(q, vec2f(bottom, -half_height), vec2f(top, half_height));
    let is_inside = cap.y < 0.0 && (q.x - bottom) * 2.0 * half_height < (top - bottom) * (q.y + half_height);
    return select(1.0, -1.0, is_inside) * min(length(cap), side);
}

fn sdf_circle(q: vec2f, radius: f32) -> f32 {
    return length(q) - radius;
}

fn sdf_rectangle(q: vec2f, half_size: vec2f, rounding: f32) -> f32 {
    return sdf_corner(abs(q) - half_size + rounding) - rounding;
}

// `wedge` is the angle from a tip, one of which is on +y, to a notch.
fn sdf_star(q: vec2f, radius: f32, inner_radius: f32, wedge: f32) -> f32 {
    let angle = abs(fract(sdf_bearing(q) / (2.0 * wedge) + 0.5) - 0.5) * 2.0 * wedge;
    let folded = length(q) * vec2f(cos(angle), sin(angle));
    let notch = inner_radius * vec2f(cos(wedge), sin(wedge));
    let is_inside = (folded.x - radius) * notch.y < folded.y * (notch.x - radius);
    return select(1.0, -1.0, is_inside) * sdf_segment(folded, vec2f(radius, 0.0), notch);
}

// Each row of the table is an edge's two ends.
fn sdf_polygon(q: vec2f, table: u32, edges: u32) -> f32 {
    var nearest = 1e18;
    var side = 1.0;
    for (var index = 0u; index < edges; index++) {
        let edge = sdf_numbers[table + index];
        let along = edge.zw - edge.xy;
        nearest = min(nearest, sdf_segment(q, edge.xy, edge.zw));
        let is_ahead = ((q.x - edge.x) * along.y < (q.y - edge.y) * along.x) == (along.y > 0.0);
        side = select(side, -side, is_ahead && (edge.y > q.y) != (edge.w > q.y));
    }
    return side * nearest;
}

fn sdf_extrude(profile: f32, along: f32, half_depth: f32, rounding: f32) -> f32 {
    return sdf_corner(vec2f(profile, abs(along) - half_depth) + rounding) - rounding;
}

fn sdf_revolve(p: vec3f, radius: f32) -> vec2f {
    return vec2f(length(p.xz) - radius, p.y);
}

fn sdf_sphere(p: vec3f, radius: f32) -> f32 {
    return length(p) - radius;
}

fn sdf_plane(p: vec3f) -> f32 {
    return p.y;
}

fn sdf_box(p: vec3f, half_size: vec3f, rounding: f32) -> f32 {
    return sdf_solid_corner(abs(p) - half_size + rounding) - rounding;
}

fn sdf_box_frame(p: vec3f, half_size: vec3f, half_bar: f32) -> f32 {
    let whole = abs(p) - half_size;
    let bar = abs(whole + half_bar) - half_bar;
    let along_x = sdf_solid_corner(vec3f(whole.x, bar.yz));
    let along_y = sdf_solid_corner(vec3f(bar.x, whole.y, bar.z));
    return min(min(along_x, along_y), sdf_solid_corner(vec3f(bar.xy, whole.z)));
}

fn sdf_bevelled_box(p: vec3f, half_size: vec3f, uprights: vec4f, top_and_bottom: vec2f) -> f32 {
    let pair = select(uprights.zw, uprights.xy, p.x > 0.0);
    let outline = sdf_rectangle(p.xz, half_size.xz, select(pair.y, pair.x, p.z > 0.0));
    return sdf_extrude(outline, p.y, half_size.y, select(top_and_bottom.y, top_and_bottom.x, p.y > 0.0));
}

fn sdf_cylinder(p: vec3f, radius: f32, half_height: f32, rounding: f32) -> f32 {
    return sdf_extrude(length(p.xz) - radius, p.y, half_height, rounding);
}

fn sdf_capsule(p: vec3f, radius: f32, half_length: f32) -> f32 {
    return length(vec3f(p.x, max(abs(p.y) - half_length, 0.0), p.z)) - radius;
}

fn sdf_cone(p: vec3f, radius: f32, top_radius: f32, half_height: f32) -> f32 {
    return sdf_trapezoid(vec2f(length(p.xz), p.y), radius, top_radius, half_height);
}

// The nearest of the balls that it sweeps out. `lean` is the tangent of its side's angle to the axis.
fn sdf_round_cone(p: vec3f, radius: f32, top_radius: f32, span: f32, lean: f32) -> f32 {
    let q = vec2f(length(p.xz), p.y + 0.5 * span);
    let share = saturate((q.y + q.x * lean * sign(top_radius - radius)) / span);
    return length(q - vec2f(0.0, share * span)) - mix(radius, top_radius, share);
}

fn sdf_pyramid(p: vec3f, half_side: f32, half_top_side: f32, half_height: f32) -> f32 {
    return sdf_trapezoid(vec2f(max(abs(p.x), abs(p.z)), p.y), half_side, half_top_side, half_height);
}

fn sdf_prism(p: vec3f, radius: f32, apothem: f32, wedge: f32, half_height: f32) -> f32 {
    return sdf_extrude(sdf_star(p.xz, radius, apothem, wedge), p.y, half_height, 0.0);
}

fn sdf_octahedron(p: vec3f, radius: f32) -> f32 {
    return (dot(abs(p), vec3f(1.0)) - radius) / sqrt(3.0);
}

fn sdf_torus(p: vec3f, radius: f32, tube: f32) -> f32 {
    return length(sdf_revolve(p, radius)) - tube;
}

fn sdf_arc(p: vec3f, radius: f32, tube: f32, half_angle: f32) -> f32 {
    let q = vec2f(abs(p.x), p.z);
    let end = vec2f(sin(half_angle), cos(half_angle));
    let across = select(length(q) - radius, distance(q, end * radius), q.x * end.y > q.y * end.x);
    return length(vec2f(across, p.y)) - tube;
}

// A stretched ball. The usual closer estimate divides by zero at the centre, and is steeper than 1 around it.
fn sdf_ellipsoid(p: vec3f, inverse_radii: vec3f, least_radius: f32) -> f32 {
    return (length(p * inverse_radii) - 1.0) * least_radius;
}

// Each face is part of a ball whose centre lies `sunk` behind the lens's own.
fn sdf_lens(p: vec3f, radius: f32, half_thickness: f32, sunk: f32) -> f32 {
    let q = vec2f(length(p.xz), abs(p.y));
    let face = length(q + vec2f(0.0, sunk)) - sunk - half_thickness;
    return select(face, distance(q, vec2f(radius, 0.0)), (q.x - radius) * sunk > q.y * radius);
}

fn sdf_dome(p: vec3f, radius: f32) -> f32 {
    let below = length(vec2f(max(length(p.xz) - radius, 0.0), p.y));
    return select(below, max(length(p) - radius, -p.y), p.y > 0.0);
}

// Both waves are steepest, at √3, where all three of their terms are.
fn sdf_gyroid(p: vec3f, frequency: f32, half_thickness: f32) -> f32 {
    let q = p * frequency;
    return abs(dot(sin(q), cos(q.yzx))) / (frequency * sqrt(3.0)) - half_thickness;
}

fn sdf_schwarz(p: vec3f, frequency: f32, half_thickness: f32) -> f32 {
    return abs(dot(cos(p * frequency), vec3f(1.0))) / (frequency * sqrt(3.0)) - half_thickness;
}

fn sdf_menger(p: vec3f, half_size: f32, levels: f32) -> f32 {
    var d = sdf_solid_corner(abs(p) - half_size);
    var cube = 2.0 * half_size;
    for (var level = 0.0; level < levels; level += 1.0) {
        let from_axes = abs(fract(p / cube + 0.5) - 0.5) * cube;
        let tunnels = max(from_axes, from_axes.yzx);
        cube /= 3.0;
        d = max(d, 0.5 * cube - min(tunnels.x, min(tunnels.y, tunnels.z)));
    }
    return d;
}
