// Where a surface's shadow rays start.
#define_import_path antumbra::shadow_origin
#import antumbra::frame::frame
#import antumbra::geometry::{basis_of, normal_basis_of, normals_of, translation_in_tlas}
#import antumbra::sdf_hit::sdf_tolerance_at
#import antumbra::pixel::{Coverage, FIRST_SDF}
#import antumbra::surface::{MeshSurface, Surface, mesh_surface, sdf_hit_surface}
#ifdef SDFS
#import antumbra::pixel::load_sdf_hit
#endif

struct Receiver {
    surface: Surface,
    // The surface's position in the TLAS frame.
    in_tlas: vec3f,
    // How far along the geometric normal a ray must start to be clear of the surface.
    clearance: f32,
    // From the triangle to the curved surface that its normals describe.
    lift: vec3f,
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
fn rounding_bound(it: MeshSurface, in_mesh: vec3f, translation: vec3f, in_tlas: vec3f) -> f32 {
    let basis = basis_of(it.instance);
    let to_b = it.triangle.b.position - it.triangle.a.position;
    let to_c = it.triangle.c.position - it.triangle.a.position;
    let extent = abs(to_b) + abs(to_c) + abs(to_b - to_c);
    let intersecting = abs(it.triangle.a.position) + 3.0 * max(extent.x, max(extent.y, extent.z));
    let going_back = 2.0 * (abs(in_tlas) + abs(translation)) * absolute(normal_basis_of(it.instance));
    let coming_out = 3.0 * (absolute(basis) * abs(in_mesh)) + 2.0 * abs(translation);
    let normal = it.surface.geometric_normal;
    // Doubled, because the inverse basis is itself rounded, and WGSL does not promise fused multiply-adds.
    return 2.0 * ROUNDING * (dot(intersecting + going_back, abs(normal * basis)) + dot(coming_out, abs(normal)));
}

// How far `point` is below a corner's tangent plane, along its normal.
fn below_corner(point: vec3f, corner: vec3f, normal: vec3f) -> vec3f {
    return max(dot(corner - point, normal), 0.0) * normal;
}

fn mesh_receiver(it: MeshSurface) -> Receiver {
    let t = it.triangle;
    let within = it.weights.y * (t.b.position - t.a.position) + it.weights.z * (t.c.position - t.a.position);
    let in_mesh = t.a.position + within;
    let translation = translation_in_tlas(it.instance);
    let in_tlas = basis_of(it.instance) * in_mesh + translation;
    // Hanika, "Hacking the Shadow Terminator", Ray Tracing Gems II, 2021.
    let normals = normals_of(t) * it.side;
    let lifts = mat3x3f(
        below_corner(in_mesh, t.a.position, normals[0]),
        below_corner(in_mesh, t.b.position, normals[1]),
        below_corner(in_mesh, t.c.position, normals[2]),
    );
    let clearance = rounding_bound(it, in_mesh, translation, in_tlas);
    return Receiver(it.surface, in_tlas, clearance, basis_of(it.instance) * (lifts * it.weights));
}

// A hit is half a tolerance clear already. Two more allow for its rounding, and for a normal that is an average.
fn sdf_receiver(surface: Surface) -> Receiver {
    let clearance = 2.0 * sdf_tolerance_at(length(surface.position));
    return Receiver(surface, frame.eye_in_tlas + surface.position, clearance, vec3f());
}

// `coverage` is not the sky's.
fn receiver_of(coverage: Coverage) -> Receiver {
#ifdef SDFS
    if coverage.object >= FIRST_SDF {
        return sdf_receiver(sdf_hit_surface(coverage, load_sdf_hit(coverage.place, coverage.part)));
    }
#endif
#ifdef MESHES
    return mesh_receiver(mesh_surface(coverage));
#else
    return Receiver();
#endif
}

// From the surface to the start of a ray toward the light. The lift fades away from the terminator, where it would only
// shift the shadows that others cast.
fn ray_offset(receiver: Receiver, toward_light: vec3f) -> vec3f {
    let normal = receiver.surface.geometric_normal;
    let fade = 1.0 - smoothstep(0.0, TERMINATOR_WIDTH, dot(normal, toward_light));
    return normal * receiver.clearance + receiver.lift * fade;
}
