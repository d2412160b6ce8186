// Real-time lighting keeps a path's light in three signals, because each needs another filter: direct light has sharp shadows
// that move, diffuse light is the noisiest, and glossy light holds a picture. They are the columns of a matrix, in that order.
#import antumbra::frame::FAR
#import antumbra::octahedral::{pack_direction, unpack_direction}

// The layers of `samples`. The three signals start at `SIGNAL_LAYER`.
const EMITTED_LAYER: u32 = 0u;
const MOTION_LAYER: u32 = 1u;
const SIGNAL_LAYER: u32 = 2u;

struct Reconstruction {
    // How many pixels lie along the side of the cell that one path stands for.
    stride: u32,
    // The most frames that a signal is the mean of.
    longest_history: f32,
    // Whether anything in the scene has changed since the last frame, and whether that or the camera has.
    has_scene_changed: u32,
    has_picture_changed: u32,
}

// The surface that a path's light was scattered from, behind any mirrors and clear glass.
struct Site {
    albedo: vec3f,
    // Along the view's axis, as if the path were straight. It is `FAR` for the sky.
    depth: f32,
    normal: vec3f,
    roughness: f32,
    // Whether its reflections take its colour, as a metal's do.
    is_tinted: bool,
}

@group(0) @binding(55) var<uniform> reconstruction: Reconstruction;
// These have a texel for each cell.
@group(0) @binding(56) var samples: texture_2d_array<u32>;
@group(0) @binding(57) var sites: texture_2d_array<u32>;

fn pack_site(site: Site) -> vec4u {
    let second = pack2x16unorm(vec2f(site.albedo.b, site.roughness)) & 0xfffeffffu;
    return vec4u(pack2x16unorm(site.albedo.rg), second | u32(site.is_tinted) << 16u, pack_direction(site.normal), bitcast<u32>(site.depth));
}

fn unpack_site(bits: vec4u) -> Site {
    let second = unpack2x16unorm(bits.y);
    return Site(vec3f(unpack2x16unorm(bits.x), second.x), bitcast<f32>(bits.w), unpack_direction(bits.z), second.y, (bits.y & 0x10000u) != 0u);
}

fn is_a_cell(cell: vec2i) -> bool {
    return all(vec2u(cell) < textureDimensions(sites));
}

fn nearest_cell(cell: vec2i) -> vec2i {
    return clamp(cell, vec2i(), vec2i(textureDimensions(sites)) - 1);
}

fn site_at(cell: vec2i) -> Site {
    return unpack_site(textureLoad(sites, nearest_cell(cell), 0, 0));
}

fn sample_at(cell: vec2i, layer: u32) -> vec3f {
    return bitcast<vec3f>(textureLoad(samples, nearest_cell(cell), layer, 0).xyz);
}

fn signals_at(cell: vec2i) -> mat3x3f {
    return mat3x3f(sample_at(cell, SIGNAL_LAYER), sample_at(cell, SIGNAL_LAYER + 1u), sample_at(cell, SIGNAL_LAYER + 2u));
}

// What the signals are divided by while they are filtered, so that textures stay sharp.
fn modulation_of(site: Site) -> mat3x3f {
    let albedo = site.albedo + 0.02;
    return mat3x3f(albedo, albedo, select(vec3f(1.0), albedo, site.is_tinted));
}

fn luminances(signals: mat3x3f) -> vec3f {
    return vec3f(0.2126, 0.7152, 0.0722) * signals;
}

fn scaled(signals: mat3x3f, factors: vec3f) -> mat3x3f {
    return mat3x3f(signals[0] * factors.x, signals[1] * factors.y, signals[2] * factors.z);
}

// From one cell to the next: the smaller step to either side, which is not the one across an edge.
fn depth_slope_at(cell: vec2i, depth: f32) -> vec2f {
    let before = depth - vec2f(site_at(cell - vec2i(1, 0)).depth, site_at(cell - vec2i(0, 1)).depth);
    let after = vec2f(site_at(cell + vec2i(1, 0)).depth, site_at(cell + vec2i(0, 1)).depth) - depth;
    return clamp(select(before, after, abs(after) < abs(before)), vec2f(-0.1 * depth), vec2f(0.1 * depth));
}

// From 0 to 1: how likely it is that two cells show one surface.
fn kinship(centre: Site, other: Site, slope: vec2f, offset: vec2i) -> f32 {
    let expected = dot(slope, vec2f(offset));
    let off_plane = min(abs(other.depth - centre.depth - expected) / (0.01 * centre.depth + 0.5 * abs(expected)), 1e9);
    return exp2(-off_plane * off_plane - 20.0 * (1.0 - dot(centre.normal, other.normal))) * f32(other.depth < FAR);
}
