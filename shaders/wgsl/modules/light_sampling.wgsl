// Next-event estimation: one sample of all that glows. And for a path that finds a light by itself, the same pdf, so that
// the two are weighted against each other (Veach and Guibas, "Optimally Combining Sampling Techniques", 1995).
#import antumbra::constants::{BALL_EMITTER, FIRST_SDF, LAMP_EMITTER, TRIANGLE_EMITTER}
#import antumbra::emitter::{Arrival, ball_cap, lamp_along, sample_ball, sample_lamp, sample_sun, sample_triangle, sun_along, triangle_pdf}
#import antumbra::frame::FAR
#import antumbra::intersection::Intersection
#import antumbra::light::lights
#import antumbra::light_tree::{
    NO_NODE, ball_that_owns, choose_leaf, emitter_index, emitter_kind, importance, leaf_probability, light_tree, node_after,
}
#import antumbra::sampling::TAU
#import antumbra::sky::{background, blurred_sky}
#import antumbra::sky_sampling::{sample_sky, sky_pdf}

struct LightTotals {
    // The suns come first among the lights. Each keeps in `spare` the share of their light that it and those before it give.
    sun_count: u32,
    run_count: u32,
    sun_irradiance: f32,
    sky_irradiance: f32,
}

// Triangles of one instance that follow each other, and share a leaf. Runs are sorted by slot and triangle.
struct EmissiveRun {
    slot: u32,
    first: u32,
    count: u32,
    node: u32,
}

@group(0) @binding(45) var<uniform> light_totals: LightTotals;
@group(0) @binding(46) var<storage> emissive_runs: array<EmissiveRun>;

// A point that takes light.
struct Receiver {
    position: vec3f,
    // Zero if it is lit from both sides.
    normal: vec3f,
}

fn power_heuristic(pdf: f32, other_pdf: f32) -> f32 {
    let ratio = min(other_pdf / pdf, 1e18);
    return select(1.0, 1.0 / (1.0 + ratio * ratio), pdf > 0.0);
}

// Of sampling the sky, the suns and the light tree. They go by the root of the irradiance, as walls may hide the brightest.
fn class_probabilities(receiver: Receiver) -> vec3f {
    var weights = vec3f(light_totals.sky_irradiance, light_totals.sun_irradiance, 0.0);
    if light_totals.sun_count == 1u && dot(receiver.normal, lights[0].vector) < -lights[0].radius {
        weights.y = 0.0;
    }
#ifdef LIGHT_TREE
    weights.z = min(importance(light_tree[0], receiver.position, receiver.normal), 1e30);
#endif
#ifdef REALTIME
    // One shadow ray must make clean shadows, so it leaves the sky to the bounce wherever there is other light.
    weights.x *= f32(weights.y + weights.z < 0.1 * weights.x);
#endif
    return sqrt(weights) / max(dot(sqrt(weights), vec3f(1.0)), 1e-18);
}

// In real time a panorama's sun is a light, as in direct lighting, and so is left out here.
fn sky_toward(direction: vec3f) -> vec3f {
#ifdef REALTIME
    return blurred_sky(direction, 0.0);
#else
    return background(direction);
#endif
}

fn share_before_sun(sun: u32) -> f32 {
    return select(0.0, lights[max(sun, 1u) - 1u].spare, sun > 0u);
}

fn choose_sun(u: f32) -> u32 {
    var range = vec2u(0u, light_totals.sun_count - 1u);
    while range.x < range.y {
        let middle = (range.x + range.y) / 2u;
        range = select(vec2u(middle + 1u, range.y), vec2u(range.x, middle), u < lights[middle].spare);
    }
    return range.x;
}

struct LightSample {
    arrival: Arrival,
    // Of choosing that emitter. It is 0 if there is none.
    probability: f32,
    // The node, if it is a ball around a glowing SDF.
    ball: u32,
    is_sky: bool,
}

fn sample_leaf(receiver: Receiver, u: vec3f) -> LightSample {
    let leaf = choose_leaf(receiver.position, receiver.normal, u.z);
    let node = light_tree[leaf.node];
#ifdef GLOW
    if emitter_kind(node) == BALL_EMITTER {
        return LightSample(sample_ball(node.centre - receiver.position, node.radius, u.xy), leaf.probability, leaf.node, false);
    }
#endif
#ifdef EMISSIVE_TRIANGLES
    if emitter_kind(node) == TRIANGLE_EMITTER {
        let run = emissive_runs[emitter_index(node)];
        let along = u.x * f32(run.count);
        let arrival = sample_triangle(run.slot, run.first + min(u32(along), run.count - 1u), receiver.position, vec2f(fract(along), u.y));
        return LightSample(arrival, leaf.probability / f32(run.count), NO_NODE, false);
    }
#endif
    return LightSample(sample_lamp(lights[emitter_index(node)], receiver.position, u.xy), leaf.probability, NO_NODE, false);
}

