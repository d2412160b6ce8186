// The frame's constants, and the camera. Positions are measured from the eye, along the world's axes, unless they say
// otherwise.
#define_import_path antumbra::frame

struct Frame {
    right: vec3f,
    near: f32,
    up: vec3f,
    // A pixel's height at a depth of 1.
    pixel_size: f32,
    forward: vec3f,
    exposure: f32,
    eye_offset: vec3f,
    light_count: u32,
    eye_anchor: vec3i,
    sdf_count: u32,
    tlas_anchor: vec3i,
    draw_count: u32,
    eye_in_tlas: vec3f,
    batch_count: u32,
    zenith: vec3f,
    view: u32,
    horizon: vec3f,
    // How many earlier frames this one is averaged with.
    accumulated: u32,
    ground: vec3f,
    occlusion_reach: f32,
    size: vec2u,
    // Moves every sample, in pixels.
    jitter: vec2f,
    // Clip space's z is `x × depth + y`.
    to_clip_z: vec2f,
    // 1, or 0 for parallel rays.
    perspective: f32,
    // No tile's list of lights is longer.
    longest_list: u32,
    emitter_count: u32,
    tone_mapping: u32,
    sky_opacity: f32,
    // 0 where radiance is itself the result, and otherwise the exposure.
    resolve_exposure: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;

#ifdef MULTISAMPLED
const SAMPLES: u32 = 4u;
// The standard pattern of Vulkan, Metal and Direct3D.
const SAMPLE_X = vec4f(0.375, 0.875, 0.125, 0.625);
const SAMPLE_Y = vec4f(0.125, 0.375, 0.625, 0.875);
#else
const SAMPLES: u32 = 1u;
const SAMPLE_X = vec4f(0.5);
const SAMPLE_Y = vec4f(0.5);
#endif

// Where a pixel's sample lies, in pixels from the picture's top left corner.
fn sample_point(place: vec2u, sample: u32) -> vec2f {
    return vec2f(place) + vec2f(SAMPLE_X[sample], SAMPLE_Y[sample]);
}

// Farther than anything, and still safe to square.
const FAR: f32 = 1e18;

// `View::Lit`'s discriminant.
const LIT: u32 = 0u;

// How many times larger the view is at this depth than at a depth of 1.
fn spread_at(depth: f32) -> f32 {
    return select(1.0, depth, frame.perspective > 0.0);
}

// From the camera's axis to a point of the picture, at a depth of 1.
fn across(point: vec2f) -> vec3f {
    let from_middle = (point + frame.jitter - 0.5 * vec2f(frame.size)) * frame.pixel_size;
    return from_middle.x * frame.right - from_middle.y * frame.up;
}

// The position at a depth behind a point of the picture.
fn position_behind(point: vec2f, depth: f32) -> vec3f {
    return frame.forward * depth + across(point) * spread_at(depth);
}

// How that position changes for each metre of depth.
fn direction_through(point: vec2f) -> vec3f {
    return frame.forward + across(point) * frame.perspective;
}

// Clip space's x and y, and the depth. It is linear, so it carries edges too.
fn in_view(position: vec3f) -> vec3f {
    let sideways = vec2f(dot(position, frame.right), dot(position, frame.up));
    return vec3f(sideways * 2.0 / (frame.pixel_size * vec2f(frame.size)), dot(position, frame.forward));
}

// Stored depth is reversed: 1 at the near plane, and 0 at infinity or at an orthographic camera's far plane.
fn clip_position(position: vec3f) -> vec4f {
    let seen = in_view(position);
    let w = spread_at(seen.z);
    let shift = vec2f(-2.0, 2.0) * frame.jitter / vec2f(frame.size);
    return vec4f(seen.xy + shift * w, frame.to_clip_z.x * seen.z + frame.to_clip_z.y, w);
}

fn stored_depth(depth: f32) -> f32 {
    return (frame.to_clip_z.x * depth + frame.to_clip_z.y) / spread_at(depth);
}

// Its inverse, which is `FAR` where nothing was drawn.
fn depth_from(stored: f32) -> f32 {
    if stored <= 0.0 {
        return FAR;
    }
    return min((frame.to_clip_z.y - stored * (1.0 - frame.perspective)) / (stored * frame.perspective - frame.to_clip_z.x), FAR);
}
