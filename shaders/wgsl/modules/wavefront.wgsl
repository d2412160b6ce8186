// A batch of paths, and the queues through which the kernels hand them on (Laine and others, "Megakernels Considered
// Harmful", 2013). A path keeps its place in `paths`, and all its numbers follow from that. So the order of a queue, which
// differs from run to run, changes nothing.
#import antumbra::frame::frame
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
}

// What one kernel needs lies together in 32 bytes.
struct Path {
    // In the TLAS frame.
    origin: vec3f,
    flags: u32,
    direction: vec3f,
    t_min: f32,

    // An object, and a triangle with its barycentrics; or an SDF's two materials, its normal and its blend.
    hit: vec4u,
    hit_distance: f32,
    sdf_side: f32,
    sdf_tolerance: f32,
    // The path's length up to its origin.
    travelled: f32,

    throughput: vec3f,
    // With which the direction was sampled, or 0 if no light's sample could have found it.
    pdf: f32,
    // The geometric normal at the origin.
    normal: u32,
    cone_width: f32,
    cone_spread: f32,
    t_max: f32,

    radiance: vec3f,
    // The opacity and the unlit share.
    coverage: u32,
    guides: vec4u,

    // The origin again, as the SDFs need it.
    from_eye: vec3f,
    rise: f32,
    media: vec4u,
}

// Its ray still comes straight from the camera.
const FROM_CAMERA: u32 = 1u;
// It has met nothing but mirrors and clear glass.
const UNSCATTERED: u32 = 2u;
// The denoiser's guides are to be taken from its next hit.
const WANTS_GUIDES: u32 = 4u;
// Its origin takes light from both sides.
const TWO_SIDED: u32 = 8u;
// It has been dispersed, and carries one wavelength.
const SPECTRAL: u32 = 16u;

struct ShadowRay {
    origin: vec3f,
    path: u32,
    direction: vec3f,
    t_max: f32,
    // What the path gains if nothing is in the way. Toward a ball, it is for each unit of the glow that is found there.
    radiance: vec3f,
    ball: u32,
    from_eye: vec3f,
    rise: f32,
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
@group(0) @binding(41) var<storage, read_write> paths: array<Path>;
@group(0) @binding(42) var<storage, read_write> shadow_rays: array<ShadowRay>;
@group(0) @binding(43) var<storage, read_write> queues: Queues;

fn queued_path(entry: u32) -> u32 {
    return queues.entries[queues.depth % 2u * batch.path_count + entry];
}

fn queue_again(path: u32) {
    queues.entries[(queues.depth + 1u) % 2u * batch.path_count + atomicAdd(&queues.survivors, 1u)] = path;
}

fn pixel_of_path(path: u32) -> vec2u {
    let index = batch.first_pixel + path / batch.samples;
    return vec2u(index % frame.size.x, index / frame.size.x);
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

// Adds light that has been scattered at `depth` surfaces. What is not a number is dropped.
fn gain_light(path: u32, radiance: vec3f, depth: u32) {
    let is_finite = all((bitcast<vec3u>(radiance) & vec3u(0x7fffffffu)) < vec3u(0x7f800000u));
    let peak = max(radiance.r, max(radiance.g, radiance.b));
    if is_finite && peak > 0.0 {
        paths[path].radiance += max(radiance, vec3f()) * min(select(1e30, batch.brightest, depth > 1u) / peak, 1.0);
    }
}
