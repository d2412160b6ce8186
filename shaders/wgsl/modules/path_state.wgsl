// Paths and shadow rays, and how they are stored: field by field in vectors, so that neighbouring threads read and write
// neighbouring memory. As an array of structs they take the kernels twice as long.
#import antumbra::constants::{PATH_FIELDS, SHADOW_RAY_FIELDS}
#import antumbra::wavefront::batch

struct PathRay {
    // In the TLAS frame.
    origin: vec3f,
    flags: u32,
    direction: vec3f,
    t_min: f32,
    // The origin again, as the SDFs need it, and the cosine with a triangle that it leaves.
    from_eye: vec3f,
    rise: f32,
}

// The ray still comes straight from the camera.
const FROM_CAMERA: u32 = 1u;
// The path has met nothing but mirrors and clear glass.
const UNSCATTERED: u32 = 2u;
// The denoiser's guides are to be taken from the next hit.
const WANTS_GUIDES: u32 = 4u;
// The origin takes light from both sides.
const TWO_SIDED: u32 = 8u;
// The path has been dispersed, and carries one wavelength.
const SPECTRAL: u32 = 16u;
// There is a plain backdrop, and the path has only gone through clear glass.
const SEES_BACKDROP: u32 = 32u;
// In real time: the path left its site by a narrow lobe.
const GLOSSY: u32 = 64u;

struct PathHit {
    // An object, and a triangle with its barycentrics; or an SDF's two materials, its normal and its blend.
    words: vec4u,
    distance: f32,
    sdf_side: f32,
    sdf_tolerance: f32,
}

// What a path has become by the origin of its ray.
struct PathState {
    throughput: vec3f,
    // The pdf of the ray's direction, or 0 if no light sample could have found it.
    pdf: f32,
    // The geometric normal there, packed.
    normal: u32,
    cone_width: f32,
    cone_spread: f32,
    travelled: f32,
    media: vec4u,
}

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
    // Which of the path's fields takes the light.
    field: u32,
}

const RAY_FIELD: u32 = 0u;
const HIT_FIELD: u32 = 3u;
const STATE_FIELD: u32 = 5u;
// The radiance so far, and then the opacity and the unlit share.
const RESULT_FIELD: u32 = 8u;
const GUIDES_FIELD: u32 = PATH_FIELDS - 1u;
// Real time only: the three signals, and the hit and the position of the path's `Site`. There `RESULT_FIELD` holds only
// emission, and `GUIDES_FIELD` the site itself.
const DIRECT_FIELD: u32 = PATH_FIELDS;
const DIFFUSE_FIELD: u32 = PATH_FIELDS + 1u;
const GLOSSY_FIELD: u32 = PATH_FIELDS + 2u;
const SITE_HIT_FIELD: u32 = PATH_FIELDS + 3u;
const SITE_POSITION_FIELD: u32 = PATH_FIELDS + 4u;

@group(0) @binding(41) var<storage, read_write> paths: array<vec4u>;
@group(0) @binding(42) var<storage, read_write> shadow_rays: array<vec4u>;

fn load_field(path: u32, field: u32) -> vec4u {
    return paths[field * batch.path_count + path];
}

fn store_field(path: u32, field: u32, words: vec4u) {
    paths[field * batch.path_count + path] = words;
}

fn with_word(vector: vec3f, word: u32) -> vec4u {
    return vec4u(bitcast<vec3u>(vector), word);
}

fn with_float(vector: vec3f, number: f32) -> vec4u {
    return bitcast<vec4u>(vec4f(vector, number));
}

fn load_ray(path: u32) -> PathRay {
    let start = load_field(path, RAY_FIELD);
    let way = bitcast<vec4f>(load_field(path, RAY_FIELD + 1u));
    var for_sdfs = vec4f();
#ifdef SDFS
    for_sdfs = bitcast<vec4f>(load_field(path, RAY_FIELD + 2u));
#endif
    return PathRay(bitcast<vec3f>(start.xyz), start.w, way.xyz, way.w, for_sdfs.xyz, for_sdfs.w);
}

