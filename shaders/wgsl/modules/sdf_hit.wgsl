// What the SDF march leaves for a sample, and its four-word form.
#import antumbra::frame::frame
#import antumbra::octahedral::{pack_direction, unpack_direction}

struct SdfHit {
    // One more than the object's index, or 0 for no hit.
    object: u32,
    // The pixel's first sample that lies on the same patch of surface.
    part: u32,
    // Along the camera's axis.
    depth: f32,
    normal: vec3f,
    materials: vec2u,
    // The second material's share.
    blend: f32,
}

// The SDFs' surfaces are found to within `x + y × distance`: a tenth of a pixel, and never less than f32 holds.
fn sdf_tolerance() -> vec2f {
    return max(0.1 * frame.pixel_size * vec2f(1.0 - frame.perspective, frame.perspective), vec2f(0.0, 2e-6));
}

fn sdf_tolerance_at(distance: f32) -> f32 {
    return dot(sdf_tolerance(), vec2f(1.0, distance));
}

// The object takes 18 bits: a blend of at most 0.5 leaves one free, and so does the depth's sign.
fn pack_hit(hit: SdfHit) -> vec4u {
    return vec4u(
        (hit.object & 0x1ffffu) | (hit.part << 17u) | (u32(hit.blend * 16383.0) << 19u),
        bitcast<u32>(abs(hit.depth)) | (hit.object >> 17u << 31u),
        pack_direction(hit.normal),
        hit.materials.x | (hit.materials.y << 16u),
    );
}

fn unpack_hit(bits: vec4u) -> SdfHit {
    let normal = unpack_direction(bits.z);
    let materials = vec2u(bits.w & 0xffffu, bits.w >> 16u);
    let blend = f32(bits.x >> 19u) / 16383.0;
    let object = (bits.x & 0x1ffffu) | (bits.y >> 31u << 17u);
    return SdfHit(object, (bits.x >> 17u) & 3u, bitcast<f32>(bits.y & 0x7fffffffu), normal, materials, blend);
}
