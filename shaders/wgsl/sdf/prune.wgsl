// Fills a grid of `blob.wgsl` on the GPU, from coarse to fine, with a thread for each cell. It keeps what `Blob::prune` does.
//
// A grid's words are its cells, the whole list, the cells of a grid a quarter as fine, the other lists, and the bricks.
// The host declares `sdf_cells` for writing, and `sdf_taken: array<atomic<u32>, 2>`, which counts the lists' words and the bricks.

struct SdfPruning {
    stage: u32,
    threads: u32,
    // Rows of `sdf_numbers`: the tree's first; and from there the grid's corner, and the chain's first step.
    first: u32,
    corner: u32,
    steps: u32,
    step_count: u32,
    // From the grid's first word.
    first_brick: u32,
    most_bricks: u32,
}

// Its 64 cells, and then its parent's index and list.
const SDF_BRICK_WORDS: u32 = 130u;

// A running value, and where its entries start.
struct SdfGroup {
    distance: f32,
    start: u32,
}

struct SdfKept {
    distance: f32,
    count: u32,
    // The room that the list needs on the way.
    most: u32,
    // A second walk may start at this entry, with this value, because all before it is dropped.
    restart: u32,
    loser: f32,
}

// Walks a list at a cell's centre, from where an `earlier` walk says. Unless `into` is 0, it writes there what it keeps.
fn sdf_keep(job: SdfPruning, list: u32, centre: vec3f, radius: f32, earlier: SdfKept, into: u32) -> SdfKept {
    var kept = SdfKept(0.0, 0u, 0u, 0u, 0.0);
    var running = SdfGroup(earlier.loser, 0u);
    var depth = 0u;
    var outermost = 0u;
    let count = sdf_cells[list];
    for (var index = earlier.restart; index < count; index++) {
        var entry = sdf_cells[list + 1u + index];
        let instruction = job.steps + (entry >> SDF_FLAG_BITS);
        let row = sdf_numbers[job.first + instruction];
        let is_group = row.x == 0.0;
        var later = running;
        if is_group {
            depth--;
            running = sdf_groups[depth];
        } else {
            later = SdfGroup(sdf_run_distance(job.first, instruction, 0u, centre, 0.0), kept.count);
        }
        let a = sdf_negated_if(running.distance, entry, SDF_NEGATES_EARLIER);
        let b = sdf_negated_if(later.distance, entry, SDF_NEGATES_OPERAND);
        let starts = (entry & SDF_STARTS) != 0u;
        if starts && index > 0u {
            outermost = select(outermost, index, depth == 0u);
            sdf_groups[depth] = running;
            depth++;
        }
        running = SdfGroup(sdf_step_distance(running.distance, later.distance, row.z, entry), select(running.start, kept.count, starts));
        var is_kept = starts || abs(a - b) <= row.z + 2.0 * radius;
        // Whether the one that is left changes its sign.
        var negates = false;
        if !is_kept {
            negates = ((entry & select(SDF_NEGATES_OPERAND, SDF_NEGATES_EARLIER, a < b)) != 0u) != ((entry & SDF_NEGATES_RESULT) != 0u);
            if a < b {
                kept.count = later.start;
            } else {
                let dropped = later.start - running.start;
                kept.count -= dropped;
                for (var place = running.start; into != 0u && place < kept.count; place++) {
                    sdf_cells[into + place] = sdf_cells[into + place + dropped];
                }
                if depth == 0u {
                    let loser = sdf_negated_if(SDF_FAR, entry, SDF_NEGATES_EARLIER);
                    kept = SdfKept(0.0, kept.count, select(0u, kept.most - dropped, is_group), select(index, outermost, is_group), loser);
                }
                is_kept = !is_group;
                entry = (entry >> SDF_FLAG_BITS << SDF_FLAG_BITS) | SDF_STARTS;
            }
        }
        if is_kept && into != 0u {
            sdf_cells[into + kept.count] = entry;
        }
        kept.count += u32(is_kept);
        kept.most = max(kept.most, kept.count);
        if negates && into != 0u {
            sdf_cells[into + kept.count - 1u] ^= SDF_NEGATES_RESULT;
        }
    }
    kept.distance = running.distance;
    return kept;
}

