// Lights each surface in a pixel, and resolves them into one radiance. It traces nothing. If there is anything to see
// through, it leaves a layer for each sample instead.
#import antumbra::appearance::appearance_of
#import antumbra::brdf::brdf_of
#import antumbra::film::{Exposed, Resolve, resolved, store_film, with_samples}
#import antumbra::frame::{direction_through, frame}
#import antumbra::light::{can_light, incidence_at, list_length, listed_light}
#import antumbra::lighting::{direct_light, sky_light, unless_unlit}
#import antumbra::mask::{bits_of_a_surface, is_unshadowed}
#import antumbra::pixel::{Coverage, SKY, load_pixel, next_coverage}
#import antumbra::sdf_hit::unpack_direction
#import antumbra::sky::background

@group(0) @binding(20) var glows: texture_2d_array<u32>;

fn shade_surface(coverage: Coverage, view: vec3f, first_bit: u32) -> Exposed {
    let look = appearance_of(coverage);
    let brdf = brdf_of(look.material, look.normal, look.coat_normal, view);
    let entries = list_length(coverage.place);
    var openness = look.openness;
#ifdef AMBIENT_OCCLUSION
    openness *= f32(is_unshadowed(coverage.place, first_bit + entries));
#endif
    var sum = brdf.emitted + sky_light(brdf) * openness;
    for (var entry = 0u; entry < entries; entry++) {
        let light = listed_light(coverage.place, entry);
        let arriving = incidence_at(light, look.surface.position);
        if can_light(arriving, look.surface.normal) && is_unshadowed(coverage.place, first_bit + entry) {
            sum += direct_light(brdf, look, arriving.direction) * light.intensity * arriving.falloff;
        }
    }
#ifdef GLOW
    let glow = textureLoad(glows, coverage.place, firstTrailingBit(coverage.samples), 0);
    sum += direct_light(brdf, look, unpack_direction(glow.w)) * bitcast<vec3f>(glow.xyz);
#endif
    return Exposed(unless_unlit(look, sum), 1.0, look.material.unlit);
}

@compute @workgroup_size(8, 8)
fn shade(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    var pixel = load_pixel(id.xy);
    var bit = 0u;
    var sum = Resolve();
    while pixel.remaining != 0u {
        let coverage = next_coverage(&pixel);
        let view = -normalize(direction_through(coverage.centroid));
        var seen: Exposed;
        if coverage.object == SKY {
            seen = Exposed(background(-view) * frame.sky_opacity, frame.sky_opacity, 0.0);
        } else {
            seen = shade_surface(coverage, view, bit);
            bit += bits_of_a_surface(id.xy);
        }
#ifdef SEE_THROUGH
        for (var left = coverage.samples; left != 0u; left &= left - 1u) {
            store_film(id.xy, firstTrailingBit(left), seen);
        }
#else
        sum = with_samples(sum, seen, coverage.share);
#endif
    }
#ifndef SEE_THROUGH
    store_film(id.xy, 0u, resolved(sum));
#endif
}
