// The lights, and each tile's list of those that can reach it.
#import antumbra::constants::{DIRECTIONAL_LIGHT, RECTANGLE_LIGHT, TILE}
#import antumbra::frame::{FAR, frame}

struct Light {
    // A light's position, or the unit direction toward a directional one.
    vector: vec3f,
    kind: u32,
    intensity: vec3f,
    // 0 for a light that reaches everywhere.
    inverse_range: f32,
    // The root of a spot's share is `dot(spot.xyz, direction to the light) + spot.w`. Other lights have (0, 0, 0, 1).
    spot: vec4f,
    // The first and the last tile that its range may touch, as `y << 16 | x`.
    tiles: vec2u,
    // Of its disc: where it is, or a metre away if it is directional.
    radius: f32,
    // Part of a rectangle's `half_edges`, or a sun's cumulative share in `light_sampling.wgsl`.
    spare: f32,
}

// A rectangle has no cone and no radius, and keeps its two half edges in their place.
fn half_edges(light: Light) -> mat2x3f {
    return mat2x3f(light.spot.xyz, vec3f(light.spot.w, light.radius, light.spare));
}

@group(0) @binding(6) var<storage> lights: array<Light>;

fn tile_counts() -> vec2u {
    return (frame.size + TILE - 1u) / TILE;
}

fn may_touch(light: Light, tile: vec2u) -> bool {
    let bounds = vec4u(light.tiles & vec2u(0xffffu), light.tiles >> vec2u(16u));
    return all(tile >= bounds.xz) && all(tile <= bounds.yw);
}

// Where a tile's list starts: its length, then its lights in order.
fn list_start(tile: vec2u) -> u32 {
    return (tile.y * tile_counts().x + tile.x) * (frame.longest_list + 1u);
}

#ifdef TILED_LIGHTS
@group(0) @binding(7) var<storage> light_lists: array<u32>;
#endif

fn list_length(pixel: vec2u) -> u32 {
#ifdef TILED_LIGHTS
    return light_lists[list_start(pixel / TILE)];
#else
    return frame.light_count;
#endif
}

fn listed_light(pixel: vec2u, entry: u32) -> Light {
#ifdef TILED_LIGHTS
    return lights[light_lists[list_start(pixel / TILE) + 1u + entry]];
#else
    return lights[entry];
#endif
}

// A light as it arrives at a point.
struct Incidence {
    direction: vec3f,
    distance: f32,
    // The share of the light's intensity that arrives.
    falloff: f32,
}

// The window that KHR_lights_punctual recommends: 1 − (distance / range)⁴.
fn range_window(light: Light, distance: f32) -> f32 {
    let out = min(distance * light.inverse_range, 1.0);
    return 1.0 - out * out * out * out;
}

// A rectangle's irradiance as a vector, for each candela (Lambert's formula for a polygon). It is exact for a matte surface
// that sees all of the rectangle, however near.
fn rectangle_irradiance(toward: vec3f, edges: mat2x3f) -> vec3f {
    let quarter = cross(edges[1], edges[0]);
    var sum = vec3f();
    var signs = vec2f(1.0);
    for (var edge = 0u; edge < 4u; edge++) {
        let start = toward + edges * signs;
        let next_signs = vec2f(-signs.y, signs.x);
        let normal = cross(start, edges * (next_signs - signs));
        let sine = max(length(normal), 1e-18);
        sum += normal / sine * atan2(sine, dot(start, toward + edges * next_signs));
        signs = next_signs;
    }
    return select(vec3f(), sum / (8.0 * length(quarter)), dot(quarter, toward) < 0.0);
}

fn incidence_at(light: Light, position: vec3f) -> Incidence {
    if light.kind == DIRECTIONAL_LIGHT {
        return Incidence(light.vector, FAR, 1.0);
    }
    let toward = light.vector - position;
    let distance = max(length(toward), 1e-12);
#ifdef RECTANGLES
    if light.kind == RECTANGLE_LIGHT {
        let irradiance = rectangle_irradiance(toward, half_edges(light));
        return Incidence(irradiance / max(length(irradiance), 1e-18), distance, length(irradiance) * range_window(light, distance));
    }
#endif
    let cone = saturate(dot(light.spot, vec4f(toward / distance, 1.0)));
    return Incidence(toward / distance, distance, cone * cone * range_window(light, distance) / (distance * distance));
}

// Whether it would light a surface with this normal, if nothing were in the way.
fn can_light(incidence: Incidence, normal: vec3f) -> bool {
    return incidence.falloff > 0.0 && dot(normal, incidence.direction) > 0.0;
}
