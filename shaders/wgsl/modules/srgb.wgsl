// The sRGB curve (IEC 61966-2-1). A storage texture cannot apply it itself.

fn encode_srgb(linear: vec3f) -> vec3f {
    let curved = 1.055 * pow(max(linear, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curved, 12.92 * linear, linear <= vec3f(0.0031308));
}
