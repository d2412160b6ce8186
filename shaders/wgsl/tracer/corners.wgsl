// From the caller's vertices to quads. `antumbra-accel` declares `vertex_word` and `set_quad` beside it.

fn position_at(word: u32) -> vec3f {
    return vec3f(vertex_word(word), vertex_word(word + 1u), vertex_word(word + 2u));
}

// Returns the box around it.
fn write_quad(index: u32, corners: mat4x3f, labels: vec4u) -> Box {
    let axes = transpose(corners);
    set_quad(index, BvhQuad(array(axes[0], axes[1], axes[2]), labels));
    return Box(min(min(corners[0], corners[1]), min(corners[2], corners[3])), max(max(corners[0], corners[1]), max(corners[2], corners[3])));
}
