// The views other than `lit`, in place of shading and tone mapping.
#import antumbra::appearance::appearance_of
#import antumbra::frame::frame
#import antumbra::light::{can_light, incidence_at, list_length, listed_light}
#import antumbra::mask::is_unshadowed
#import antumbra::pixel::{Coverage, SKY, load_pixel, next_coverage}
#import antumbra::srgb::encode_srgb

@group(0) @binding(20) var picture: texture_storage_2d<rgba8unorm, write>;

// `View`'s discriminants.
const SHADOW: u32 = 1u;
const DEPTH: u32 = 2u;
const NORMAL: u32 = 3u;
const ALBEDO: u32 = 4u;

// Steps through the colour cube by irrational fractions, so that neighbouring slots differ (Roberts's R₃ sequence).
fn color_of(object: u32) -> vec3f {
    let fractions = (object ^ (object >> 12u)) * vec3u(0xd1b54a33u, 0xabc98389u, 0x8cb92ba7u);
    return 0.2 + 0.8 * vec3f(fractions >> vec3u(24u)) / 255.0;
}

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
        case ALBEDO: { return encode_srgb(look.color); }
        default: { return color_of(coverage.object); }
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
            bit++;
        } else if frame.view == SHADOW {
            sum += 128.0 / 255.0 * coverage.share;
        }
    }
    textureStore(picture, id.xy, vec4f(sum, 1.0));
}
