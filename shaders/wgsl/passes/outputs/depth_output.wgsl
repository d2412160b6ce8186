// Writes the depth of meshes and SDFs alike to a depth attachment, which only a fragment shader can do.
#import antumbra::frame::{lens, spread_at}
#import antumbra::pixel::depth_of

// One triangle that covers the picture.
@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn fragment(@builtin(position) point: vec4f) -> @builtin(frag_depth) f32 {
    let depth = depth_of(vec2u(point.xy), 0u);
    // The sky is on the far plane, whichever end of the range that is.
    let far_plane = f32(lens.to_output_z.y <= 0.0);
    return select(saturate((lens.to_output_z.x * depth + lens.to_output_z.y) / spread_at(depth)), far_plane, depth >= lens.far);
}
