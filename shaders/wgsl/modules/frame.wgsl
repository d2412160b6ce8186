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
    ground: vec3f,
    size: vec2u,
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

// The position at a depth of 1 behind a point of the picture.
fn direction_through(point: vec2f) -> vec3f {
    let across = (point - 0.5 * vec2f(frame.size)) * frame.pixel_size;
    return frame.forward + across.x * frame.right - across.y * frame.up;
}

// Depth is reversed and infinite: 1 at the near plane, and 0 at infinity.
fn clip_position(position: vec3f) -> vec4f {
    let across = vec2f(dot(position, frame.right), dot(position, frame.up));
    return vec4f(across * 2.0 / (frame.pixel_size * vec2f(frame.size)), frame.near, dot(position, frame.forward));
}
