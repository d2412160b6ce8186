// What a surface sends to the eye, of the sky's light and of a light's.
#import antumbra::brdf::{Brdf, Lobe, albedo_of, lobe_value}
#import antumbra::frame::frame
#import antumbra::sampling::PI
#import antumbra::shading_point::ShadingPoint
#import antumbra::sky::blurred_sky

// A normal map may brighten a surface at most this many times. Without a limit, its bumps would stay lit right up to the
// terminator, and end there in a hard line.
const MOST_BUMP_GAIN: f32 = 8.0;

fn mirrored_sky(lobe: Lobe, wo: vec3f) -> vec3f {
    // A rough lobe leans toward the normal.
    let direction = mix(reflect(-wo, lobe.normal), lobe.normal, lobe.roughness * lobe.roughness);
    return blurred_sky(direction / max(length(direction), 1e-6), lobe.roughness) * albedo_of(lobe);
}

fn sky_light(brdf: Brdf) -> vec3f {
    var sum = mirrored_sky(brdf.specular, brdf.wo) + blurred_sky(brdf.specular.normal, 1.0) * brdf.diffuse;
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
    var sum = (brdf.diffuse / PI + lobe_value(brdf.specular, brdf.wo, wi)) * bumped_cosine(brdf.specular, point, wi);
#ifdef CLEARCOAT
    sum += lobe_value(brdf.coat, brdf.wo, wi) * bumped_cosine(brdf.coat, point, wi);
#endif
    return sum;
}

// `lit`, unless the material is unlit: then what the exposure turns into its own colour.
fn unless_unlit(point: ShadingPoint, lit: vec3f) -> vec3f {
    return mix(lit, point.material.color.rgb / frame.exposure, point.material.unlit);
}
