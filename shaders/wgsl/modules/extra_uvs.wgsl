// Texture coordinates beyond the two sets that a vertex holds.
#import antumbra::constants::{EXTRA_SET, ONE_TAP}
#import antumbra::geometry::{Instance, corners_of}
#import antumbra::material::Map

// First, for each mesh, where its coordinates start and how many sets it has. Then those, a vertex at a time.
@group(0) @binding(47) var<storage> extra_uvs: array<vec2u>;

fn extra_uv(index: u32) -> vec4f {
    return bitcast<vec2f>(extra_uvs[index]).xyxy;
}

// The corners' coordinates that a map takes: the triangle's `own`, or an extra set in place of both of those.
fn uvs_for(map: Map, instance: Instance, triangle: u32, own: mat3x4f) -> mat3x4f {
    let number = map.texture % ONE_TAP / EXTRA_SET;
    let sets = extra_uvs[instance.mesh];
    if number == 0u || number > sets.y {
        return own;
    }
    let at = sets.x + corners_of(instance, triangle) * sets.y + number - 1u;
    return mat3x4f(extra_uv(at.x), extra_uv(at.y), extra_uv(at.z));
}
