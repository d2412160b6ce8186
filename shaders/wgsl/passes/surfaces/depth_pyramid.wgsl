// Builds the pyramid of farthest depths that occlusion culling tests against.
#import antumbra::constants::PYRAMID_CELL
#import antumbra::frame::{SAMPLES, frame}
#import antumbra::depth::{cell_index, first_level, load_depth, next_level}

@group(0) @binding(20) var<storage, read_write> pyramid: array<f32>;

@compute @workgroup_size(8, 8)
fn base(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= first_level().size) {
        return;
    }
    var farthest = 1.0;
    for (var index = 0u; index < PYRAMID_CELL * PYRAMID_CELL; index++) {
        let pixel = min(id.xy * PYRAMID_CELL + vec2u(index % PYRAMID_CELL, index / PYRAMID_CELL), frame.size - 1u);
        for (var sample = 0u; sample < SAMPLES; sample++) {
            farthest = min(farthest, load_depth(pixel, sample));
        }
    }
    pyramid[cell_index(first_level(), id.xy)] = farthest;
}

// The other levels are so small that one workgroup does them all, in one dispatch.
@compute @workgroup_size(256)
fn reduce(@builtin(local_invocation_index) thread: u32) {
    var below = first_level();
    while any(below.size > vec2u(1u)) {
        let level = next_level(below);
        for (var index = thread; index < level.size.x * level.size.y; index += 256u) {
            let corner = 2u * vec2u(index % level.size.x, index / level.size.x);
            pyramid[level.start + index] = min(
                min(pyramid[cell_index(below, corner)], pyramid[cell_index(below, corner + vec2u(1u, 0u))]),
                min(pyramid[cell_index(below, corner + vec2u(0u, 1u))], pyramid[cell_index(below, corner + 1u)]),
            );
        }
        storageBarrier();
        below = level;
    }
}
