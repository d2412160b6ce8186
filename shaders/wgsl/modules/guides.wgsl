// What the denoiser knows of a pixel besides its radiance: means over its paths, taken behind mirrors and clear glass.
#import antumbra::octahedral::{pack_direction, unpack_direction}

struct Guides {
    albedo: vec3f,
    // The logarithm of the distance, from 0 at a micrometre to 1 for the sky and for lamps.
    depth: f32,
    normal: vec3f,
    // Of the luminance.
    mean_square: f32,
}

fn guide_depth(distance: f32) -> f32 {
    return saturate((log2(max(distance, 1e-18)) + 20.0) / 64.0);
}

fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

fn pack_guides(guides: Guides) -> vec4u {
    let halves = vec2u(pack2x16unorm(guides.albedo.rg), pack2x16unorm(vec2f(guides.albedo.b, guides.depth)));
    return vec4u(halves, pack_direction(guides.normal), bitcast<u32>(guides.mean_square));
}

fn unpack_guides(bits: vec4u) -> Guides {
    let second = unpack2x16unorm(bits.y);
    return Guides(vec3f(unpack2x16unorm(bits.x), second.x), second.y, unpack_direction(bits.z), bitcast<f32>(bits.w));
}
