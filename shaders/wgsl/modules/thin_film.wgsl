// What a thin film over a surface reflects (Belcour and Barla, "A Practical Extension to Microfacet Theory for the Modeling of
// Varying Iridescence", 2017), with the simplifications of KHR_materials_iridescence.
#import antumbra::sampling::{PI, TAU}

// The eye's response to interference of this path difference, in nanometres: the paper's Gaussians, in Fourier space.
fn sensitivity(path_difference: f32, shift: vec3f) -> vec3f {
    // The first Gaussian of X, and those of Y and Z; and then the second of X. Lengths are in micrometres.
    const HEIGHTS = vec4f(5.4856, 4.4201, 5.2481, 0.9747) / 1.0685;
    const CENTRES = vec4f(1.681, 1.7953, 2.2084, 2.2399);
    const VARIANCES = vec4f(4.3278e-3, 9.3046e-3, 6.6121e-3, 4.5282e-3);
    const TO_RGB = mat3x3f(3.240454, -0.969266, 0.055643, -1.537139, 1.876011, -0.204026, -0.498531, 0.041556, 1.057225);
    let phase = TAU * path_difference * 1e-3;
    let terms = HEIGHTS * sqrt(TAU * VARIANCES) * cos(CENTRES * phase + shift.xyzx) * exp(-phase * phase * VARIANCES);
    return TO_RGB * vec3f(terms.x + terms.w, terms.yz);
}

fn schlick_between(ratio: vec3f, cosine: f32) -> vec3f {
    let away = saturate(1.0 - cosine);
    return mix(ratio * ratio, vec3f(1.0), away * away * away * away * away);
}

fn film_reflectance(cosine: f32, film_ior: f32, thickness: f32, base_reflectance: vec3f) -> vec3f {
    // A film with no thickness is air.
    let ior = mix(1.0, film_ior, smoothstep(0.0, 0.03, thickness));
    let inner_cosine = sqrt(max(1.0 - (1.0 - cosine * cosine) / (ior * ior), 0.0));
    let root = sqrt(clamp(base_reflectance, vec3f(), vec3f(0.9999)));
    let base_ior = (1.0 + root) / (1.0 - root);
    let outer = schlick_between(vec3f((ior - 1.0) / (ior + 1.0)), cosine);
    let inner = schlick_between((base_ior - ior) / (base_ior + ior), inner_cosine);
    let shift = PI + select(vec3f(), vec3f(PI), base_ior < vec3f(ior));
    let round_trip = clamp(outer * inner, vec3f(1e-5), vec3f(0.9999));
    let from_within = (1.0 - outer) * (1.0 - outer) * inner / (1.0 - round_trip);
    var sum = outer + from_within;
    var amplitude = from_within - (1.0 - outer);
    for (var order = 1.0; order <= 2.0; order += 1.0) {
        amplitude *= sqrt(round_trip);
        sum += amplitude * 2.0 * sensitivity(order * 2.0 * ior * thickness * inner_cosine, order * shift);
    }
    return saturate(sum);
}
