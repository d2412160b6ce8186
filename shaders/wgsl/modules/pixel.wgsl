// The distinct surfaces in a pixel. Each is traced and shaded once, however many samples it covers.
#define_import_path antumbra::pixel
#import antumbra::frame::{FAR, SAMPLES, SAMPLE_X, SAMPLE_Y, depth_from}
#import antumbra::sdf_hit::{SdfHit, unpack_hit}

#ifdef MESHES
#import antumbra::depth::load_depth
#ifdef MULTISAMPLED
@group(0) @binding(12) var visibility: texture_multisampled_2d<u32>;
#else
@group(0) @binding(12) var visibility: texture_2d<u32>;
#endif
#endif

#ifdef SDFS
@group(0) @binding(13) var sdf_hits: texture_2d_array<u32>;

fn load_sdf_hit(place: vec2u, sample: u32) -> SdfHit {
    return unpack_hit(textureLoad(sdf_hits, place, sample, 0));
}
#endif

// An object is `SKY`, or one more than a slot, or `FIRST_SDF` and one more than an SDF object's index.
const SKY: u32 = 0u;
const FIRST_SDF: u32 = 0x80000000u;

struct Pixel {
    place: vec2u,
    // For each sample, an object, and which of its triangles or patches.
    objects: vec4u,
    parts: vec4u,
    // A bit for each sample that `next_coverage` has yet to return.
    remaining: u32,
}

// The samples that one surface covers.
struct Coverage {
    place: vec2u,
    object: u32,
    part: u32,
    // Their mean position, in pixels. A triangle is convex, so it covers that too.
    centroid: vec2f,
    share: f32,
    // A bit for each.
    samples: u32,
}

fn load_pixel(place: vec2u) -> Pixel {
    var pixel = Pixel(place, vec4u(SKY), vec4u(), (1u << SAMPLES) - 1u);
    for (var sample = 0u; sample < SAMPLES; sample++) {
        var seen = vec2u(SKY, 0u);
#ifdef MESHES
        seen = textureLoad(visibility, place, i32(sample)).xy;
#endif
#ifdef SDFS
        let hit = load_sdf_hit(place, sample);
        if hit.object != 0u {
            seen = vec2u(FIRST_SDF | hit.object, hit.part);
        }
#endif
        pixel.objects[sample] = seen.x;
        pixel.parts[sample] = seen.y;
    }
    return pixel;
}

fn next_coverage(pixel: ptr<function, Pixel>) -> Coverage {
    let it = *pixel;
    let first = firstTrailingBit(it.remaining);
    let is_same = (it.objects == vec4u(it.objects[first])) & (it.parts == vec4u(it.parts[first]));
    let bits = select(vec4u(), vec4u(1u, 2u, 4u, 8u), is_same) & vec4u(it.remaining);
    let samples = bits.x | bits.y | bits.z | bits.w;
    (*pixel).remaining ^= samples;
    let covered = vec4f(bits != vec4u());
    let count = dot(covered, vec4f(1.0));
    let centroid = vec2f(it.place) + vec2f(dot(covered, SAMPLE_X), dot(covered, SAMPLE_Y)) / count;
    return Coverage(it.place, it.objects[first], it.parts[first], centroid, count / f32(SAMPLES), samples);
}

// The depth of what a sample sees, which is `FAR` for the sky.
fn depth_of(place: vec2u, sample: u32) -> f32 {
    var nearest = FAR;
#ifdef MESHES
    nearest = depth_from(load_depth(place, sample));
#endif
#ifdef SDFS
    let hit = load_sdf_hit(place, sample);
    nearest = select(nearest, hit.depth, hit.object != 0u);
#endif
    return nearest;
}
