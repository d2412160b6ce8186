// A direction in one word.

// The lower half of an octahedron folded over the upper, and back (Cigolle and others, "A Survey of Efficient
// Representations for Independent Unit Vectors", 2014).
fn fold(v: vec3f) -> vec2f {
    return select(v.xy, (1.0 - abs(v.yx)) * select(vec2f(-1.0), vec2f(1.0), v.xy >= vec2f()), v.z < 0.0);
}

fn pack_direction(direction: vec3f) -> u32 {
    return pack2x16snorm(fold(direction / max(dot(abs(direction), vec3f(1.0)), 1e-30)));
}

fn unpack_direction(bits: u32) -> vec3f {
    let flat = unpack2x16snorm(bits);
    let z = 1.0 - abs(flat.x) - abs(flat.y);
    return normalize(vec3f(fold(vec3f(flat, z)), z));
}
