// The ray-query tracer's query for cut-outs, which is present only in scenes that have some.

fn trace_cutouts(tlas: acceleration_structure, ray: FilteredRay, nearest: Hit, any_will_do: bool) -> Hit {
    var query: ray_query;
    var hit = nearest;
    for (var round = 0u; round < tracer_rounds(ray); round++) {
        rayQueryInitialize(&query, tlas, tracer_query(ray, hit, any_will_do, TRACER_CUTOUT, round));
        while rayQueryProceed(&query) {
            if tracer_accepts(ray, hit_or(rayQueryGetCandidateIntersection(&query), hit)) {
                rayQueryConfirmIntersection(&query);
            }
        }
        hit = hit_or(rayQueryGetCommittedIntersection(&query), hit);
    }
    return hit;
}
