// For one material and one eye: a sample for each thread, and the value and the pdf at a point of an equal-area grid.
#import antumbra::brdf::lobe_value
#import antumbra::bsdf::{bsdf_of, evaluate_bsdf, sample_bsdf}
#import antumbra::material::materials
#import antumbra::sampling::{TAU, hash, unit_float}

struct Probe {
    // A direction, and the pdf that came with it.
    sample: vec4f,
    weight: vec4f,
    // The value times the cosine, and the pdf.
    at_grid: vec4f,
    // The specular lobe's value with the two directions either way round.
    both_ways: vec4f,
}

// The eye's cosine, the shading normal's tilt, and the ratio of the indices.
@group(0) @binding(20) var<storage> setup: vec4f;
@group(0) @binding(21) var<storage, read_write> probes: array<Probe>;

@compute @workgroup_size(64)
fn probe(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let side = groups.y;
    let index = id.y * side + id.x;
    let wo = vec3f(sqrt(1.0 - setup.x * setup.x), 0.0, setup.x);
    let normal = vec3f(0.0, sin(setup.y), cos(setup.y));
    let bsdf = bsdf_of(materials[0], mat2x3f(normal, normal), vec3f(0.0, 0.0, 1.0), wo, setup.z);
    let sample = sample_bsdf(bsdf, vec3f(unit_float(hash(3u * index)), unit_float(hash(3u * index + 1u)), unit_float(hash(3u * index + 2u))));

    let cell = (vec2f(id.xy) + 0.5) / f32(side);
    let z = 2.0 * cell.y - 1.0;
    let wi = vec3f(vec2f(cos(TAU * cell.x), sin(TAU * cell.x)) * sqrt(1.0 - z * z), z);
    var reversed = bsdf.brdf.specular;
    reversed.n_dot_v = dot(normal, wi);
    let both_ways = vec2f(lobe_value(bsdf.brdf.specular, wo, wi).x, lobe_value(reversed, wi, wo).x) * f32(reversed.n_dot_v > 0.01);
    probes[index] = Probe(vec4f(sample.wi, sample.pdf), vec4f(sample.weight, 0.0), evaluate_bsdf(bsdf, wi, false), vec4f(both_ways, 0.0, 0.0));
}
