// One round of an edge-avoiding à-trous filter, over all three signals. Each is blurred as far as its noise asks.
#import antumbra::frame::{FAR, frame}
#import antumbra::signals::{depth_slope_at, is_a_cell, kinship, luminances, reconstruction, scaled, site_at}

// A layer for each signal, with its variance.
@group(0) @binding(20) var signals: texture_2d_array<f32>;
@group(0) @binding(23) var next_signals: texture_storage_2d_array<rgba32float, write>;
// The cells between taps.
@group(0) @binding(24) var<uniform> spacing: u32;

// How many standard deviations apart two cells may be, and still be taken for the same light.
const LUMINANCE_WIDTHS = vec3f(3.0, 8.0, 5.0);
// After a round, neighbours share some of their noise.
const SHARED_NOISE: f32 = 1.5;

struct Estimate {
    means: mat3x3f,
    variances: vec3f,
}

fn estimate_at(cell: vec2i) -> Estimate {
    let direct = textureLoad(signals, cell, 0, 0);
    let diffuse = textureLoad(signals, cell, 1, 0);
    let glossy = textureLoad(signals, cell, 2, 0);
    return Estimate(mat3x3f(direct.rgb, diffuse.rgb, glossy.rgb), vec3f(direct.w, diffuse.w, glossy.w));
}

@compute @workgroup_size(8, 8)
fn spread(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if !is_a_cell(cell) {
        return;
    }
    let site = site_at(cell);
    let own = estimate_at(cell);
    let slope = depth_slope_at(cell, site.depth);
    // In cells: about how wide the lobe blurs what it reflects.
    let gloss_radius = 1.2 + 0.4 * site.roughness * site.roughness * f32(frame.size.y / reconstruction.stride);
    var sum = Estimate();
    var total = vec3f(1e-18);
    for (var index = 0; index < 25 && site.depth < FAR; index++) {
        let step = vec2i(index % 5, index / 5) - 2;
        let offset = step * i32(spacing);
        if is_a_cell(cell + offset) {
            let tap = estimate_at(cell + offset);
            let widths = LUMINANCE_WIDTHS * sqrt(own.variances + tap.variances) + 1e-18;
            let apart = min(abs(luminances(tap.means - own.means)) / widths, vec3f(1e9));
            let in_lobe = vec3f(0.0, 0.0, f32(dot(offset, offset)) / (gloss_radius * gloss_radius));
            let window = 1.0 - 0.15 * vec2f(step * step);
            let weights = window.x * window.y * kinship(site, site_at(cell + offset), slope, offset) * exp(-apart * apart - in_lobe);
            sum = Estimate(sum.means + scaled(tap.means, weights), sum.variances + tap.variances * weights * weights);
            total += weights;
        }
    }
    let means = scaled(sum.means, 1.0 / total);
    let variances = SHARED_NOISE * sum.variances / total / total;
    for (var signal = 0u; signal < 3u; signal++) {
        textureStore(next_signals, cell, signal, vec4f(means[signal], variances[signal]));
    }
}
