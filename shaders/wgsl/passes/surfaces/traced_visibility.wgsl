// Traces which triangle of which instance each sample sees, by the rasterizer's rules for back faces and cut-outs.
#import antumbra::constants::CAMERA_MASK
#import antumbra::cutout::CAMERA_RAY
#import antumbra::frame::{SAMPLES, band, depth_from, direction_through, frame, lens, position_behind, sample_point, stored_depth}
#import antumbra::tracer::{NO_SLOT, closest_filtered_hit, filtered_ray}

// A layer for each sample.
@group(0) @binding(20) var traced: texture_storage_2d_array<rg32uint, write>;
@group(0) @binding(21) var traced_depth: texture_storage_2d_array<r32float, write>;

// What was rasterized first, because the dynamic TLAS had no room for it.
#ifdef LEFT_OUT
#ifdef MULTISAMPLED
@group(0) @binding(22) var visibility: texture_multisampled_2d<u32>;
@group(0) @binding(23) var depth: texture_depth_multisampled_2d;
#else
@group(0) @binding(22) var visibility: texture_2d<u32>;
@group(0) @binding(23) var depth: texture_depth_2d;
#endif
#endif

// A thread for each sample. Those of a pixel are neighbours, as their rays are.
@compute @workgroup_size(8, 4)
fn trace_samples(@builtin(global_invocation_id) id: vec3u) {
    let side = select(1u, 2u, SAMPLES == 4u);
    let pixel = id.xy / side + vec2u(0u, band);
    let sample = id.x % side + id.y % side * side;
    if any(pixel >= frame.size) {
        return;
    }
    var seen = vec2u();
    var stored = 0.0;
#ifdef LEFT_OUT
    seen = textureLoad(visibility, pixel, i32(sample)).xy;
    stored = textureLoad(depth, pixel, i32(sample));
#endif
    let point = sample_point(pixel, sample);
    let origin = frame.eye_in_tlas + position_behind(point, 0.0);
    var ray = filtered_ray(origin, direction_through(point), frame.near, min(depth_from(stored), lens.far));
    ray.culls_back_faces = true;
    ray.kind = CAMERA_RAY;
    ray.mask = CAMERA_MASK;
    ray.payload.x = sample;
    let hit = closest_filtered_hit(ray);
    if hit.slot != NO_SLOT {
        seen = vec2u(hit.slot + 1u, hit.triangle);
        stored = stored_depth(hit.distance);
    }
    textureStore(traced, pixel, sample, vec4u(seen, 0u, 0u));
    textureStore(traced_depth, pixel, sample, vec4f(stored));
}
