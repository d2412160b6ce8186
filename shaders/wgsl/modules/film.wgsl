// The picture before tone mapping. A pass reads `film`, and writes `next_film`.
#define_import_path antumbra::film
#import antumbra::frame::frame

struct Exposed {
    // Already multiplied by the opacity. It is kept in f32, which no sun overflows.
    radiance: vec3f,
    opacity: f32,
    // The share that is unlit, and is not tone mapped.
    unlit: f32,
}

@group(0) @binding(18) var film: texture_2d_array<u32>;
@group(0) @binding(19) var next_film: texture_storage_2d_array<rgba32uint, write>;

fn load_film(place: vec2u, layer: u32) -> Exposed {
    return unpack_film(textureLoad(film, place, layer, 0));
}

fn unpack_film(bits: vec4u) -> Exposed {
    let shares = unpack2x16unorm(bits.w);
    return Exposed(bitcast<vec3f>(bits.xyz), shares.x, shares.y);
}

fn store_film(place: vec2u, layer: u32, it: Exposed) {
    let radiance = clamp(it.radiance, vec3f(), vec3f(1e30));
    textureStore(next_film, place, layer, vec4u(bitcast<vec3u>(radiance), pack2x16unorm(vec2f(it.opacity, it.unlit))));
}

fn mix_exposed(a: Exposed, b: Exposed, share: f32) -> Exposed {
    return Exposed(mix(a.radiance, b.radiance, share), mix(a.opacity, b.opacity, share), mix(a.unlit, b.unlit, share));
}

// A pixel's samples, while they are summed.
struct Resolve {
    // Radiance and opacity, weighted as if tone mapped, or one bright sample would undo the antialiasing (Karis, "Tone
    // mapping", 2013).
    weighted: vec4f,
    // Opacity, and the unlit share.
    plain: vec2f,
}

fn with_samples(sum: Resolve, it: Exposed, share: f32) -> Resolve {
    let radiance = clamp(it.radiance, vec3f(), vec3f(1e30));
    let weight = share / (1.0 + max(radiance.r, max(radiance.g, radiance.b)) * frame.resolve_exposure);
    return Resolve(sum.weighted + vec4f(radiance, it.opacity) * weight, sum.plain + vec2f(it.opacity, it.unlit) * share);
}

fn resolved(sum: Resolve) -> Exposed {
    let scale = select(1.0, sum.plain.x / sum.weighted.a, sum.weighted.a > 0.0);
    return Exposed(sum.weighted.rgb * scale, sum.plain.x, sum.plain.y);
}
