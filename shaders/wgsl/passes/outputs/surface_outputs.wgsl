// What the ray through each pixel's centre meets, for the caller. The frame has one sample.
#import antumbra::constants::FIRST_SDF
#import antumbra::frame::{direction_through, frame}
#import antumbra::intersection::{Intersection, SKY, pixel_cone}
#import antumbra::pixel::{intersection_of, load_pixel, next_coverage}
#import antumbra::sdf_object::sdf_objects
#import antumbra::shading_point::{ShadingPoint, surface_at}
#ifdef MOTION_OUTPUT
#import antumbra::motion::{previous_point, previous_position}
#endif

@group(0) @binding(20) var normal_output: texture_storage_2d<rgba16float, write>;
@group(0) @binding(21) var albedo_output: texture_storage_2d<rgba16float, write>;
@group(0) @binding(22) var id_output: texture_storage_2d<r32uint, write>;
@group(0) @binding(23) var motion_output: texture_storage_2d<rg32float, write>;

// The parts of one SDF object share an id.
fn id_of(object: u32) -> u32 {
#ifdef SDFS
    if object >= FIRST_SDF {
        return FIRST_SDF + 1u + sdf_objects[object - FIRST_SDF - 1u].source;
    }
#endif
    return object;
}

@compute @workgroup_size(8, 8)
fn surface_outputs(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    var samples = load_pixel(id.xy);
    let coverage = next_coverage(&samples);
    let direction = direction_through(coverage.centroid);
    let is_covered = coverage.object != SKY;
    var hit = Intersection();
    var point = ShadingPoint();
    if is_covered {
        hit = intersection_of(coverage);
        point = surface_at(hit, direction, pixel_cone());
    }
#ifdef NORMAL_OUTPUT
    textureStore(normal_output, id.xy, vec4f(point.normal, f32(is_covered)));
#endif
#ifdef ALBEDO_OUTPUT
    textureStore(albedo_output, id.xy, vec4f(point.material.color.rgb, f32(is_covered)));
#endif
#ifdef ID_OUTPUT
    textureStore(id_output, id.xy, vec4u(id_of(coverage.object)));
#endif
#ifdef MOTION_OUTPUT
    let now = coverage.centroid + frame.jitter;
    var before = vec4f(direction, 0.0);
    if is_covered {
        before = vec4f(previous_position(hit, point.surface.position), 1.0);
    }
    textureStore(motion_output, id.xy, vec4f(now - previous_point(before, now), 0.0, 0.0));
#endif
}
