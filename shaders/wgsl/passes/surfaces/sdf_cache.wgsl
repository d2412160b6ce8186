// Fills the step caches of the parts that are new or were edited. Each row of threads takes one.
#import antumbra::sdf_object::{SdfObject, cell_centre}
#import antumbra::sdf_program::sdf_distance

@group(0) @binding(20) var<storage> sdf_unfilled: array<SdfObject>;
@group(0) @binding(21) var<storage, read_write> sdf_cache: array<f32>;

@compute @workgroup_size(64)
fn fill(@builtin(global_invocation_id) id: vec3u) {
    let part = sdf_unfilled[id.y];
    let size = part.grid_size;
    let cell = vec3u(id.x % size.x, id.x / size.x % size.y, id.x / (size.x * size.y));
    if cell.z >= size.z {
        return;
    }
    // Both answers are empty balls. With no tolerance, shells are at their thinnest. With that of a cell, every box and
    // copy within ten cells is opened, so that a ball does not stop at a box.
    var radius = 0.0;
    for (var tolerance = 0.0; tolerance < 2.0; tolerance += 1.0) {
        radius = max(radius, sdf_distance(part.code, part.first_number, cell_centre(part, cell), tolerance * part.cell));
    }
    sdf_cache[part.first_cell + id.x] = radius;
}
