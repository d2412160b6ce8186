// The ray-query tracer's query for cut-outs, which is present only in scenes that have some. The driver's masks are spent on our
// flags, so an entry with a mask of its own comes this way too.

fn tracer_takes(ray: FilteredRay, candidate: Hit) -> bool {
    let flags = tracer_flags_of(candidate.slot);
    if TRACER_HAS_MASKS && !tracer_is_in_mask(flags, ray) {
        return false;
    }
    if (flags & TRACER_SOLID) != 0u {
        return !ray.skips_opaque;
    }
    return tracer_accepts(ray, candidate);
}

fn trace_cutouts(tlas: acceleration_structure, ray: FilteredRay, nearest: Hit, any_will_do: bool) -> Hit {
    var query: ray_query;
    var hit = nearest;
    for (var round = 0u; round < tracer_rounds(ray); round++) {
        rayQueryInitialize(&query, tlas, tracer_query(ray, hit, any_will_do, TRACER_CUTOUT, round));
        while rayQueryProceed(&query) {
            if tracer_takes(ray, hit_or(rayQueryGetCandidateIntersection(&query), hit)) {
                rayQueryConfirmIntersection(&query);
            }
        }
        hit = hit_or(rayQueryGetCommittedIntersection(&query), hit);
    }
    return hit;
}
