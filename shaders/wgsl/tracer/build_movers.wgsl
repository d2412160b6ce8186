// Movers, as the items of `build_tree.wgsl`. An instance arrives with its basis not inverted, and its mesh's root in
// `link`. If `header.source[0]` is not 0, a caller's shader wrote it: it is unchecked, and `link` is a mesh's key.

@group(0) @binding(5) var<storage, read_write> instances: array<BvhInstance>;
// By key. It is 0 where there is no mesh.
@group(0) @binding(6) var<storage> roots: array<u32>;

// WGSL has no test for NaN but by the bits.
fn is_moderate(numbers: vec3f) -> bool {
    return all((bitcast<vec3u>(numbers) & vec3u(0x7fffffffu)) < vec3u(bitcast<u32>(1e12f)));
}

fn item_place(index: u32) -> vec3f {
    let translation = instances[index].translation;
    return select(vec3f(), translation, is_moderate(translation));
}

fn take_item(index: u32) -> Box {
    let instance = instances[index];
    let rows = mat3x3f(cross(instance.y, instance.z), cross(instance.z, instance.x), cross(instance.x, instance.y));
    let determinant = dot(instance.z, rows[2]);
    var link = instance.link;
    if header.source[0] != 0u {
        link = select(0u, roots[link], link < arrayLength(&roots));
        let is_sound = is_moderate(instance.x) && is_moderate(instance.y) && is_moderate(instance.z) && is_moderate(instance.translation);
        if link == 0u || !is_sound || abs(determinant) < 1.2e-38 {
            return Box(vec3f(-BVH_SHUT), vec3f(BVH_SHUT));
        }
    }
    let root = node_at(link);
    let inverse = transpose(rows) * (1.0 / determinant);
    instances[index] = BvhInstance(inverse[0], root.link, inverse[1], root.skip, inverse[2], instance.slot, instance.translation, instance.flags);

    // As in `leaves.rs`.
    let in_mesh = root.half_size + (root.half_size + abs(root.centre)) * BVH_PLACING_PADDING;
    let half_size = mat3x3f(abs(instance.x), abs(instance.y), abs(instance.z)) * in_mesh + abs(instance.translation) * BVH_PLACING_PADDING;
    let centre = mat3x3f(instance.x, instance.y, instance.z) * root.centre + instance.translation;
    return Box(centre - half_size, centre + half_size);
}
