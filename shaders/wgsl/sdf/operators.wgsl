// Joins, placements and warps, and the paint that is carried up through them.

const SDF_FAR: f32 = 1e18;

// What a surface is made of, and where in the tree it comes from.
struct SdfPaint {
    material: u32,
    other_material: u32,
    // The other material's share, from 0 to 0.5.
    blend: f32,
    // Shapes are counted in the tree's order. The outermost array is the lowest digit of `copy`.
    shape: u32,
    copy: u32,
}

struct SdfSurface {
    distance: f32,
    paint: SdfPaint,
}

fn sdf_paint(material: f32, shape: f32) -> SdfPaint {
    return SdfPaint(u32(material), u32(material), 0.0, u32(shape), 0u);
}

// How far within `k` of each other two distances are.
fn sdf_overlap(a: f32, b: f32, k: f32) -> f32 {
    return max(k - abs(a - b), 0.0);
}

// The quadratic smooth minimum (Quilez).
fn sdf_smooth_min(a: f32, b: f32, k: f32) -> f32 {
    let overlap = sdf_overlap(a, b, k);
    return min(a, b) - overlap * overlap / max(4.0 * k, 1e-30);
}

// The usual chamfer divides by √2, which gives the same surface but a slope of up to √2.
fn sdf_chamfer_min(a: f32, b: f32, k: f32) -> f32 {
    return min(a, b) - 0.5 * sdf_overlap(a, b, k);
}

// The circular smooth minimum (Quilez). Between faces at a right angle, its surface is an arc of radius `k`.
fn sdf_fillet_min(a: f32, b: f32, k: f32) -> f32 {
    let overlap = sdf_overlap(a, b, k);
    let share = overlap / max(k, 1e-30);
    return min(a, b) - overlap * share / (1.0 + share + sqrt(1.0 + share * (2.0 - share)));
}

fn sdf_clip(d: f32, p: vec3f, centre: vec3f, half_size: vec3f) -> f32 {
    return max(d, sdf_solid_corner(abs(p - centre) - half_size));
}

fn sdf_nearer_paint(first: SdfPaint, second: SdfPaint, a: f32, b: f32) -> SdfPaint {
    if b < a {
        return second;
    }
    return first;
}

// Keeps the two materials that matter most.
fn sdf_blended_paint(first: SdfPaint, second: SdfPaint, a: f32, b: f32, k: f32) -> SdfPaint {
    var near = sdf_nearer_paint(first, second, a, b);
    let far = sdf_nearer_paint(second, first, a, b);
    let closeness = sdf_overlap(a, b, k) / max(k, 1e-30);
    let share = 0.5 * closeness * closeness;
    if far.material == near.material {
        near.other_material = select(near.other_material, far.other_material, far.blend * share > near.blend * (1.0 - share));
        near.blend = mix(near.blend, far.blend, share);
    } else if far.material == near.other_material {
        near.blend = mix(near.blend, 1.0 - far.blend, share);
    } else if share > near.blend {
        near.other_material = far.material;
        near.blend = share;
    }
    if near.blend > 0.5 {
        return SdfPaint(near.other_material, near.material, 1.0 - near.blend, near.shape, near.copy);
    }
    return near;
}

// `p` in a child's space, by the three rows of a matrix.
fn sdf_place(p: vec3f, x: vec4f, y: vec4f, z: vec4f) -> vec3f {
    return vec4f(p, 1.0) * mat3x4f(x, y, z);
}

fn sdf_mirror(p: vec3f, axes: vec3f) -> vec3f {
    return select(p, abs(p), axes > vec3f());
}

fn sdf_elongate(p: vec3f, half_lengths: vec3f) -> vec3f {
    return p - clamp(p, -half_lengths, half_lengths);
}

// Clockwise, which undoes a turn by `angle`.
fn sdf_turn_back(q: vec2f, angle: f32) -> vec2f {
    return cos(angle) * q + sin(angle) * vec2f(q.y, -q.x);
}

// A warp stretches more the farther out it reaches, so it is only applied within the radius that holds its child.
fn sdf_within(q: vec2f, radius: f32) -> vec2f {
    return q * (radius / max(length(q), radius));
}

fn sdf_twist(p: vec3f, rate: f32, radius: f32) -> vec3f {
    let q = sdf_turn_back(sdf_within(p.zx, radius), rate * p.y);
    return vec3f(q.y, p.y, q.x);
}

fn sdf_bend(p: vec3f, rate: f32, radius: f32) -> vec3f {
    let q = sdf_within(p.xy, radius);
    return vec3f(sdf_turn_back(q, rate * q.x), p.z);
}

// A warp's field, from that of the nearest point within its radius.
fn sdf_beyond(d: f32, q: vec2f, radius: f32) -> f32 {
    let excess = length(q) - radius;
    return select(d, length(vec2f(excess, max(d, 0.0))), excess > 0.0);
}