fn sdf_cell_of(index: u32, side: u32) -> vec3u {
    return vec3u(index, index / side, index / (side * side)) % side;
}

// Stage 0 writes the whole list, 1 the coarse cells, 2 the grid's own, and 3 the bricks'. Each needs the one before it done.
fn sdf_prune_cell(job: SdfPruning, thread: u32) {
    let corner = sdf_numbers[job.first + job.corner];
    let sizes = sdf_numbers[job.first + job.corner + 1u];
    let side = u32(sizes.w);
    let start = 16u * u32(corner.w);
    let whole = 2u * side * side * side;
    let coarse = whole + 1u + job.step_count;
    if thread >= job.threads || (job.stage == 3u && thread / 64u >= atomicLoad(&sdf_taken[1])) {
        return;
    }
    if job.stage == 0u {
        let flags = u32(sdf_numbers[job.first + job.steps + thread].w) % (1u << SDF_FLAG_BITS);
        sdf_cells[start + whole + 1u + thread] = (thread << SDF_FLAG_BITS) | flags;
        if thread == 0u {
            sdf_cells[start + whole] = job.step_count;
            atomicStore(&sdf_taken[0], coarse + whole / 64u);
            atomicStore(&sdf_taken[1], 0u);
        }
        return;
    }
    let within = sdf_cell_of(thread, 4u);
    var cell = sdf_cell_of(thread, side / 4u);
    var size = 4.0 * sizes.xyz;
    var place = coarse + 2u * thread;
    var distance = 0.0;
    var list = whole;
    if job.stage == 2u {
        cell = 4u * sdf_cell_of(thread / 64u, side / 4u) + within;
        size = sizes.xyz;
        place = 2u * (cell.x + side * (cell.y + side * cell.z));
        distance = bitcast<f32>(sdf_cells[start + coarse + thread / 64u * 2u]);
        list = sdf_cells[start + coarse + thread / 64u * 2u + 1u];
    } else if job.stage == 3u {
        let brick = job.first_brick + thread / 64u * SDF_BRICK_WORDS;
        cell = 4u * sdf_cell_of(sdf_cells[start + brick + 128u], side) + within;
        size = 0.25 * sizes.xyz;
        place = brick + thread % 64u * 2u;
        list = sdf_cells[start + brick + 129u];
    }
    // A little more, as a march may round a point into a neighbouring cell.
    let radius = 0.501 * length(size);
    if abs(distance) > 8.0 * radius {
        sdf_cells[start + place] = bitcast<u32>(sign(distance) * (abs(distance) - length((vec3f(within) - 1.5) * size)));
        sdf_cells[start + place + 1u] = list;
        return;
    }
    // The first walk finds the room that the second needs. The cell's own instruction lies just before the steps.
    let is_exposed = (u32(sdf_numbers[job.first + job.steps - 1u].w) & SDF_EXPOSED) != 0u;
    var kept = SdfKept();
    var into = 0u;
    loop {
        kept = sdf_keep(job, start + list, corner.xyz + (vec3f(cell) + 0.5) * size, radius, kept, into);
        // However many threads ask, the count cannot wrap.
        if into != 0u || (is_exposed && abs(kept.distance) > 2.0 * radius) || kept.most >= 0x80000000u / job.threads {
            break;
        }
        let own = atomicAdd(&sdf_taken[0], kept.most + 1u);
        if own + kept.most >= job.first_brick {
            break;
        }
        into = start + own + 1u;
    }
    if into != 0u {
        sdf_cells[into - 1u] = kept.count;
        list = into - 1u - start;
        // A list of two is run sooner than a brick is looked up.
        if job.stage == 2u && kept.count > 2u && abs(kept.distance) <= 2.0 * radius {
            let number = atomicAdd(&sdf_taken[1], 1u);
            if number < job.most_bricks {
                let brick = job.first_brick + number * SDF_BRICK_WORDS;
                sdf_cells[start + brick + 128u] = place / 2u;
                sdf_cells[start + brick + 129u] = list;
                list = SDF_BRICK | brick;
            }
        }
    }
    sdf_cells[start + place] = bitcast<u32>(kept.distance);
    sdf_cells[start + place + 1u] = list;
}
