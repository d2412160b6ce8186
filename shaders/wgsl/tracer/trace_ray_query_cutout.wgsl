// The ray-query tracer's second query, which is present only in scenes with cut-outs.

const CUTOUT_MASK: u32 = 2u;

fn trace_cutouts(tlas: acceleration_structure, ray: Ray, nearest: Hit, any_will_do: bool) -> Hit {
    var query: ray_query;
    rayQueryInitialize(&query, tlas, query_for(ray, nearest, any_will_do, RAY_FLAG_FORCE_NO_OPAQUE, CUTOUT_MASK));
    while rayQueryProceed(&query) {
        let candidate = rayQueryGetCandidateIntersection(&query);
        if accept_hit(candidate.instance_custom_data, candidate.primitive_index, candidate.barycentrics) {
            rayQueryConfirmIntersection(&query);
        }
    }
    return hit_or(rayQueryGetCommittedIntersection(&query), nearest);
}
