// One ray for each surface in a pixel and each light that can reach it. `modules/mask.wgsl` gives the order of the bits.
#import antumbra::frame::frame
#import antumbra::light::{Light, can_light, incidence_at, list_length, listed_light}
#import antumbra::pixel::{Coverage, FIRST_SDF, SKY, load_pixel, next_coverage}
#import antumbra::shadow_origin::{Receiver, mesh_receiver, ray_offset, sdf_receiver}
#import antumbra::surface::{mesh_surface, sdf_hit_surface}
#import antumbra::tracer::{Ray, occluded}
#ifdef SDFS
#import antumbra::pixel::load_sdf_hit
#import antumbra::sdf_hit::sdf_tolerance
#import antumbra::sdf_trace::{Cone, add_up_tally, march}
#endif

@group(0) @binding(20) var mask: texture_storage_2d_array<r32uint, write>;

fn receiver_of(coverage: Coverage) -> Receiver {
#ifdef SDFS
    if coverage.object >= FIRST_SDF {
        return sdf_receiver(sdf_hit_surface(coverage, load_sdf_hit(coverage.place, coverage.part)));
    }
#endif
#ifdef MESHES
    return mesh_receiver(mesh_surface(coverage));
#else
    return Receiver();
#endif
}

fn is_lit(receiver: Receiver, light: Light) -> bool {
    let position = receiver.surface.position;
    let incidence = incidence_at(light, position);
    if !can_light(incidence, receiver.surface.normal) {
        return false;
    }
    let offset = ray_offset(receiver, incidence.direction);
    let aim = incidence_at(light, position + offset);
    if occluded(Ray(receiver.in_tlas + offset, aim.direction, aim.distance)) {
        return false;
    }
#ifdef SDFS
    // Well inside an SDF surface's clearance. The spread is two ulps, which keeps the lattice's points distinct.
    let tolerance = 0.25 * sdf_tolerance() * length(position);
    return march(Cone(position + offset, aim.direction, 0.0, aim.distance, tolerance, 2.4e-7), true).object == frame.sdf_count;
#else
    return true;
#endif
}

@compute @workgroup_size(8, 8)
fn shadow_mask(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    let entries = list_length(id.xy);
    var pixel = load_pixel(id.xy);
    var word = 0u;
    var bit = 0u;
    while pixel.remaining != 0u {
        let coverage = next_coverage(&pixel);
        if coverage.object == SKY {
            continue;
        }
        let receiver = receiver_of(coverage);
        for (var entry = 0u; entry < entries; entry++) {
            word |= u32(is_lit(receiver, listed_light(id.xy, entry))) << (bit % 32u);
            bit++;
            if bit % 32u == 0u {
                textureStore(mask, id.xy, bit / 32u - 1u, vec4u(word));
                word = 0u;
            }
        }
    }
    if bit % 32u != 0u {
        textureStore(mask, id.xy, bit / 32u, vec4u(word));
    }
#ifdef SDFS
    add_up_tally(id.xy);
#endif
}
