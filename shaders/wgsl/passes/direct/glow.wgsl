// One ray for each surface in a pixel, toward the SDFs that glow.
#import antumbra::frame::{direction_through, frame, pixel_in_band}
#import antumbra::glow_ray::sample_glow
#import antumbra::intersection::SKY
#import antumbra::octahedral::pack_direction
#import antumbra::pixel::{intersection_of, load_pixel, next_coverage}
#import antumbra::sampling::pixel_random
#import antumbra::sdf_trace::add_up_tally
#import antumbra::surface::geometry_at

// In the layer of a surface's first sample, a directional light's intensity and direction.
@group(0) @binding(20) var glows: texture_storage_2d_array<rgba32uint, write>;

@compute @workgroup_size(8, 8)
fn glow(@builtin(global_invocation_id) id: vec3u) {
    let pixel = pixel_in_band(id);
    if any(pixel >= frame.size) {
        return;
    }
    var samples = load_pixel(pixel);
    while samples.remaining != 0u {
        let coverage = next_coverage(&samples);
        if coverage.object != SKY {
            let surface = geometry_at(intersection_of(coverage), direction_through(coverage.centroid));
            let light = sample_glow(surface, pixel_random(pixel, 0xffffffffu));
            let packed = vec4u(bitcast<vec3u>(light.intensity), pack_direction(light.direction));
            textureStore(glows, pixel, firstTrailingBit(coverage.samples), packed);
        }
    }
    add_up_tally(pixel);
}
