// What a surface sends to the eye, of the sky's light and of a light's.
#define_import_path antumbra::lighting
#import antumbra::appearance::Appearance
#import antumbra::brdf::{Brdf, Lobe, PI, albedo_of, lobe_value}
#import antumbra::frame::frame
#import antumbra::sky::blurred_sky

// A normal map may brighten a surface at most this many times. Without a limit, its bumps would stay lit right up to the
// terminator, and end there in a hard line.
const MOST_BUMP_GAIN: f32 = 8.0;

fn mirrored_sky(lobe: Lobe, view: vec3f) -> vec3f {
    // A rough lobe leans toward the normal.
    let direction = mix(reflect(-view, lobe.normal), lobe.normal, lobe.roughness * lobe.roughness);
    return blurred_sky(direction / max(length(direction), 1e-6), lobe.roughness) * albedo_of(lobe);
}

fn sky_light(brdf: Brdf) -> vec3f {
    var sum = mirrored_sky(brdf.specular, brdf.view) + blurred_sky(brdf.specular.normal, 1.0) * brdf.diffuse;
#ifdef CLEARCOAT
    sum += mirrored_sky(brdf.coat, brdf.view);
#endif
    return sum;
}

fn bumped_cosine(lobe: Lobe, look: Appearance, light: vec3f) -> f32 {
    return max(min(dot(lobe.normal, light), MOST_BUMP_GAIN * dot(look.surface.normal, light)), 0.0);
}

// For each lux from the direction `light`.
fn direct_light(brdf: Brdf, look: Appearance, light: vec3f) -> vec3f {
    var sum = (brdf.diffuse / PI + lobe_value(brdf.specular, brdf.view, light)) * bumped_cosine(brdf.specular, look, light);
#ifdef CLEARCOAT
    sum += lobe_value(brdf.coat, brdf.view, light) * bumped_cosine(brdf.coat, look, light);
#endif
    return sum;
}

// `lit`, unless the material is unlit: then what the exposure turns into its own colour.
fn unless_unlit(look: Appearance, lit: vec3f) -> vec3f {
    return mix(lit, look.material.color.rgb / frame.exposure, look.material.unlit);
}
