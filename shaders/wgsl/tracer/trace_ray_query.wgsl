// The ray-query tracer. wgpu has no opacity flag for an instance, so opaque instances and cut-outs have a mask bit and a
// query each.

const OPAQUE_MASK: u32 = 1u;

fn query_for(ray: Ray, nearest: Hit, any_will_do: bool, flags: u32, mask: u32) -> RayDesc {
    let ending = select(RAY_FLAG_NONE, RAY_FLAG_TERMINATE_ON_FIRST_HIT, any_will_do);
    return RayDesc(flags | ending, mask, 0.0, nearest.distance, ray.origin, ray.direction);
}

fn hit_or(found: RayIntersection, nearest: Hit) -> Hit {
    if found.kind == RAY_QUERY_INTERSECTION_NONE {
        return nearest;
    }
    return Hit(found.instance_custom_data, found.primitive_index, found.t, found.barycentrics);
}

// A hit on an opaque instance that is nearer than `nearest`, or else `nearest`.
fn trace(tlas: acceleration_structure, ray: Ray, nearest: Hit, any_will_do: bool) -> Hit {
    var query: ray_query;
    rayQueryInitialize(&query, tlas, query_for(ray, nearest, any_will_do, RAY_FLAG_FORCE_OPAQUE, OPAQUE_MASK));
    while rayQueryProceed(&query) {}
    return hit_or(rayQueryGetCommittedIntersection(&query), nearest);
}
