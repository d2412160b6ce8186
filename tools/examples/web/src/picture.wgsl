// This is appended to the tracer's WGSL and the SDF's.
// The camera looks down at 45°, with parallel rays, on 10 m of the floor's width.

const TO_SUN = normalize(vec3f(-1.0, 1.0, 0.0));
const FORWARD = normalize(vec3f(0.0, -1.0, -1.0));
const FAR = 40.0;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) across: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let corner = vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0;
    return Varyings(vec4f(corner, 0.0, 1.0), corner);
}

// The distance to the SDF, or `t_max`.
fn march(origin: vec3f, direction: vec3f, t_max: f32) -> f32 {
    var travelled = 0.02;
    for (var steps = 0; steps < 96 && travelled < t_max; steps++) {
        let clearance = wreath_clearance(origin + direction * travelled, 1e-3);
        if clearance < 1e-3 {
            return travelled;
        }
        travelled += clearance;
    }
    return t_max;
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let origin = vec3f(5.0 * in.across.x, 0.0, 0.0) + vec3f(0.0, -FORWARD.z, FORWARD.y) * 3.75 * in.across.y - 12.0 * FORWARD;
    let hit = closest_hit(Ray(origin, FORWARD, FAR));
    let nearest = march(origin, FORWARD, hit.distance);
    let position = origin + FORWARD * nearest;
    var normal = vec3f(vec3u(hit.triangle / 4u) == vec3u(0u, 1u, 2u)) * (f32(hit.triangle / 2u % 2u) * 2.0 - 1.0);
    let tile = hit.slot - MOVERS;
    var color = select(vec3f(0.7 + 0.1 * f32((tile + tile / TILES) % 2u)), vec3f(0.1, 0.3, 0.9), hit.slot < MOVERS);
    if nearest < hit.distance {
        normal = wreath_normal(position, 1e-3);
        color = vec3f(0.9, 0.4, 0.05);
    }
    let start = position + 5e-3 * normal;
    let is_lit = !occluded(Ray(start, TO_SUN, FAR)) && march(start, TO_SUN, FAR) == FAR;
    return vec4f(pow(color * (0.15 + f32(is_lit) * max(dot(normal, TO_SUN), 0.0)), vec3f(1.0 / 2.2)), 1.0);
}
