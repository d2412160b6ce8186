// Numbers that look random but are the same in every run, and the warps that turn them into points and directions.
#import antumbra::frame::frame

const PI: f32 = 3.14159265;
const TAU: f32 = 6.2831853;

// Wellons's lowbias32.
fn hash(seed: u32) -> u32 {
    let once = (seed ^ (seed >> 16u)) * 0x7feb352du;
    let twice = (once ^ (once >> 15u)) * 0x846ca68bu;
    return twice ^ (twice >> 16u);
}

// From 0 up to 1, by the highest bits.
fn unit_float(bits: u32) -> f32 {
    return f32(bits >> 8u) / 16777216.0;
}

// Three numbers from 0 to 1. From frame to frame they follow Roberts's R₂ sequence and the golden ratio's, so that the mean
// converges quickly; each pixel starts at a hash (Jarzynski and Olano, "Hash Functions for GPU Rendering", 2020: pcg3d).
fn pixel_random(pixel: vec2u, dimension: u32) -> vec3f {
    var v = vec3u(pixel, dimension) * 1664525u + 1013904223u;
    for (var turn = 0u; turn < 2u; turn++) {
        v.x += v.y * v.z;
        v.y += v.z * v.x;
        v.z += v.x * v.y;
        v ^= v >> vec3u(16u);
    }
    return vec3f((v + frame.accumulated * vec3u(0xc13fa9a9u, 0x91e10da6u, 0x9e3779b9u)) >> vec3u(8u)) / 16777216.0;
}

// Two unit vectors at right angles to a unit axis, and the axis (Duff and others, "Building an Orthonormal Basis, Revisited",
// 2017).
fn basis_around(axis: vec3f) -> mat3x3f {
    let side = select(-1.0, 1.0, axis.z >= 0.0);
    let a = -1.0 / (side + axis.z);
    let b = axis.x * axis.y * a;
    return mat3x3f(vec3f(1.0 + side * axis.x * axis.x * a, side * b, -side * axis.x), vec3f(b, side + axis.y * axis.y * a, -axis.y), axis);
}

// A unit vector at right angles to a unit axis, a share of a turn around it.
fn around(axis: vec3f, turn: f32) -> vec3f {
    let basis = basis_around(axis);
    return basis[0] * cos(TAU * turn) + basis[1] * sin(TAU * turn);
}

// Evenly over the unit disc that faces along `axis`.
fn sample_disc(axis: vec3f, u: vec2f) -> vec3f {
    return around(axis, u.x) * sqrt(u.y);
}

// Over the hemisphere, with the pdf cos / π.
fn sample_cosine(normal: vec3f, u: vec2f) -> vec3f {
    return sample_disc(normal, u) + normal * sqrt(1.0 - u.y);
}

// One less the cosine of an angle, from its sine, without cancelling. A cap of this height has the solid angle `TAU × height`.
fn cap_height(sine: f32) -> f32 {
    return sine * sine / (1.0 + sqrt(max(1.0 - sine * sine, 0.0)));
}

// Evenly over a cap.
fn sample_cap(axis: vec3f, height: f32, u: vec2f) -> vec3f {
    let drop = height * u.y;
    return axis * (1.0 - drop) + around(axis, u.x) * sqrt(drop * (2.0 - drop));
}

fn is_in_cap(axis: vec3f, height: f32, direction: vec3f) -> bool {
    return dot(direction - axis, direction - axis) <= 2.0 * height;
}
