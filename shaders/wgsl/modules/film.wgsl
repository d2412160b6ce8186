// The picture before tone mapping. A pass reads `film`, and writes `next_film`.
#import antumbra::frame::frame

struct FilmSample {
    // Already multiplied by the opacity. It is kept in f32, which no sun overflows.
    radiance: vec3f,
    opacity: f32,
    // The share that is unlit, and is not tone mapped.
    unlit: f32,
}

@group(0) @binding(18) var film: texture_2d_array<u32>;
@group(0) @binding(19) var next_film: texture_storage_2d_array<rgba32uint, write>;

fn load_film(pixel: vec2u, layer: u32) -> FilmSample {
    return unpack_film(textureLoad(film, pixel, layer, 0));
}

fn unpack_film(bits: vec4u) -> FilmSample {
    let shares = unpack2x16unorm(bits.w);
    return FilmSample(bitcast<vec3f>(bits.xyz), shares.x, shares.y);
}

fn pack_film(sample: FilmSample) -> vec4u {
    let radiance = clamp(sample.radiance, vec3f(), vec3f(1e30));
    return vec4u(bitcast<vec3u>(radiance), pack2x16unorm(vec2f(sample.opacity, sample.unlit)));
}

fn store_film(pixel: vec2u, layer: u32, sample: FilmSample) {
    textureStore(next_film, pixel, layer, pack_film(sample));
}

fn mix_film(a: FilmSample, b: FilmSample, share: f32) -> FilmSample {
    return FilmSample(mix(a.radiance, b.radiance, share), mix(a.opacity, b.opacity, share), mix(a.unlit, b.unlit, share));
}

// A pixel's samples, while they are summed.
struct Resolve {
    // Radiance and opacity, weighted as if tone mapped, or one bright sample would undo the antialiasing (Karis, "Tone
    // mapping", 2013).
    weighted: vec4f,
    // Opacity, and the unlit share.
    plain: vec2f,
}

fn with_samples(sum: Resolve, sample: FilmSample, share: f32) -> Resolve {
    let radiance = clamp(sample.radiance, vec3f(), vec3f(1e30));
    let weight = share / (1.0 + max(radiance.r, max(radiance.g, radiance.b)) * frame.resolve_exposure);
    return Resolve(sum.weighted + vec4f(radiance, sample.opacity) * weight, sum.plain + vec2f(sample.opacity, sample.unlit) * share);
}

fn resolved(sum: Resolve) -> FilmSample {
    let scale = select(1.0, sum.plain.x / sum.weighted.a, sum.weighted.a > 0.0);
    return FilmSample(sum.weighted.rgb * scale, sum.plain.x, sum.plain.y);
}
