// Whether a ray hits a surface that is not simply opaque. The answer depends on the kind of ray.
#import antumbra::constants::BLENDED
#import antumbra::cover::{UNSEEN, casts_shadow, cover_at, is_visible}
#import antumbra::frame::{SAMPLES, SAMPLE_X, SAMPLE_Y}
#import antumbra::geometry::{colors_of, instances, triangle_of, uvs_of}
#import antumbra::intersection::{Intersection, pixel_cone, placed_triangle, uvs_across, weight_derivatives}
#import antumbra::material::materials
#import antumbra::sampling::hash
#import antumbra::sobol::stratified

const SHADOW_RAY: u32 = 0u;
const PICK_RAY: u32 = 1u;
// Its payload is its sample.
const CAMERA_RAY: u32 = 2u;
// Wants the next see-through surface. Its payload is the last one's rank, and the distance at which that one's plane ends.
const LAYER_RAY: u32 = 3u;
// Wants a see-through surface whose rank lies between the two in its payload.
const COPLANAR_RAY: u32 = 4u;
// These three meet a blended surface as often as its alpha says. Their payload is a `path_stream`. A path's shadow ray passes through
// thin glass, and a pane ray meets nothing else.
const PATH_RAY: u32 = 5u;
const PATH_SHADOW_RAY: u32 = 6u;
const PANE_RAY: u32 = 7u;

// Among surfaces in one plane, the higher object and then the higher triangle lies on top.
fn rank_of(hit: Intersection) -> vec2u {
    return vec2u(hit.object, hit.triangle);
}

fn is_under(rank: vec2u, other: vec2u) -> bool {
    return select(rank.x < other.x, rank.y < other.y, rank.x == other.x);
}

// On an edge, a ray meets both triangles of one sheet.
fn lies_under(hit: Intersection, other: vec2u) -> bool {
    return is_under(rank_of(hit), other) && (hit.object != other.x || all(hit.weights > vec3f(1e-4)));
}

// The rasterizer asks once for each pixel: at its centre if the triangle covers all of it, or else at its first covered sample.
fn weights_as_rasterized(weights: vec3f, derivatives: mat2x3f, sample: u32) -> vec3f {
    let centre = weights + derivatives * (0.5 - vec2f(SAMPLE_X[sample], SAMPLE_Y[sample]));
    var first = weights;
    var is_whole = true;
    for (var other = SAMPLES; other > 0u; other--) {
        let there = centre + derivatives * (vec2f(SAMPLE_X[other - 1u], SAMPLE_Y[other - 1u]) - 0.5);
        let is_covered = all(there >= vec3f());
        first = select(first, there, is_covered);
        is_whole = is_whole && is_covered;
    }
    return select(first, centre, is_whole);
}

fn is_hit(hit: Intersection, direction: vec3f, kind: u32, payload: vec4u) -> bool {
    let instance = instances[hit.object - 1u];
    let triangle = triangle_of(instance, hit.triangle);
    if kind == CAMERA_RAY {
        let derivatives = weight_derivatives(placed_triangle(instance, triangle), direction, pixel_cone(), hit.distance);
        let weights = weights_as_rasterized(hit.weights, derivatives, payload.x);
        return is_visible(instance.material, uvs_across(uvs_of(triangle), weights, derivatives), (colors_of(triangle) * weights).a);
    }
    let cover = cover_at(instance.material, uvs_of(triangle) * hit.weights, (colors_of(triangle) * hit.weights).a);
    if kind >= PATH_RAY {
        let is_there = stratified(payload.y, hash(payload.x ^ hash(hit.object ^ hash(hit.triangle)))) < cover.alpha;
        let is_pane = cover.transmits && materials[instance.material].solid == 0.0;
        return is_there && (kind == PATH_RAY || is_pane == (kind == PANE_RAY));
    }
    if kind >= LAYER_RAY {
        // A blended surface's alpha is known once it is filtered. Even at 1 it may be a decal that lost a tie in depth.
        let is_see_through = materials[instance.material].cutoff == BLENDED || (cover.transmits && cover.alpha > 0.0);
        let is_under_last = lies_under(hit, payload.xy);
        let is_between = is_under_last && is_under(payload.zw, rank_of(hit));
        return is_see_through && select(is_between, is_under_last || hit.distance > bitcast<f32>(payload.z), kind == LAYER_RAY);
    }
    return select(casts_shadow(cover), cover.alpha > UNSEEN, kind == PICK_RAY);
}
