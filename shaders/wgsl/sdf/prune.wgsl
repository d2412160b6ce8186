// Fills a grid of `blob.wgsl` on the GPU, a level at a time, with a thread for each cell. `antumbra-sdf`'s `blob.rs` has the rules.
//
// After a grid's lists and bricks comes a queue of those bricks, two words each: its place, and the index of the cell that it fills.
// The host declares `sdf_cells` for writing, and `sdf_taken: array<atomic<u32>, 8>`.

// What `sdf_taken` counts: words; those of long lists again, in 256s; and from there on, each level's bricks.
const SDF_WORDS: u32 = 0u;

const SDF_LONG_WORDS: u32 = 1u;

// A list this short is run sooner than a brick is looked up.
const SDF_SHORT: u32 = 2u;

// The last level's bricks are so many that a list must be longer to earn one.
const SDF_SHORT_AT_LAST: u32 = 6u;

// A cell is near the surface within this many of its radii.
const SDF_NEAR: f32 = 1.5;

struct SdfPruning {
    // 0 writes the whole list. Each later one fills a level, and needs the one before it done.
    stage: u32,
    threads: u32,
    // Rows of `sdf_numbers`: the tree's first; and from there the grid's corner, and the chain's first step.
    first: u32,
    corner: u32,
    steps: u32,
    step_count: u32,
    // From the grid's first word.
    queue: u32,
    // 0 at the last level.
    most_bricks: u32,
}

// A running value, and where its entries start.
struct SdfGroup {
    distance: f32,
    start: u32,
}

// The words of `sdf_cells` that a list may be written to.
struct SdfRoom {
    first: u32,
    words: u32,
}

struct SdfKept {
    distance: f32,
    count: u32,
    // The room that the list needs on the way. In less, what was written is of no use.
    words: u32,
    // The longest tail of any of the blends.
    tail: f32,
}

// Walks a list at a cell's centre, and writes what it keeps. An operand beyond the horizon counts as endlessly far.
fn sdf_keep(job: SdfPruning, list: u32, centre: vec3f, radius: f32, horizon: f32, room: SdfRoom) -> SdfKept {
    var kept = SdfKept();
    var running = SdfGroup();
    var depth = 0u;
    let count = sdf_cells[list];
    for (var index = 0u; index < count; index++) {
        var entry = sdf_cells[list + 1u + index];
        let instruction = job.steps + (entry >> SDF_FLAG_BITS);
        let row = sdf_numbers[job.first + instruction];
        let is_group = row.x == 0.0;
        var later = running;
        if is_group {
            depth--;
            running = sdf_groups[depth];
        } else {
            let field = sdf_run_distance(job.first, instruction, 0u, centre, 0.0);
            later = SdfGroup(select(field, sign(field) * SDF_FAR, abs(field) > horizon), kept.count);
        }
        let a = sdf_negated_if(running.distance, entry, SDF_NEGATES_EARLIER);
        let b = sdf_negated_if(later.distance, entry, SDF_NEGATES_OPERAND);
        let starts = (entry & SDF_STARTS) != 0u;
        if starts && index > 0u {
            sdf_groups[depth] = running;
            depth++;
        }
        running = SdfGroup(sdf_step_distance(running.distance, later.distance, row.z, entry), select(running.start, kept.count, starts));
        kept.tail = max(kept.tail, select(row.z, 0.0, starts) * select(8.0, 24.0, (entry & SDF_CHAMFERS) != 0u));
        let is_in_sight = abs(b) < 0.5 * SDF_FAR;
        var is_kept = starts || (is_in_sight && abs(a - b) <= row.z + 2.0 * radius);
        // Whether the one that is left changes its sign.
        var negates = false;
        if !is_kept {
            negates = ((entry & select(SDF_NEGATES_OPERAND, SDF_NEGATES_EARLIER, a < b)) != 0u) != ((entry & SDF_NEGATES_RESULT) != 0u);
            if a < b {
                kept.count = later.start;
            } else {
                // A group that is out of sight will be dropped in its turn, so its entries need no room.
                kept.words = max(kept.words, select(0u, kept.count, is_group && is_in_sight));
                let dropped = later.start - running.start;
                for (var place = later.start; place < min(kept.count, room.words); place++) {
                    sdf_cells[room.first + place - dropped] = sdf_cells[room.first + place];
                }
                kept.count -= dropped;
                is_kept = !is_group;
                entry = (entry >> SDF_FLAG_BITS << SDF_FLAG_BITS) | SDF_STARTS;
            }
        }
        if is_kept && kept.count < room.words {
            sdf_cells[room.first + kept.count] = entry;
        }
        kept.count += u32(is_kept);
        if negates && kept.count <= room.words {
            sdf_cells[room.first + kept.count - 1u] ^= SDF_NEGATES_RESULT;
        }
    }
    return SdfKept(running.distance, kept.count, max(kept.words, kept.count), kept.tail);
}

