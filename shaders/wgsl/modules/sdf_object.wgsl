// One part of an SDF tree, placed from the eye.

struct SdfObject {
    // The columns of the inverse basis.
    x: vec3f,
    code: u32,
    y: vec3f,
    first_number: u32,
    z: vec3f,
    first_material: u32,
    translation: vec3f,
    // A metre of the world is at least this long in the object's space.
    least_scale: f32,
    lower: vec3f,
    // The side of a cell of its step cache, or 0 if it has none.
    cell: f32,
    upper: vec3f,
    first_cell: u32,
    grid_corner: vec3f,
    // Its object's index in the frame data.
    source: u32,
    grid_size: vec3u,
}

@group(0) @binding(11) var<storage> sdf_objects: array<SdfObject>;
// From `first_material` onward, the scene's material for each of a tree's.
@group(0) @binding(33) var<storage> sdf_materials: array<u32>;

fn to_object(object: SdfObject) -> mat3x3f {
    return mat3x3f(object.x, object.y, object.z);
}

// `position` is measured from the eye.
fn in_object(object: SdfObject, position: vec3f) -> vec3f {
    return to_object(object) * (position - object.translation);
}

// The nearest cell of its step cache.
fn cell_at(object: SdfObject, point: vec3f) -> vec3u {
    return vec3u(clamp((point - object.grid_corner) / object.cell, vec3f(), vec3f(object.grid_size - 1u)));
}

fn cell_centre(object: SdfObject, cell: vec3u) -> vec3f {
    return object.grid_corner + (vec3f(cell) + 0.5) * object.cell;
}
