enable primitive_index;
// Rasterizes which triangle of which instance each sample sees.
#import antumbra::frame::clip_position
#import antumbra::geometry::{basis_of, instances, translation_from_eye}
#ifdef CUTOUT
#import antumbra::cover::is_visible
#endif

struct Corner {
    @location(0) slot: u32,
    @location(1) position: vec3f,
#ifdef CUTOUT
    @location(2) uvs: vec4f,
    @location(3) color: vec4f,
#endif
}

struct Varyings {
    // Invariant, so that a driver does not fuse its arithmetic one way today and another way after an update.
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(flat) slot: u32,
#ifdef CUTOUT
    @location(1) @interpolate(perspective, centroid) uvs: vec4f,
    @location(2) @interpolate(perspective, centroid) alpha: f32,
#endif
}

@vertex
fn vertex(corner: Corner) -> Varyings {
    let instance = instances[corner.slot];
    var out: Varyings;
    out.position = clip_position(basis_of(instance) * corner.position + translation_from_eye(instance));
    out.slot = corner.slot;
#ifdef CUTOUT
    out.uvs = corner.uvs;
    out.alpha = corner.color.a;
#endif
    return out;
}

@fragment
fn fragment(in: Varyings, @builtin(primitive_index) triangle: u32) -> @location(0) vec2u {
#ifdef CUTOUT
    if !is_visible(instances[in.slot].material, mat3x4f(in.uvs, dpdx(in.uvs), dpdy(in.uvs)), in.alpha) {
        discard;
    }
#endif
    return vec2u(in.slot + 1u, triangle);
}
