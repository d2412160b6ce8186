// Closes the queues that `scatter` filled, and sizes the dispatches that will empty them.
#import antumbra::constants::WAVEFRONT_GROUP
#import antumbra::wavefront::queues

// The workgroups for the paths, and for the shadow rays.
@group(0) @binding(20) var<storage, read_write> dispatches: array<vec4u, 2>;

@compute @workgroup_size(1)
fn advance() {
    queues.path_count = atomicExchange(&queues.survivors, 0u);
    queues.shadow_count = atomicExchange(&queues.connections, 0u);
    queues.depth++;
    dispatches[0] = vec4u((queues.path_count + WAVEFRONT_GROUP - 1u) / WAVEFRONT_GROUP, 1u, 1u, 0u);
    dispatches[1] = vec4u((queues.shadow_count + WAVEFRONT_GROUP - 1u) / WAVEFRONT_GROUP, 1u, 1u, 0u);
}
