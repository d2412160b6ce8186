// Gives each cell's light its site's colour again, and adds what glows.
#import antumbra::film::{store_film, unpack_film}
#import antumbra::signals::{EMITTED_LAYER, is_a_cell, modulation_of, samples, signals_at, site_at}

@group(0) @binding(20) var signals: texture_2d_array<f32>;

@compute @workgroup_size(8, 8)
fn modulate(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    if !is_a_cell(cell) {
        return;
    }
#ifdef FILTERED
    let light = mat3x3f(textureLoad(signals, cell, 0, 0).rgb, textureLoad(signals, cell, 1, 0).rgb, textureLoad(signals, cell, 2, 0).rgb);
#else
    let light = signals_at(cell);
#endif
    let modulation = modulation_of(site_at(cell));
    var sample = unpack_film(textureLoad(samples, cell, EMITTED_LAYER, 0));
    sample.radiance += light[0] * modulation[0] + light[1] * modulation[1] + light[2] * modulation[2];
    store_film(id.xy, 0u, sample);
}
