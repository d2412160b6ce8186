// The distinct surfaces in a pixel. Each is traced and shaded once, however many samples it covers. Nothing past this
// module knows whether they were rasterized or traced.
#import antumbra::constants::FIRST_SDF
#import antumbra::frame::{FAR, SAMPLES, SAMPLE_X, SAMPLE_Y, direction_through, frame, position_behind, sample_point}
#import antumbra::geometry::{instances, triangle_of}
#import antumbra::intersection::{Intersection, SKY, SdfPoint, placed_triangle, position_on, sdf_intersection, to_weights}
#import antumbra::sdf_hit::{SdfHit, sdf_tolerance_at, unpack_hit}

#ifdef MESHES
#import antumbra::depth::mesh_depth
#ifdef TRACED
@group(0) @binding(12) var visibility: texture_2d_array<u32>;
#else ifdef MULTISAMPLED
@group(0) @binding(12) var visibility: texture_multisampled_2d<u32>;
#else
@group(0) @binding(12) var visibility: texture_2d<u32>;
#endif

// The object that a sample sees among the meshes, and which of its triangles.
fn load_visibility(pixel: vec2u, sample: u32) -> vec2u {
#ifdef TRACED
    return textureLoad(visibility, pixel, sample, 0).xy;
#else
    return textureLoad(visibility, pixel, i32(sample)).xy;
#endif
}
#endif

#ifdef SDFS
@group(0) @binding(13) var sdf_hits: texture_2d_array<u32>;

fn load_sdf_hit(pixel: vec2u, sample: u32) -> SdfHit {
    return unpack_hit(textureLoad(sdf_hits, pixel, sample, 0));
}
#endif

struct PixelSamples {
    pixel: vec2u,
    // For each sample, an object, and which of its triangles or patches.
    objects: vec4u,
    parts: vec4u,
    // A bit for each sample that `next_coverage` has yet to return.
    remaining: u32,
}

// The samples that one surface covers.
struct Coverage {
    pixel: vec2u,
    object: u32,
    part: u32,
    // Their mean position, in pixels. A triangle is convex, so it covers that too.
    centroid: vec2f,
    share: f32,
    // A bit for each.
    samples: u32,
}

// It selects, because Direct3D's older compiler cannot store to a vector's component by a variable index.
fn set_sample(samples: ptr<function, PixelSamples>, sample: u32, seen: vec2u) {
    let is_this = vec4u(0u, 1u, 2u, 3u) == vec4u(sample);
    (*samples).objects = select((*samples).objects, vec4u(seen.x), is_this);
    (*samples).parts = select((*samples).parts, vec4u(seen.y), is_this);
    (*samples).remaining |= 1u << sample;
}

fn load_pixel(pixel: vec2u) -> PixelSamples {
    var samples = PixelSamples(pixel, vec4u(SKY), vec4u(), 0u);
    for (var sample = 0u; sample < SAMPLES; sample++) {
        var seen = vec2u(SKY, 0u);
#ifdef MESHES
        seen = load_visibility(pixel, sample);
#endif
#ifdef SDFS
        let hit = load_sdf_hit(pixel, sample);
        if hit.object != 0u {
            seen = vec2u(FIRST_SDF | hit.object, hit.part);
        }
#endif
        set_sample(&samples, sample, seen);
    }
    return samples;
}

fn next_coverage(samples: ptr<function, PixelSamples>) -> Coverage {
    let seen = *samples;
    let first = firstTrailingBit(seen.remaining);
    let is_same = (seen.objects == vec4u(seen.objects[first])) & (seen.parts == vec4u(seen.parts[first]));
    let bits = select(vec4u(), vec4u(1u, 2u, 4u, 8u), is_same) & vec4u(seen.remaining);
    let taken = bits.x | bits.y | bits.z | bits.w;
    (*samples).remaining ^= taken;
    let covered = vec4f(bits != vec4u());
    let count = dot(covered, vec4f(1.0));
    let centroid = vec2f(seen.pixel) + vec2f(dot(covered, SAMPLE_X), dot(covered, SAMPLE_Y)) / count;
    return Coverage(seen.pixel, seen.objects[first], seen.parts[first], centroid, count / f32(SAMPLES), taken);
}

// Where the ray through a point of the picture meets a triangle that covers it.
fn intersection_behind(point: vec2f, object: u32, triangle: u32) -> Intersection {
    let instance = instances[object - 1u];
    let placed = placed_triangle(instance, triangle_of(instance, triangle));
    let beside = position_behind(point, dot(placed.corner, frame.forward)) - placed.corner;
    let bc = beside * to_weights(placed, direction_through(point));
    // The rasterizer snaps corners to its grid, so a covered sample can lie just outside the true triangle.
    let inside = clamp(vec3f(1.0 - bc.x - bc.y, bc), vec3f(), vec3f(1e6));
    let weights = inside / (inside.x + inside.y + inside.z);
    return Intersection(object, dot(position_on(placed, weights), frame.forward), triangle, weights, SdfPoint());
}

// `coverage` is not the sky's. The ray's direction is `direction_through` its centroid.
fn intersection_of(coverage: Coverage) -> Intersection {
#ifdef SDFS
    if coverage.object >= FIRST_SDF {
        let hit = load_sdf_hit(coverage.pixel, coverage.part);
        let position = position_behind(sample_point(coverage.pixel, coverage.part), hit.depth);
        let point = SdfPoint(position, hit.normal, 1.0, sdf_tolerance_at(length(position)), hit.materials, hit.blend);
        return sdf_intersection(coverage.object - FIRST_SDF - 1u, hit.depth, point);
    }
#endif
#ifdef MESHES
    return intersection_behind(coverage.centroid, coverage.object, coverage.part);
#else
    return Intersection();
#endif
}

// The depth of what a sample sees, which is `FAR` for the sky.
fn depth_of(pixel: vec2u, sample: u32) -> f32 {
    var nearest = FAR;
#ifdef MESHES
    nearest = mesh_depth(pixel, sample);
#endif
#ifdef SDFS
    let hit = load_sdf_hit(pixel, sample);
    nearest = select(nearest, hit.depth, hit.object != 0u);
#endif
    return nearest;
}
