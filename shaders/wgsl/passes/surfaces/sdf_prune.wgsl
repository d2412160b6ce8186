// One stage of pruning a tree's grid. The work is in `sdf/prune.wgsl`, which comes with the trees' code.
#import antumbra::sdf_pruner::{SdfPruning, sdf_prune_cell}

@group(0) @binding(20) var<uniform> pruning: SdfPruning;

@compute @workgroup_size(64)
fn sdf_prune(@builtin(global_invocation_id) id: vec3u) {
    sdf_prune_cell(pruning, id.x);
}
