// The clear solids that a path is inside: up to four, as one more than their materials' indices, the last entered first.
// Where solids overlap, the last entered fills the overlap. So a liquid is modelled a little way into its glass.
#import antumbra::material::materials

// In nanometres, evenly sampled.
const SHORTEST_WAVE: f32 = 380.0;
const LONGEST_WAVE: f32 = 720.0;

// What a wavelength gives to red, green and blue: a Gaussian for each, which averages 1 over all wavelengths.
fn spectral_weight(wavelength: f32) -> vec3f {
    const PEAKS = vec3f(610.0, 540.0, 455.0);
    const WIDTHS = vec3f(30.0, 30.0, 24.0);
    let off_peak = (wavelength - PEAKS) / WIDTHS;
    return exp(-0.5 * off_peak * off_peak) * (LONGEST_WAVE - SHORTEST_WAVE) / (2.5066283 * WIDTHS);
}

// Cauchy's equation, fitted to the Abbe number as in KHR_materials_dispersion.
fn ior_of(medium: u32, wavelength: f32) -> f32 {
    if medium == 0u {
        return 1.0;
    }
    let ior = materials[medium - 1u].ior;
    return max(ior + (ior - 1.0) * materials[medium - 1u].dispersion / 20.0 * (523655.0 / (wavelength * wavelength) - 1.5168), 1.0);
}

fn disperses(medium: u32) -> bool {
    return medium != 0u && materials[max(medium, 1u) - 1u].dispersion > 0.0;
}

// Beer's law.
fn transmittance_through(medium: u32, distance: f32) -> vec3f {
    return select(vec3f(1.0), exp(-materials[max(medium, 1u) - 1u].absorption * distance), medium != 0u);
}

// A path that meets a solid from behind is inside it, though it may have started there.
fn media_before(media: vec4u, solid: u32, side: f32) -> vec4u {
    return select(media, vec4u(solid, media.xyz), side < 0.0 && all(media != vec4u(solid)));
}

fn media_beyond(media: vec4u, solid: u32, side: f32) -> vec4u {
    if side > 0.0 {
        return vec4u(solid, media.xyz);
    }
    let is_this = media == vec4u(solid);
    return select(media, vec4u(media.yzw, 0u), vec4(is_this.x, any(is_this.xy), any(is_this.xyz), true));
}