fn store_ray(path: u32, ray: PathRay) {
    store_field(path, RAY_FIELD, with_word(ray.origin, ray.flags));
    store_field(path, RAY_FIELD + 1u, with_float(ray.direction, ray.t_min));
#ifdef SDFS
    store_field(path, RAY_FIELD + 2u, with_float(ray.from_eye, ray.rise));
#endif
}

fn load_hit(path: u32) -> PathHit {
    let numbers = bitcast<vec4f>(load_field(path, HIT_FIELD + 1u));
    return PathHit(load_field(path, HIT_FIELD), numbers.x, numbers.y, numbers.z);
}

fn store_hit(path: u32, hit: PathHit) {
    store_field(path, HIT_FIELD, hit.words);
    store_field(path, HIT_FIELD + 1u, with_word(vec3f(hit.distance, hit.sdf_side, hit.sdf_tolerance), 0u));
}

fn load_state(path: u32) -> PathState {
    let weights = bitcast<vec4f>(load_field(path, STATE_FIELD));
    let cone = load_field(path, STATE_FIELD + 1u);
    let lengths = bitcast<vec3f>(cone.xyz);
    var media = vec4u();
#ifdef VOLUMES
    media = load_field(path, STATE_FIELD + 2u);
#endif
    return PathState(weights.xyz, weights.w, cone.w, lengths.x, lengths.y, lengths.z, media);
}

fn store_state(path: u32, state: PathState) {
    store_field(path, STATE_FIELD, with_float(state.throughput, state.pdf));
    store_field(path, STATE_FIELD + 1u, with_word(vec3f(state.cone_width, state.cone_spread, state.travelled), state.normal));
#ifdef VOLUMES
    store_field(path, STATE_FIELD + 2u, state.media);
#endif
}

fn load_shadow_ray(entry: u32) -> ShadowRay {
    let start = shadow_rays[entry];
    let way = bitcast<vec4f>(shadow_rays[batch.path_count + entry]);
    let light = shadow_rays[2u * batch.path_count + entry];
    let for_sdfs = bitcast<vec4f>(shadow_rays[(SHADOW_RAY_FIELDS - 1u) * batch.path_count + entry]);
    return ShadowRay(
        bitcast<vec3f>(start.xyz), start.w >> 4u, way.xyz, way.w, bitcast<vec3f>(light.xyz), light.w, for_sdfs.xyz, for_sdfs.w, start.w % 16u,
    );
}

fn store_shadow_ray(entry: u32, ray: ShadowRay) {
    shadow_rays[entry] = with_word(ray.origin, ray.path << 4u | ray.field);
    shadow_rays[batch.path_count + entry] = with_float(ray.direction, ray.t_max);
    shadow_rays[2u * batch.path_count + entry] = with_word(ray.radiance, ray.ball);
#ifdef SDFS
    shadow_rays[(SHADOW_RAY_FIELDS - 1u) * batch.path_count + entry] = with_float(ray.from_eye, ray.rise);
#endif
}

fn set_coverage(path: u32, opacity: f32, unlit: f32) {
    store_field(path, RESULT_FIELD, vec4u(load_field(path, RESULT_FIELD).xyz, pack2x16unorm(vec2f(opacity, unlit))));
}

// Adds light that has been scattered at `depth` surfaces. What is not a number is dropped.
fn gain_light(path: u32, field: u32, radiance: vec3f, depth: u32) {
    let is_finite = all((bitcast<vec3u>(radiance) & vec3u(0x7fffffffu)) < vec3u(0x7f800000u));
    let peak = max(radiance.r, max(radiance.g, radiance.b));
    if is_finite && peak > 0.0 {
        let so_far = load_field(path, field);
        let clamped = max(radiance, vec3f()) * min(select(1e30, batch.brightest, depth > 1u) / peak, 1.0);
        store_field(path, field, with_word(bitcast<vec3f>(so_far.xyz) + clamped, so_far.w));
    }
}
