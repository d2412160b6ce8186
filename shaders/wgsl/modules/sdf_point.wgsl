// The surface at the end of a march.
#import antumbra::geometry::normalize_or
#import antumbra::intersection::{Intersection, SdfPoint, sdf_intersection}
#import antumbra::material::materials
#import antumbra::sdf_object::{SdfObject, sdf_materials, sdf_objects, to_object}
#import antumbra::sdf_program::{SDF_COMPILES_SLOWLY, SdfSurface, sdf_distance, sdf_surface}
#import antumbra::sdf_trace::{Cone, Marched, hit_point, tolerance_at}

struct Sampled {
    gradient: vec3f,
    surface: SdfSurface,
}

// Differences over a tetrahedron's corners (Quilez), and the point itself. A loop keeps the compiler from inlining the tree
// four times. Where it is slow to compile even twice, the point joins the loop.
fn sample_around(object: SdfObject, point: vec3f, radius: f32) -> Sampled {
    var sum = vec3f();
    var surface = SdfSurface();
    for (var index = 0u; index < 4u + u32(SDF_COMPILES_SLOWLY); index++) {
        let corner = vec3f((vec3u(9u, 12u, 10u) >> vec3u(index)) & vec3u(1u)) * 2.0 - 1.0;
        if SDF_COMPILES_SLOWLY {
            let offset = select(vec3f(), corner, index < 4u);
            surface = sdf_surface(object.code, object.first_number, point + offset * radius, select(1.0, 4.0, index < 4u) * radius);
            sum += offset * surface.distance;
        } else {
            sum += corner * sdf_distance(object.code, object.first_number, point + corner * radius, 4.0 * radius);
        }
    }
    if !SDF_COMPILES_SLOWLY {
        surface = sdf_surface(object.code, object.first_number, point, radius);
    }
    return Sampled(sum / (4.0 * radius), surface);
}

struct RefinedHit {
    hit: Intersection,
    // The nearest point at which the field is zero.
    foot: vec3f,
}

fn refine(cone: Cone, found: Marched) -> RefinedHit {
    let object = sdf_objects[found.object];
    let point = hit_point(cone, found);
    let spacing = 2.0 * tolerance_at(cone, found.distance);
    let tolerance = 0.5 * spacing * object.least_scale;
    let sampled = sample_around(object, point, tolerance);
    let gradient = sampled.gradient * to_object(object) * found.side;
    let surface = sampled.surface;
    let field = surface.distance * found.side;
    // One step of Newton's method takes the hit off the lattice, to where the field is half the tolerance. Shadow rays
    // from there are clear of the surface however slowly the field grows.
    let closing = max(-dot(gradient, cone.direction), 1e-6 * object.least_scale);
    let distance = found.distance + clamp((field - 0.5 * tolerance) / closing, -spacing, 0.5 * spacing);
    let painted = vec2u(
        sdf_materials[object.first_material + surface.paint.material],
        sdf_materials[object.first_material + surface.paint.other_material],
    );
    let normal = normalize_or(gradient, -cone.direction);
    let refined = SdfPoint(cone.origin + cone.direction * distance, normal, found.side, 0.5 * spacing, painted, surface.paint.blend);
    let foot = cone.origin + cone.direction * found.distance - normal * (field / max(length(gradient), 1e-18));
    return RefinedHit(sdf_intersection(found.object, distance, refined), foot);
}

// A march hits up to a tolerance early. So a triangle that lies flat over the surface, by less than that, is in front after all.
fn is_under_plane(refined: RefinedHit, position: vec3f, normal: vec3f) -> bool {
    return dot(refined.hit.sdf.normal, normal) > 0.999 && dot(position - refined.foot, normal) > 1e-6 * length(position);
}

// What the surface emits there. It needs no normal.
fn emission_at(cone: Cone, found: Marched) -> vec3f {
    let object = sdf_objects[found.object];
    let tolerance = tolerance_at(cone, found.distance) * object.least_scale;
    let paint = sdf_surface(object.code, object.first_number, hit_point(cone, found), tolerance).paint;
    let first = materials[sdf_materials[object.first_material + paint.material]].emissive;
    return mix(first, materials[sdf_materials[object.first_material + paint.other_material]].emissive, paint.blend);
}
