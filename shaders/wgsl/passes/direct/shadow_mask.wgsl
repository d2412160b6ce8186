// One ray for each surface in a pixel and each light that can reach it. `modules/mask.wgsl` gives the order of the bits.
#import antumbra::sampling::pixel_random
#import antumbra::frame::{direction_through, frame, pixel_in_band}
#import antumbra::light::{can_light, incidence_at, list_length, listed_light}
#import antumbra::mask::bits_of_a_surface
#import antumbra::intersection::SKY
#import antumbra::pixel::{intersection_of, load_pixel, next_coverage}
#import antumbra::surface::{Surface, from_behind, geometry_at}
#import antumbra::geometry::instances
#import antumbra::material::materials
#import antumbra::shadow_ray::{is_clear, toward_light, toward_sky}
#ifdef SDFS
#import antumbra::sdf_trace::add_up_tally
#endif

@group(0) @binding(20) var next_mask: texture_storage_2d_array<r32uint, write>;

// From the surface to the end of an entry's ray, or nothing if there is no need of one.
fn aim(surface: Surface, is_translucent: bool, pixel: vec2u, entry: u32) -> vec3f {
    let u = pixel_random(pixel, entry).xy;
#ifdef AMBIENT_OCCLUSION
    if entry == list_length(pixel) {
        return toward_sky(surface, u);
    }
#endif
    let light = listed_light(pixel, entry);
    let incidence = incidence_at(light, surface.position);
    let is_lit = can_light(incidence, surface.normal) || (is_translucent && incidence.falloff > 0.0);
    return select(vec3f(), toward_light(light, surface.position, incidence, u), is_lit);
}

// A thread for each word, which bounds its work however many lights there are.
@compute @workgroup_size(8, 8)
fn shadow_mask(@builtin(global_invocation_id) id: vec3u) {
    let pixel = pixel_in_band(id);
    if any(pixel >= frame.size) {
        return;
    }
    let bits = bits_of_a_surface(pixel);
    var samples = load_pixel(pixel);
    var word = 0u;
    var first = 0u;
    while samples.remaining != 0u {
        let coverage = next_coverage(&samples);
        let start = max(first, 32u * id.z);
        let end = min(first + bits, 32u * id.z + 32u);
        if coverage.object != SKY && start < end {
            let hit = intersection_of(coverage);
            let surface = geometry_at(hit, direction_through(coverage.centroid));
            var is_translucent = false;
#ifdef DIFFUSE_TRANSMISSION
            is_translucent = surface.is_triangle && materials[instances[hit.object - 1u].material].diffuse_transmission > 0.0;
#endif
            for (var bit = start; bit < end; bit++) {
                let toward = aim(surface, is_translucent, pixel, bit - first);
                var side = surface;
                if is_translucent && dot(toward, surface.normal) < 0.0 {
                    side = from_behind(surface);
                }
                word |= u32(any(toward != vec3f()) && is_clear(side, toward)) << (bit % 32u);
            }
        }
        first += select(bits, 0u, coverage.object == SKY);
    }
    textureStore(next_mask, pixel, id.z, vec4u(word));
#ifdef SDFS
    add_up_tally(pixel);
#endif
}
