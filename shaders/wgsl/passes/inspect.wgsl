// The views other than `lit`, in place of shading.
#import antumbra::appearance::appearance_of
#import antumbra::film::{Exposed, store_film}
#import antumbra::frame::frame
#import antumbra::light::{can_light, incidence_at, list_length, listed_light}
#import antumbra::mask::{bits_of_a_surface, is_unshadowed}
#import antumbra::palette::color_of
#import antumbra::pixel::{Coverage, SKY, load_pixel, next_coverage}
#import antumbra::srgb::encode_srgb

// `View`'s discriminants.
const SHADOW: u32 = 1u;
const DEPTH: u32 = 2u;
const NORMAL: u32 = 3u;
const ALBEDO: u32 = 4u;
const INSTANCE: u32 = 5u;

// In the shadow view the frame has only its first light.
fn inspect_surface(coverage: Coverage, bit: u32) -> vec3f {
    let look = appearance_of(coverage);
    switch frame.view {
        case SHADOW: {
            let arriving = incidence_at(listed_light(coverage.place, 0u), look.surface.position);
            let is_listed = list_length(coverage.place) > 0u;
            return vec3f(f32(is_listed && can_light(arriving, look.surface.normal) && is_unshadowed(coverage.place, bit)));
        }
        // White at the near plane, and black 2²⁰ times as far.
        case DEPTH: { return vec3f(1.0 - log2(dot(look.surface.position, frame.forward) / frame.near) / 20.0); }
        case NORMAL: { return look.normal * 0.5 + 0.5; }
        case ALBEDO: { return encode_srgb(look.material.color.rgb); }
        case INSTANCE: { return color_of(coverage.object); }
        // A view of the SDFs, in a frame that has none.
        default: { return vec3f(); }
    }
}

@compute @workgroup_size(8, 8)
fn inspect(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    var pixel = load_pixel(id.xy);
    var bit = 0u;
    var sum = vec3f();
    while pixel.remaining != 0u {
        let coverage = next_coverage(&pixel);
        if coverage.object != SKY {
            sum += saturate(inspect_surface(coverage, bit)) * coverage.share;
            bit += bits_of_a_surface(id.xy);
        } else if frame.view == SHADOW {
            sum += 128.0 / 255.0 * coverage.share;
        }
    }
    store_film(id.xy, 0u, Exposed(sum, 1.0, 0.0));
}
