// Starts a batch's paths at the camera: a thin lens, and a box for each pixel.
#import antumbra::constants::WAVEFRONT_GROUP
#import antumbra::frame::{direction_through, frame, lens, position_behind}
#import antumbra::sampling::sample_disc
#import antumbra::wavefront::{
    FROM_CAMERA, LENS_DIMENSION, PIXEL_DIMENSION, Path, UNSCATTERED, WANTS_GUIDES, batch, path_sample, paths, pixel_of_path, queues,
}

// The paths of a pixel blur a texture by themselves, so each one's cone is only this share of a pixel wide.
const CONE_SHARE: f32 = 0.35;

@compute @workgroup_size(WAVEFRONT_GROUP)
fn generate(@builtin(global_invocation_id) id: vec3u) {
    if id.x == 0u {
        queues.path_count = batch.path_count;
        queues.depth = 0u;
    }
    if id.x >= batch.path_count {
        return;
    }
    let point = vec2f(pixel_of_path(id.x)) + path_sample(id.x, 0u, PIXEL_DIMENSION).xy;
    var on_lens = vec3f();
    if lens.aperture > 0.0 {
        on_lens = sample_disc(frame.forward, path_sample(id.x, 0u, LENS_DIMENSION).xy) * lens.aperture;
    }
    let through = direction_through(point) - on_lens / lens.focus;
    var path = Path();
    path.from_eye = position_behind(point, 0.0) + on_lens;
    path.origin = frame.eye_in_tlas + path.from_eye;
    path.direction = normalize(through);
    path.t_min = frame.near * length(through);
    path.t_max = lens.far * length(through);
    path.flags = FROM_CAMERA | UNSCATTERED | WANTS_GUIDES;
    path.throughput = vec3f(1.0);
    path.cone_width = CONE_SHARE * frame.pixel_size * (1.0 - frame.perspective);
    path.cone_spread = CONE_SHARE * frame.pixel_size * frame.perspective;
    path.coverage = pack2x16unorm(vec2f(1.0, 0.0));
    paths[id.x] = path;
    queues.entries[id.x] = id.x;
}
