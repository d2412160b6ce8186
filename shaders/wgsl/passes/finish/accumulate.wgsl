// The running mean of a still's frames.
#import antumbra::film::{load_film, mix_film, store_film, unpack_film}
#import antumbra::frame::frame

@group(0) @binding(20) var history: texture_2d_array<u32>;

@compute @workgroup_size(8, 8)
fn accumulate(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < frame.size) {
        let mean = unpack_film(textureLoad(history, id.xy, 0u, 0));
        store_film(id.xy, 0u, mix_film(mean, load_film(id.xy, 0u), 1.0 / f32(frame.accumulated + 1u)));
    }
}
