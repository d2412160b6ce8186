// Sphere tracing of the SDF objects (Hart, "Sphere Tracing", 1996), each in its own space and within its own box.
//
// A ray is only ever evaluated at the points of a lattice along it, and hits at the first where the field is within
// the tolerance. Steps skip points that cannot be that one, so the hit does not depend on which steps were taken.
#import antumbra::constants::SDF_TALLIES
#import antumbra::frame::{FAR, direction_through, frame, lens, position_behind, sample_point}
#import antumbra::sdf_hit::sdf_tolerance
#import antumbra::sdf_object::{SdfObject, cell_at, cell_centre, in_object, sdf_objects, to_object}
#import antumbra::sdf_program::sdf_distance
#ifdef MESHES
#import antumbra::depth::mesh_depth
#endif
#ifdef MANY_SDFS
#import antumbra::sdf_bvh::{NO_OBJECT, box_ray, next_object}
#endif

// A march that runs out of steps has been skimming a surface. So as to leave no hole, it hits if it is still closing in,
// or is within `SKIMMING` tolerances.
const MOST_STEPS: u32 = 1024u;
const SKIMMING: f32 = 10.0;

// A ray that hits whatever comes within `tolerance + spread × distance` of it. Its direction is of unit length.
struct Cone {
    origin: vec3f,
    direction: vec3f,
    t_min: f32,
    t_max: f32,
    tolerance: f32,
    spread: f32,
    // For a ray that leaves a triangle, the cosine between them. Otherwise 0.
    rise: f32,
}

struct Marched {
    // `frame.sdf_count` if nothing was hit.
    object: u32,
    distance: f32,
    // −1 for a ray that started inside the solid, and met its surface from behind.
    side: f32,
}

// This thread's evaluations, its cached steps, and its marches that ran out of steps.
var<private> tally: vec3u;

// Sums of tallies. There are many, so that none overflows.
@group(0) @binding(16) var<storage, read_write> sdf_tallies: array<array<atomic<u32>, 3>, SDF_TALLIES>;

fn add_up_tally(pixel: vec2u) {
    for (var kind = 0u; kind < 3u; kind++) {
        if tally[kind] > 0u {
            atomicAdd(&sdf_tallies[pixel.y % SDF_TALLIES][kind], tally[kind]);
        }
    }
}

// The ray through a point of the picture, down to a depth.
fn eye_cone(point: vec2f, deepest: f32) -> Cone {
    let through = direction_through(point);
    let span = vec2f(frame.near, min(deepest, lens.far)) * length(through);
    return Cone(position_behind(point, 0.0), normalize(through), span.x, span.y, sdf_tolerance().x, sdf_tolerance().y, 0.0);
}

// A sample's ray, down to the mesh that it sees.
fn sample_cone(pixel: vec2u, sample: u32) -> Cone {
#ifdef MESHES
    return eye_cone(sample_point(pixel, sample), mesh_depth(pixel, sample));
#else
    return eye_cone(sample_point(pixel, sample), FAR);
#endif
}

// Where a march ended, in the space of the object that it hit.
fn hit_point(cone: Cone, found: Marched) -> vec3f {
    return in_object(sdf_objects[found.object], cone.origin + cone.direction * found.distance);
}

fn tolerance_at(cone: Cone, t: f32) -> f32 {
    return cone.tolerance + cone.spread * t;
}

// The first lattice point past `t`. They are a power of two apart, and at most two tolerances, so that even a sheet with
// no thickness is hit. Across a flattened object they are `fineness` of that, as far as f32 can tell them apart.
fn lattice_after(cone: Cone, t: f32, fineness: f32) -> f32 {
    let spacing = bitcast<f32>(bitcast<u32>(max(2.0 * tolerance_at(cone, t) * fineness, 4e-7 * t)) & 0x7f800000u);
    return (floor(t / spacing) + 1.0) * spacing;
}

#ifdef STEP_CACHE
@group(0) @binding(15) var<storage> sdf_cache: array<f32>;

// How far a unit ray goes within the stored ball of the cell that `toward` is in, less a margin for the tolerance.
fn within_ball(object: SdfObject, point: vec3f, direction: vec3f, toward: vec3f, margin: f32) -> f32 {
    let cell = cell_at(object, toward);
    let radius = sdf_cache[object.first_cell + cell.x + object.grid_size.x * (cell.y + object.grid_size.y * cell.z)] - margin;
    let to_centre = cell_centre(object, cell) - point;
    let along = dot(to_centre, direction);
    let room = radius * abs(radius) - dot(to_centre, to_centre);
    return select(0.0, along + sqrt(max(along * along + room, 0.0)), room > 0.0);
}

fn cached_step(object: SdfObject, point: vec3f, direction: vec3f, margin: f32) -> f32 {
    var farthest = within_ball(object, point, direction, point, margin);
#ifdef CACHE_AHEAD
    farthest = max(farthest, within_ball(object, point, direction, point + direction * object.cell, margin));
    farthest = max(farthest, within_ball(object, point, direction, point + direction * 2.0 * object.cell, margin));
#endif
    return farthest;
}
#endif

