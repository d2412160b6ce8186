// What both tracers take and give. Positions are in the TLAS frame.

struct Ray {
    origin: vec3f,
    // Of any length but zero. Distances are in multiples of it.
    direction: vec3f,
    // Where the ray ends.
    reach: f32,
}

struct Hit {
    // `NO_SLOT` if nothing was hit.
    slot: u32,
    triangle: u32,
    distance: f32,
    // The weights of the triangle's second and third corners.
    barycentrics: vec2f,
}

const NO_SLOT: u32 = 0xffffffffu;

fn no_hit(ray: Ray) -> Hit {
    return Hit(NO_SLOT, 0u, ray.reach, vec2f());
}
