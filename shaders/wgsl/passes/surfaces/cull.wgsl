// Turns the draw list into indirect draws of what may be seen. Survivors keep the list's order, so ties in depth fall
// the same way in every run: `test` sets a bit for each, `count` sums the bits, and `emit` writes each at its rank.
//
// With occlusion culling it runs twice (Haar and Aaltonen, "GPU-Driven Rendering Pipelines", 2015). The early phase takes
// what was not hidden in the last frame. The late one tests everything against the early one's depth, and takes the rest.
#import antumbra::clip_box::{ClipBox, DOUBT, clip_box_of, is_in_frustum, nearest_depth, pixels_under}
#import antumbra::constants::{MOVING_ENTRY, PYRAMID_CELL, VACANT_ENTRY}
#import antumbra::depth::{cell_index, first_level, next_level}
#import antumbra::frame::{frame, stored_depth}

// A run of the draw list with one mesh.
struct Batch {
    start: u32,
    end: u32,
    index_count: u32,
    first_index: u32,
    first_vertex: u32,
}

struct IndexedDraw {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    first_vertex: u32,
    first_instance: u32,
}

@group(0) @binding(20) var<storage> draw_list: array<u32>;
@group(0) @binding(21) var<storage> batches: array<Batch>;
@group(0) @binding(22) var<storage> pyramid: array<f32>;
// By slot.
@group(0) @binding(23) var<storage, read_write> was_hidden: array<u32>;
// A bit for each entry of the draw list, and for each word of those, how many bits are set before it.
@group(0) @binding(24) var<storage, read_write> survivors: array<atomic<u32>>;
@group(0) @binding(25) var<storage, read_write> ranks: array<u32>;
@group(0) @binding(26) var<storage, read_write> drawn_slots: array<u32>;
@group(0) @binding(27) var<storage, read_write> draws: array<IndexedDraw>;

// The lowest slot among the Moving Instances that the dynamic TLAS had no room for.
@group(0) @binding(28) var<uniform> first_left_out: u32;

fn is_hidden(box: ClipBox) -> bool {
    let nearest = nearest_depth(box);
    if nearest <= frame.near {
        return false;
    }
    let pixels = pixels_under(box);
    var first = pixels.xy / PYRAMID_CELL;
    var last = pixels.zw / PYRAMID_CELL;
    var level = first_level();
    while any(last > first + 3u) {
        level = next_level(level);
        first /= 2u;
        last /= 2u;
    }
    var farthest = 1.0;
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) {
            farthest = min(farthest, pyramid[cell_index(level, vec2u(x, y))]);
        }
    }
    return stored_depth(nearest) * DOUBT < farthest;
}

@compute @workgroup_size(256)
fn test(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= frame.draw_count || draw_list[id.x] >= VACANT_ENTRY {
        return;
    }
    let slot = draw_list[id.x] % MOVING_ENTRY;
    let box = clip_box_of(slot);
    var survives = is_in_frustum(box);
#ifdef LEFT_OUT
    survives = survives && draw_list[id.x] >= MOVING_ENTRY + first_left_out;
#else ifdef LATE_PHASE
    if survives {
        let hidden = is_hidden(box);
        survives = was_hidden[slot] != 0u && !hidden;
        was_hidden[slot] = u32(hidden);
    }
#else ifdef OCCLUSION_CULLING
    survives = survives && was_hidden[slot] == 0u;
#endif
    if survives {
        atomicOr(&survivors[id.x / 32u], 1u << (id.x % 32u));
    }
}

var<workgroup> totals: array<u32, 256>;

// One workgroup, in which each thread has a stretch of the words.
@compute @workgroup_size(256)
fn count(@builtin(local_invocation_index) thread: u32) {
    let words = frame.draw_count / 32u + 1u;
    let stretch = (words + 255u) / 256u;
    let end = min(words, (thread + 1u) * stretch);
    var total = 0u;
    for (var word = thread * stretch; word < end; word++) {
        total += countOneBits(atomicLoad(&survivors[word]));
    }
    totals[thread] = total;
    workgroupBarrier();
    var before = 0u;
    for (var earlier = 0u; earlier < thread; earlier++) {
        before += totals[earlier];
    }
    for (var word = thread * stretch; word < end; word++) {
        ranks[word] = before;
        before += countOneBits(atomicLoad(&survivors[word]));
    }
}

// How many entries before this one survived.
fn rank(entry: u32) -> u32 {
    return ranks[entry / 32u] + countOneBits(atomicLoad(&survivors[entry / 32u]) & ((1u << (entry % 32u)) - 1u));
}

@compute @workgroup_size(256)
fn emit(@builtin(global_invocation_id) id: vec3u) {
    if id.x < frame.draw_count && ((atomicLoad(&survivors[id.x / 32u]) >> (id.x % 32u)) & 1u) != 0u {
        drawn_slots[rank(id.x)] = draw_list[id.x] % MOVING_ENTRY;
    }
    if id.x < frame.batch_count {
        let batch = batches[id.x];
        let first = rank(batch.start);
        draws[id.x] = IndexedDraw(batch.index_count, rank(batch.end) - first, batch.first_index, batch.first_vertex, first);
    }
}
