// From the film to the picture: sRGB bytes with straight alpha, or else radiance as it is.
#import antumbra::constants::{AGX, LIT_VIEW}
#import antumbra::film::{FilmSample, load_film}
#import antumbra::frame::{frame, pixel_in_band}
#import antumbra::srgb::encode_srgb

#ifdef HALF
@group(0) @binding(20) var picture: texture_storage_2d<rgba16float, write>;
#else ifdef LINEAR
@group(0) @binding(20) var picture: texture_storage_2d<rgba32float, write>;
#else
@group(0) @binding(20) var picture: texture_storage_2d<rgba8unorm, write>;
#endif
// The picture's row at which the film starts.
@group(0) @binding(21) var<uniform> film_row: u32;
@group(0) @binding(22) var radiance: texture_2d<f32>;

const LARGEST_HALF: f32 = 65504.0;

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

fn develop(pixel: vec2u, sample: FilmSample) {
    var color = sample.radiance;
#ifdef HALF
    color = min(color, vec3f(LARGEST_HALF));
#endif
#ifndef LINEAR
    if frame.view == LIT_VIEW {
        let opacity = max(sample.opacity, 1e-3);
        let exposed = min(color * frame.exposure / opacity, vec3f(1e18));
        var mapped = pbr_neutral(exposed);
        if frame.tone_mapping == AGX {
            mapped = agx(exposed);
        }
        color = encode_srgb(mix(mapped, saturate(exposed), saturate(sample.unlit / opacity)));
    }
#endif
    textureStore(picture, pixel, vec4f(color, sample.opacity));
}

@compute @workgroup_size(8, 8)
fn tone_map(@builtin(global_invocation_id) id: vec3u) {
    let pixel = pixel_in_band(id);
    if all(pixel < frame.size) {
        develop(pixel, load_film(pixel - vec2u(0u, film_row), 0u));
    }
}

// From the radiance that the caller has drawn into. The film still says what is unlit.
@compute @workgroup_size(8, 8)
fn from_radiance(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < frame.size) {
        let drawn = textureLoad(radiance, id.xy, 0);
        develop(id.xy, FilmSample(max(drawn.rgb, vec3f()), saturate(drawn.a), load_film(id.xy, 0u).unlit));
    }
}
