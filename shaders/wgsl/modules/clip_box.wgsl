// Where an instance's box lies in the view.
#import antumbra::frame::{frame, in_view, spread_at}
#import antumbra::geometry::{basis_of, instances, meshes, translation_from_eye}

// Culling tests are widened by this factor, which is far more than rounding needs.
const DOUBT: f32 = 1.001;

// An instance's box, as a centre and three half edges in clip space's x and y, and in depth.
struct ClipBox {
    centre: vec3f,
    edges: mat3x3f,
}

fn clip_box_of(slot: u32) -> ClipBox {
    let instance = instances[slot];
    let mesh = meshes[instance.mesh];
    let half = mesh.half_size * DOUBT;
    let x = in_view(instance.x * half.x);
    let y = in_view(instance.y * half.y);
    let z = in_view(instance.z * half.z);
    return ClipBox(in_view(basis_of(instance) * mesh.centre + translation_from_eye(instance)), mat3x3f(x, y, z));
}

// The most that `dot(plane, point)` is in the box.
fn farthest_along(box: ClipBox, plane: vec3f) -> f32 {
    return dot(plane, box.centre) + dot(abs(plane * box.edges), vec3f(1.0));
}

fn is_in_frustum(box: ClipBox) -> bool {
    // Half a pixel more, for the jitter.
    let edge = DOUBT + 1.0 / vec2f(frame.size);
    let slant = edge * frame.perspective;
    let across = min(farthest_along(box, vec3f(1.0, 0.0, slant.x)), farthest_along(box, vec3f(-1.0, 0.0, slant.x)));
    let down = min(farthest_along(box, vec3f(0.0, 1.0, slant.y)), farthest_along(box, vec3f(0.0, -1.0, slant.y)));
    return all(vec2f(across, down) >= slant - edge) && farthest_along(box, vec3f(0.0, 0.0, DOUBT)) >= frame.near;
}

fn nearest_depth(box: ClipBox) -> f32 {
    return -farthest_along(box, vec3f(0.0, 0.0, -1.0));
}

// The first and the last pixel that a box may cover, if it is wholly past the near plane.
fn pixels_under(box: ClipBox) -> vec4u {
    var lower = vec2f(1.0);
    var upper = vec2f(-1.0);
    for (var corner = 0u; corner < 8u; corner++) {
        let point = box.centre + box.edges * select(vec3f(-1.0), vec3f(1.0), (vec3u(corner) & vec3u(1u, 2u, 4u)) != vec3u());
        let on_screen = vec2f(point.x, -point.y) / spread_at(point.z);
        lower = min(lower, on_screen);
        upper = max(upper, on_screen);
    }
    // A pixel's margin covers the rasterizer's snapping, and the jitter.
    let size = vec2f(frame.size);
    let first = clamp((lower * 0.5 + 0.5) * size - 1.0, vec2f(), size - 1.0);
    let last = clamp((upper * 0.5 + 0.5) * size + 1.0, vec2f(), size - 1.0);
    return vec4u(vec4f(first, last));
}
