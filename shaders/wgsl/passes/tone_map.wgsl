// From exposed radiance to the picture's sRGB bytes.
#import antumbra::frame::frame
#import antumbra::srgb::encode_srgb

@group(0) @binding(20) var radiance: texture_2d<f32>;
@group(0) @binding(21) var picture: texture_storage_2d<rgba8unorm, write>;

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

@compute @workgroup_size(8, 8)
fn tone_map(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < frame.size) {
        textureStore(picture, id.xy, vec4f(encode_srgb(pbr_neutral(textureLoad(radiance, id.xy, 0).rgb)), 1.0));
    }
}
