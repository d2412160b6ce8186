// Rays from a surface to a light or to the sky, against both TLAS and the SDFs.
#import antumbra::constants::{DIRECTIONAL_LIGHT, RECTANGLE_LIGHT, SHADOW_MASK}
#import antumbra::frame::frame
#import antumbra::light::{Incidence, Light, half_edges}
#import antumbra::sampling::{sample_cosine, sample_disc}
#import antumbra::surface::{Surface, ray_offset}
#import antumbra::tracer::{any_filtered_hit, filtered_ray}
#ifdef SDFS
#import antumbra::sdf_hit::sdf_tolerance_at
#import antumbra::sdf_trace::{Cone, march}

// From `offset` off the surface.
fn cone_from(surface: Surface, offset: vec3f, direction: vec3f, t_max: f32) -> Cone {
    let rise = select(0.0, dot(surface.geometric_normal, direction), surface.is_triangle);
    // Well inside an SDF surface's error bound. The spread is two ulps, which keeps the lattice's points distinct.
    return Cone(surface.position + offset, direction, 0.0, t_max, 0.25 * sdf_tolerance_at(length(surface.position)), 2.4e-7, rise);
}
#endif

// It tests triangles only. `origin` is in the TLAS frame.
fn is_shadowed(origin: vec3f, direction: vec3f, t_max: f32) -> bool {
    var ray = filtered_ray(origin, direction, 0.0, t_max);
    ray.mask = SHADOW_MASK;
    return any_filtered_hit(ray);
}

// Whether nothing lies between the surface and the point that is `toward` from it.
fn is_clear(surface: Surface, toward: vec3f) -> bool {
    let offset = ray_offset(surface, normalize(toward));
    let t_max = max(length(toward - offset), 1e-18);
    let direction = (toward - offset) / t_max;
    if is_shadowed(surface.in_tlas + offset, direction, t_max) {
        return false;
    }
#ifdef SDFS
    return march(cone_from(surface, offset, direction, t_max), true).object == frame.sdf_count;
#else
    return true;
#endif
}

// To the light's centre or, with soft shadows, to a point of it.
fn toward_light(light: Light, position: vec3f, incidence: Incidence, u: vec2f) -> vec3f {
#ifdef RECTANGLES
    if light.kind == RECTANGLE_LIGHT {
        var toward = light.vector - position;
#ifdef SOFT_SHADOWS
        toward += half_edges(light) * (2.0 * u - 1.0);
#endif
        // Short of the panel, which may lie flush in a ceiling.
        return toward * 0.999;
    }
#endif
#ifdef SOFT_SHADOWS
    let aside = sample_disc(incidence.direction, u) * light.radius;
    if light.kind == DIRECTIONAL_LIGHT {
        return normalize(incidence.direction + aside) * incidence.distance;
    }
    return incidence.direction * incidence.distance + aside;
#else
    return incidence.direction * incidence.distance;
#endif
}

// A cosine-weighted occlusion ray. A direction that smooth normals tilt under the triangle is mirrored back out of it.
fn toward_sky(surface: Surface, u: vec2f) -> vec3f {
    let direction = sample_cosine(surface.normal, u);
    let under = min(dot(direction, surface.geometric_normal), 0.0);
    return (direction - 2.0 * under * surface.geometric_normal) * frame.occlusion_distance;
}
