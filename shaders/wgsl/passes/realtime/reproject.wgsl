// Averages each signal over time, along the motion of its site, and estimates the noise that is left (after Schied and others,
// "Spatiotemporal Variance-Guided Filtering", 2017).
#import antumbra::frame::{FAR, frame}
#import antumbra::signals::{
    MOTION_LAYER, Site, depth_slope_at, is_a_cell, kinship, luminances, reconstruction, sample_at, scaled, signals_at, site_at,
    unpack_site,
}

@group(0) @binding(20) var previous_sites: texture_2d_array<u32>;
// A layer for each signal, with one sample's variance, and a fourth for how many frames each is the mean of.
@group(0) @binding(21) var history: texture_2d_array<f32>;
@group(0) @binding(22) var next_history: texture_storage_2d_array<rgba32float, write>;
// The same three, with the variance of the mean.
@group(0) @binding(23) var next_signals: texture_storage_2d_array<rgba32float, write>;

// How many standard deviations from this frame's neighbourhood a history may lie.
const CLAMP_WIDTH: f32 = 1.5;
// The frame count that a clamped history falls back to.
const FRAMES_AFTER_A_CHANGE: f32 = 3.0;

struct History {
    means: mat3x3f,
    variances: vec3f,
    frames: vec3f,
    weight: f32,
}

fn with_texel(sum: History, cell: vec2i, weight: f32) -> History {
    let direct = textureLoad(history, cell, 0, 0) * weight;
    let diffuse = textureLoad(history, cell, 1, 0) * weight;
    let glossy = textureLoad(history, cell, 2, 0) * weight;
    return History(
        sum.means + mat3x3f(direct.rgb, diffuse.rgb, glossy.rgb), sum.variances + vec3f(direct.w, diffuse.w, glossy.w),
        sum.frames + textureLoad(history, cell, 3, 0).xyz * weight, sum.weight + weight,
    );
}

// Bilinear, among the cells that showed this surface. Where none did, those around them stand in: an edge, or a blended
// surface, shows another surface in each frame.
fn history_of(cell: vec2i, site: Site, slope: vec2f, motion: vec3f) -> History {
    let before = vec2f(cell) - motion.xy / f32(reconstruction.stride);
    let tolerance = 0.02 * motion.z + 2.0 * (abs(slope.x) + abs(slope.y));
    var sum = History();
    for (var index = 0; index < 9 && frame.accumulated > 0u; index++) {
        let there = vec2i(round(before)) + vec2i(index % 3, index / 3) - 1;
        let was = unpack_site(textureLoad(previous_sites, max(there, vec2i()), 0, 0));
        let shares = max(1.0 - abs(vec2f(there) - before), vec2f());
        if is_a_cell(there) && abs(was.depth - motion.z) < tolerance && dot(was.normal, site.normal) > 0.6 {
            sum = with_texel(sum, there, shares.x * shares.y + 1e-4);
        }
    }
    let scale = 1.0 / max(sum.weight, 1e-9);
    return History(sum.means * scale, sum.variances * scale, sum.frames * scale, 1.0);
}

// This frame's samples of one surface, around a cell.
struct Neighbourhood {
    means: mat3x3f,
    variances: vec3f,
    // From the steps between neighbours, to which a shadow's edge adds little.
    noise: vec3f,
}

fn neighbourhood_of(cell: vec2i, site: Site, slope: vec2f) -> Neighbourhood {
    var sum = Neighbourhood();
    var weights = vec2f(1e-9);
    var last = vec4f();
    for (var index = 0; index < 25; index++) {
        // To and fro, so that each follows its neighbour.
        let offset = vec2i(select(index % 5, 4 - index % 5, index / 5 % 2 == 1), index / 5) - 2;
        let weight = kinship(site, site_at(cell + offset), slope, offset) * f32(is_a_cell(cell + offset));
        let signals = signals_at(cell + offset);
        let brightness = luminances(signals);
        sum.means += signals * weight;
        sum.variances += brightness * brightness * weight;
        sum.noise += (brightness - last.xyz) * (brightness - last.xyz) * (0.5 * weight * last.w);
        weights += vec2f(weight, weight * last.w);
        last = vec4f(brightness, weight);
    }
    let means = sum.means * (1.0 / weights.x);
    let mean = luminances(means);
    // A cell with no kin is taken to be all noise.
    return Neighbourhood(means, max(sum.variances / weights.x - mean * mean, vec3f()), (sum.noise + 0.1 * mean * mean) / (weights.y + 0.1));
}

// Shadows and reflections move over a surface, so their history is held to what this frame shows. Diffuse light is too noisy
// for that, and so is any signal whose samples are rare and bright.
fn clamped(past: History, near: Neighbourhood) -> History {
    let brightness = luminances(past.means);
    let is_sparse = vec3(past.variances.x > 3.0 * brightness.x * brightness.x, true, true);
    let width = CLAMP_WIDTH * sqrt(max(near.variances, select(vec3f(), past.variances, is_sparse)));
    let may_have_moved = vec3(reconstruction.has_scene_changed != 0u, false, reconstruction.has_picture_changed != 0u);
    let kept = select(vec3f(1.0), saturate((width + 0.02 * brightness + 1e-18) / (abs(brightness - luminances(near.means)) + 1e-18)), may_have_moved);
    let frames = mix(min(past.frames, vec3f(FRAMES_AFTER_A_CHANGE)), past.frames, kept * kept);
    return History(scaled(past.means, kept) + scaled(near.means, 1.0 - kept), past.variances, frames, 1.0);
}

@compute @workgroup_size(8, 8)
fn reproject(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if !is_a_cell(cell) {
        return;
    }
    let site = site_at(cell);
    var now = History();
    if site.depth < FAR {
        let slope = depth_slope_at(cell, site.depth);
        let motion = sample_at(cell, MOTION_LAYER);
        let near = neighbourhood_of(cell, site, slope);
        let past = clamped(history_of(cell, site, slope, motion), near);
        // Each resampling blurs a little, and a reflection does not move with its surface.
        let speed = saturate(length(motion.xy));
        let most = mix(vec3f(reconstruction.longest_history), vec3f(12.0, 32.0, 6.0 + 40.0 * site.roughness), speed);
        let frames = min(past.frames + 1.0, min(most, vec3f(reconstruction.longest_history)));
        let share = 1.0 / frames;
        now = History(scaled(past.means, 1.0 - share) + scaled(signals_at(cell), share), mix(past.variances, near.noise, share), frames, 1.0);
    }
    let means = now.means;
    let variances = now.variances;
    let left = variances / max(now.frames, vec3f(1.0));
    for (var signal = 0u; signal < 3u; signal++) {
        textureStore(next_history, cell, signal, vec4f(means[signal], variances[signal]));
        textureStore(next_signals, cell, signal, vec4f(means[signal], left[signal]));
    }
    textureStore(next_history, cell, 3u, vec4f(now.frames, 0.0));
}
