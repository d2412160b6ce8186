// The see-through surfaces along a ray from the eye, nearest first. Those that lie in one plane come from the top down, by
// their rank, so that rounding decides neither their order nor whether they are found.
#import antumbra::constants::CAMERA_MASK
#import antumbra::cutout::{COPLANAR_RAY, LAYER_RAY, rank_of}
#import antumbra::frame::{direction_through, frame, position_behind}
#import antumbra::intersection::{Intersection, triangle_intersection}
#import antumbra::tracer::{NO_SLOT, closest_filtered_hit, filtered_ray}

// How far along its layers a ray is.
struct LayerCursor {
    // The depth of the last layer's plane.
    plane: f32,
    rank: vec2u,
}

fn before_all_layers() -> LayerCursor {
    return LayerCursor(frame.near, vec2u());
}

// Surfaces this near each other in depth are in one plane.
fn plane_thickness(depth: f32) -> f32 {
    return 1e-5 * depth + 1e-6 * length(frame.eye_in_tlas);
}

// The next layer behind a point of the picture, or the sky if there is none down to `deepest`.
fn next_layer(point: vec2f, deepest: f32, cursor: ptr<function, LayerCursor>) -> Intersection {
    let last = *cursor;
    let plane_end = last.plane + select(plane_thickness(last.plane), 0.0, last.rank.x == 0u);
    let start = max(last.plane - plane_thickness(last.plane), frame.near);
    var ray = filtered_ray(frame.eye_in_tlas + position_behind(point, 0.0), direction_through(point), start, deepest);
    ray.culls_back_faces = true;
    ray.skips_opaque = true;
    ray.kind = LAYER_RAY;
    ray.mask = CAMERA_MASK;
    ray.payload = vec4u(last.rank, bitcast<u32>(plane_end), 0u);
    var layer = Intersection();
    // The first round finds the plane, and each further one a surface in it that lies higher.
    loop {
        let hit = closest_filtered_hit(ray);
        if hit.slot == NO_SLOT {
            break;
        }
        layer = triangle_intersection(hit.slot, hit.triangle, hit.barycentrics, hit.distance);
        if ray.kind == LAYER_RAY && hit.distance > plane_end {
            (*cursor).plane = hit.distance;
            ray.payload = vec4u(NO_SLOT);
        }
        (*cursor).rank = rank_of(layer);
        ray.kind = COPLANAR_RAY;
        ray.payload = vec4u(ray.payload.xy, rank_of(layer));
        ray.t_min = max((*cursor).plane - plane_thickness((*cursor).plane), frame.near);
        ray.t_max = (*cursor).plane + plane_thickness((*cursor).plane);
    }
    return layer;
}
