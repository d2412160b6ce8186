// One ray for each surface in a pixel, toward the SDFs that glow.
#import antumbra::chance::dice
#import antumbra::frame::frame
#import antumbra::glow_ray::sample_glow
#import antumbra::pixel::{SKY, load_pixel, next_coverage}
#import antumbra::sdf_hit::pack_direction
#import antumbra::sdf_trace::add_up_tally
#import antumbra::shadow_origin::receiver_of

// In the layer of a surface's first sample, a directional light's intensity and direction.
@group(0) @binding(20) var glows: texture_storage_2d_array<rgba32uint, write>;

@compute @workgroup_size(8, 8)
fn glow(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    var pixel = load_pixel(id.xy);
    while pixel.remaining != 0u {
        let coverage = next_coverage(&pixel);
        if coverage.object != SKY {
            let it = sample_glow(receiver_of(coverage), dice(id.xy, 0xffffffffu));
            let packed = vec4u(bitcast<vec3u>(it.intensity), pack_direction(it.direction));
            textureStore(glows, id.xy, firstTrailingBit(coverage.samples), packed);
        }
    }
    add_up_tally(id.xy);
}
