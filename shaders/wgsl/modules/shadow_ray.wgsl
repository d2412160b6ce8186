// Rays from a surface to a light or to the sky, against both TLAS and the SDFs.
#define_import_path antumbra::shadow_ray
#import antumbra::chance::on_disc
#import antumbra::frame::frame
#import antumbra::light::{Incidence, Light}
#import antumbra::shadow_origin::{Receiver, ray_offset}
#import antumbra::tracer::{Ray, occluded}
#ifdef SDFS
#import antumbra::sdf_hit::sdf_tolerance_at
#import antumbra::sdf_trace::{Cone, march}

// From `offset` off the surface.
fn cone_from(receiver: Receiver, offset: vec3f, direction: vec3f, reach: f32) -> Cone {
    let position = receiver.surface.position;
    // Well inside an SDF surface's clearance. The spread is two ulps, which keeps the lattice's points distinct.
    return Cone(position + offset, direction, 0.0, reach, 0.25 * sdf_tolerance_at(length(position)), 2.4e-7);
}
#endif

// Whether nothing lies between the surface and the point that is `toward` from it.
fn is_clear(receiver: Receiver, toward: vec3f) -> bool {
    let offset = ray_offset(receiver, normalize(toward));
    let reach = max(length(toward - offset), 1e-18);
    let direction = (toward - offset) / reach;
    if occluded(Ray(receiver.in_tlas + offset, direction, reach)) {
        return false;
    }
#ifdef SDFS
    return march(cone_from(receiver, offset, direction, reach), true).object == frame.sdf_count;
#else
    return true;
#endif
}

// To the light's centre or, with soft shadows, to a point of its disc.
fn toward_light(light: Light, incidence: Incidence, thrown: vec2f) -> vec3f {
#ifdef SOFT_SHADOWS
    let aside = on_disc(incidence.direction, thrown) * light.radius;
    if light.is_point == 0u {
        return normalize(incidence.direction + aside) * incidence.distance;
    }
    return incidence.direction * incidence.distance + aside;
#else
    return incidence.direction * incidence.distance;
#endif
}

// By the cosine. A direction that smooth normals tilt under the triangle is mirrored back out of it.
fn toward_sky(receiver: Receiver, thrown: vec2f) -> vec3f {
    let it = receiver.surface;
    let direction = on_disc(it.normal, thrown) + it.normal * sqrt(1.0 - thrown.y);
    return (direction - 2.0 * min(dot(direction, it.geometric_normal), 0.0) * it.geometric_normal) * frame.occlusion_reach;
}
