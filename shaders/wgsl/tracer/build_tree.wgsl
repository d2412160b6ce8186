// Builds a tree on the GPU: boxes in Morton order, split where their codes first differ (Karras, "Maximizing
// Parallelism in the Construction of BVHs, Octrees, and k-d Trees", 2012). Its items, which are movers or triangles, come
// from another file's `item_place` and `take_item`.
//
// No thread reads what another writes in the same dispatch, since WGSL orders nothing across workgroups. That also makes
// the tree the same in every run.

struct Header {
    count: u32,
    // The tree's first node, its leaves' first item, and the link that follows it.
    root: u32,
    first_item: u32,
    end: u32,
    // Where the items come from. The file that defines them says what these mean.
    source: array<u32, 3>,
    // Items whose places are outside this box are strays, and are sorted on a grid of their own.
    near: array<f32, 6>,
    // Of the boxes' centres, as `ordered` gives them: the greatest x, y and z, and the greatest of their opposites. The
    // strays' follow.
    extremes: array<atomic<u32>, 12>,
}

// Counts the dispatches of one entry point.
@group(0) @binding(0) var<uniform> level: u32;
@group(0) @binding(1) var<storage, read_write> header: Header;
// Two lists, which the sort goes to and fro between. A key is a Morton code above an item's index, so no two are equal.
@group(0) @binding(2) var<storage, read_write> keys: array<vec2u>;
// One for each item, and then a pyramid: one around every `FAN` in the sorted order, one around every `FAN` of those...
@group(0) @binding(3) var<storage, read_write> boxes: array<Box>;

const INDEX_MASK: u32 = 0xffffffu;

// A number that sorts as the float does.
fn ordered(value: f32) -> u32 {
    return bitcast<u32>(value) ^ select(0x80000000u, 0xffffffffu, bitcast<i32>(value) < 0);
}

fn extreme(index: u32) -> f32 {
    let bits = atomicLoad(&header.extremes[index]);
    return bitcast<f32>(bits ^ select(0xffffffffu, 0x80000000u, bitcast<i32>(bits) < 0));
}

// Of a sample of the items, this many at each end of each axis may be strays.
const TRIMMED: u32 = 2u;
// A stray is this many times as far from the rest as they are wide.
const STRAYING: f32 = 8.0;

var<workgroup> sampled: array<vec3f, WORKGROUP>;

// One workgroup finds where most items are, so that a far one does not coarsen their grid.
@compute @workgroup_size(WORKGROUP)
fn survey(@builtin(local_invocation_index) thread: u32) {
    let place = item_place(thread * header.count / WORKGROUP);
    sampled[thread] = place;
    workgroupBarrier();
    var ranks = vec3u();
    for (var other = 0u; other < WORKGROUP; other++) {
        ranks += vec3u(select(sampled[other] < place, sampled[other] <= place, other < thread));
    }
    for (var axis = 0u; axis < 3u; axis++) {
        if ranks[axis] == TRIMMED || ranks[axis] == WORKGROUP - 1u - TRIMMED {
            header.near[axis + 3u * u32(ranks[axis] != TRIMMED)] = place[axis];
        }
    }
}

fn is_stray(box: Box) -> bool {
    let lower = vec3f(header.near[0], header.near[1], header.near[2]);
    let upper = vec3f(header.near[3], header.near[4], header.near[5]);
    let size = upper - lower;
    let margin = STRAYING * max(size.x, max(size.y, size.z));
    return any(centre_of(box) < lower - margin) || any(centre_of(box) > upper + margin);
}

@compute @workgroup_size(WORKGROUP)
fn prepare(@builtin(global_invocation_id) id: vec3u) {
    let index = id.y * ROW + id.x;
    if index >= header.count {
        return;
    }
    let box = take_item(index);
    boxes[index] = box;
    let first = 6u * u32(is_stray(box));
    for (var side = 0u; side < 6u; side++) {
        atomicMax(&header.extremes[first + side], ordered(select(centre_of(box), -centre_of(box), side >= 3u)[side % 3u]));
    }
}

// Ten bits of each axis, interleaved.
fn morton(cell: vec3u) -> u32 {
    var bits = (cell | (cell << vec3u(16u))) & vec3u(0x030000ffu);
    bits = (bits | (bits << vec3u(8u))) & vec3u(0x0300f00fu);
    bits = (bits | (bits << vec3u(4u))) & vec3u(0x030c30c3u);
    bits = (bits | (bits << vec3u(2u))) & vec3u(0x09249249u);
    return (bits.x << 2u) | (bits.z << 1u) | bits.y;
}

// Where in `keys` the list lies after so many merges. They alternate, so that the sorted list ends up at 0.
fn list_after(merges: u32) -> u32 {
    let all_merges = (firstLeadingBit(header.count - 1u) + 2u) / 2u;
    return ((all_merges - merges) & 1u) * header.count;
}

@compute @workgroup_size(WORKGROUP)
fn encode(@builtin(global_invocation_id) id: vec3u) {
    let index = id.y * ROW + id.x;
    if index >= header.count {
        return;
    }
    let stray = u32(is_stray(boxes[index]));
    let first = 6u * stray;
    let least = -vec3f(extreme(first + 3u), extreme(first + 4u), extreme(first + 5u));
    let size = vec3f(extreme(first), extreme(first + 1u), extreme(first + 2u)) - least;
    // Cubic cells, so that a flat scene is not cut across its thin side first.
    let scale = 4096.0 / max(max(size.x, size.y), max(size.z, 1e-30));
    let cell = min(vec3u((centre_of(boxes[index]) - least) * scale), vec3u(4095u));
    keys[list_after(0u) + index] = vec2u((stray << 30u) | morton(cell >> vec3u(2u)), (morton(cell & vec3u(3u)) << 24u) | index);
}

