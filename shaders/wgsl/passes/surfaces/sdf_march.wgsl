// Marches each sample's ray through the SDF objects, no farther than the mesh that it sees.
#import antumbra::frame::{SAMPLES, direction_through, frame, pixel_in_band, sample_point, spread_at}
#import antumbra::sdf_hit::{SdfHit, pack_hit}
#import antumbra::sdf_point::{is_under_plane, refine}
#import antumbra::sdf_trace::{add_up_tally, march, sample_cone}
#ifdef MESHES
#import antumbra::intersection::SKY
#import antumbra::pixel::{intersection_behind, load_visibility}
#import antumbra::surface::triangle_geometry
#endif

@group(0) @binding(21) var next_sdf_hits: texture_storage_2d_array<rgba32uint, write>;

fn hit_of(pixel: vec2u, sample: u32) -> SdfHit {
    let cone = sample_cone(pixel, sample);
    let found = march(cone, false);
    if found.object == frame.sdf_count {
        return SdfHit();
    }
    let refined = refine(cone, found);
#ifdef MESHES
    let seen = load_visibility(pixel, sample);
    if seen.x != SKY {
        let through = sample_point(pixel, sample);
        let behind = triangle_geometry(intersection_behind(through, seen.x, seen.y), direction_through(through));
        if is_under_plane(refined, behind.position, behind.geometric_normal) {
            return SdfHit();
        }
    }
#endif
    let point = refined.hit.sdf;
    let depth = refined.hit.distance * dot(cone.direction, frame.forward);
    return SdfHit(found.object + 1u, sample, depth, point.normal, point.materials, point.blend);
}

// Whether two samples may be shaded as one: within 14° of each other, and within 8 pixels' width in depth.
fn is_same_patch(a: SdfHit, b: SdfHit) -> bool {
    let is_near = abs(a.depth - b.depth) < 8.0 * frame.pixel_size * spread_at(a.depth);
    return a.object == b.object && a.materials.x == b.materials.x && is_near && dot(a.normal, b.normal) > 0.97;
}

@compute @workgroup_size(8, 8)
fn sdf_march(@builtin(global_invocation_id) id: vec3u) {
    let pixel = pixel_in_band(id);
    if any(pixel >= frame.size) {
        return;
    }
    var leader = SdfHit();
    for (var sample = 0u; sample < SAMPLES; sample++) {
        var hit = hit_of(pixel, sample);
        if is_same_patch(leader, hit) {
            hit.part = leader.part;
        } else if hit.object != 0u {
            leader = hit;
        }
        textureStore(next_sdf_hits, pixel, sample, pack_hit(hit));
    }
    add_up_tally(pixel);
}
