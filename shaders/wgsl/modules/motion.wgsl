// Where a point of a surface was in the frame before.
#import antumbra::constants::FIRST_SDF
#import antumbra::geometry::{Instance, basis_of, corners_of, instances, positions_of, translation_from_eye, triangle_of}
#import antumbra::intersection::Intersection
#import antumbra::vertex::Vertex

// A position from this frame's eye, times this, is the last picture's x, y and w.
@group(0) @binding(50) var<uniform> previous_view: mat3x4f;
// By slot. An instance that is new has a basis of zeros.
@group(0) @binding(51) var<storage> previous_instances: array<Instance>;
// For each mesh that has taken a new shape, one more than the index at which its old vertices start. Otherwise 0.
@group(0) @binding(52) var<storage> previous_shapes: array<u32>;
@group(0) @binding(53) var<storage> previous_vertices: array<Vertex>;
// For each SDF object, a position times this is where that point of it was.
@group(0) @binding(54) var<storage> sdf_motions: array<mat3x4f>;

fn previous_corners(instance: Instance, triangle: u32) -> mat3x3f {
    if instance.mesh >= arrayLength(&previous_shapes) || previous_shapes[instance.mesh] == 0u {
        return positions_of(triangle_of(instance, triangle));
    }
    let corners = corners_of(instance, triangle) + (previous_shapes[instance.mesh] - 1u);
    return mat3x3f(previous_vertices[corners.x].position, previous_vertices[corners.y].position, previous_vertices[corners.z].position);
}

// What is new has not moved.
fn previous_position(hit: Intersection, position: vec3f) -> vec3f {
    if hit.object >= FIRST_SDF {
        return vec4f(position, 1.0) * sdf_motions[hit.object - FIRST_SDF - 1u];
    }
    let slot = hit.object - 1u;
    if slot >= arrayLength(&previous_instances) || all(previous_instances[slot].x == vec3f()) {
        return position;
    }
    let previous = previous_instances[slot];
    return basis_of(previous) * (previous_corners(instances[slot], hit.triangle) * hit.weights) + translation_from_eye(previous);
}

// Where a position, or with w = 0 a direction, lay in the last picture. What was behind the camera gives `otherwise`.
fn previous_point(position: vec4f, otherwise: vec2f) -> vec2f {
    let seen = position * previous_view;
    return select(otherwise, seen.xy / seen.z, seen.z > 1e-18);
}
