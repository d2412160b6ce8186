// What a surface sends to the eye, of the sky's light and of a light's.
#import antumbra::brdf::{Brdf, Lobe, albedo_of, lobe_value, matte_value}
#import antumbra::frame::frame
#import antumbra::sampling::PI
#import antumbra::shading_point::ShadingPoint
#import antumbra::sky::blurred_sky

// A normal map may brighten a surface at most this many times. Without a limit, its bumps would stay lit right up to the
// terminator, and end there in a hard line.
const MOST_BUMP_GAIN: f32 = 8.0;

const GRAIN_TAPS: f32 = 8.0;

fn sky_in_mirror(normal: vec3f, wo: vec3f, roughness: f32) -> vec3f {
    // A rough lobe leans toward the normal.
    let direction = mix(reflect(-wo, normal), normal, roughness * roughness);
    return blurred_sky(direction / max(length(direction), 1e-6), roughness);
}

fn mirrored_sky(lobe: Lobe, wo: vec3f) -> vec3f {
#ifdef ANISOTROPY
    // A brushed surface smears the sky along its grain: the mean over some of the normals that it has that way.
    if lobe.alpha_along > 0.0 {
        let spread = sqrt(max(lobe.alpha_along * lobe.alpha_along - pow(lobe.roughness, 4.0), 0.0));
        var sum = vec3f();
        for (var tap = 0.5; tap < GRAIN_TAPS; tap += 1.0) {
            let share = 2.0 * tap / GRAIN_TAPS - 1.0;
            let normal = normalize(lobe.normal + lobe.grain * spread * share * 0.6 * inverseSqrt(1.0 - share * share));
            sum += sky_in_mirror(normal, wo, max(lobe.roughness, 0.35 * sqrt(spread)));
        }
        return sum / GRAIN_TAPS * albedo_of(lobe);
    }
#endif
    return sky_in_mirror(lobe.normal, wo, lobe.roughness) * albedo_of(lobe);
}

fn sky_light(brdf: Brdf) -> vec3f {
    var sum = mirrored_sky(brdf.specular, brdf.wo) + blurred_sky(brdf.specular.normal, 1.0) * (brdf.diffuse + brdf.sheen.albedo);
#ifdef DIFFUSE_TRANSMISSION
    sum += blurred_sky(-brdf.specular.normal, 1.0) * brdf.translucent;
#endif
#ifdef CLEARCOAT
    sum += mirrored_sky(brdf.coat, brdf.wo);
#endif
    return sum;
}

fn bumped_cosine(lobe: Lobe, point: ShadingPoint, wi: vec3f) -> f32 {
    return max(min(dot(lobe.normal, wi), MOST_BUMP_GAIN * dot(point.surface.normal, wi)), 0.0);
}

// For each lux from the direction `wi`.
fn direct_light(brdf: Brdf, point: ShadingPoint, wi: vec3f) -> vec3f {
    var sum = (matte_value(brdf, wi) + lobe_value(brdf.specular, brdf.wo, wi)) * bumped_cosine(brdf.specular, point, wi);
#ifdef CLEARCOAT
    sum += lobe_value(brdf.coat, brdf.wo, wi) * bumped_cosine(brdf.coat, point, wi);
#endif
    return sum;
}

// The same for light from behind, which comes through as it does through a leaf.
fn translucent_light(brdf: Brdf, point: ShadingPoint, wi: vec3f) -> vec3f {
    return brdf.translucent * (saturate(-dot(point.surface.normal, wi)) / PI);
}

// `lit`, unless the material is unlit: then what the exposure turns into its own colour.
fn unless_unlit(point: ShadingPoint, lit: vec3f) -> vec3f {
    return mix(lit, point.material.color.rgb / frame.exposure, point.material.unlit);
}
