// The rasterized depth, and the layout of the pyramid over it.
#define_import_path antumbra::depth
#import antumbra::frame::frame

#ifdef MULTISAMPLED
@group(0) @binding(9) var depth: texture_depth_multisampled_2d;
#else
@group(0) @binding(9) var depth: texture_depth_2d;
#endif

fn load_depth(place: vec2u, sample: u32) -> f32 {
    // With one sample, the last argument is the mip level, and 0 too.
    return textureLoad(depth, place, i32(sample));
}

// The side of a cell of the pyramid's first level, in pixels. Each cell holds the farthest depth in it.
const PYRAMID_CELL: u32 = 8u;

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
