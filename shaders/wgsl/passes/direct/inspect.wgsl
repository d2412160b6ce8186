// The views other than `lit`, in place of shading.
#import antumbra::film::{FilmSample, store_film}
#import antumbra::constants::{ALBEDO_VIEW, DEPTH_VIEW, INSTANCE_VIEW, NORMAL_VIEW, SHADOW_VIEW}
#import antumbra::frame::{direction_through, frame}
#import antumbra::light::{can_light, incidence_at, list_length, listed_light}
#import antumbra::mask::{bits_of_a_surface, is_unshadowed}
#import antumbra::palette::color_of
#import antumbra::intersection::{SKY, pixel_cone}
#import antumbra::pixel::{Coverage, intersection_of, load_pixel, next_coverage}
#import antumbra::shading_point::surface_at
#import antumbra::srgb::encode_srgb

// In the shadow view the frame has only its first light.
fn inspect_surface(coverage: Coverage, bit: u32) -> vec3f {
    let point = surface_at(intersection_of(coverage), direction_through(coverage.centroid), pixel_cone());
    switch frame.view {
        case SHADOW_VIEW: {
            let arriving = incidence_at(listed_light(coverage.pixel, 0u), point.surface.position);
            let is_listed = list_length(coverage.pixel) > 0u;
            return vec3f(f32(is_listed && can_light(arriving, point.surface.normal) && is_unshadowed(coverage.pixel, bit)));
        }
        // White at the near plane, and black 2²⁰ times as far.
        case DEPTH_VIEW: { return vec3f(1.0 - log2(dot(point.surface.position, frame.forward) / frame.near) / 20.0); }
        case NORMAL_VIEW: { return point.normal * 0.5 + 0.5; }
        case ALBEDO_VIEW: { return encode_srgb(point.material.color.rgb); }
        case INSTANCE_VIEW: { return color_of(coverage.object); }
        // A view of the SDFs, in a frame that has none.
        default: { return vec3f(); }
    }
}

@compute @workgroup_size(8, 8)
fn inspect(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    var samples = load_pixel(id.xy);
    var bit = 0u;
    var sum = vec3f();
    while samples.remaining != 0u {
        let coverage = next_coverage(&samples);
        if coverage.object != SKY {
            sum += saturate(inspect_surface(coverage, bit)) * coverage.share;
            bit += bits_of_a_surface(id.xy);
        } else if frame.view == SHADOW_VIEW {
            sum += 128.0 / 255.0 * coverage.share;
        }
    }
    store_film(id.xy, 0u, FilmSample(sum, 1.0, 0.0));
}
