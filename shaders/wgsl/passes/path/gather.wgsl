// Adds each pixel's finished paths to its means, one at a time and in order, so that how they were batched changes no bit.
#import antumbra::constants::WAVEFRONT_GROUP
#import antumbra::film::{mix_film, pack_film, unpack_film}
#import antumbra::guides::{Guides, luminance, pack_guides, unpack_guides}
#import antumbra::path_state::{GUIDES_FIELD, RESULT_FIELD, load_field}
#import antumbra::wavefront::{batch, pixel_of_path}

@group(0) @binding(20) var film_so_far: texture_storage_2d_array<rgba32uint, read_write>;
@group(0) @binding(21) var guides_so_far: texture_storage_2d_array<rgba32uint, read_write>;

fn mix_guides(mean: Guides, sample: Guides, share: f32) -> Guides {
    let normal = mix(mean.normal, sample.normal, share);
    return Guides(mix(mean.albedo, sample.albedo, share), mix(mean.depth, sample.depth, share), normal, mix(mean.mean_square, sample.mean_square, share));
}

@compute @workgroup_size(WAVEFRONT_GROUP)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    let first = id.x * batch.samples;
    if first >= batch.path_count {
        return;
    }
    let pixel = pixel_of_path(first);
    var film = vec4u();
    var guides = vec4u();
    if batch.first_sample > 0u {
        film = textureLoad(film_so_far, pixel, 0u);
        guides = textureLoad(guides_so_far, pixel, 0u);
    }
    for (var sample = 0u; sample < batch.samples; sample++) {
        let share = 1.0 / f32(batch.first_sample + sample + 1u);
        let result = unpack_film(load_field(first + sample, RESULT_FIELD));
        film = pack_film(mix_film(unpack_film(film), result, share));
        var seen = unpack_guides(load_field(first + sample, GUIDES_FIELD));
        let brightness = min(luminance(result.radiance), 1e15);
        seen.mean_square = brightness * brightness;
        guides = pack_guides(mix_guides(unpack_guides(guides), seen, share));
    }
    textureStore(film_so_far, pixel, 0u, film);
    textureStore(guides_so_far, pixel, 0u, guides);
}
