// Marches each sample's ray through the SDF objects, no farther than the mesh that it sees.
#import antumbra::frame::{SAMPLES, frame, spread_at}
#import antumbra::geometry::normalize_or
#import antumbra::sdf_hit::{SdfHit, pack_hit}
#import antumbra::sdf_object::{SdfObject, sdf_materials, sdf_objects, to_object}
#import antumbra::sdf_program::{sdf_distance, sdf_surface}
#import antumbra::sdf_trace::{add_up_tally, hit_point, march, sample_cone, tolerance_at}

@group(0) @binding(21) var sdf_hits: texture_storage_2d_array<rgba32uint, write>;

// Differences over a tetrahedron's corners (Quilez). A loop keeps the compiler from inlining the tree four times.
fn gradient(object: SdfObject, point: vec3f, radius: f32) -> vec3f {
    var sum = vec3f();
    for (var index = 0u; index < 4u; index++) {
        let corner = vec3f((vec3u(9u, 12u, 10u) >> vec3u(index)) & vec3u(1u)) * 2.0 - 1.0;
        sum += corner * sdf_distance(object.code, object.first_number, point + corner * radius, 4.0 * radius);
    }
    return sum / (4.0 * radius);
}

fn hit_of(place: vec2u, sample: u32) -> SdfHit {
    let cone = sample_cone(place, sample);
    let found = march(cone, false);
    if found.object == frame.sdf_count {
        return SdfHit();
    }
    let object = sdf_objects[found.object];
    let point = hit_point(cone, found);
    let spacing = 2.0 * tolerance_at(cone, found.distance);
    let tolerance = 0.5 * spacing * object.least_scale;
    let slope = gradient(object, point, tolerance) * to_object(object) * found.side;
    let surface = sdf_surface(object.code, object.first_number, point, tolerance);
    // One step of Newton's method takes the hit off the lattice, to where the field is half the tolerance. Shadow rays
    // from there are clear of the surface however slowly the field grows.
    let closing = max(-dot(slope, cone.direction), 1e-6 * object.least_scale);
    let distance = found.distance + clamp((surface.distance * found.side - 0.5 * tolerance) / closing, -spacing, 0.5 * spacing);
    let materials = vec2u(
        sdf_materials[object.first_material + surface.paint.material],
        sdf_materials[object.first_material + surface.paint.other_material],
    );
    let depth = distance * dot(cone.direction, frame.forward);
    return SdfHit(found.object + 1u, sample, depth, normalize_or(slope, -cone.direction), materials, surface.paint.blend);
}

// Whether two samples may be shaded as one: within 14° of each other, and within 8 pixels' width in depth.
fn is_same_patch(a: SdfHit, b: SdfHit) -> bool {
    let is_near = abs(a.depth - b.depth) < 8.0 * frame.pixel_size * spread_at(a.depth);
    return a.object == b.object && a.materials.x == b.materials.x && is_near && dot(a.normal, b.normal) > 0.97;
}

@compute @workgroup_size(8, 8)
fn sdf_march(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    var leader = SdfHit();
    for (var sample = 0u; sample < SAMPLES; sample++) {
        var hit = hit_of(id.xy, sample);
        if is_same_patch(leader, hit) {
            hit.part = leader.part;
        } else if hit.object != 0u {
            leader = hit;
        }
        textureStore(sdf_hits, id.xy, sample, pack_hit(hit));
    }
    add_up_tally(id.xy);
}