// The distance is `cone.t_max` if the object is no nearer. A shadow ray that starts inside a solid is blocked there.
fn march_object(index: u32, cone: Cone, is_shadow: bool) -> Marched {
    let object = sdf_objects[index];
    let origin = in_object(object, cone.origin);
    let direction = to_object(object) * cone.direction;
    let inverse = 1.0 / select(direction, vec3f(1e-18), abs(direction) < vec3f(1e-18));
    let nears = min((object.lower - origin) * inverse, (object.upper - origin) * inverse);
    let fars = max((object.lower - origin) * inverse, (object.upper - origin) * inverse);
    let near = max(max(nears.x, nears.y), nears.z);
    let far = min(min(fars.x, fars.y), fars.z);
    // A lattice point on either side of the box, which may be thinner than their spacing.
    let end = select(0.0, min(far + 2.0 * tolerance_at(cone, far), cone.t_max), near <= far);
    var t = max(near - 2.0 * tolerance_at(cone, near), cone.t_min);
    var side = select(1.0, 0.0, t == cone.t_min && !is_shadow);
    let stride = 1.0 / length(direction);
    let fineness = select(1.0, object.least_scale * stride, object.least_scale * stride < 0.9);
    // The last point's clearance and distance, and whether it was within the tolerance.
    var earlier = vec2f(FAR, 0.0);
    var was_near = false;
#ifdef STEP_CACHE
    // With less clearance than this, no stored ball would take a ray across a cell.
    let in_the_open = select(FAR, 0.5 * object.cell, object.cell > 0.0);
#endif
    for (var steps = 1u; t < end; steps++) {
#ifdef STEP_CACHE
        if earlier.x > in_the_open {
            // Read again, so that the grid takes no registers while the tree is evaluated.
            let gridded = sdf_objects[index];
            // Each of these steps crosses a cell, and no grid has over 512 along a side.
            for (var taken = 0u; taken < 1024u && t < end; taken++) {
                let margin = 10.0 * tolerance_at(cone, t) * object.least_scale;
                let cached = cached_step(gridded, origin + t * direction, direction * stride, margin);
                if cached < gridded.cell {
                    break;
                }
                t += cached * stride;
                side = 1.0;
                tally.y++;
            }
        }
#endif
        t = lattice_after(cone, t, fineness);
        if t >= end {
            break;
        }
        let tolerance = tolerance_at(cone, t) * object.least_scale;
        let field = sdf_distance(object.code, object.first_number, origin + t * direction, tolerance);
        tally.x++;
        side = select(side, select(1.0, -1.0, field < -tolerance), side == 0.0);
        let clearance = field * side;
        // A ray from a triangle that lies just over this surface starts within the tolerance. It goes free if it gains on
        // the surface as fast as on the triangle.
        let gain = (t - earlier.y) * cone.rise * object.least_scale;
        let is_parallel = was_near && abs(clearance - earlier.x - gain) < 0.1 * gain;
        let is_leaving = cone.rise > 0.0 && clearance > 0.0 && (is_parallel || (steps == 1u && t <= 4.0 * cone.tolerance));
        if (clearance < tolerance || was_near) && !is_leaving {
            return Marched(index, t, side);
        }
        was_near = clearance < tolerance;
        if steps == MOST_STEPS {
            tally.z++;
            return Marched(index, select(cone.t_max, t, clearance < max(earlier.x, SKIMMING * tolerance)), side);
        }
        earlier = vec2f(clearance, t);
        // The tolerance grows along the step, and a point at its end must still be outside it.
        t += max(clearance - tolerance, 0.0) * stride * (1.0 - cone.spread);
    }
    return Marched(index, cone.t_max, 1.0);
}

// The nearest hit or, for a shadow ray, any. Of two that are as near, it is the one with the lower index.
fn march(whole: Cone, is_shadow: bool) -> Marched {
    var cone = whole;
    var nearest = Marched(frame.sdf_count, cone.t_max, 1.0);
#ifdef MANY_SDFS
    var ray = box_ray(cone.origin, cone.direction);
    loop {
        // A march starts two tolerances before an object's box, and ends as far behind it.
        let t_min = cone.t_min - 3.0 * tolerance_at(cone, cone.t_min);
        let index = next_object(&ray, t_min, nearest.distance + 3.0 * tolerance_at(cone, nearest.distance));
        if index == NO_OBJECT {
            break;
        }
        let wins_a_tie = index < nearest.object && nearest.object < frame.sdf_count;
        cone.t_max = bitcast<f32>(bitcast<u32>(nearest.distance) + u32(wins_a_tie));
#else
    for (var index = 0u; index < frame.sdf_count; index++) {
        cone.t_max = nearest.distance;
#endif
        let found = march_object(index, cone, is_shadow);
        if found.distance < cone.t_max {
            nearest = found;
            if is_shadow {
                break;
            }
        }
    }
    return nearest;
}
