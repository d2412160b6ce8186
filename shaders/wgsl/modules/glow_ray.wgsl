// Light from glowing SDFs. Balls around what glows serve only to aim a ray: what it brings back is the glow of the very
// surface that it hits, so the mean is right for any shape.
#define_import_path antumbra::glow_ray
#import antumbra::chance::{TAU, around}
#import antumbra::frame::{FAR, frame}
#import antumbra::material::materials
#import antumbra::shadow_origin::{Receiver, ray_offset}
#import antumbra::surface::Surface
#import antumbra::tracer::{Ray, occluded}
#ifdef GLOW
#import antumbra::sdf_object::{sdf_materials, sdf_objects}
#import antumbra::sdf_program::sdf_surface
#import antumbra::sdf_trace::{hit_point, march, tolerance_at}
#import antumbra::shadow_ray::cone_from

struct Emitter {
    centre: vec3f,
    radius: f32,
    brightness: f32,
}

@group(0) @binding(30) var<storage> emitters: array<Emitter>;

// An emitter as a surface sees it.
struct Cap {
    axis: vec3f,
    // One less the cosine of its half angle.
    height: f32,
    // In proportion to the chance that a ray goes in any one direction within it.
    density: f32,
}

fn cap_of(index: u32, surface: Surface) -> Cap {
    let it = emitters[index];
    let toward = it.centre - surface.position;
    let distance = length(toward);
    if distance <= it.radius {
        return Cap(surface.normal, 1.0, it.brightness);
    }
    let sine = it.radius / distance;
    let facing = saturate(dot(surface.normal, toward) / distance + sine);
    return Cap(toward / distance, sine * sine / (1.0 + sqrt(max(1.0 - sine * sine, 0.0))), it.brightness * facing);
}

fn glow_along(receiver: Receiver, direction: vec3f) -> vec3f {
    let offset = ray_offset(receiver, direction);
    let cone = cone_from(receiver, offset, direction, FAR);
    let found = march(cone, false);
    if found.object == frame.sdf_count || occluded(Ray(receiver.in_tlas + offset, direction, found.distance)) {
        return vec3f();
    }
    let object = sdf_objects[found.object];
    let tolerance = tolerance_at(cone, found.distance) * object.least_scale;
    let paint = sdf_surface(object.code, object.first_number, hit_point(cone, found), tolerance).paint;
    let first = materials[sdf_materials[object.first_material + paint.material]].emissive;
    return mix(first, materials[sdf_materials[object.first_material + paint.other_material]].emissive, paint.blend);
}

struct Glow {
    direction: vec3f,
    // As of a directional light.
    intensity: vec3f,
}

// Caps overlap, so a direction's chance is summed over all that hold it (Veach's balance heuristic).
fn sample_glow(receiver: Receiver, thrown: vec3f) -> Glow {
    var total = 0.0;
    for (var index = 0u; index < frame.emitter_count; index++) {
        let cap = cap_of(index, receiver.surface);
        total += cap.density * cap.height;
    }
    var chosen = 0u;
    var left = total * thrown.z;
    for (; chosen + 1u < frame.emitter_count; chosen++) {
        let cap = cap_of(chosen, receiver.surface);
        left -= cap.density * cap.height;
        if left < 0.0 {
            break;
        }
    }
    let aim = cap_of(chosen, receiver.surface);
    let drop = aim.height * thrown.y;
    let direction = aim.axis * (1.0 - drop) + around(aim.axis, thrown.x) * sqrt(drop * (2.0 - drop));
    if aim.density <= 0.0 || dot(direction, receiver.surface.normal) <= 0.0 {
        return Glow(direction, vec3f());
    }
    var density = 0.0;
    for (var index = 0u; index < frame.emitter_count; index++) {
        let cap = cap_of(index, receiver.surface);
        let chord = direction - cap.axis;
        density += select(0.0, cap.density, index == chosen || dot(chord, chord) <= 2.0 * cap.height);
    }
    return Glow(direction, glow_along(receiver, direction) * (TAU * total / density));
}
#endif
