// Writes meshes' trees around vertices that the GPU has moved: first all leaves, and then each mesh's other nodes, level by level.

struct Job {
    plan: u32,
    leaves: u32,
    levels: u32,
    // Its first workgroup in the dispatch of `fit_leaves`.
    first_group: u32,
    first_word: u32,
    stride: u32,
    first_node: u32,
    first_quad: u32,
}

@group(0) @binding(0) var<storage> jobs: array<Job>;
// A tree without its boxes, which any number of meshes share. Links in it count from the root. It has these rows:
// - for each level, from the lowest: where its nodes' rows start, and how many there are;
// - for each leaf, three: its vertices; its labels; its node and its `skip`;
// - for each other node: itself, its `skip`, its first child, and how many children it has.
@group(0) @binding(1) var<storage> plans: array<vec4u>;

fn skip_in(job: Job, skip: u32) -> u32 {
    return select(job.first_node + skip, BVH_MESH_END, skip == 0u);
}

@compute @workgroup_size(WORKGROUP)
fn fit_leaves(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = id.y * ROW_GROUPS + id.x;
    var index = 0u;
    for (var stride = 1u << firstLeadingBit(arrayLength(&jobs)); stride > 0u; stride /= 2u) {
        if index + stride < arrayLength(&jobs) && jobs[index + stride].first_group <= group {
            index += stride;
        }
    }
    let job = jobs[index];
    let leaf = (group - job.first_group) * WORKGROUP + thread;
    if leaf < job.leaves {
        let row = job.plan + job.levels + 3u * leaf;
        let words = job.first_word + job.stride * plans[row];
        let corners = mat4x3f(position_at(words.x), position_at(words.y), position_at(words.z), position_at(words.w));
        let box = write_quad(job.first_quad + leaf, corners, plans[row + 1u]);
        set_node(job.first_node + plans[row + 2u].x, node_around(box, BVH_LEAF + job.first_quad + leaf, skip_in(job, plans[row + 2u].y)));
    }
}

// A workgroup for each mesh, as only within one are writes ordered.
@compute @workgroup_size(WORKGROUP)
fn fit_branches(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let index = id.y * ROW_GROUPS + id.x;
    if index >= arrayLength(&jobs) {
        return;
    }
    let job = jobs[index];
    for (var height = 0u; height < job.levels; height++) {
        let level = plans[job.plan + height];
        for (var place = thread; place < level.y; place += WORKGROUP) {
            let branch = plans[job.plan + level.x + place];
            var box = NOTHING;
            for (var child = 0u; child < branch.w; child++) {
                let node = node_at(job.first_node + branch.z + child);
                box = Box(min(box.lower, node.centre - node.half_size), max(box.upper, node.centre + node.half_size));
            }
            set_node(job.first_node + branch.x, node_around(box, job.first_node + branch.z, skip_in(job, branch.y)));
        }
        storageBarrier();
    }
}
