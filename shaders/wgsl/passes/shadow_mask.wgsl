// One ray for each surface in a pixel and each light that can reach it. `modules/mask.wgsl` gives the order of the bits.
#import antumbra::chance::dice
#import antumbra::frame::frame
#import antumbra::light::{can_light, incidence_at, list_length, listed_light}
#import antumbra::mask::bits_of_a_surface
#import antumbra::pixel::{SKY, load_pixel, next_coverage}
#import antumbra::shadow_origin::{Receiver, receiver_of}
#import antumbra::shadow_ray::{is_clear, toward_light, toward_sky}
#ifdef SDFS
#import antumbra::sdf_trace::add_up_tally
#endif

@group(0) @binding(20) var next_mask: texture_storage_2d_array<r32uint, write>;

// From the surface to the end of an entry's ray, or nothing if there is no need of one.
fn aim(receiver: Receiver, place: vec2u, entry: u32) -> vec3f {
    let thrown = dice(place, entry).xy;
#ifdef AMBIENT_OCCLUSION
    if entry == list_length(place) {
        return toward_sky(receiver, thrown);
    }
#endif
    let light = listed_light(place, entry);
    let incidence = incidence_at(light, receiver.surface.position);
    return select(vec3f(), toward_light(light, incidence, thrown), can_light(incidence, receiver.surface.normal));
}

// A thread for each word, which bounds its work however many lights there are.
@compute @workgroup_size(8, 8)
fn shadow_mask(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    let bits = bits_of_a_surface(id.xy);
    var pixel = load_pixel(id.xy);
    var word = 0u;
    var first = 0u;
    while pixel.remaining != 0u {
        let coverage = next_coverage(&pixel);
        let start = max(first, 32u * id.z);
        let end = min(first + bits, 32u * id.z + 32u);
        if coverage.object != SKY && start < end {
            let receiver = receiver_of(coverage);
            for (var bit = start; bit < end; bit++) {
                let toward = aim(receiver, id.xy, bit - first);
                word |= u32(any(toward != vec3f()) && is_clear(receiver, toward)) << (bit % 32u);
            }
        }
        first += select(bits, 0u, coverage.object == SKY);
    }
    textureStore(next_mask, id.xy, id.z, vec4u(word));
#ifdef SDFS
    add_up_tally(id.xy);
#endif
}
