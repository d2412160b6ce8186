// Lights each surface in a pixel, and resolves them into one radiance. It traces nothing. If there is anything to see
// through, it leaves a layer for each sample instead.
#import antumbra::backdrop::backdrop_along
#import antumbra::brdf::brdf_of
#import antumbra::film::{FilmSample, Resolve, resolved, store_film, with_samples}
#import antumbra::frame::{direction_through, frame, position_behind}
#import antumbra::intersection::{SKY, pixel_cone}
#import antumbra::light::{can_light, incidence_at, list_length, listed_light}
#import antumbra::lighting::{direct_light, sky_light, translucent_light, unless_unlit}
#import antumbra::mask::{bits_of_a_surface, is_unshadowed}
#import antumbra::octahedral::unpack_direction
#import antumbra::pixel::{Coverage, intersection_of, load_pixel, next_coverage}
#import antumbra::shading_point::surface_at

@group(0) @binding(20) var glows: texture_2d_array<u32>;

fn shade_surface(coverage: Coverage, wo: vec3f, first_bit: u32) -> FilmSample {
    let point = surface_at(intersection_of(coverage), direction_through(coverage.centroid), pixel_cone());
    let brdf = brdf_of(point.material, point.normal, point.coat_normal, wo);
    let entries = list_length(coverage.pixel);
    var ambient_occlusion = point.ambient_occlusion;
#ifdef AMBIENT_OCCLUSION
    ambient_occlusion *= f32(is_unshadowed(coverage.pixel, first_bit + entries));
#endif
    var sum = brdf.emitted + sky_light(brdf) * ambient_occlusion;
    for (var entry = 0u; entry < entries; entry++) {
        let light = listed_light(coverage.pixel, entry);
        let arriving = incidence_at(light, point.surface.position);
        if can_light(arriving, point.surface.normal) && is_unshadowed(coverage.pixel, first_bit + entry) {
            sum += direct_light(brdf, point, arriving.direction) * light.intensity * arriving.falloff;
        }
#ifdef DIFFUSE_TRANSMISSION
        if is_unshadowed(coverage.pixel, first_bit + entry) {
            sum += translucent_light(brdf, point, arriving.direction) * light.intensity * arriving.falloff;
        }
#endif
    }
#ifdef GLOW
    let glow = textureLoad(glows, coverage.pixel, firstTrailingBit(coverage.samples), 0);
    sum += direct_light(brdf, point, unpack_direction(glow.w)) * bitcast<vec3f>(glow.xyz);
#endif
    return FilmSample(unless_unlit(point, sum), 1.0, point.material.unlit);
}

@compute @workgroup_size(8, 8)
fn shade(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    var samples = load_pixel(id.xy);
    var bit = 0u;
    var sum = Resolve();
    while samples.remaining != 0u {
        let coverage = next_coverage(&samples);
        let wo = -normalize(direction_through(coverage.centroid));
        var seen: FilmSample;
        if coverage.object == SKY {
            seen = backdrop_along(position_behind(coverage.centroid, 0.0), -wo);
        } else {
            seen = shade_surface(coverage, wo, bit);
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
