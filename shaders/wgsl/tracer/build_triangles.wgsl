// Triangles in the caller's buffers, as the items of `build_tree.wgsl`. Their source is the first vertex's word, the words from one
// vertex to the next, and the first triangle.

@group(0) @binding(7) var<storage> indices: array<u32>;

fn corner_of(index: u32, corner: u32) -> vec3f {
    return position_at(header.source[0] + header.source[1] * indices[3u * (header.source[2] + index) + corner]);
}

fn item_place(index: u32) -> vec3f {
    return corner_of(index, 0u);
}

// Each has a quad to itself, whose second triangle has no area.
fn take_item(index: u32) -> Box {
    let first = corner_of(index, 0u);
    return write_quad(header.first_item + index, mat4x3f(first, corner_of(index, 1u), corner_of(index, 2u), first), vec4u(index, 0u, index, 0u));
}
