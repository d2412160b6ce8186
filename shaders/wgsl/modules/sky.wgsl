// The sky: an environment, or else three colours that depend on height alone. `height` is the Y of a unit direction.
#import antumbra::frame::frame
#ifdef ENVIRONMENT
#import antumbra::environment::{BACKGROUND, LEVELS, look_up}
#endif

// The zenith's share is 1 − (1 − height)^k, and the ground's the same downward. A larger k narrows the horizon's band.
const ZENITH_POWER: f32 = 4.0;
const GROUND_POWER: f32 = 24.0;

fn blend_sky(zenith: f32, ground: f32) -> vec3f {
    return frame.horizon + (frame.zenith - frame.horizon) * zenith + (frame.ground - frame.horizon) * ground;
}

fn share(height: f32, k: f32) -> f32 {
    return 1.0 - pow(clamp(1.0 - height, 1e-6, 1.0), k);
}

// `share` averaged over a cosine lobe: its first three Legendre terms, in closed form, weighted by 1, 2/3 and 1/4
// (Ramamoorthi and Hanrahan, "An Efficient Representation for Irradiance Environment Maps", 2001).
fn diffuse_share(height: f32, k: f32) -> f32 {
    let constant = k / (k + 1.0);
    let linear = 0.5 - 1.0 / ((k + 1.0) * (k + 2.0));
    let quadratic = 0.5 / (k + 1.0) - 3.0 / ((k + 1.0) * (k + 2.0) * (k + 3.0));
    return saturate(0.5 * constant + linear * height + 0.625 * quadratic * (1.5 * height * height - 0.5));
}

fn sky_radiance(height: f32) -> vec3f {
    return blend_sky(share(height, ZENITH_POWER), share(-height, GROUND_POWER));
}

// What a white, matte surface with this normal reflects.
fn diffuse_sky(height: f32) -> vec3f {
    return blend_sky(diffuse_share(height, ZENITH_POWER), diffuse_share(-height, GROUND_POWER));
}

fn background(direction: vec3f) -> vec3f {
#ifdef ENVIRONMENT
    return look_up(BACKGROUND, direction);
#else
    return sky_radiance(direction.y);
#endif
}

// The sky's radiance over a lobe about `direction`. The roughest is a matte surface's.
fn blurred_sky(direction: vec3f, roughness: f32) -> vec3f {
#ifdef ENVIRONMENT
    let level = min(roughness, 0.99999) * f32(LEVELS - 1u);
    return mix(look_up(u32(level), direction), look_up(u32(level) + 1u, direction), fract(level));
#else
    return mix(sky_radiance(direction.y), diffuse_sky(direction.y), smoothstep(0.0, 0.7, roughness));
#endif
}
