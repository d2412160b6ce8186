// The compute tracer's records. Its trees are threaded: each node says where a ray goes next if it enters the box, and
// where if it does not (Smits, "Efficiency Issues for Ray Tracing", 1998). So a ray needs no stack, and a tree may have
// any depth and any number of children.

// A link is a node's index, or `BVH_LEAF` plus that of an instance or a quad.
const BVH_LEAF: u32 = 0x80000000u;
// The static tree leads on to the dynamic one, and that to the end.
const BVH_STATIC: u32 = 0u;
const BVH_DYNAMIC: u32 = 1u;
const BVH_END: u32 = 0x7fffffffu;

struct BvhNode {
    centre: vec3f,
    // The first child, or a leaf.
    link: u32,
    // Widened by `BVH_PADDING`, so that rounding cannot close a box that is open.
    half_size: vec3f,
    // What comes after all that is under this node.
    skip: u32,
}

// Times the half size, and times the centre.
const BVH_PADDING: vec2f = vec2f(1.0000006, 1.2e-7);

struct BvhInstance {
    // The columns of the inverse basis, and the `link` and the `skip` of the mesh's node that this is an instance of.
    x: vec3f,
    link: u32,
    y: vec3f,
    skip: u32,
    z: vec3f,
    slot: u32,
    translation: vec3f,
    is_cutout: u32,
}

// Two triangles that share an edge: the corners 0, 1, 2 and 0, 2, 3. They need not lie in a plane.
struct BvhQuad {
    // The corners' x, y and z.
    axes: array<vec4f, 3>,
    // For the first and then the second: its place in the mesh, and which of its own corners is the quad's corner 0.
    labels: vec4u,
}
