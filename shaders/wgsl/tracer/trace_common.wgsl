// What both tracers take and give. Positions are in the TLAS frame.

struct Ray {
    origin: vec3f,
    // Of any length but zero. Distances are in multiples of it.
    direction: vec3f,
    // Where the ray ends.
    reach: f32,
}

// A ray that says which hits it accepts. It will gain members, so make it with `filtered_ray`, and then set them.
struct FilteredRay {
    origin: vec3f,
    direction: vec3f,
    // Hits lie between these two distances.
    t_min: f32,
    t_max: f32,
    // Whether it passes through the backs of one-sided entries.
    culls_back_faces: bool,
    // Whether it passes through all entries but cut-outs.
    skips_opaque: bool,
    // Whether its neighbours go much the same way. It is a hint, and never changes an answer.
    is_coherent: bool,
    // The host's own, for its `accept_filtered_hit`.
    kind: u32,
    payload: vec4u,
    // It meets the entries whose masks share one of these eight bits.
    mask: u32,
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

// A coherent ray that meets both sides of all entries.
fn filtered_ray(origin: vec3f, direction: vec3f, t_min: f32, t_max: f32) -> FilteredRay {
    return FilteredRay(origin, direction, t_min, t_max, false, false, true, 0u, vec4u(), 0xffu);
}

fn tracer_is_in_mask(flags: u32, ray: FilteredRay) -> bool {
    return (ray.mask & 0xffu & ~(flags >> TRACER_MASK_SHIFT)) != 0u;
}

fn closest_filtered_hit(ray: FilteredRay) -> Hit {
    return tracer_search(ray, false);
}

fn any_filtered_hit(ray: FilteredRay) -> bool {
    return tracer_search(ray, true).slot != NO_SLOT;
}

fn occluded(ray: Ray) -> bool {
    return any_filtered_hit(filtered_ray(ray.origin, ray.direction, 0.0, ray.reach));
}

fn closest_hit(ray: Ray) -> Hit {
    return closest_filtered_hit(filtered_ray(ray.origin, ray.direction, 0.0, ray.reach));
}

fn closest_cutout(ray: Ray) -> Hit {
    var among_cutouts = filtered_ray(ray.origin, ray.direction, 0.0, ray.reach);
    among_cutouts.skips_opaque = true;
    return closest_filtered_hit(among_cutouts);
}
