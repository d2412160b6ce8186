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

// White where there is no texture.
fn sample_texture(texture: u32, at: Footprint) -> vec4f {
#ifdef TEXTURES
    if texture != NO_TEXTURE {
        return textureSampleGrad(textures[texture & 0xffffffu], samplers[texture >> 24u], at.uv, at.dx, at.dy);
    }
#endif
    return vec4f(1.0);
}

// Whether a cut-out has a surface here. The camera and the light both ask the finest mipmap, so they agree.
fn is_solid(material: u32, uv: vec2f, vertex_alpha: f32) -> bool {
    let it = materials[material];
    let alpha = sample_texture(it.color_texture, Footprint(uv * it.uv_scale, vec2f(), vec2f())).a;
    return alpha * it.color.a * vertex_alpha >= it.cutoff;
}
