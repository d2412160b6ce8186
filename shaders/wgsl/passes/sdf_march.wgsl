// Marches each sample's ray through the SDF objects, no farther than the mesh that it sees.
#import antumbra::frame::{SAMPLES, direction_through, frame, sample_point}
#import antumbra::geometry::normalize_or
#import antumbra::sdf_hit::{SdfHit, pack_hit, sdf_tolerance}
#import antumbra::sdf_program::{sdf_distance, sdf_surface}
#import antumbra::sdf_trace::{Cone, SdfObject, march, sdf_objects, to_object}
#ifdef MESHES
#import antumbra::depth::load_depth
#endif

@group(0) @binding(20) var<storage> sdf_materials: array<u32>;
@group(0) @binding(21) var sdf_hits: texture_storage_2d_array<rgba32uint, write>;

// Differences over a tetrahedron's corners (Quilez). A loop keeps the compiler from inlining the tree four times.
fn gradient(object: SdfObject, point: vec3f, radius: f32) -> vec3f {
    var sum = vec3f();
    for (var index = 0u; index < 4u; index++) {
        let corner = vec3f((vec3u(9u, 12u, 10u) >> vec3u(index)) & vec3u(1u)) * 2.0 - 1.0;
        sum += corner * sdf_distance(object.code, object.first_number, point + corner * radius);
    }
    return sum;
}

fn hit_of(place: vec2u, sample: u32) -> SdfHit {
    let through = direction_through(sample_point(place, sample));
    let stretch = length(through);
    var deepest = 1e18;
#ifdef MESHES
    deepest = frame.near / max(load_depth(place, sample), frame.near / deepest);
#endif
    let direction = through / stretch;
    let found = march(Cone(vec3f(), direction, frame.near * stretch, deepest * stretch, 0.0, sdf_tolerance()), false);
    if found.object == frame.sdf_count {
        return SdfHit();
    }
    let object = sdf_objects[found.object];
    let point = to_object(object) * (direction * found.distance - object.translation);
    let radius = 2.0 * sdf_tolerance() * found.distance * object.least_scale;
    let normal = normalize_or(gradient(object, point, radius) * to_object(object), -direction);
    let paint = sdf_surface(object.code, object.first_number, point);
    let materials = vec2u(
        sdf_materials[object.first_material + paint.material],
        sdf_materials[object.first_material + paint.other_material],
    );
    return SdfHit(found.object + 1u, sample, found.distance / stretch, normal, materials, paint.blend);
}

// Whether two samples may be shaded as one: within 14° of each other, and within 8 pixels' width in depth.
fn is_same_patch(a: SdfHit, b: SdfHit) -> bool {
    let is_near = abs(a.depth - b.depth) < 8.0 * frame.pixel_size * a.depth;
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
}
