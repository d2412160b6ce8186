// Where a ray meets a surface, in one form for triangles and SDFs, whoever found it.
#import antumbra::constants::FIRST_SDF
#import antumbra::frame::frame
#import antumbra::geometry::{Instance, Triangle, basis_of, translation_from_eye}

const SKY: u32 = 0u;

// A point of an SDF's surface.
struct SdfPoint {
    position: vec3f,
    // Toward the side that the ray came from.
    normal: vec3f,
    // 1 from outside the solid, −1 from inside.
    side: f32,
    // What the march took for a hit, in metres.
    tolerance: f32,
    materials: vec2u,
    // The second material's share.
    blend: f32,
}

struct Intersection {
    // `SKY`, or one more than a slot, or `FIRST_SDF` and one more than an SDF object's index.
    object: u32,
    // In multiples of the ray's direction.
    distance: f32,
    triangle: u32,
    // The barycentric weights of the triangle's corners.
    weights: vec3f,
    sdf: SdfPoint,
}

// From a tracer's hit.
fn triangle_intersection(slot: u32, triangle: u32, barycentrics: vec2f, distance: f32) -> Intersection {
    return Intersection(slot + 1u, distance, triangle, vec3f(1.0 - barycentrics.x - barycentrics.y, barycentrics), SdfPoint());
}

fn sdf_intersection(index: u32, distance: f32, point: SdfPoint) -> Intersection {
    return Intersection(FIRST_SDF | (index + 1u), distance, 0u, vec3f(), point);
}

// What a ray stands for, which sets how finely it sees a texture (Akenine-Möller and others, "Improved Shader and Texture
// Level of Detail Using Ray Cones", 2021). Its cross-section is `axes` times `width + spread × distance`.
struct RayCone {
    axes: mat2x3f,
    width: f32,
    spread: f32,
}

// For a ray along `direction_through`.
fn pixel_cone() -> RayCone {
    return RayCone(mat2x3f(frame.right, -frame.up), frame.pixel_size * (1.0 - frame.perspective), frame.pixel_size * frame.perspective);
}

// An instance's triangle, as a corner and the two edges from there.
struct PlacedTriangle {
    corner: vec3f,
    to_b: vec3f,
    to_c: vec3f,
}

fn placed_triangle(instance: Instance, triangle: Triangle) -> PlacedTriangle {
    let basis = basis_of(instance);
    let corner = triangle.a.position;
    return PlacedTriangle(
        basis * corner + translation_from_eye(instance),
        basis * (triangle.b.position - corner),
        basis * (triangle.c.position - corner),
    );
}

fn position_on(triangle: PlacedTriangle, weights: vec3f) -> vec3f {
    return triangle.corner + weights.y * triangle.to_b + weights.z * triangle.to_c;
}

// A step from the corner, times this, is the weights of b and c where a ray from there meets the triangle's plane.
fn to_weights(triangle: PlacedTriangle, direction: vec3f) -> mat2x3f {
    let facing = dot(direction, cross(triangle.to_b, triangle.to_c));
    let columns = mat2x3f(cross(triangle.to_c, direction), cross(direction, triangle.to_b));
    return columns * (1.0 / select(facing, 1e-30, abs(facing) < 1e-30));
}

// How a hit's weights change along each of the cone's axes.
fn weight_derivatives(triangle: PlacedTriangle, direction: vec3f, cone: RayCone, distance: f32) -> mat2x3f {
    let width = cone.width + cone.spread * distance;
    let dx = cone.axes[0] * to_weights(triangle, direction) * width;
    let dy = cone.axes[1] * to_weights(triangle, direction) * width;
    return mat2x3f(vec3f(-dx.x - dx.y, dx), vec3f(-dy.x - dy.y, dy));
}

// Both sets of texture coordinates at a hit, and their two derivatives.
fn uvs_across(uvs: mat3x4f, weights: vec3f, derivatives: mat2x3f) -> mat3x4f {
    // The derivatives' weights sum to zero, so measuring from a corner changes nothing but their precision.
    let spans = mat3x4f(vec4f(), uvs[1] - uvs[0], uvs[2] - uvs[0]);
    return mat3x4f(uvs * weights, spans * derivatives[0], spans * derivatives[1]);
}
