// What the camera sees where there is no surface: the sky or a plain colour, under the ground's shadow.
#import antumbra::constants::GROUND_SIDE
#import antumbra::film::FilmSample
#import antumbra::frame::frame
#import antumbra::sky::background

struct Backdrop {
    color: vec3f,
    // How far the ground's shadow reaches.
    reach: f32,
    // The ground's middle from the eye, and its half size along X.
    centre: vec3f,
    half_width: f32,
    // The same in the TLAS frame, and along Z.
    centre_in_tlas: vec3f,
    half_length: f32,
}

@group(0) @binding(48) var<uniform> backdrop: Backdrop;
@group(0) @binding(49) var ground_shadow: texture_2d_array<f32>;

fn ground_half_size() -> vec2f {
    return vec2f(backdrop.half_width, backdrop.half_length);
}

fn ground_texel(texel: vec2i) -> f32 {
    return textureLoad(ground_shadow, clamp(texel, vec2i(), vec2i(i32(GROUND_SIDE) - 1)), 0, 0).x;
}

// From 0 to 1, where a ray comes down on the ground.
fn ground_shadow_along(origin: vec3f, direction: vec3f) -> f32 {
    let start = origin - backdrop.centre;
    let on_ground = (start.xz - direction.xz * start.y / min(direction.y, -1e-9)) / ground_half_size();
    if start.y < 0.0 || direction.y >= 0.0 || any(abs(on_ground) >= vec2f(1.0)) {
        return 0.0;
    }
    let at = (0.5 + 0.5 * on_ground) * f32(GROUND_SIDE) - 0.5;
    let first = vec2i(floor(at));
    let near = mix(ground_texel(first), ground_texel(first + vec2i(1, 0)), fract(at.x));
    let far = mix(ground_texel(first + vec2i(0, 1)), ground_texel(first + vec2i(1, 1)), fract(at.x));
    return mix(near, far, fract(at.y));
}

fn backdrop_along(origin: vec3f, direction: vec3f) -> FilmSample {
#ifdef BACKDROP
    var seen = FilmSample(backdrop.color / frame.exposure, 1.0, 1.0);
#else
    var seen = FilmSample(background(direction) * frame.sky_opacity, frame.sky_opacity, 0.0);
#endif
#ifdef GROUND
    let shadow = ground_shadow_along(origin, direction);
    seen = FilmSample(seen.radiance * (1.0 - shadow), mix(seen.opacity, 1.0, shadow), seen.unlit);
#endif
    return seen;
}
