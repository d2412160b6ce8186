// Starts a batch's paths at the camera: a thin lens, and a box for each pixel.
#import antumbra::constants::WAVEFRONT_GROUP
#import antumbra::frame::{direction_through, frame, lens, position_behind}
#import antumbra::sampling::sample_disc
#import antumbra::path_state::{
    DIRECT_FIELD, FROM_CAMERA, PathRay, PathState, RESULT_FIELD, SEES_BACKDROP, UNSCATTERED, WANTS_GUIDES, store_field, store_ray, store_state,
}
#import antumbra::wavefront::{LENS_DIMENSION, PIXEL_DIMENSION, batch, path_sample, pixel_of_path, queues}

// The paths of a pixel blur a texture by themselves, so each one's cone is only this share of a pixel wide.
#ifdef REALTIME
const CONE_SHARE: f32 = 0.7;
#else
const CONE_SHARE: f32 = 0.35;
#endif

@compute @workgroup_size(WAVEFRONT_GROUP)
fn generate(@builtin(global_invocation_id) id: vec3u) {
    if id.x == 0u {
        queues.path_count = batch.path_count;
        queues.depth = 0u;
    }
    if id.x >= batch.path_count {
        return;
    }
    var on_lens = vec3f();
#ifdef REALTIME
    // All of a frame's paths lie alike in their cells, by its jitter.
    let point = (vec2f(pixel_of_path(id.x)) + 0.5) * f32(batch.stride);
    for (var signal = 0u; signal < 3u; signal++) {
        store_field(id.x, DIRECT_FIELD + signal, vec4u());
    }
#else
    let point = vec2f(pixel_of_path(id.x)) + path_sample(id.x, 0u, PIXEL_DIMENSION).xy;
    if lens.aperture > 0.0 {
        on_lens = sample_disc(frame.forward, path_sample(id.x, 0u, LENS_DIMENSION).xy) * lens.aperture;
    }
#endif
    let through = direction_through(point) - on_lens / lens.focus;
    let from_eye = position_behind(point, 0.0) + on_lens;
    var flags = FROM_CAMERA | UNSCATTERED | WANTS_GUIDES;
#ifdef BACKDROP
    flags |= SEES_BACKDROP;
#endif
    store_ray(id.x, PathRay(frame.eye_in_tlas + from_eye, flags, normalize(through), frame.near * length(through), from_eye, 0.0));
    let cone = CONE_SHARE * frame.pixel_size * vec2f(1.0 - frame.perspective, frame.perspective);
    store_state(id.x, PathState(vec3f(1.0), 0.0, 0u, cone.x, cone.y, 0.0, vec4u()));
    store_field(id.x, RESULT_FIELD, vec4u(0u, 0u, 0u, pack2x16unorm(vec2f(1.0, 0.0))));
    queues.entries[id.x] = id.x;
}
