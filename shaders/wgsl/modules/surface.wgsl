// The geometry at an intersection, and where rays leave it from. A triangle's is rebuilt from its corners, never from depth.
#import antumbra::constants::FIRST_SDF
#import antumbra::frame::frame
#import antumbra::geometry::{
    Instance, Triangle, basis_of, instances, normal_basis_of, normalize_or, normals_of, translation_in_tlas, triangle_of,
}
#import antumbra::intersection::{Intersection, SdfPoint, placed_triangle, position_on}

// Both normals are turned to the side that the ray came from.
struct Surface {
    position: vec3f,
    geometric_normal: vec3f,
    // Before normal mapping.
    normal: vec3f,
    // 1 from the front, −1 from behind.
    side: f32,
    // The position in the TLAS frame.
    in_tlas: vec3f,
    // How far along the geometric normal a ray must start to be clear of the surface.
    error_bound: f32,
    // From a triangle to the curved surface that its normals describe.
    lift: vec3f,
    is_triangle: bool,
}

// Half an ulp of 1: the most that one rounding changes a number by, relatively.
const ROUNDING: f32 = 5.9604645e-8;

// The cosine between a triangle and the light above which it cannot shadow itself, nor its neighbours it.
const TERMINATOR_WIDTH: f32 = 0.15;

fn absolute(m: mat3x3f) -> mat3x3f {
    return mat3x3f(abs(m[0]), abs(m[1]), abs(m[2]));
}

// A bound on how far rounding can put the point off its triangle, first here and then in the tracer, which takes it back
// to the mesh's space (van Antwerpen, "Solving Self-Intersection Artifacts in DirectX Raytracing", 2023, after pbrt).
fn rounding_bound(instance: Instance, triangle: Triangle, normal: vec3f, in_mesh: vec3f, in_tlas: vec3f) -> f32 {
    let basis = basis_of(instance);
    let translation = translation_in_tlas(instance);
    let to_b = triangle.b.position - triangle.a.position;
    let to_c = triangle.c.position - triangle.a.position;
    let extent = abs(to_b) + abs(to_c) + abs(to_b - to_c);
    let intersecting = abs(triangle.a.position) + 3.0 * max(extent.x, max(extent.y, extent.z));
    let going_back = 2.0 * (abs(in_tlas) + abs(translation)) * absolute(normal_basis_of(instance));
    let coming_out = 3.0 * (absolute(basis) * abs(in_mesh)) + 2.0 * abs(translation);
    // Doubled, because the inverse basis is itself rounded, and WGSL does not promise fused multiply-adds.
    return 2.0 * ROUNDING * (dot(intersecting + going_back, abs(normal * basis)) + dot(coming_out, abs(normal)));
}

// How far `point` is below a corner's tangent plane, along its normal.
fn below_corner(point: vec3f, corner: vec3f, normal: vec3f) -> vec3f {
    return max(dot(corner - point, normal), 0.0) * normal;
}

fn triangle_geometry(hit: Intersection, direction: vec3f) -> Surface {
    let instance = instances[hit.object - 1u];
    let t = triangle_of(instance, hit.triangle);
    let basis = basis_of(instance);
    let placed = placed_triangle(instance, t);
    let area = cross(placed.to_b, placed.to_c);
    let faces_away = dot(direction, area) > 0.0;
    let geometric_normal = normalize_or(select(area, -area, faces_away), -normalize(direction));
    // A mirroring basis reverses the winding.
    let side = select(-1.0, 1.0, faces_away == (determinant(basis) < 0.0));
    let normal = normalize_or(normal_basis_of(instance) * (normals_of(t) * hit.weights) * side, geometric_normal);

    let within = hit.weights.y * (t.b.position - t.a.position) + hit.weights.z * (t.c.position - t.a.position);
    let in_mesh = t.a.position + within;
    let in_tlas = basis * in_mesh + translation_in_tlas(instance);
    // Hanika, "Hacking the Shadow Terminator", Ray Tracing Gems II, 2021.
    let normals = normals_of(t) * side;
    let lifts = mat3x3f(
        below_corner(in_mesh, t.a.position, normals[0]),
        below_corner(in_mesh, t.b.position, normals[1]),
        below_corner(in_mesh, t.c.position, normals[2]),
    );
    let error_bound = rounding_bound(instance, t, geometric_normal, in_mesh, in_tlas);
    let position = position_on(placed, hit.weights);
    return Surface(position, geometric_normal, normal, side, in_tlas, error_bound, basis * (lifts * hit.weights), true);
}

// A hit is half a tolerance clear already. Two more allow for its rounding, and for a normal that is an average.
fn sdf_geometry(point: SdfPoint) -> Surface {
    let in_tlas = frame.eye_in_tlas + point.position;
    return Surface(point.position, point.normal, point.normal, point.side, in_tlas, 2.0 * point.tolerance, vec3f(), false);
}

// `hit` is not the sky's. `direction` is its ray's.
fn geometry_at(hit: Intersection, direction: vec3f) -> Surface {
#ifdef SDFS
    if hit.object >= FIRST_SDF {
        return sdf_geometry(hit.sdf);
    }
#endif
#ifdef MESHES
    return triangle_geometry(hit, direction);
#else
    return Surface();
#endif
}

// The same point, for rays that go through it.
fn from_behind(surface: Surface) -> Surface {
    var back = surface;
    back.geometric_normal *= -1.0;
    back.lift = vec3f();
    return back;
}

// From the surface to the start of a ray that leaves it. The lift fades away from the terminator, where it would only
// shift the shadows that others cast.
fn ray_offset(surface: Surface, direction: vec3f) -> vec3f {
    let fade = 1.0 - smoothstep(0.0, TERMINATOR_WIDTH, dot(surface.geometric_normal, direction));
    return surface.geometric_normal * surface.error_bound + surface.lift * fade;
}

// Where a ray that has met a surface at `distance` may go on, and meet it no more.
fn past_pane(surface: Surface, direction: vec3f, distance: f32) -> f32 {
    return distance * 1.00002 + surface.error_bound / max(-dot(direction, surface.geometric_normal), 0.01);
}
