// What the tracer asks about each hit on a surface that is not simply opaque.
#define_import_path antumbra::cutout
#import antumbra::cover::{Cover, UNSEEN, casts_shadow, cover_at}
#import antumbra::geometry::{colors_of, instances, normal_basis_of, triangle_of, uvs_of}
#import antumbra::material::{BLENDED, materials}

// What this thread's rays are for.
const SHADOWING: u32 = 0u;
const PICKING: u32 = 1u;
const LOOKING: u32 = 2u;
var<private> purpose: u32;

// While looking: the ray's direction, and the slot and the triangle that it has just passed, and that it ends on.
var<private> gaze: vec3f;
var<private> passed: vec2u;
var<private> rasterized: vec2u;

fn cover_of_hit(slot: u32, triangle: u32, barycentrics: vec2f) -> Cover {
    let instance = instances[slot];
    let corners = triangle_of(instance, triangle);
    let weights = vec3f(1.0 - barycentrics.x - barycentrics.y, barycentrics);
    return cover_at(instance.material, uvs_of(corners) * weights, (colors_of(corners) * weights).a);
}

// Whether the rasterizer would keep this side of a triangle.
fn faces_gaze(slot: u32, triangle: u32) -> bool {
    let instance = instances[slot];
    let it = triangle_of(instance, triangle);
    let front = normal_basis_of(instance) * cross(it.b.position - it.a.position, it.c.position - it.a.position);
    return materials[instance.material].double_sided != 0u || dot(front, gaze) < 0.0;
}

fn accept_hit(slot: u32, triangle: u32, barycentrics: vec2f) -> bool {
    let cover = cover_of_hit(slot, triangle, barycentrics);
#ifdef SEE_THROUGH
    if purpose == LOOKING {
        // A blended surface's alpha is known once it is filtered. Even at 1 it may be a decal that lost a tie in depth.
        let is_see_through = materials[instances[slot].material].cutoff == BLENDED || (cover.transmits && cover.alpha > 0.0);
        let is_new = any(passed != vec2u(slot, triangle)) && any(rasterized != vec2u(slot, triangle));
        return is_see_through && is_new && faces_gaze(slot, triangle);
    }
#endif
    return select(casts_shadow(cover), cover.alpha > UNSEEN, purpose == PICKING);
}
