// The lights, and each tile's list of those that can reach it.
#define_import_path antumbra::light
#import antumbra::frame::{FAR, frame}

struct Light {
    // A point light's position, or the unit direction toward a directional one.
    vector: vec3f,
    is_point: u32,
    intensity: vec3f,
    // 0 for a light that reaches everywhere.
    inverse_range: f32,
    // The root of a spot's share is `dot(spot.xyz, direction to the light) + spot.w`. Other lights have (0, 0, 0, 1).
    spot: vec4f,
    // The first and the last tile that its range may touch, as `y << 16 | x`.
    tiles: vec2u,
    // Of its disc: where it is, or a metre away if it is directional.
    radius: f32,
}

@group(0) @binding(6) var<storage> lights: array<Light>;

// A tile's side, in pixels.
const TILE: u32 = 16u;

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

fn list_length(place: vec2u) -> u32 {
#ifdef TILED_LIGHTS
    return light_lists[list_start(place / TILE)];
#else
    return frame.light_count;
#endif
}

fn listed_light(place: vec2u, entry: u32) -> Light {
#ifdef TILED_LIGHTS
    return lights[light_lists[list_start(place / TILE) + 1u + entry]];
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

fn incidence_at(light: Light, position: vec3f) -> Incidence {
    if light.is_point == 0u {
        return Incidence(light.vector, FAR, 1.0);
    }
    let toward = light.vector - position;
    let distance = max(length(toward), 1e-12);
    // The window that KHR_lights_punctual recommends: 1 − (distance / range)⁴.
    let out = min(distance * light.inverse_range, 1.0);
    let cone = saturate(dot(light.spot, vec4f(toward / distance, 1.0)));
    return Incidence(toward / distance, distance, cone * cone * (1.0 - out * out * out * out) / (distance * distance));
}

// Whether it would light a surface with this normal, if nothing were in the way.
fn can_light(incidence: Incidence, normal: vec3f) -> bool {
    return incidence.falloff > 0.0 && dot(normal, incidence.direction) > 0.0;
}
