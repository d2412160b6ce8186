// The ray-query tracer. wgpu has no flags for an instance, so each combination of ours has a bit of the mask, and a ray
// makes one query for each group of instances that it treats alike.

// A ray that culls asks for the one-sided instances in a second round.
fn tracer_rounds(ray: FilteredRay) -> u32 {
    return 1u + u32(ray.culls_back_faces);
}

fn tracer_query(ray: FilteredRay, nearest: Hit, any_will_do: bool, cutout: u32, round: u32) -> RayDesc {
    let two_sided = 1u << cutout;
    let one_sided = 1u << (cutout | TRACER_ONE_SIDED);
    let mask = select(two_sided | one_sided, select(two_sided, one_sided, round == 1u), ray.culls_back_faces);
    let flags = select(RAY_FLAG_FORCE_OPAQUE, RAY_FLAG_FORCE_NO_OPAQUE, cutout != 0u)
        | select(RAY_FLAG_NONE, RAY_FLAG_TERMINATE_ON_FIRST_HIT, any_will_do)
        | select(RAY_FLAG_NONE, RAY_FLAG_CULL_BACK_FACING, round == 1u);
    return RayDesc(flags, mask, ray.t_min, max(nearest.distance, ray.t_min), ray.origin, ray.direction);
}

fn hit_or(found: RayIntersection, nearest: Hit) -> Hit {
    if found.kind == RAY_QUERY_INTERSECTION_NONE {
        return nearest;
    }
    // In a mesh that has several BLAS, the geometry's index says which this is.
    let triangle = found.geometry_index * TRACER_PART_TRIANGLES + found.primitive_index;
    return Hit(found.instance_custom_data, triangle, found.t, found.barycentrics);
}

// A hit on an opaque instance that is nearer than `nearest`, or else `nearest`.
fn trace(tlas: acceleration_structure, ray: FilteredRay, nearest: Hit, any_will_do: bool) -> Hit {
    var query: ray_query;
    var hit = nearest;
    if !ray.skips_opaque {
        for (var round = 0u; round < tracer_rounds(ray); round++) {
            rayQueryInitialize(&query, tlas, tracer_query(ray, hit, any_will_do, 0u, round));
            while rayQueryProceed(&query) {}
            hit = hit_or(rayQueryGetCommittedIntersection(&query), hit);
        }
    }
    return hit;
}
