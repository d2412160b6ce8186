// Lists, for each tile of the picture, the lights whose range touches the box around its surfaces.
#import antumbra::constants::{MAX_LIGHTS, TILE}
#import antumbra::frame::{FAR, SAMPLES, frame, off_axis, spread_at}
#import antumbra::light::{Light, lights, list_start, may_touch}
#import antumbra::pixel::depth_of

@group(0) @binding(20) var<storage, read_write> light_lists: array<u32>;

// Positive floats are in the order of their bits. The least is kept inverted, because both start at 0.
var<workgroup> least_depth: atomic<u32>;
var<workgroup> most_depth: atomic<u32>;
// A bit for each light, and an environment's sun.
const WORDS: u32 = MAX_LIGHTS / 32u + 1u;
var<workgroup> touching: array<atomic<u32>, WORDS>;

fn touches(light: Light, tile: vec2u, depths: vec2f) -> bool {
    // A pixel more, for the jitter.
    let rectangle = vec4f(off_axis(vec2f(tile * TILE) - 1.0), off_axis(vec2f((tile + 1u) * TILE) + 1.0));
    let near = rectangle * spread_at(depths.x);
    let far = rectangle * spread_at(depths.y);
    let centre = light.vector * mat3x3f(frame.right, -frame.up, frame.forward);
    let nearest = clamp(centre, vec3f(min(near.xy, far.xy), depths.x), vec3f(max(near.zw, far.zw), depths.y));
    return may_touch(light, tile) && distance(centre, nearest) * light.inverse_range <= 1.0;
}

// A workgroup for each tile, in which a thread has four pixels.
@compute @workgroup_size(8, 8)
fn light_tiles(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let tile = id.xy / 8u;
    var depths = vec2f(FAR, 0.0);
    for (var index = 0u; index < 4u * SAMPLES; index++) {
        let depth = depth_of(min(2u * id.xy + vec2u(index & 1u, (index >> 1u) & 1u), frame.size - 1u), index / 4u);
        depths = vec2f(min(depths.x, depth), max(depths.y, select(0.0, depth, depth < FAR)));
    }
    atomicMax(&least_depth, ~bitcast<u32>(depths.x));
    atomicMax(&most_depth, bitcast<u32>(depths.y));
    workgroupBarrier();

    depths = bitcast<vec2f>(vec2u(~atomicLoad(&least_depth), atomicLoad(&most_depth)));
    for (var index = thread; index < frame.light_count && depths.x <= depths.y; index += 64u) {
        if touches(lights[index], tile, depths) {
            atomicOr(&touching[index / 32u], 1u << (index % 32u));
        }
    }
    workgroupBarrier();

    if thread == 0u {
        let start = list_start(tile);
        var count = 0u;
        for (var word = 0u; word < WORDS; word++) {
            for (var left = atomicLoad(&touching[word]); left != 0u; left &= left - 1u) {
                count++;
                light_lists[start + count] = 32u * word + firstTrailingBit(left);
            }
        }
        light_lists[start] = count;
    }
}
