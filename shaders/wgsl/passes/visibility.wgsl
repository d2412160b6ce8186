enable primitive_index;
// Rasterizes which triangle of which instance each sample sees.
#import antumbra::frame::clip_position
#import antumbra::geometry::{basis_of, instances, translation_from_eye}
#ifdef CUTOUT
#import antumbra::material::is_solid
#endif

struct Corner {
    @location(0) slot: u32,
    @location(1) position: vec3f,
#ifdef CUTOUT
    @location(2) u: f32,
    @location(3) v: f32,
    @location(4) color: vec4f,
#endif
}

struct Varyings {
    // Invariant, so that a driver does not fuse its arithmetic one way today and another way after an update.
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(flat) slot: u32,
#ifdef CUTOUT
    @location(1) @interpolate(perspective, centroid) uv_and_alpha: vec3f,
#endif
}

@vertex
fn vertex(corner: Corner) -> Varyings {
    let instance = instances[corner.slot];
    var out: Varyings;
    out.position = clip_position(basis_of(instance) * corner.position + translation_from_eye(instance));
    out.slot = corner.slot;
#ifdef CUTOUT
    out.uv_and_alpha = vec3f(corner.u, corner.v, corner.color.a);
#endif
    return out;
}

@fragment
fn fragment(in: Varyings, @builtin(primitive_index) triangle: u32) -> @location(0) vec2u {
#ifdef CUTOUT
    if !is_solid(instances[in.slot].material, in.uv_and_alpha.xy, in.uv_and_alpha.z) {
        discard;
    }
#endif
    return vec2u(in.slot + 1u, triangle);
}
