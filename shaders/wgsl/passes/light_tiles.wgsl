// Lists, for each tile of the picture, the lights whose range touches its frustum.
#import antumbra::frame::{direction_through, frame}
#import antumbra::light::{TILE, lights, list_start, tile_counts}

@group(0) @binding(20) var<storage, read_write> light_lists: array<u32>;

@compute @workgroup_size(8, 8)
fn light_tiles(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= tile_counts()) {
        return;
    }
    let top_left = direction_through(vec2f(id.xy * TILE));
    let bottom_right = direction_through(vec2f((id.xy + 1u) * TILE));
    let outward = mat4x3f(
        normalize(cross(frame.up, top_left)),
        normalize(cross(bottom_right, frame.up)),
        normalize(cross(frame.right, top_left)),
        normalize(cross(bottom_right, frame.right)),
    );
    let start = list_start(id.xy);
    var count = 0u;
    for (var index = 0u; index < frame.light_count; index++) {
        let light = lights[index];
        if all(light.vector * outward * light.inverse_range <= vec4f(1.0)) {
            count++;
            light_lists[start + count] = index;
        }
    }
    light_lists[start] = count;
}
