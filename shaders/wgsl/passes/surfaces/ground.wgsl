// The ground's shadow, as a map that no camera changes: ambient occlusion that fades with the occluder's distance.
//
// Each block of 4×4 texels shares out one set of directions, and the blur then gathers all of them, so no noise is left
// (Keller and Heidrich, "Interleaved Sampling", 2001).
#import antumbra::backdrop::{backdrop, ground_half_size, ground_texel}
#import antumbra::constants::{GROUND_SIDE, SHADOW_MASK}
#import antumbra::cutout::{PICK_RAY, SHADOW_RAY}
#import antumbra::frame::frame
#import antumbra::sampling::sample_cosine
#import antumbra::tracer::{any_filtered_hit, filtered_ray}
#ifdef SDFS
#import antumbra::sdf_trace::{Cone, march}
#endif

@group(0) @binding(20) var next_ground_shadow: texture_storage_2d_array<r32float, write>;

const RAYS: u32 = 32u;
// Light that bounces keeps a real shadow from being black.
const DARKEST: f32 = 0.94;

fn is_shut_out(offset: vec3f, index: u32) -> bool {
    let share = (f32(index) + 0.5) / f32(16u * RAYS);
    // More comes from overhead than an even sky gives, which keeps the shadow under its object.
    let direction = sample_cosine(vec3f(0.0, 1.0, 0.0), vec2f(fract(f32(index) * 0.618034), pow(share, 1.5)));
    // An occluder counts less with its distance, by the smooth step whose inverse this is.
    let t_max = backdrop.reach * (0.5 - sin(asin(1.0 - 2.0 * fract(f32(index) * 0.4142136 + 0.2)) / 3.0));
    var ray = filtered_ray(backdrop.centre_in_tlas + offset, direction, 0.0, t_max);
    // Glass stops a half of the rays, or it would seem to float.
    ray.kind = select(SHADOW_RAY, PICK_RAY, index / 16u % 2u == 0u);
    ray.mask = SHADOW_MASK;
    if any_filtered_hit(ray) {
        return true;
    }
#ifdef SDFS
    return march(Cone(backdrop.centre + offset, direction, 0.0, t_max, 1e-3 * backdrop.reach, 2.4e-7, 0.0), true).object != frame.sdf_count;
#else
    return false;
#endif
}

@compute @workgroup_size(8, 8)
fn trace_ground(@builtin(global_invocation_id) id: vec3u) {
    let across = (2.0 * (vec2f(id.xy) + 0.5) / f32(GROUND_SIDE) - 1.0) * ground_half_size();
    // From just below, so that what stands flat on it is met.
    let offset = vec3f(across.x, -2e-3 * backdrop.reach, across.y);
    var count = 0u;
    for (var ray = 0u; ray < RAYS; ray++) {
        count += u32(is_shut_out(offset, 16u * ray + 4u * (id.y % 4u) + id.x % 4u));
    }
    textureStore(next_ground_shadow, id.xy, 0u, vec4f(DARKEST * f32(count) / f32(RAYS)));
}

@compute @workgroup_size(8, 8)
fn blur_ground(@builtin(global_invocation_id) id: vec3u) {
    var sum = 0.0;
    for (var index = 0; index < 49; index++) {
        let offset = vec2i(index % 7, index / 7) - 3;
        let tent = vec2f(4 - abs(offset));
        sum += ground_texel(vec2i(id.xy) + offset) * tent.x * tent.y;
    }
    textureStore(next_ground_shadow, id.xy, 0u, vec4f(sum / 256.0));
}
