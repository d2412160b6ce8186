// Temporal antialiasing, which also upsamples cells to pixels (Karis, "High Quality Temporal Supersampling", 2014).
// Each frame's samples lie elsewhere in their cells, and count for a pixel by how near they are to it.
#import antumbra::film::{FilmSample, load_film, store_film, unpack_film}
#import antumbra::frame::{FAR, frame}
#import antumbra::signals::{MOTION_LAYER, nearest_cell, reconstruction, sample_at, site_at}

@group(0) @binding(20) var last_film: texture_2d_array<u32>;

// A frame's share of a pixel: while nothing changes, while only other things do, and while it moves.
const SHARES = vec3f(0.04, 0.1, 0.2);
// A sample's weight is exp(−SHARPNESS × distance²), a Gaussian about a pixel wide.
const SHARPNESS: f32 = 3.0;

// A sample as it is averaged: tone mapped, so that no bright one rules the mean.
struct Color {
    light: vec3f,
    coverage: vec2f,
}

fn peak(light: vec3f) -> f32 {
    return max(light.r, max(light.g, light.b));
}

fn compressed(sample: FilmSample) -> Color {
    let light = min(sample.radiance, vec3f(1e4 / max(frame.resolve_exposure, 1e-14)));
    return Color(light / (1.0 + peak(light) * frame.resolve_exposure), vec2f(sample.opacity, sample.unlit));
}

fn expanded(color: Color) -> FilmSample {
    return FilmSample(color.light / max(1.0 - peak(color.light) * frame.resolve_exposure, 1e-4), color.coverage.x, color.coverage.y);
}

fn with_color(sum: Color, color: Color, weight: f32) -> Color {
    return Color(sum.light + color.light * weight, sum.coverage + color.coverage * weight);
}

fn catmull_rom(distance: vec2f) -> vec2f {
    let x = abs(distance);
    return select(((2.5 - 0.5 * x) * x - 4.0) * x + 2.0, (1.5 * x - 2.5) * x * x + 1.0, x < vec2f(1.0));
}

fn last_color_at(point: vec2f) -> Color {
    if all(abs(point - round(point)) < vec2f(0.01)) {
        return compressed(unpack_film(textureLoad(last_film, vec2i(round(point)), 0, 0)));
    }
    var sum = Color();
    for (var index = 0; index < 16; index++) {
        let there = floor(point) + vec2f(vec2i(index % 4, index / 4) - 1);
        let weights = catmull_rom(there - point);
        let texel = textureLoad(last_film, clamp(vec2i(there), vec2i(), vec2i(frame.size) - 1), 0, 0);
        sum = with_color(sum, compressed(unpack_film(texel)), weights.x * weights.y);
    }
    return sum;
}

@compute @workgroup_size(8, 8)
fn antialias(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    let stride = f32(reconstruction.stride);
    let in_cells = (vec2f(id.xy) + 0.5 - frame.jitter) / stride;
    // `sharp` weighs samples by their distance in pixels. `smooth_sum` does so in cells, and serves where there is no history.
    var sharp = Color();
    var smooth_sum = Color();
    var weights = vec2f();
    var least = Color(vec3f(1e30), vec2f(1.0));
    var most = Color();
    // An edge moves with what is in front.
    var nearest = vec3f(0.0, 0.0, 2.0 * FAR);
    for (var index = 0; index < 9; index++) {
        let cell = nearest_cell(vec2i(floor(in_cells)) + vec2i(index % 3, index / 3) - 1);
        let color = compressed(load_film(vec2u(cell), 0u));
        let offset = vec2f(cell) + 0.5 - in_cells;
        let own = exp(-SHARPNESS * dot(offset, offset) * vec2f(stride * stride, 1.0)) + vec2f(0.0, 1e-9);
        sharp = with_color(sharp, color, own.x);
        smooth_sum = with_color(smooth_sum, color, own.y);
        weights += own;
        least = Color(min(least.light, color.light), min(least.coverage, color.coverage));
        most = Color(max(most.light, color.light), max(most.coverage, color.coverage));
        let depth = site_at(cell).depth;
        nearest = select(nearest, vec3f(vec2f(cell), depth), depth < nearest.z);
    }
    var color = with_color(Color(), smooth_sum, 1.0 / weights.y);
    let motion = sample_at(vec2i(nearest.xy), MOTION_LAYER).xy;
    let before = vec2f(id.xy) - motion;
    if frame.accumulated > 0u && all(before > vec2f(-0.5)) && all(before < vec2f(frame.size) - 0.5) {
        let last = last_color_at(before);
        var past = last;
        var share = SHARES.x;
        if reconstruction.has_picture_changed != 0u {
            past = Color(clamp(last.light, least.light, most.light), clamp(last.coverage, least.coverage, most.coverage));
            // A history that was clamped far showed something else.
            let doubt = saturate(distance(past.light, last.light) / (distance(least.light, most.light) + 1e-18));
            past = with_color(with_color(Color(), past, 1.0 - doubt), color, doubt);
            share = mix(SHARES.y, SHARES.z, saturate(length(motion) / 4.0));
        }
        share = min(max(share, 1.0 / f32(frame.accumulated + 1u)) * stride * stride, 0.5 / max(weights.x, 0.5));
        color = with_color(with_color(Color(), past, 1.0 - share * weights.x), sharp, share);
    }
    store_film(id.xy, 0u, expanded(color));
}
