// Turns each finished path into its cell's texels: its site, its motion, and its light without the site's colour.
#import antumbra::constants::WAVEFRONT_GROUP
#import antumbra::frame::{FAR, direction_through, frame, position_behind}
#import antumbra::intersection::{SKY, triangle_intersection}
#import antumbra::motion::{previous_point, previous_position, previous_view}
#import antumbra::path_state::{DIRECT_FIELD, GUIDES_FIELD, RESULT_FIELD, SITE_HIT_FIELD, SITE_POSITION_FIELD, load_field}
#import antumbra::signals::{EMITTED_LAYER, MOTION_LAYER, SIGNAL_LAYER, modulation_of, pack_site, unpack_site}
#import antumbra::wavefront::{batch, pixel_of_path}

@group(0) @binding(20) var next_samples: texture_storage_2d_array<rgba32uint, write>;
@group(0) @binding(21) var next_sites: texture_storage_2d_array<rgba32uint, write>;

@compute @workgroup_size(WAVEFRONT_GROUP)
fn collect(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= batch.path_count {
        return;
    }
    let cell = pixel_of_path(id.x);
    let point = (vec2f(cell) + 0.5) * f32(batch.stride);
    let direction = normalize(direction_through(point));
    var site = unpack_site(load_field(id.x, GUIDES_FIELD));
    var before = vec4f(direction, 0.0);
    let words = load_field(id.x, SITE_HIT_FIELD);
    if words.x != SKY {
        // A flat mirror's picture moves as if it lay straight ahead, at the path's whole length.
        let image = position_behind(point, 0.0) + direction * site.depth;
        let position = bitcast<vec3f>(load_field(id.x, SITE_POSITION_FIELD).xyz);
        let hit = triangle_intersection(words.x - 1u, words.y, bitcast<vec2f>(words.zw), 0.0);
        before = vec4f(image + previous_position(hit, position) - position, 1.0);
        site.depth = dot(image, frame.forward);
    }
    let now = point + frame.jitter;
    let depth_before = select(site.depth, (before * previous_view).z, frame.perspective > 0.0 && site.depth < FAR);
    let motion = (now - previous_point(before, vec2f(-1e6))) * f32(before.w + frame.perspective > 0.0);
    textureStore(next_sites, cell, 0u, pack_site(site));
    textureStore(next_samples, cell, EMITTED_LAYER, load_field(id.x, RESULT_FIELD));
    textureStore(next_samples, cell, MOTION_LAYER, bitcast<vec4u>(vec4f(motion, depth_before, 0.0)));
    let modulation = modulation_of(site);
    for (var signal = 0u; signal < 3u; signal++) {
        let light = min(bitcast<vec3f>(load_field(id.x, DIRECT_FIELD + signal).xyz), vec3f(1e15)) / modulation[signal];
        textureStore(next_samples, cell, SIGNAL_LAYER + signal, bitcast<vec4u>(vec4f(light, 0.0)));
    }
}
