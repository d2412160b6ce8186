// Lights each surface in a pixel, and resolves them into one exposed radiance. It traces nothing.
#import antumbra::appearance::{Appearance, appearance_of}
#import antumbra::brdf::{Brdf, brdf_of, reflectance, specular_albedo}
#import antumbra::frame::{direction_through, frame}
#import antumbra::light::{can_light, incidence_at, list_length, listed_light}
#import antumbra::mask::is_unshadowed
#import antumbra::pixel::{SKY, load_pixel, next_coverage}
#import antumbra::sky::{diffuse_sky, sky_radiance}

@group(0) @binding(20) var radiance: texture_storage_2d<rgba16float, write>;

// Just under the largest 16-bit float.
const BRIGHTEST: f32 = 65000.0;

// A normal map may brighten a surface at most this many times. Without a limit, its bumps would stay lit right up to the
// terminator, and end there in a hard line.
const MOST_BUMP_GAIN: f32 = 8.0;

fn sky_light(brdf: Brdf) -> vec3f {
    // A rough lobe leans toward the normal, and sees a blurred sky.
    let mirrored = mix(reflect(-brdf.view, brdf.normal).y, brdf.normal.y, brdf.roughness * brdf.roughness);
    let reflected = mix(sky_radiance(mirrored), diffuse_sky(mirrored), smoothstep(0.0, 0.7, brdf.roughness));
    let specular = specular_albedo(brdf);
    return reflected * specular + diffuse_sky(brdf.normal.y) * brdf.diffuse * (1.0 - specular);
}

fn surface_radiance(look: Appearance, view: vec3f, place: vec2u, first_bit: u32) -> vec3f {
    let brdf = brdf_of(look.normal, view, look.color, look.metallic, look.roughness);
    var sum = look.emissive + sky_light(brdf) * look.openness;
    let entries = list_length(place);
    for (var entry = 0u; entry < entries; entry++) {
        let light = listed_light(place, entry);
        let arriving = incidence_at(light, look.surface.position);
        if can_light(arriving, look.surface.normal) && is_unshadowed(place, first_bit + entry) {
            let unmapped = dot(look.surface.normal, arriving.direction);
            let cosine = clamp(dot(look.normal, arriving.direction), 0.0, MOST_BUMP_GAIN * unmapped);
            sum += reflectance(brdf, arriving.direction) * light.intensity * (arriving.falloff * cosine);
        }
    }
    return sum;
}

@compute @workgroup_size(8, 8)
fn shade(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    var pixel = load_pixel(id.xy);
    var bit = 0u;
    var sum = vec4f();
    while pixel.remaining != 0u {
        let coverage = next_coverage(&pixel);
        let view = -normalize(direction_through(coverage.centroid));
        var seen: vec3f;
        if coverage.object == SKY {
            seen = sky_radiance(-view.y);
        } else {
            seen = surface_radiance(appearance_of(coverage), view, id.xy, bit);
            bit += list_length(id.xy);
        }
        let exposed = clamp(seen * frame.exposure, vec3f(), vec3f(BRIGHTEST));
        // Weighted as if tone mapped, or one bright sample would undo the antialiasing (Karis, "Tone mapping", 2013).
        sum += vec4f(exposed, 1.0) * coverage.share / (1.0 + max(exposed.r, max(exposed.g, exposed.b)));
    }
    textureStore(radiance, id.xy, sum / sum.a);
}
