// The shapes and operators that compiled SDF trees call. The formulas are Inigo Quilez's, and each has a twin on the
// CPU in `antumbra-sdf`. A shape takes its sizes in one vector.

const SDF_FAR: f32 = 1e30;

// A distance, and the two materials that matter most there.
struct SdfSurface {
    distance: f32,
    material: u32,
    other_material: u32,
    // The other material's share, from 0 to 0.5.
    blend: f32,
}

// x: radius.
fn sdf_sphere(p: vec3f, size: vec4f) -> f32 {
    return length(p) - size.x;
}

fn sdf_plane(p: vec3f, size: vec4f) -> f32 {
    return p.y;
}

// xyz: half size; w: the edges' radius.
fn sdf_box(p: vec3f, size: vec4f) -> f32 {
    let q = abs(p) - size.xyz + size.w;
    return length(max(q, vec3f(0.0))) + min(max(q.x, max(q.y, q.z)), 0.0) - size.w;
}

// x: radius; y: half height; z: the rims' radius.
fn sdf_cylinder(p: vec3f, size: vec4f) -> f32 {
    let q = vec2f(length(p.xz), abs(p.y)) - size.xy + size.z;
    return length(max(q, vec2f(0.0))) + min(max(q.x, q.y), 0.0) - size.z;
}

// x: radius; y: half length.
fn sdf_capsule(p: vec3f, size: vec4f) -> f32 {
    return length(vec3f(p.x, max(abs(p.y) - size.y, 0.0), p.z)) - size.x;
}

// x: the ring's radius; y: the tube's.
fn sdf_torus(p: vec3f, size: vec4f) -> f32 {
    return length(vec2f(length(p.xz) - size.x, p.y)) - size.y;
}

// x: frequency; y: one over the wave's steepest slope; z: half thickness.
fn sdf_gyroid(p: vec3f, size: vec4f) -> f32 {
    let q = p * size.x;
    return abs(dot(sin(q), cos(q.yzx))) * size.y - size.z;
}

// `p` in a child's space. `place` is its position and scale, and `turn` the quaternion that undoes its rotation.
fn sdf_local(p: vec3f, place: vec4f, turn: vec4f) -> vec3f {
    let v = (p - place.xyz) / place.w;
    return v + 2.0 * cross(turn.xyz, cross(turn.xyz, v) + turn.w * v);
}

fn sdf_scaled(d: f32, scale: f32) -> f32 {
    return d * scale;
}

fn sdf_onion(d: f32, half_thickness: f32) -> f32 {
    return abs(d) - half_thickness;
}

// 1 where two distances are equal, falling to 0 where they are `k` apart.
fn sdf_closeness(a: f32, b: f32, k: f32) -> f32 {
    return max(k - abs(a - b), 0.0) / max(k, 1e-30);
}

// The quadratic smooth minimum.
fn sdf_union(a: f32, b: f32, k: f32) -> f32 {
    let closeness = sdf_closeness(a, b, k);
    return min(a, b) - closeness * closeness * k * 0.25;
}

fn sdf_subtraction(a: f32, b: f32, k: f32) -> f32 {
    return -sdf_union(-a, b, k);
}

fn sdf_intersection(a: f32, b: f32, k: f32) -> f32 {
    return -sdf_union(-a, -b, k);
}

fn sdf_painted(d: f32, material: f32) -> SdfSurface {
    return SdfSurface(d, u32(material), u32(material), 0.0);
}

fn sdf_scaled_surface(s: SdfSurface, scale: f32) -> SdfSurface {
    return SdfSurface(s.distance * scale, s.material, s.other_material, s.blend);
}

fn sdf_onion_surface(s: SdfSurface, half_thickness: f32) -> SdfSurface {
    return SdfSurface(sdf_onion(s.distance, half_thickness), s.material, s.other_material, s.blend);
}

fn sdf_union_surface(a: SdfSurface, b: SdfSurface, k: f32) -> SdfSurface {
    var near = a;
    var far = b;
    if b.distance < a.distance {
        near = b;
        far = a;
    }
    let closeness = sdf_closeness(a.distance, b.distance, k);
    let share = 0.5 * closeness * closeness;
    if far.material == near.material {
        if far.blend * share > near.blend * (1.0 - share) {
            near.other_material = far.other_material;
        }
        near.blend = mix(near.blend, far.blend, share);
    } else if far.material == near.other_material {
        near.blend = mix(near.blend, 1.0 - far.blend, share);
    } else if share > near.blend {
        near.other_material = far.material;
        near.blend = share;
    }
    if near.blend > 0.5 {
        near = SdfSurface(0.0, near.other_material, near.material, 1.0 - near.blend);
    }
    near.distance = sdf_union(a.distance, b.distance, k);
    return near;
}

// A cut shows the material of what made it.
fn sdf_subtraction_surface(a: SdfSurface, b: SdfSurface, k: f32) -> SdfSurface {
    return sdf_scaled_surface(sdf_union_surface(sdf_scaled_surface(a, -1.0), b, k), -1.0);
}

fn sdf_intersection_surface(a: SdfSurface, b: SdfSurface, k: f32) -> SdfSurface {
    return sdf_subtraction_surface(a, sdf_scaled_surface(b, -1.0), k);
}
