// Panoramas of the surroundings. They are filtered here, from a buffer, because no filterable texture format that every
// adapter has holds a sun.

// The reflections, from smooth to rough, and then the background.
const LEVELS: u32 = #{REFLECTION_LEVELS};
const BACKGROUND: u32 = LEVELS;

// Each panorama's first word and its height, and then their texels.
@group(0) @binding(31) var<storage> panoramas: array<u32>;

// Three 8-bit fractions, and the exponent of a float that they all multiply.
fn panorama_texel(index: u32) -> vec3f {
    let bits = panoramas[index];
    return unpack4x8unorm(bits).rgb * bitcast<f32>((bits >> 24u) << 23u);
}

fn look_up(level: u32, direction: vec3f) -> vec3f {
    let height = panoramas[2u * level + 1u];
    // `atan2` is undefined at the poles, and inexact on some drivers where its second argument is 0.
    let behind = select(-direction.z, 1e-12, abs(direction.z) < 1e-12);
    let angles = vec2f(atan2(direction.x, behind), acos(clamp(direction.y, -1.0, 1.0)));
    let texel = max((angles / 3.14159265 + vec2f(3.0, 0.0)) * f32(height) - 0.5, vec2f());
    let columns = (u32(texel.x) + vec2u(0u, 1u)) % (2u * height);
    let rows = panoramas[2u * level] + min(u32(texel.y) + vec2u(0u, 1u), vec2u(height - 1u)) * 2u * height;
    let above = mix(panorama_texel(rows.x + columns.x), panorama_texel(rows.x + columns.y), fract(texel.x));
    let below = mix(panorama_texel(rows.y + columns.x), panorama_texel(rows.y + columns.y), fract(texel.x));
    return mix(above, below, fract(texel.y));
}
