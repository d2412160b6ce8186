// The point of a surface that a pixel sees, rebuilt from its triangle and never from depth.
#define_import_path antumbra::surface
#import antumbra::frame::{direction_through, frame, position_behind, sample_point, spread_at}
#import antumbra::geometry::{
    Instance, Triangle, basis_of, instances, normal_basis_of, normalize_or, normals_of, translation_from_eye, triangle_of,
}
#import antumbra::pixel::Coverage
#import antumbra::sdf_hit::SdfHit

// Both normals are turned to the side that the eye sees.
struct Surface {
    position: vec3f,
    geometric_normal: vec3f,
    // Before normal mapping.
    normal: vec3f,
}

struct MeshSurface {
    surface: Surface,
    instance: Instance,
    triangle: Triangle,
    // Barycentric weights, and how they change from one pixel to the next.
    weights: vec3f,
    weights_dx: vec3f,
    weights_dy: vec3f,
    // 1 from the front, −1 from behind.
    side: f32,
}

fn mesh_surface(coverage: Coverage) -> MeshSurface {
    let instance = instances[coverage.object - 1u];
    let triangle = triangle_of(instance, coverage.part);
    let basis = basis_of(instance);
    let corner = basis * triangle.a.position + translation_from_eye(instance);
    let to_b = basis * (triangle.b.position - triangle.a.position);
    let to_c = basis * (triangle.c.position - triangle.a.position);

    // `to_weights` takes a step from the corner to the weights of b and c, where a ray from there meets the triangle's
    // plane. So it gives their derivatives too.
    let direction = direction_through(coverage.centroid);
    let area = cross(to_b, to_c);
    let facing = dot(direction, area);
    let to_weights = mat2x3f(cross(to_c, direction), cross(direction, to_b)) * (1.0 / select(facing, 1e-30, abs(facing) < 1e-30));
    let bc = (position_behind(coverage.centroid, dot(corner, frame.forward)) - corner) * to_weights;

    // The rasterizer snaps corners to its grid, so a covered sample can lie just outside the true triangle.
    let inside = clamp(vec3f(1.0 - bc.x - bc.y, bc), vec3f(), vec3f(1e6));
    let weights = inside / (inside.x + inside.y + inside.z);

    let position = corner + weights.y * to_b + weights.z * to_c;
    let pixel_width = frame.pixel_size * spread_at(dot(position, frame.forward));
    let dx = frame.right * to_weights * pixel_width;
    let dy = frame.up * to_weights * -pixel_width;

    let geometric_normal = normalize_or(select(area, -area, facing > 0.0), -normalize(direction));
    // A mirroring basis reverses the winding.
    let side = select(-1.0, 1.0, (facing > 0.0) == (determinant(basis) < 0.0));
    let normal = normalize_or(normal_basis_of(instance) * (normals_of(triangle) * weights) * side, geometric_normal);
    let surface = Surface(position, geometric_normal, normal);
    return MeshSurface(surface, instance, triangle, weights, vec3f(-dx.x - dx.y, dx), vec3f(-dy.x - dy.y, dy), side);
}

fn sdf_hit_surface(coverage: Coverage, hit: SdfHit) -> Surface {
    return Surface(position_behind(sample_point(coverage.place, coverage.part), hit.depth), hit.normal, hit.normal);
}
