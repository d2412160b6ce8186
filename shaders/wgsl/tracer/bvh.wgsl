// The compute tracer's records. A node has up to four children, which lie side by side, and it is threaded: its `skip` leads
// to its next sibling or, from the last, to wherever its parent's leads. So one tree serves both walks.

struct BvhNode {
    centre: vec3f,
    // The first child, or a leaf.
    link: u32,
    // Padded, so that rounding cannot close a box that is open.
    half_size: vec3f,
    // What comes after all that is under this node.
    skip: u32,
}

struct BvhInstance {
    // The columns of the inverse basis, and the `link` and the `skip` of the mesh's node that this is an instance of.
    x: vec3f,
    link: u32,
    y: vec3f,
    skip: u32,
    z: vec3f,
    slot: u32,
    translation: vec3f,
    flags: u32,
}

// Two triangles that share an edge: the corners 0, 1, 2 and 0, 2, 3. They need not lie in a plane.
struct BvhQuad {
    // The corners' x, y and z.
    axes: array<vec4f, 3>,
    // For the first and then the second: its place in the mesh, and which of its own corners is the quad's corner 0.
    labels: vec4u,
}
