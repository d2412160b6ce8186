// Traces each queued path to its next triangle.
#import antumbra::constants::{CAMERA_MASK, WAVEFRONT_GROUP}
#import antumbra::cutout::PATH_RAY
#import antumbra::frame::{FAR, frame, lens}
#import antumbra::path_state::{FROM_CAMERA, PathHit, load_ray, store_hit}
#import antumbra::tracer::{NO_SLOT, closest_filtered_hit, filtered_ray}
#import antumbra::wavefront::{ALPHA_DIMENSION, path_stream, queued_path, queues}

// A decal within this share of the distance to an opaque surface is in front of it.
const DECAL_DEPTH: f32 = 1e-5;

@compute @workgroup_size(WAVEFRONT_GROUP)
fn extend(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queues.path_count {
        return;
    }
    let path = queued_path(id.x);
    let stored = load_ray(path);
    var ray = filtered_ray(stored.origin, stored.direction, stored.t_min, FAR);
    ray.culls_back_faces = (stored.flags & FROM_CAMERA) != 0u;
    if ray.culls_back_faces {
        ray.mask = CAMERA_MASK;
        ray.t_max = lens.far / dot(ray.direction, frame.forward);
    }
    ray.kind = PATH_RAY;
    ray.payload = path_stream(path, queues.depth, ALPHA_DIMENSION);
#ifndef PRIMARY
    ray.is_coherent = false;
#endif
    var hit = closest_filtered_hit(ray);
#ifdef PRIMARY
#ifdef SEE_THROUGH
    if hit.slot != NO_SLOT {
        ray.skips_opaque = true;
        ray.t_min = hit.distance * (1.0 - DECAL_DEPTH);
        ray.t_max = hit.distance * (1.0 + DECAL_DEPTH);
        let decal = closest_filtered_hit(ray);
        if decal.slot != NO_SLOT {
            hit = decal;
        }
    }
#endif
#endif
    store_hit(path, PathHit(vec4u(hit.slot + 1u, hit.triangle, bitcast<vec2u>(hit.barycentrics)), hit.distance, 0.0, 0.0));
}
