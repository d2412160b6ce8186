// Marches each queued path through the SDF objects, no farther than its triangle.
#import antumbra::constants::WAVEFRONT_GROUP
#import antumbra::frame::frame
#import antumbra::octahedral::pack_direction
#import antumbra::path_state::{FROM_CAMERA, PathHit, load_hit, load_ray, store_hit}
#import antumbra::sdf_hit::{sdf_tolerance, sdf_tolerance_at}
#import antumbra::sdf_point::{is_under_plane, refine}
#import antumbra::sdf_trace::{Cone, add_up_tally, march}
#import antumbra::wavefront::{queued_path, queues}
#ifdef MESHES
#import antumbra::intersection::{SKY, triangle_intersection}
#import antumbra::surface::triangle_geometry
#endif

fn march_path(path: u32) {
    let ray = load_ray(path);
    // After a bounce it is as fine as a shadow ray, and so starts clear of the surface that it leaves.
    let fineness = select(0.25, 1.0, (ray.flags & FROM_CAMERA) != 0u);
    let tolerance = vec2f(sdf_tolerance_at(length(ray.from_eye)), sdf_tolerance().y) * fineness;
    let cone = Cone(ray.from_eye, ray.direction, ray.t_min, load_hit(path).distance, tolerance.x, tolerance.y, ray.rise);
    let found = march(cone, false);
    if found.object == frame.sdf_count {
        return;
    }
    let refined = refine(cone, found);
#ifdef MESHES
    let traced = load_hit(path).words;
    if traced.x != SKY {
        let behind = triangle_geometry(triangle_intersection(traced.x - 1u, traced.y, bitcast<vec2f>(traced.zw), cone.t_max), cone.direction);
        if is_under_plane(refined, behind.position, behind.geometric_normal) {
            return;
        }
    }
#endif
    let point = refined.hit.sdf;
    let painted = point.materials.x | (point.materials.y << 16u);
    let words = vec4u(refined.hit.object, painted, pack_direction(point.normal), bitcast<u32>(point.blend));
    store_hit(path, PathHit(words, refined.hit.distance, point.side, max(point.tolerance, 0.5 * sdf_tolerance_at(length(point.position)))));
}

@compute @workgroup_size(WAVEFRONT_GROUP)
fn march_paths(@builtin(global_invocation_id) id: vec3u) {
    if id.x < queues.path_count {
        march_path(queued_path(id.x));
        add_up_tally(id.yx);
    }
}