// The place of so many free words, or 0. However many threads ask at once, neither count can wrap.
fn sdf_allocate(job: SdfPruning, words: u32) -> u32 {
    let is_full = atomicLoad(&sdf_taken[SDF_WORDS]) >= job.queue;
    if is_full || (words >= 256u && atomicAdd(&sdf_taken[SDF_LONG_WORDS], words / 256u) >= job.queue / 256u) {
        return 0u;
    }
    let place = atomicAdd(&sdf_taken[SDF_WORDS], words);
    return select(0u, place, place + words <= job.queue);
}

// How many bricks the levels before this one have made.
fn sdf_bricks_before(level: u32) -> u32 {
    var bricks = 0u;
    for (var earlier = 1u; earlier < level; earlier++) {
        bricks += atomicLoad(&sdf_taken[SDF_LONG_WORDS + earlier]);
    }
    return bricks;
}

// A cell's word. `list` is its parent's, which also serves it if there is no room for its own.
fn sdf_cell_word(job: SdfPruning, start: u32, cell: vec3u, list: u32) -> u32 {
    let size = sdf_numbers[job.first + job.corner + 1u].xyz / f32(1u << (2u * job.stage - 2u));
    let centre = sdf_numbers[job.first + job.corner].xyz + (vec3f(cell) + 0.5) * size;
    // A little more, as a march may round a point into a neighbouring cell.
    let radius = 0.501 * length(size);
    // The cell's own instruction lies just before the steps.
    let is_exposed = (u32(sdf_numbers[job.first + job.steps - 1u].w) & SDF_EXPOSED) != 0u;
    var horizon = SDF_FAR;
    var room = SdfRoom();
    var is_split = false;
    // The first walk finds the horizon, and the last one writes. Where memory is dear, one between them finds the least room.
    for (var walk = 0u; walk < 4u; walk++) {
        let kept = sdf_keep(job, start + list, centre, radius, horizon, room);
        let is_near = abs(kept.distance) <= SDF_NEAR * radius;
        if walk == 0u && is_exposed && !is_near {
            return bitcast<u32>(kept.distance) | SDF_BALL;
        }
        if kept.words <= room.words {
            sdf_cells[room.first - 1u] = kept.count;
            break;
        }
        if walk == 0u {
            horizon = abs(kept.distance) + 2.0 * radius + kept.tail;
            if job.step_count > 4096u && kept.words > 8u {
                continue;
            }
        }
        is_split = is_near && job.most_bricks > 0u && kept.count > select(SDF_SHORT, SDF_SHORT_AT_LAST, job.stage == 3u);
        let before = select(1u, 65u, is_split);
        let place = sdf_allocate(job, before + kept.words);
        if place == 0u {
            return list << 2u;
        }
        room = SdfRoom(start + place + before, kept.words);
    }
    let own = room.first - 1u - start;
    if is_split {
        let number = sdf_bricks_before(job.stage) + atomicAdd(&sdf_taken[SDF_LONG_WORDS + job.stage], 1u);
        if number < job.most_bricks {
            sdf_cells[start + job.queue + 2u * number] = own - 64u;
            sdf_cells[start + job.queue + 2u * number + 1u] = cell.x | (cell.y << 10u) | (cell.z << 20u);
            return ((own - 64u) << 2u) | SDF_BRICK;
        }
        atomicSub(&sdf_taken[SDF_LONG_WORDS + job.stage], 1u);
    }
    return own << 2u;
}

fn sdf_prune_cell(job: SdfPruning, thread: u32) {
    let start = 64u * u32(sdf_numbers[job.first + job.corner].w);
    if thread >= job.threads {
        return;
    }
    if job.stage == 0u {
        let flags = u32(sdf_numbers[job.first + job.steps + thread].w) % (1u << SDF_FLAG_BITS);
        sdf_cells[start + SDF_TOP_CELLS + 1u + thread] = (thread << SDF_FLAG_BITS) | flags;
        if thread == 0u {
            sdf_cells[start + SDF_TOP_CELLS] = job.step_count;
            for (var counter = 0u; counter < 8u; counter++) {
                atomicStore(&sdf_taken[counter], select(0u, SDF_TOP_CELLS + 1u + job.step_count, counter == SDF_WORDS));
            }
        }
        return;
    }
    // The top level is as 64 bricks, which share the whole list.
    let end = select(sdf_bricks_before(job.stage), 64u, job.stage == 1u);
    for (var number = sdf_bricks_before(job.stage - 1u) + thread / 64u; number < end; number += job.threads / 64u) {
        let within = (vec3u(thread) >> vec3u(0u, 2u, 4u)) % 4u;
        var cell = 4u * ((vec3u(number) >> vec3u(0u, 2u, 4u)) % 4u) + within;
        var place = dot(cell, vec3u(1u, 16u, 256u));
        var list = SDF_TOP_CELLS;
        if job.stage > 1u {
            let brick = sdf_cells[start + job.queue + 2u * number];
            cell = 4u * ((vec3u(sdf_cells[start + job.queue + 2u * number + 1u]) >> vec3u(0u, 10u, 20u)) % 1024u) + within;
            place = brick + thread % 64u;
            list = brick + 64u;
        }
        sdf_cells[start + place] = sdf_cell_word(job, start, cell, list);
    }
}
