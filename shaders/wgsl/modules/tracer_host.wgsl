// The tracer's any-hit test. It is appended to the tracer's own text, in scenes that have cut-outs.
#import antumbra::cutout::is_hit
#import antumbra::intersection::triangle_intersection

fn accept_filtered_hit(ray: FilteredRay, hit: Hit) -> bool {
    return is_hit(triangle_intersection(hit.slot, hit.triangle, hit.barycentrics, hit.distance), ray.direction, ray.kind, ray.payload);
}
