// Numbers that look random, but depend only on the pixel, their use, and how many frames have been accumulated.
#define_import_path antumbra::chance
#import antumbra::frame::frame

const TAU: f32 = 6.2831853;

// Three, from 0 to 1. From frame to frame they follow Roberts's R₂ sequence and the golden ratio's, so that the mean
// converges quickly; each pixel starts at a hash (Jarzynski and Olano, "Hash Functions for GPU Rendering", 2020: pcg3d).
fn dice(place: vec2u, draw: u32) -> vec3f {
    var v = vec3u(place, draw) * 1664525u + 1013904223u;
    for (var turn = 0u; turn < 2u; turn++) {
        v.x += v.y * v.z;
        v.y += v.z * v.x;
        v.z += v.x * v.y;
        v ^= v >> vec3u(16u);
    }
    return vec3f((v + frame.accumulated * vec3u(0xc13fa9a9u, 0x91e10da6u, 0x9e3779b9u)) >> vec3u(8u)) / 16777216.0;
}

// A unit vector at right angles to a unit axis, a share of a turn around it (Duff and others, "Building an Orthonormal
// Basis, Revisited", 2017).
fn around(axis: vec3f, turn: f32) -> vec3f {
    let side = select(-1.0, 1.0, axis.z >= 0.0);
    let a = -1.0 / (side + axis.z);
    let b = axis.x * axis.y * a;
    let first = vec3f(1.0 + side * axis.x * axis.x * a, side * b, -side * axis.x);
    return first * cos(TAU * turn) + vec3f(b, side + axis.y * axis.y * a, -axis.y) * sin(TAU * turn);
}

// Evenly over the unit disc that faces along `axis`.
fn on_disc(axis: vec3f, thrown: vec2f) -> vec3f {
    return around(axis, thrown.x) * sqrt(thrown.y);
}
