// Sphere tracing of the SDF objects (Hart, "Sphere Tracing", 1996), each in its own space and within its own box.
#define_import_path antumbra::sdf_trace
#import antumbra::frame::frame
#import antumbra::sdf_program::sdf_distance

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
    upper: vec3f,
}

@group(0) @binding(11) var<storage> sdf_objects: array<SdfObject>;

const MOST_STEPS: u32 = 384u;
// A march that runs out of steps has been skimming a surface. It counts as a hit if it is within this many tolerances.
const SKIMMING: f32 = 40.0;

// A ray that hits whatever comes within `tolerance + spread × distance` of it. Its direction is of unit length.
struct Cone {
    origin: vec3f,
    direction: vec3f,
    start: f32,
    reach: f32,
    tolerance: f32,
    spread: f32,
}

struct Marched {
    // `frame.sdf_count` if nothing was hit.
    object: u32,
    distance: f32,
}

fn to_object(object: SdfObject) -> mat3x3f {
    return mat3x3f(object.x, object.y, object.z);
}

// The distance to the object's surface, or `cone.reach` if it is no nearer.
fn march_object(object: SdfObject, cone: Cone) -> f32 {
    let origin = to_object(object) * (cone.origin - object.translation);
    let direction = to_object(object) * cone.direction;
    let inverse = 1.0 / select(direction, vec3f(1e-18), abs(direction) < vec3f(1e-18));
    let near = min((object.lower - origin) * inverse, (object.upper - origin) * inverse);
    let far = max((object.lower - origin) * inverse, (object.upper - origin) * inverse);
    let end = min(min(far.x, far.y), min(far.z, cone.reach));
    let stride = 1.0 / length(direction);
    var t = max(max(near.x, near.y), max(near.z, cone.start));
    for (var steps = 1u; t < end; steps++) {
        let clearance = sdf_distance(object.code, object.first_number, origin + t * direction);
        let tolerance = (cone.tolerance + cone.spread * t) * object.least_scale;
        if clearance < tolerance || steps == MOST_STEPS {
            return select(cone.reach, t, clearance < SKIMMING * tolerance);
        }
        t += clearance * stride;
    }
    return cone.reach;
}

fn march(whole: Cone, any_will_do: bool) -> Marched {
    var cone = whole;
    var nearest = frame.sdf_count;
    for (var index = 0u; index < frame.sdf_count; index++) {
        let distance = march_object(sdf_objects[index], cone);
        if distance < cone.reach {
            cone.reach = distance;
            nearest = index;
            if any_will_do {
                break;
            }
        }
    }
    return Marched(nearest, cone.reach);
}
