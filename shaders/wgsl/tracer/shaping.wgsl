// Boxes, and the nodes around them, for the GPU's builds and refits. It follows `bvh.wgsl`.

struct Box {
    lower: vec3f,
    upper: vec3f,
}

const NOTHING: Box = Box(vec3f(3e38), vec3f(-3e38));

fn centre_of(box: Box) -> vec3f {
    return 0.5 * (box.lower + box.upper);
}

fn node_around(box: Box, link: u32, skip: u32) -> BvhNode {
    let centre = centre_of(box);
    return BvhNode(centre, link, max(box.upper - centre, centre - box.lower) * BVH_SIZE_PADDING + abs(centre) * BVH_CENTRE_PADDING, skip);
}
