// A batch of paths, and the queues through which the kernels hand them on (Laine and others, "Megakernels Considered
// Harmful", 2013). A path keeps its number in the batch, and all its samples follow from that. So the order of a queue, which
// differs from run to run, changes nothing.
#import antumbra::sampling::hash
#import antumbra::sobol::sobol_sample

struct Batch {
    // Its pixels follow each other row by row, and each has `samples` paths side by side.
    first_pixel: u32,
    path_count: u32,
    first_sample: u32,
    samples: u32,
    bounces: u32,
    // The most radiance that a path brings after a bounce.
    brightest: f32,
    // In real time a pixel here is a cell of the picture, with this many of its pixels along each side.
    stride: u32,
    width: u32,
}

struct Queues {
    // Of the paths that go on to the next round, and of this round's shadow rays, while they are being filled.
    survivors: atomic<u32>,
    connections: atomic<u32>,
    // The same, once they are full.
    path_count: u32,
    shadow_count: u32,
    // How many surfaces the queued paths have met.
    depth: u32,
    // The two queues of paths, one after the other, which take turns.
    entries: array<u32>,
}

@group(0) @binding(40) var<uniform> batch: Batch;
@group(0) @binding(43) var<storage, read_write> queues: Queues;

fn queued_path(entry: u32) -> u32 {
    return queues.entries[queues.depth % 2u * batch.path_count + entry];
}

fn queue_again(path: u32) {
    queues.entries[(queues.depth + 1u) % 2u * batch.path_count + atomicAdd(&queues.survivors, 1u)] = path;
}

fn pixel_of_path(path: u32) -> vec2u {
    let index = batch.first_pixel + path / batch.samples;
    return vec2u(index % batch.width, index / batch.width);
}

// The decisions that a path makes at each depth.
const PIXEL_DIMENSION: u32 = 0u;
const LENS_DIMENSION: u32 = 1u;
const LIGHT_DIMENSION: u32 = 2u;
const BSDF_DIMENSION: u32 = 3u;
const ROULETTE_DIMENSION: u32 = 4u;
const ALPHA_DIMENSION: u32 = 5u;
const SHADOW_DIMENSION: u32 = 6u;

fn stream_of(path: u32, depth: u32, dimension: u32) -> u32 {
    return hash(hash(batch.first_pixel + path / batch.samples) + 8u * depth + dimension);
}

// Three numbers, stratified over the pixel's samples.
fn path_sample(path: u32, depth: u32, dimension: u32) -> vec3f {
    return sobol_sample(batch.first_sample + path % batch.samples, stream_of(path, depth, dimension));
}

fn path_seed(path: u32, depth: u32, dimension: u32) -> u32 {
    return hash(stream_of(path, depth, dimension) + batch.first_sample + path % batch.samples);
}

// For decisions that are not known ahead: a seed that the pixel's paths share, and this one's number among them.
fn path_stream(path: u32, depth: u32, dimension: u32) -> vec4u {
    return vec4u(stream_of(path, depth, dimension), batch.first_sample + path % batch.samples, 0u, 0u);
}
