// The noises of reliefs. Each runs from −1 to 1, with features about 1 apart.

// Chris Wellons's `lowbias32`.
fn sdf_scramble(keys: vec4u) -> vec4u {
    let once = (keys ^ (keys >> vec4u(16u))) * 0x7feb352du;
    let twice = (once ^ (once >> vec4u(15u))) * 0x846ca68bu;
    return twice ^ (twice >> vec4u(16u));
}

// Random bits for the four corners of the face z = `back` of a lattice cell, x first.
fn sdf_corners(cell: vec3f, back: u32) -> vec4u {
    const STRIDES = vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu);
    let key = (bitcast<vec3u>(vec3i(cell)) + vec3u(0u, 0u, back)) * STRIDES;
    return sdf_scramble(key.x + key.y + key.z + vec4u(0u, STRIDES.x, 0u, STRIDES.x) + vec4u(0u, 0u, STRIDES.y, STRIDES.y));
}

// Value noise.
fn sdf_hills(p: vec3f) -> f32 {
    let cell = floor(p);
    let within = p - cell;
    let weight = within * within * (3.0 - 2.0 * within);
    let face = mix(vec4f(sdf_corners(cell, 0u) >> vec4u(8u)), vec4f(sdf_corners(cell, 1u) >> vec4u(8u)), weight.z);
    let edge = mix(face.xy, face.zw, weight.y);
    return mix(edge.x, edge.y, weight.x) / 8388608.0 - 1.0;
}

// The length of its gradient. A compiler finds that the corners are the same.
fn sdf_hills_slope(p: vec3f) -> f32 {
    let cell = floor(p);
    let within = p - cell;
    let weight = within * within * (3.0 - 2.0 * within);
    let front = vec4f(sdf_corners(cell, 0u) >> vec4u(8u));
    let back = vec4f(sdf_corners(cell, 1u) >> vec4u(8u));
    let face = mix(front, back, weight.z);
    let edge = mix(face.xy, face.zw, weight.y);
    let depth = mix(back.xy - front.xy, back.zw - front.zw, weight.y);
    let changes = vec3f(edge.y - edge.x, mix(vec2f(face.z - face.x, depth.x), vec2f(face.w - face.y, depth.y), weight.x));
    return length(changes * within * (1.0 - within)) * (6.0 / 8388608.0);
}

fn sdf_ridges(p: vec3f) -> f32 {
    return 1.0 - 2.0 * abs(sdf_hills(p));
}

fn sdf_billows(p: vec3f) -> f32 {
    return 2.0 * abs(sdf_hills(p)) - 1.0;
}

// The squared distances to a point near each corner of a face, up to a quarter off along each axis.
fn sdf_to_pebbles(bits: vec4u, within: vec3f) -> vec4f {
    let x = vec4f(0.0, 1.0, 0.0, 1.0) + vec4f(bits & vec4u(1023u)) / 2046.0 - 0.25 - within.x;
    let y = vec4f(0.0, 0.0, 1.0, 1.0) + vec4f((bits >> vec4u(10u)) & vec4u(1023u)) / 2046.0 - 0.25 - within.y;
    let z = vec4f(bits >> vec4u(22u)) / 2046.0 - 0.25 - within.z;
    return x * x + y * y + z * z;
}

// Worley's noise. It is level past 0.75, which no other cell's point comes within.
fn sdf_pebbles(p: vec3f) -> f32 {
    let cell = floor(p);
    let front = sdf_to_pebbles(sdf_corners(cell, 0u), p - cell);
    let squares = min(front, sdf_to_pebbles(sdf_corners(cell, 1u), p - cell - vec3f(0.0, 0.0, 1.0)));
    return 1.0 - 2.0 * min(min(min(squares.x, squares.y), min(squares.z, squares.w)) / 0.5625, 1.0);
}

fn sdf_ripples(p: vec3f) -> f32 {
    let waves = sin(SDF_PI * p);
    return waves.x * waves.y * waves.z;
}

fn sdf_strata(p: vec3f) -> f32 {
    return sin(2.0 * SDF_PI * p.y + 2.0 * sdf_hills(0.5 * p));
}

// Twice as fine, and turned so that no two layers share a lattice.
fn sdf_next_layer(p: vec3f) -> vec3f {
    return 2.0 * (mat3x3f(0.0, 0.8, 0.6, -0.8, 0.36, -0.48, -0.6, -0.48, 0.64) * p) + 0.37;
}
