// The point of a surface that a pixel sees, rebuilt from its triangle and never from depth.
#define_import_path antumbra::surface
#import antumbra::frame::{direction_through, frame, sample_point}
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

    // Where the eye's ray meets the triangle's plane, by Cramer's rule, and that quotient's derivatives.
    let direction = direction_through(coverage.centroid);
    let area = cross(to_b, to_c);
    let facing = dot(direction, area);
    let numerators = mat2x3f(cross(to_c, corner), cross(corner, to_b)) * (1.0 / select(facing, 1e-30, abs(facing) < 1e-30));
    let bc = direction * numerators;
    let tilt = vec2f(dot(frame.right, area), dot(frame.up, area)) / select(facing, 1e-30, abs(facing) < 1e-30);
    let dx = (frame.right * numerators - bc * tilt.x) * frame.pixel_size;
    let dy = (bc * tilt.y - frame.up * numerators) * frame.pixel_size;

    // The rasterizer snaps corners to its grid, so a covered sample can lie just outside the true triangle.
    let inside = clamp(vec3f(1.0 - bc.x - bc.y, bc), vec3f(), vec3f(1e6));
    let weights = inside / (inside.x + inside.y + inside.z);

    let geometric_normal = normalize_or(select(area, -area, facing > 0.0), -normalize(direction));
    // A mirroring basis reverses the winding.
    let side = select(-1.0, 1.0, (facing > 0.0) == (determinant(basis) < 0.0));
    let normal = normalize_or(normal_basis_of(instance) * (normals_of(triangle) * weights) * side, geometric_normal);
    let surface = Surface(corner + weights.y * to_b + weights.z * to_c, geometric_normal, normal);
    return MeshSurface(surface, instance, triangle, weights, vec3f(-dx.x - dx.y, dx), vec3f(-dy.x - dy.y, dy), side);
}

fn sdf_hit_surface(coverage: Coverage, hit: SdfHit) -> Surface {
    return Surface(direction_through(sample_point(coverage.place, coverage.part)) * hit.depth, hit.normal, hit.normal);
}
