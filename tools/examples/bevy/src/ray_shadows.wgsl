// This is appended to the tracer's WGSL, which defines the ray functions.

struct Constants {
    tlas_from_clip: mat4x4f,
    to_sun: vec3f,
}

@group(0) @binding(0) var<uniform> constants: Constants;
@group(0) @binding(1) var depths: texture_depth_2d;

// The ambient light, as a share of the sun's at normal incidence.
const AMBIENT: f32 = 0.12;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let depth = textureLoad(depths, vec2u(pixel.xy), 0);
    let across = pixel.xy / vec2f(textureDimensions(depths)) * 2.0 - 1.0;
    let point = constants.tlas_from_clip * vec4f(across.x, -across.y, max(depth, 1e-9), 1.0);
    let position = point.xyz / point.w;
    let facing = saturate(dot(normalize(cross(dpdy(position), dpdx(position))), constants.to_sun));
    // The depth buffer is coarser than the triangles, so the ray starts a little way along.
    let is_blocked = depth > 0.0 && any_filtered_hit(filtered_ray(position, constants.to_sun, 0.05, 1e4));
    return vec4f(vec3f(select(1.0, AMBIENT / (AMBIENT + facing), is_blocked)), 1.0);
}
