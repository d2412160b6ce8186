// Marks the parts of the picture that a blended or a transmissive instance may cover. `see_through` traces no others.
#import antumbra::clip_box::{clip_box_of, is_in_frustum, nearest_depth, pixels_under}
#import antumbra::frame::frame
#import antumbra::geometry::instances
#import antumbra::material::materials
#import antumbra::constants::{BLENDED, MOVING_ENTRY, TRANSPARENCY_TILES, VACANT_ENTRY}

@group(0) @binding(20) var<storage> draw_list: array<u32>;
// The picture as a grid of tiles: a word for each row, and a bit for each tile.
@group(0) @binding(21) var<storage, read_write> transparency_tiles: array<atomic<u32>, TRANSPARENCY_TILES>;

@compute @workgroup_size(256)
fn mark_tiles(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= frame.draw_count || draw_list[id.x] >= VACANT_ENTRY {
        return;
    }
    let slot = draw_list[id.x] % MOVING_ENTRY;
    let material = instances[slot].material;
    if materials[material].cutoff != BLENDED && materials[material].transmission == 0.0 {
        return;
    }
    let box = clip_box_of(slot);
    if !is_in_frustum(box) {
        return;
    }
    var tiles = vec4u(0u, 0u, 1u, 1u) * (TRANSPARENCY_TILES - 1u);
    if nearest_depth(box) > frame.near {
        tiles = pixels_under(box) * TRANSPARENCY_TILES / frame.size.xyxy;
    }
    for (var row = tiles.y; row <= tiles.w; row++) {
        atomicOr(&transparency_tiles[row], (0xffffffffu << tiles.x) & (0xffffffffu >> (31u - tiles.z)));
    }
}
