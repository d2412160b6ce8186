// The frame's constants, and the camera. Positions are measured from the eye, along the world's axes, unless they say
// otherwise.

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
    occlusion_distance: f32,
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
    // The exposure by which a pixel's samples are weighted, or 0 for a plain mean when the output is radiance.
    resolve_exposure: f32,
}

// What a camera has beyond a centred pinhole. It seldom changes.
struct Lens {
    // Where the picture's middle is at a depth of 1, to the right and downward.
    shift: vec2f,
    // The caller's clip z is `x × depth + y`.
    to_output_z: vec2f,
    // A pixel's width over its height.
    pixel_aspect: f32,
    far: f32,
    // The aperture's radius, and the depth that is sharp.
    aperture: f32,
    focus: f32,
    // How many times larger than the picture the rasterizer's viewport is.
    guard_band: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(34) var<uniform> lens: Lens;
// A long pass is dispatched in bands of rows. This is the first row of the one in hand.
@group(0) @binding(29) var<uniform> band: u32;

fn pixel_in_band(thread: vec3u) -> vec2u {
    return thread.xy + vec2u(0u, band);
}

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
fn sample_point(pixel: vec2u, sample: u32) -> vec2f {
    return vec2f(pixel) + vec2f(SAMPLE_X[sample], SAMPLE_Y[sample]);
}

// Farther than anything, and still safe to square.
const FAR: f32 = 1e18;

// How many times larger the view is at this depth than at a depth of 1.
fn spread_at(depth: f32) -> f32 {
    return select(1.0, depth, frame.perspective > 0.0);
}

// A pixel's width and height at a depth of 1.
fn pixel_extent() -> vec2f {
    return vec2f(lens.pixel_aspect, 1.0) * frame.pixel_size;
}

// How far right of the camera's axis, and below it, a point of the picture is at a depth of 1.
fn off_axis(point: vec2f) -> vec2f {
    return (point - 0.5 * vec2f(frame.size)) * pixel_extent() + lens.shift;
}

// The same as a vector, for a sample at that point.
fn across(point: vec2f) -> vec3f {
    let offset = off_axis(point + frame.jitter);
    return offset.x * frame.right - offset.y * frame.up;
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
    let depth = dot(position, frame.forward);
    let sideways = vec2f(dot(position, frame.right), dot(position, frame.up)) - vec2f(lens.shift.x, -lens.shift.y) * depth;
    return vec3f(sideways * 2.0 / (pixel_extent() * vec2f(frame.size)), depth);
}

// Stored depth is reversed: 1 at the near plane, and 0 at the far plane, which may be at infinity.
fn clip_position(position: vec3f) -> vec4f {
    let seen = in_view(position);
    let w = spread_at(seen.z);
    let shift = vec2f(-2.0, 2.0) * frame.jitter / vec2f(frame.size);
    return vec4f((seen.xy + shift * w) / lens.guard_band, frame.to_clip_z.x * seen.z + frame.to_clip_z.y, w);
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
