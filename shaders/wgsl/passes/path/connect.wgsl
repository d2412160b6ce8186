// Traces the queued shadow rays, and gives each path the light that gets through.
#import antumbra::bsdf::bsdf_of
#import antumbra::constants::{SHADOW_MASK, WAVEFRONT_GROUP}
#import antumbra::cutout::{PANE_RAY, PATH_SHADOW_RAY}
#import antumbra::frame::frame
#import antumbra::intersection::{RayCone, triangle_intersection}
#import antumbra::light_tree::{NO_NODE, ball_that_owns}
#import antumbra::shading_point::triangle_surface
#import antumbra::surface::past_pane
#import antumbra::tracer::{FilteredRay, NO_SLOT, any_filtered_hit, closest_filtered_hit, filtered_ray}
#import antumbra::path_state::{gain_light, load_shadow_ray}
#import antumbra::wavefront::{SHADOW_DIMENSION, path_stream, queues}
#ifdef SDFS
#import antumbra::sdf_hit::sdf_tolerance_at
#import antumbra::sdf_point::emission_at
#import antumbra::sdf_trace::{Cone, add_up_tally, march}
#endif

// A ray that meets more is blocked.
const MOST_PANES: u32 = 16u;

// What the clear panes along a ray let through. A frosted one lets nothing straight through.
fn through_panes(whole: FilteredRay) -> vec3f {
    var ray = whole;
    ray.kind = PANE_RAY;
    ray.skips_opaque = true;
    var share = vec3f(1.0);
    for (var count = 0u; count <= MOST_PANES && any(share > vec3f()); count++) {
        let hit = closest_filtered_hit(ray);
        if hit.slot == NO_SLOT {
            return share;
        }
        let point = triangle_surface(triangle_intersection(hit.slot, hit.triangle, hit.barycentrics, hit.distance), ray.direction, RayCone());
        let normal = point.surface.geometric_normal;
        let bsdf = bsdf_of(point.material, mat2x3f(point.normal, point.coat_normal), normal, -ray.direction, 1.0);
        share *= bsdf.brdf.transmitted * (1.0 - bsdf.rough.sheet);
        ray.t_min = past_pane(point.surface, ray.direction, hit.distance);
    }
    return vec3f();
}

fn connect_ray(entry: u32) {
    let shadow = load_shadow_ray(entry);
    var radiance = shadow.radiance;
    var ray = filtered_ray(shadow.origin, shadow.direction, 0.0, shadow.t_max);
    ray.is_coherent = false;
    ray.kind = PATH_SHADOW_RAY;
    ray.mask = SHADOW_MASK;
    ray.payload = path_stream(shadow.path, queues.depth, SHADOW_DIMENSION);
#ifdef SDFS
    let tolerance = 0.25 * sdf_tolerance_at(length(shadow.from_eye));
    let cone = Cone(shadow.from_eye, shadow.direction, 0.0, shadow.t_max, tolerance, 2.4e-7, shadow.rise);
    let found = march(cone, shadow.ball == NO_NODE);
    if (found.object == frame.sdf_count) != (shadow.ball == NO_NODE) {
        return;
    }
#ifdef GLOW
    // Only a ray toward a glow asks for a material, and only where it stopped.
    if shadow.ball != NO_NODE {
        if found.side < 0.0 || ball_that_owns(cone.origin + cone.direction * found.distance) != shadow.ball {
            return;
        }
        radiance *= emission_at(cone, found);
        ray.t_max = found.distance;
    }
#endif
#endif
    if any_filtered_hit(ray) {
        return;
    }
#ifdef SHEETS
    radiance *= through_panes(ray);
#endif
    gain_light(shadow.path, shadow.field, radiance, queues.depth);
}

@compute @workgroup_size(WAVEFRONT_GROUP)
fn connect(@builtin(global_invocation_id) id: vec3u) {
    if id.x < queues.shadow_count {
        connect_ray(id.x);
#ifdef SDFS
        add_up_tally(id.yx);
#endif
    }
}
