// Finds what one ray from the eye meets first, among both TLAS and the SDFs.
#import antumbra::constants::CAMERA_MASK
#import antumbra::frame::{FAR, direction_through, frame, lens, position_behind}
#import antumbra::cutout::PICK_RAY
#import antumbra::tracer::{closest_filtered_hit, filtered_ray}
#ifdef SDFS
#import antumbra::sdf_object::sdf_objects
#import antumbra::sdf_program::sdf_surface
#import antumbra::sdf_trace::{eye_cone, hit_point, march, tolerance_at}
#endif

struct Picking {
    // In: the point of the picture.
    point: vec2f,
    // Out: `NO_SLOT` if no mesh was hit, and `frame.sdf_count` if no SDF was hit before it.
    slot: u32,
    triangle: u32,
    sdf: u32,
    distance: f32,
    shape: u32,
    copy: u32,
}

@group(0) @binding(20) var<storage, read_write> picking: Picking;

@compute @workgroup_size(1)
fn pick() {
    let through = direction_through(picking.point);
    let direction = normalize(through);
    let start = frame.near * length(through);
    var ray = filtered_ray(frame.eye_in_tlas + position_behind(picking.point, frame.near), direction, 0.0, min(lens.far * length(through) - start, FAR));
    ray.kind = PICK_RAY;
    ray.mask = CAMERA_MASK;
    let hit = closest_filtered_hit(ray);
    picking = Picking(picking.point, hit.slot, hit.triangle, frame.sdf_count, start + hit.distance, 0u, 0u);
#ifdef SDFS
    let cone = eye_cone(picking.point, picking.distance / length(through));
    let found = march(cone, false);
    picking.sdf = found.object;
    picking.distance = found.distance;
    if found.object < frame.sdf_count {
        let object = sdf_objects[found.object];
        let tolerance = tolerance_at(cone, found.distance) * object.least_scale;
        let paint = sdf_surface(object.code, object.first_number, hit_point(cone, found), tolerance).paint;
        picking.shape = paint.shape;
        picking.copy = paint.copy;
    }
#endif
}