fn sample_light(receiver: Receiver, u: vec3f) -> LightSample {
    let classes = class_probabilities(receiver);
    if u.z < classes.x {
        let direction = sample_sky(receiver.normal, vec3f(u.xy, u.z / classes.x));
        let pdf = sky_pdf(receiver.normal, direction);
        return LightSample(Arrival(direction, FAR, sky_toward(direction), pdf), classes.x * f32(pdf > 0.0), NO_NODE, true);
    }
    if u.z < classes.x + classes.y {
        let sun = choose_sun((u.z - classes.x) / classes.y);
        return LightSample(sample_sun(lights[sun], u.xy), classes.y * (lights[sun].spare - share_before_sun(sun)), NO_NODE, false);
    }
#ifdef LIGHT_TREE
    var sample = sample_leaf(receiver, vec3f(u.xy, (u.z - classes.x - classes.y) / max(classes.z, 1e-18)));
    sample.probability *= classes.z;
    return sample;
#else
    return LightSample();
#endif
}

// The functions below take the origin of a path's ray, and the pdf with which its direction was sampled.

// From the sky and the suns.
fn distant_radiance(origin: Receiver, direction: vec3f, pdf: f32) -> vec3f {
    let classes = class_probabilities(origin);
    var sum = sky_toward(direction) * power_heuristic(pdf, classes.x * sky_pdf(origin.normal, direction));
    for (var sun = 0u; sun < light_totals.sun_count; sun++) {
        let arrival = sun_along(lights[sun], direction);
        sum += arrival.radiance * power_heuristic(pdf, classes.y * (lights[sun].spare - share_before_sun(sun)) * arrival.pdf);
    }
    return sum;
}

fn leaf_weight(origin: Receiver, pdf: f32, leaf: u32, leaf_pdf: f32) -> f32 {
    return power_heuristic(pdf, class_probabilities(origin).z * leaf_probability(leaf, origin.position, origin.normal) * leaf_pdf);
}

// From the lamps that a ray passes through, between two distances. They hide nothing.
fn lamp_radiance(origin: Receiver, direction: vec3f, pdf: f32, span: vec2f) -> vec3f {
    var sum = vec3f();
    var node = 0u;
    while node < node_after(0u) {
        let here = light_tree[node];
        let toward = here.centre - origin.position;
        let is_near = distance(toward, direction * clamp(dot(toward, direction), span.x, span.y)) <= here.radius;
        if is_near && here.leaves == 1u && emitter_kind(here) == LAMP_EMITTER {
            let arrival = lamp_along(lights[emitter_index(here)], origin.position, direction);
            if arrival.distance > span.x && arrival.distance * 0.9998 < span.y {
                sum += arrival.radiance * leaf_weight(origin, pdf, node, arrival.pdf);
            }
        }
        node = select(node_after(node), node + 1u, is_near);
    }
    return sum;
}

// The last run that starts at or before a triangle.
fn run_of(slot: u32, triangle: u32) -> EmissiveRun {
    var range = vec2u(0u, light_totals.run_count - 1u);
    while range.x < range.y {
        let middle = (range.x + range.y + 1u) / 2u;
        let run = emissive_runs[middle];
        let starts_before = select(run.slot < slot, run.first <= triangle, run.slot == slot);
        range = select(vec2u(range.x, middle - 1u), vec2u(middle, range.y), starts_before);
    }
    return emissive_runs[range.x];
}

// The share of a surface's emission that counts when a ray finds it. What the tree lacks counts in full.
fn emission_weight(origin: Receiver, pdf: f32, hit: Intersection, position: vec3f) -> f32 {
    var leaf = NO_NODE;
    var leaf_pdf = 0.0;
#ifdef GLOW
    if hit.object >= FIRST_SDF {
        leaf = ball_that_owns(position);
        let ball = light_tree[select(leaf, 0u, leaf == NO_NODE)];
        leaf_pdf = 1.0 / (TAU * ball_cap(ball.centre - origin.position, ball.radius));
    }
#endif
#ifdef EMISSIVE_TRIANGLES
    let run = run_of(hit.object - 1u, hit.triangle);
    if run.slot == hit.object - 1u && hit.triangle - run.first < run.count {
        leaf = run.node;
        leaf_pdf = triangle_pdf(run.slot, hit.triangle, position - origin.position) / f32(run.count);
    }
#endif
#ifdef LIGHT_TREE
    if leaf != NO_NODE {
        return leaf_weight(origin, pdf, leaf, leaf_pdf);
    }
#endif
    return 1.0;
}
