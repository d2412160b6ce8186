// Instances, and their meshes' triangles.
#import antumbra::frame::frame
#import antumbra::mesh_pages::{corners_at, vertex_at}
#import antumbra::vertex::Vertex

struct Instance {
    // The columns of the basis.
    x: vec3f,
    mesh: u32,
    y: vec3f,
    material: u32,
    z: vec3f,
    offset: vec3f,
    anchor: vec3i,
}

struct Mesh {
    centre: vec3f,
    first_vertex: u32,
    half_size: vec3f,
    first_triangle: u32,
}

struct Triangle {
    a: Vertex,
    b: Vertex,
    c: Vertex,
}

@group(0) @binding(1) var<storage> instances: array<Instance>;
@group(0) @binding(2) var<storage> meshes: array<Mesh>;

// The anchor grid's spacing.
const CELL: f32 = 64.0;

fn basis_of(instance: Instance) -> mat3x3f {
    return mat3x3f(instance.x, instance.y, instance.z);
}

// Whole cells cancel as integers, so the result is as precise far from the origin as at it.
fn translation_from_eye(instance: Instance) -> vec3f {
    return vec3f(instance.anchor - frame.eye_anchor) * CELL + (instance.offset - frame.eye_offset);
}

// Rounded once, and so the very number that the TLAS was built with.
fn translation_in_tlas(instance: Instance) -> vec3f {
    return vec3f(instance.anchor - frame.tlas_anchor) * CELL + instance.offset;
}

// The inverse transpose, which carries normals.
fn normal_basis_of(instance: Instance) -> mat3x3f {
    let x = cross(instance.y, instance.z);
    return mat3x3f(x, cross(instance.z, instance.x), cross(instance.x, instance.y)) * (1.0 / dot(instance.x, x));
}

// Their indices within the mesh.
fn corners_of(instance: Instance, triangle: u32) -> vec3u {
    let corners = corners_at(meshes[instance.mesh].first_triangle + triangle);
    return vec3u(corners[0], corners[1], corners[2]);
}

fn triangle_of(instance: Instance, triangle: u32) -> Triangle {
    let first_vertex = meshes[instance.mesh].first_vertex;
    let corners = corners_of(instance, triangle) + first_vertex;
    return Triangle(vertex_at(corners.x), vertex_at(corners.y), vertex_at(corners.z));
}

// Each of these, times barycentric weights, is that attribute at a point of the triangle.

fn positions_of(t: Triangle) -> mat3x3f {
    return mat3x3f(t.a.position, t.b.position, t.c.position);
}

fn normals_of(t: Triangle) -> mat3x3f {
    return mat3x3f(unpack_normal(t.a.normal), unpack_normal(t.b.normal), unpack_normal(t.c.normal));
}

fn uvs_of(t: Triangle) -> mat3x4f {
    return mat3x4f(t.a.uvs, t.b.uvs, t.c.uvs);
}

fn tangents_of(t: Triangle) -> mat3x4f {
    return mat3x4f(unpack4x8snorm(t.a.tangent), unpack4x8snorm(t.b.tangent), unpack4x8snorm(t.c.tangent));
}

fn colors_of(t: Triangle) -> mat3x4f {
    return mat3x4f(unpack_color(t.a.color), unpack_color(t.b.color), unpack_color(t.c.color));
}

fn unpack_normal(bits: vec2u) -> vec3f {
    return vec3f(unpack2x16snorm(bits.x), unpack2x16snorm(bits.y).x);
}

fn unpack_color(bits: vec2u) -> vec4f {
    return vec4f(unpack2x16unorm(bits.x), unpack2x16unorm(bits.y));
}

// `v` at unit length, or `otherwise` if it has none.
fn normalize_or(v: vec3f, otherwise: vec3f) -> vec3f {
    let largest = max(abs(v.x), max(abs(v.y), abs(v.z)));
    if largest < 1e-30 {
        return otherwise;
    }
    // Dividing first keeps the squares of a tiny triangle's normal from underflowing.
    return normalize(v / largest);
}
