enable wgpu_binding_array;
// Materials, and their textures.
#import antumbra::constants::{EXTRA_SET, ONE_TAP}

struct Material {
    color: vec4f,
    emissive: vec3f,
    metallic: f32,
    // A dielectric's f0.
    reflectance: vec3f,
    roughness: f32,
    specular: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    transmission: f32,
    // 1 or 0.
    unlit: f32,
    // How much of its roughness blurs what is seen through it.
    frosting: f32,
    // The least alpha that is a surface, or `BLENDED`.
    cutoff: f32,
    double_sided: u32,
    // A bit for each kind of map that it has. They lie in that order, from `first_map` onward.
    mapped: u32,
    first_map: u32,
    ior: f32,
    // 20 over its Abbe number.
    dispersion: f32,
    // Beer's coefficient within it, for each metre.
    absorption: vec3f,
    // 1 if its surface bounds a volume, and 0 for a thin wall.
    solid: f32,
    sheen_color: vec3f,
    sheen_roughness: f32,
    diffuse_transmission_color: vec3f,
    diffuse_transmission: f32,
    iridescence: f32,
    film_ior: f32,
    // In nanometres, where its map is 0 and 1. Shading reads `y`, which the map overwrites.
    film_thickness: vec2f,
    // The direction in which it is rougher, times the strength: stored in tangent space, and in the world in a `ShadingPoint`.
    anisotropy: vec3f,
    // A solid's: stored in its mesh's space, and in metres in a `ShadingPoint`.
    thickness: f32,
}

struct Map {
    // From a vertex's two sets of coordinates to the image's, with `shift` added.
    to_image: mat2x4f,
    shift: vec2f,
    // `sampler << 24 | texture`, and perhaps `ONE_TAP` and a multiple of `EXTRA_SET`.
    texture: u32,
    strength: f32,
}

@group(0) @binding(5) var<storage> materials: array<Material>;
@group(0) @binding(32) var<storage> maps: array<Map>;

#ifdef TEXTURES
@group(1) @binding(0) var textures: binding_array<texture_2d<f32>, #{TEXTURE_CAPACITY}>;
@group(1) @binding(1) var samplers: binding_array<sampler, #{SAMPLER_CAPACITY}>;
#endif

// Texture coordinates, and how they change from one pixel to the next.
struct Footprint {
    uv: vec2f,
    dx: vec2f,
    dy: vec2f,
}

const MOST_TAPS: f32 = 8.0;

#ifdef TEXTURES
// Anisotropic filtering, as trilinear taps along the long axis of the pixel's ellipse (McCormack and others, "Feline",
// 1999). It is done here because drivers' own differ widely, so much that no golden holds across two releases of one.
fn filtered(map: Map, at: Footprint) -> vec4f {
    let texture = map.texture % EXTRA_SET;
    let wrapping = map.texture >> 24u;
    let size = vec2f(textureDimensions(textures[texture]));
    let dx = at.dx * size;
    let dy = at.dy * size;
    // The ellipse's axes, in texels, are the singular values of (dx, dy).
    let spread = vec2f(0.5 * (dot(dx, dx) - dot(dy, dy)), dot(dx, dy));
    let long = clamp(sqrt(0.5 * (dot(dx, dx) + dot(dy, dy)) + length(spread)), 1e-6, 1e9);
    let short = clamp(abs(dx.x * dy.y - dx.y * dy.x) / long, max(long / MOST_TAPS, min(long, 1.0)), long);
    let on_screen = select(
        vec2f(spread.y, length(spread) - spread.x),
        vec2f(length(spread) + spread.x, spread.y),
        spread.x >= 0.0,
    );
    let axis = mat2x2f(at.dx, at.dy) * (on_screen / max(length(on_screen), 1e-18));
    let taps = min(floor(long / short + 0.5), select(MOST_TAPS, 1.0, (map.texture & ONE_TAP) != 0u));
#ifdef PATH
    // A pixel's many paths spread along the long axis by themselves.
    return textureSampleLevel(textures[texture], samplers[wrapping], at.uv, log2(short));
#else
    let level = log2(max(short, long / taps));
    var sum = vec4f();
    for (var tap = 0.5; tap < taps; tap += 1.0) {
        sum += textureSampleLevel(textures[texture], samplers[wrapping], at.uv + axis * (tap / taps - 0.5), level);
    }
    return sum / taps;
#endif
}
#endif

fn has_map(material: Material, kind: u32) -> bool {
    return ((material.mapped >> kind) & 1u) != 0u;
}

fn map_of(material: Material, kind: u32) -> Map {
    return maps[material.first_map + countOneBits(material.mapped & ((1u << kind) - 1u))];
}

// From a vertex's coordinates, and how they change across and down a pixel.
fn footprint_in(map: Map, at: mat3x4f) -> Footprint {
    return Footprint(at[0] * map.to_image + map.shift, at[1] * map.to_image, at[2] * map.to_image);
}

// A map's finest level at a point, or white if the material has no such map.
fn finest(material: Material, kind: u32, uvs: vec4f) -> vec4f {
#ifdef TEXTURES
    if has_map(material, kind) {
        let map = map_of(material, kind);
        let uv = uvs * map.to_image + map.shift;
        return textureSampleLevel(textures[map.texture % EXTRA_SET], samplers[map.texture >> 24u], uv, 0.0);
    }
#endif
    return vec4f(1.0);
}
