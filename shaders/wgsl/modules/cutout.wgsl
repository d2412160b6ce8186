// What the tracer asks about each hit on a cut-out.
#define_import_path antumbra::cutout
#import antumbra::geometry::{colors_of, instances, triangle_of, uvs_of}
#import antumbra::material::is_solid

fn accept_hit(slot: u32, triangle: u32, barycentrics: vec2f) -> bool {
    let instance = instances[slot];
    let corners = triangle_of(instance, triangle);
    let weights = vec3f(1.0 - barycentrics.x - barycentrics.y, barycentrics);
    return is_solid(instance.material, uvs_of(corners) * weights, (colors_of(corners) * weights).a);
}
