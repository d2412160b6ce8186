// From the film to the picture: sRGB bytes with straight alpha, or else radiance as it is.
#import antumbra::film::load_film
#import antumbra::frame::{LIT, frame}
#import antumbra::srgb::encode_srgb

#ifdef LINEAR
@group(0) @binding(20) var picture: texture_storage_2d<rgba32float, write>;
#else
@group(0) @binding(20) var picture: texture_storage_2d<rgba8unorm, write>;
#endif

// `ToneMapping::Agx`'s discriminant.
const AGX: u32 = 1u;

// Khronos PBR Neutral, from its specification's formulas: under white light, base colours come out as they were authored.
fn pbr_neutral(color: vec3f) -> vec3f {
    const FRESNEL = 0.04;
    const KNEE = 0.8 - FRESNEL;
    const DESATURATION = 0.15;
    let least = min(color.r, min(color.g, color.b));
    let lowered = color - select(FRESNEL, least - least * least / (4.0 * FRESNEL), least <= 2.0 * FRESNEL);
    let peak = max(lowered.r, max(lowered.g, lowered.b));
    if peak <= KNEE {
        return lowered;
    }
    let compressed = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3f(compressed), lowered * compressed / peak, 1.0 / (DESATURATION * (peak - compressed) + 1.0));
}

// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its curve: bright colours fade to white, as on film.
fn agx(color: vec3f) -> vec3f {
    const INSET = mat3x3f(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
    const OUTSET = mat3x3f(1.196879, -0.052897, -0.052972, -0.098021, 1.151903, -0.098043, -0.099030, -0.098961, 1.151074);
    // Ten stops below middle grey, and six and a half above.
    const DARKEST = -12.47393;
    const STOPS = 16.5;
    let x = saturate((log2(max(INSET * color, vec3f(1e-10))) - DARKEST) / STOPS);
    let curved = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(max(OUTSET * curved, vec3f(1e-10)), vec3f(2.2));
}

@compute @workgroup_size(8, 8)
fn tone_map(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    let it = load_film(id.xy, 0u);
    var color = it.radiance;
#ifndef LINEAR
    if frame.view == LIT {
        let opacity = max(it.opacity, 1e-3);
        let exposed = min(color * frame.exposure / opacity, vec3f(1e18));
        var mapped = pbr_neutral(exposed);
        if frame.tone_mapping == AGX {
            mapped = agx(exposed);
        }
        color = encode_srgb(mix(mapped, saturate(exposed), saturate(it.unlit / opacity)));
    }
#endif
    textureStore(picture, id.xy, vec4f(color, it.opacity));
}
