enable wgpu_binding_array;
// Materials, and their textures.
#define_import_path antumbra::material

struct Material {
    color: vec4f,
    emissive: vec3f,
    metallic: f32,
    uv_scale: vec2f,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    cutoff: f32,
    // Each is `sampler << 24 | texture`, or `NO_TEXTURE`.
    color_texture: u32,
    metallic_roughness_texture: u32,
    normal_texture: u32,
    occlusion_texture: u32,
    emissive_texture: u32,
}

const NO_TEXTURE: u32 = 0xffffffffu;

@group(0) @binding(5) var<storage> materials: array<Material>;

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
fn filtered(texture: u32, wrapping: u32, at: Footprint) -> vec4f {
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
    let taps = min(floor(long / short + 0.5), MOST_TAPS);
    let level = log2(max(short, long / taps));
    var sum = vec4f();
    for (var tap = 0.5; tap < taps; tap += 1.0) {
        sum += textureSampleLevel(textures[texture], samplers[wrapping], at.uv + axis * (tap / taps - 0.5), level);
    }
    return sum / taps;
}
#endif

// White where there is no texture.
fn sample_texture(texture: u32, at: Footprint) -> vec4f {
#ifdef TEXTURES
    if texture != NO_TEXTURE {
        return filtered(texture & 0xffffffu, texture >> 24u, at);
    }
#endif
    return vec4f(1.0);
}

// Whether a cut-out has a surface here. The camera and the light both ask the finest mipmap, so they agree.
fn is_solid(material: u32, uv: vec2f, vertex_alpha: f32) -> bool {
    let it = materials[material];
    var alpha = it.color.a * vertex_alpha;
#ifdef TEXTURES
    let texture = it.color_texture;
    if texture != NO_TEXTURE {
        alpha *= textureSampleLevel(textures[texture & 0xffffffu], samplers[texture >> 24u], uv * it.uv_scale, 0.0).a;
    }
#endif
    return alpha >= it.cutoff;
}
