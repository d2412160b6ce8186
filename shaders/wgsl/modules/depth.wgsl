// The meshes' depth, and the layout of the pyramid over it. Each of the pyramid's cells holds the farthest depth in it.
#import antumbra::constants::PYRAMID_CELL
#import antumbra::frame::{depth_from, frame}

#ifdef TRACED
@group(0) @binding(9) var depth: texture_2d_array<f32>;
#else ifdef MULTISAMPLED
@group(0) @binding(9) var depth: texture_depth_multisampled_2d;
#else
@group(0) @binding(9) var depth: texture_depth_2d;
#endif

// Reversed: 1 at the near plane, and 0 where nothing was drawn.
fn load_depth(pixel: vec2u, sample: u32) -> f32 {
#ifdef TRACED
    return textureLoad(depth, pixel, sample, 0).x;
#else
    // With one sample, the last argument is the mip level, and 0 too.
    return textureLoad(depth, pixel, i32(sample));
#endif
}

// In metres, or `FAR` where there is no mesh.
fn mesh_depth(pixel: vec2u, sample: u32) -> f32 {
    return depth_from(load_depth(pixel, sample));
}

// The levels follow each other in one buffer, row by row.
struct Level {
    start: u32,
    size: vec2u,
}

fn first_level() -> Level {
    return Level(0u, (frame.size + PYRAMID_CELL - 1u) / PYRAMID_CELL);
}

fn next_level(level: Level) -> Level {
    return Level(level.start + level.size.x * level.size.y, (level.size + 1u) / 2u);
}

fn cell_index(level: Level, cell: vec2u) -> u32 {
    let inside = min(cell, level.size - 1u);
    return level.start + inside.y * level.size.x + inside.x;
}