// Merges sorted runs, four at a time. A key's place is the number of smaller ones in all four.
@compute @workgroup_size(WORKGROUP)
fn merge(@builtin(global_invocation_id) id: vec3u) {
    let index = id.y * ROW + id.x;
    let count = header.count;
    if index >= count {
        return;
    }
    let list = list_after(level);
    let key = keys[list + index];
    let run = 1u << (2u * level);
    let first = index & ~(4u * run - 1u);
    let others = first + (((index >> (2u * level)) + vec3u(1u, 2u, 3u)) & vec3u(3u)) * run;
    let ends = min(others + run, vec3u(count));
    // Three binary searches side by side, so that their loads overlap.
    var found = others;
    for (var stride = run; stride > 0u; stride >>= 1u) {
        let probes = found + (stride - 1u);
        let at = list + min(probes, vec3u(count - 1u));
        let is_smaller = vec3(precedes(keys[at.x], key), precedes(keys[at.y], key), precedes(keys[at.z], key));
        found += select(vec3u(), vec3u(stride), is_smaller & (probes < ends));
    }
    keys[list_after(level + 1u) + first + (index & (run - 1u)) + dot(found - others, vec3u(1u))] = key;
}

fn precedes(a: vec2u, b: vec2u) -> bool {
    return select(a.x < b.x, a.y < b.y, a.x == b.x);
}

// Grows `box` around those from `start` up to `end`, in the pyramid's layer that begins at `layer`.
fn gather(box: ptr<function, Box>, layer: u32, start: u32, end: u32) {
    for (var place = start; place < end; place++) {
        var index = layer + place;
        if layer == 0u {
            index = keys[place].y & INDEX_MASK;
        }
        *box = Box(min((*box).lower, boxes[index].lower), max((*box).upper, boxes[index].upper));
    }
}

// Adds one layer.
@compute @workgroup_size(WORKGROUP)
fn raise_pyramid(@builtin(global_invocation_id) id: vec3u) {
    let index = id.y * ROW + id.x;
    var layer = 0u;
    var length = header.count;
    for (var below = 0u; below < level; below++) {
        layer += length;
        length /= FAN;
    }
    if index < length / FAN {
        var box = NOTHING;
        gather(&box, layer, index * FAN, (index + 1u) * FAN);
        boxes[layer + length + index] = box;
    }
}

// Around the items from `first` to `last` in the sorted order: the ragged ends from each layer, and the rest from above.
fn box_around(first: u32, last: u32) -> Box {
    var box = NOTHING;
    var range = vec2u(first, last + 1u);
    var layer = 0u;
    for (var length = header.count; range.y - range.x > FEW; length /= FAN) {
        let whole = vec2u(range.x + FAN - 1u, range.y) / FAN;
        gather(&box, layer, range.x, whole.x * FAN);
        gather(&box, layer, whole.y * FAN, range.y);
        range = whole;
        layer += length;
    }
    gather(&box, layer, range.x, range.y);
    return box;
}

// One more than the number of leading bits that two places' keys share, or 0 if `other` is outside the list.
fn kinship(place: u32, other: u32) -> u32 {
    let zeros = countLeadingZeros(keys[place] ^ keys[min(other, header.count - 1u)]);
    return select(0u, 1u + select(zeros.x, 32u + zeros.y, zeros.x == 32u), other < header.count);
}

// The farthest place from `place`, going by `way`, whose key is at least that close to its own.
fn farthest_kin(place: u32, way: i32, least: u32) -> u32 {
    var stride = 1;
    while kinship(place, place + u32(way * stride)) >= least {
        stride *= 2;
    }
    var found = place + u32(way * (stride / 2));
    for (stride /= 4; stride > 0; stride /= 2) {
        let probe = found + u32(way * stride);
        found = select(found, probe, kinship(place, probe) >= least);
    }
    return found;
}

// The node that splits the list after `place` has its children here, side by side.
fn children_of(place: u32) -> u32 {
    return header.root + 1u + 2u * place;
}

// A node's parent splits the list at whichever of its ends has the closer neighbour (Apetrei, "Fast and Simple
// Agglomerative LBVH Construction", 2014). So each node knows its own place, and what follows it.
fn write_node(first: u32, last: u32, link: u32) {
    let before = kinship(first, first - 1u);
    let after = kinship(last, last + 1u);
    let at = select(select(header.root, children_of(first - 1u) + 1u, before > after), children_of(last), after > before);
    set_node(at, node_around(box_around(first, last), link, select(children_of(last) + 1u, header.end, after == 0u)));
}

// A thread writes a leaf, and the node that splits the list after it.
@compute @workgroup_size(WORKGROUP)
fn link(@builtin(global_invocation_id) id: vec3u) {
    let place = id.y * ROW + id.x;
    if place < header.count {
        write_node(place, place, BVH_LEAF | (header.first_item + (keys[place].y & INDEX_MASK)));
    }
    if place + 1u < header.count {
        let least = kinship(place, place + 1u);
        write_node(farthest_kin(place, -1, least), farthest_kin(place + 1u, 1, least), children_of(place));
    }
}
