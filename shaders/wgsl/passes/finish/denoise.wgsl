// A variance-guided, edge-avoiding à-trous filter (Schied and others, "Spatiotemporal Variance-Guided Filtering", 2017). It
// works on light divided by albedo, so textures stay sharp. As the variance falls it does less, and in the end nothing.
//
// It takes one strip of the picture at a time. `signal` holds the strip's light, and the variance of its luminance.
#import antumbra::film::{FilmSample, load_film, store_film}
#import antumbra::frame::frame
#import antumbra::guides::{Guides, luminance, unpack_guides}

@group(0) @binding(20) var guides: texture_2d_array<u32>;
@group(0) @binding(21) var signal: texture_2d_array<f32>;
@group(0) @binding(22) var next_signal: texture_storage_2d_array<rgba32float, write>;
// The picture's row at which the strip starts.
@group(0) @binding(23) var<uniform> film_row: u32;
// The pixels between taps.
@group(0) @binding(24) var<uniform> stride: u32;
// The paths that each pixel is the mean of.
@group(0) @binding(25) var<uniform> sample_count: u32;

// How many standard deviations apart two pixels may be, and still be taken for the same light.
const LUMINANCE_WIDTH: f32 = 3.5;
// After a round, neighbours share some of their noise, so the variance falls by less than it would for independent taps.
const SHARED_NOISE: f32 = 1.3;
// The power of the cosine between two normals.
const NORMAL_POWER: f32 = 12.0;
// A step in depth, beyond what the slope explains, that is still one surface: 2% of the distance.
const DEPTH_WIDTH: f32 = 0.03 / 64.0;

fn guides_at(texel: vec2i) -> Guides {
    return unpack_guides(textureLoad(guides, clamp(texel + vec2i(0, i32(film_row)), vec2i(), vec2i(frame.size) - 1), 0, 0));
}

fn film_at(texel: vec2i) -> FilmSample {
    return load_film(vec2u(clamp(texel + vec2i(0, i32(film_row)), vec2i(), vec2i(frame.size) - 1)), 0u);
}

// The albedo, kept above 0 so that black can be divided by.
fn divisor(pixel: Guides) -> vec3f {
    return pixel.albedo + 0.02;
}

// The smaller step to either side, which is not the one across an edge.
fn depth_slope(texel: vec2i, depth: f32) -> vec2f {
    let before = vec2f(guides_at(texel - vec2i(1, 0)).depth, guides_at(texel - vec2i(0, 1)).depth);
    let after = vec2f(guides_at(texel + vec2i(1, 0)).depth, guides_at(texel + vec2i(0, 1)).depth);
    return min(min(abs(depth - before), abs(after - depth)), vec2f(8.0 * DEPTH_WIDTH));
}

fn surface_weight(centre: Guides, tap: Guides, slope: vec2f, offset: vec2i) -> f32 {
    let in_depth = abs(centre.depth - tap.depth) / (dot(slope, abs(vec2f(offset))) + DEPTH_WIDTH);
    return exp(-in_depth) * pow(max(dot(centre.normal, tap.normal), 1e-3), NORMAL_POWER);
}

// A few samples say little of their own variance, so neighbours on the same surface are asked too.
@compute @workgroup_size(8, 8)
fn demodulate(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(next_signal)) {
        return;
    }
    let texel = vec2i(id.xy);
    let centre = guides_at(texel);
    let slope = depth_slope(texel, centre.depth);
    // The weights, the luminance, its square, and its variance within a pixel.
    var sums = vec4f();
    for (var index = 0; index < 25; index++) {
        let offset = vec2i(index % 5, index / 5) - 2;
        let tap = guides_at(texel + offset);
        let scale = 1.0 / luminance(divisor(tap));
        let mean = min(luminance(film_at(texel + offset).radiance), 1e15) * scale;
        let weight = surface_weight(centre, tap, slope, offset) * exp2(-0.5 * f32(dot(offset, offset)));
        sums += weight * vec4f(1.0, mean, mean * mean, max(tap.mean_square * scale * scale - mean * mean, 0.0));
    }
    let means = sums / sums.x;
    let between_pixels = max(means.z - means.y * means.y, 0.0);
    // Stratified samples do better than their spread says. What they leave shows between pixels, so the lesser holds.
    let variance = select(min(means.w / f32(max(sample_count, 2u) - 1u), between_pixels), between_pixels, sample_count == 1u);
    let is_plain = centre.depth == 1.0;
    textureStore(next_signal, id.xy, 0u, vec4f(film_at(texel).radiance / divisor(centre), select(variance, 0.0, is_plain)));
}

@compute @workgroup_size(8, 8)
fn blur(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(signal);
    if any(id.xy >= size) {
        return;
    }
    let texel = vec2i(id.xy);
    let end = vec2i(vec2u(size.x, min(size.y, frame.size.y - film_row)));
    let own = textureLoad(signal, texel, 0, 0);
    let centre = guides_at(texel);
    let slope = depth_slope(texel, centre.depth);
    var sum = vec4f();
    var total = 1e-18;
    for (var index = 0; index < 25; index++) {
        let step = vec2i(index % 5, index / 5) - 2;
        let there = texel + step * i32(stride);
        if all(there >= vec2i()) && all(there < end) {
            let tap = textureLoad(signal, there, 0, 0);
            // Both variances count, so that a bright pixel gives as much as its neighbours take.
            let in_light = min(abs(luminance(tap.rgb - own.rgb)) / (LUMINANCE_WIDTH * sqrt(own.w + tap.w) + 1e-18), 1e9);
            // The B₃ spline: 6, 4 and 1.
            let spline = 6.0 - vec2f(abs(step)) * (1.5 + 0.5 * vec2f(abs(step)));
            let weight = spline.x * spline.y * exp(-in_light * in_light) * surface_weight(centre, guides_at(there), slope, there - texel);
            sum += vec4f(tap.rgb, tap.w * weight) * weight;
            total += weight;
        }
    }
    textureStore(next_signal, id.xy, 0u, vec4f(sum.rgb, SHARED_NOISE * sum.w / total) / total);
}

@compute @workgroup_size(8, 8)
fn remodulate(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(signal)) {
        var sample = film_at(vec2i(id.xy));
        sample.radiance = textureLoad(signal, id.xy, 0, 0).rgb * divisor(guides_at(vec2i(id.xy)));
        store_film(id.xy, 0u, sample);
    }
}
