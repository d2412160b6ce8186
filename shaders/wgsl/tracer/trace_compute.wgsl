// The compute tracer. `antumbra-accel` builds its trees, and declares `bvh_nodes`, `bvh_instances`, `bvh_quads`,
// `bvh_accepts` and `bvh_turn` beside this text.

// A ray, ready for boxes: it crosses the plane at `p` at the distance `p * inverse + offset`.
struct BvhSlabs {
    inverse: vec3f,
    offset: vec3f,
}

// A ray, ready for triangles: the shear that turns it into the last of `axes`.
struct BvhShear {
    axes: vec3u,
    origin: vec3f,
    slopes: vec3f,
}

// Where a ray is in the trees.
struct BvhCursor {
    link: u32,
    // Where it goes on from a leaf.
    skip: u32,
}

// Records are read as whole vectors. NVIDIA's compiler would load a struct's members one by one.
fn bvh_node(index: u32) -> BvhNode {
    let a = bvh_nodes[index][0];
    let b = bvh_nodes[index][1];
    return BvhNode(bitcast<vec3f>(a.xyz), a.w, bitcast<vec3f>(b.xyz), b.w);
}

fn bvh_instance(index: u32) -> BvhInstance {
    let it = bvh_instances[index];
    let x = bitcast<vec3f>(it[0].xyz);
    let y = bitcast<vec3f>(it[1].xyz);
    let z = bitcast<vec3f>(it[2].xyz);
    return BvhInstance(x, it[0].w, y, it[1].w, z, it[2].w, bitcast<vec3f>(it[3].xyz), it[3].w);
}

fn bvh_slabs(origin: vec3f, direction: vec3f) -> BvhSlabs {
    // A zero becomes tiny, so that no infinity or NaN arises: WGSL promises nothing about either.
    let inverse = 1.0 / select(direction, vec3f(1e-18), abs(direction) < vec3f(1e-18));
    return BvhSlabs(inverse, -origin * inverse);
}

fn bvh_shear(origin: vec3f, direction: vec3f, inverse: vec3f) -> BvhShear {
    let size = abs(direction);
    var shear = BvhShear(vec3u(0u, 1u, 2u), origin, vec3f(direction.xy, 1.0) * inverse.z);
    if size.x > max(size.y, size.z) {
        shear = BvhShear(vec3u(1u, 2u, 0u), origin.yzx, vec3f(direction.yz, 1.0) * inverse.x);
    } else if size.y > size.z {
        shear = BvhShear(vec3u(2u, 0u, 1u), origin.zxy, vec3f(direction.zx, 1.0) * inverse.y);
    }
    return shear;
}

// Tests one node's box, unless the cursor is at a leaf or at `end`, or it is another node's turn. A centre and a half
// size give the near and the far planes by multiply-adds alone.
fn bvh_step(cursor: ptr<function, BvhCursor>, end: u32, slabs: BvhSlabs, reach: f32) {
    if (*cursor).link < BVH_LEAF && (*cursor).link != end {
        let turn = bvh_turn((*cursor).link);
        let node = bvh_node(turn);
        let middle = fma(node.centre, slabs.inverse, slabs.offset);
        let near = fma(-node.half_size, abs(slabs.inverse), middle);
        let far = fma(node.half_size, abs(slabs.inverse), middle);
        let enter = max(max(near.x, near.y), max(near.z, 0.0));
        // The padding covers the rounding that grows with the box's place, and this what grows with the distance: three
        // roundings and a division that may be 2.5 ulp out, at either end (after Ize, "Robust BVH Ray Traversal", 2013).
        let leave = min(min(far.x, far.y), min(far.z, reach)) * 1.0000012;
        if turn == (*cursor).link {
            *cursor = BvhCursor(select(node.skip, node.link, enter <= leave), node.skip);
        }
    }
}

// Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013, for four corners and five edges at once.
fn bvh_meet_quad(quad: u32, instance: u32, shear: BvhShear, nearest: Hit, any_will_do: bool) -> Hit {
    let z = bvh_quads[quad].axes[shear.axes.z] - shear.origin.z;
    let x = fma(vec4f(-shear.slopes.x), z, bvh_quads[quad].axes[shear.axes.x] - shear.origin.x);
    let y = fma(vec4f(-shear.slopes.y), z, bvh_quads[quad].axes[shear.axes.y] - shear.origin.y);
    // An edge function's two products are compared, not subtracted: a fused multiply-add would round them differently
    // for the two triangles that share the edge, and open a crack between them.
    let onward = x * y.yzwx;
    let back = y * x.yzwx;
    let diagonal = vec2f(x.z * y.x, y.z * x.x);
    let plus = mat2x3f(vec3f(onward.y, diagonal.x, onward.x), vec3f(onward.zw, diagonal.y));
    let minus = mat2x3f(vec3f(back.y, diagonal.y, back.x), vec3f(back.zw, diagonal.x));
    var is_met = vec2(
        all(plus[0] >= minus[0]) != all(plus[0] <= minus[0]),
        all(plus[1] >= minus[1]) != all(plus[1] <= minus[1]),
    );

    var hit = nearest;
    while any(is_met) {
        let is_first = is_met.x;
        is_met = vec2(false, all(is_met));
        let areas = abs(select(plus[1], plus[0], is_first) - select(minus[1], minus[0], is_first));
        let weights = areas / (areas.x + areas.y + areas.z);
        let distance = dot(weights, select(z.xzw, z.xyz, is_first)) * shear.slopes.z;
        if distance > 0.0 && distance < hit.distance {
            let labels = select(bvh_quads[quad].labels.zw, bvh_quads[quad].labels.xy, is_first);
            let barycentrics = select(select(weights.yz, weights.xy, labels.y == 1u), weights.zx, labels.y == 2u);
            let found = Hit(bvh_instance(instance).slot, labels.x, distance, barycentrics);
            if bvh_accepts(instance, found) {
                // Where any hit will do, nothing else is kept, so the compiler leaves out the work for it.
                hit.slot = found.slot;
                if !any_will_do {
                    hit = found;
                }
            }
        }
    }
    return hit;
}

// A hit between the links `first` and `last` that is nearer than `nearest`, or else `nearest`.
//
// One loop serves both levels, so a ray inside an instance never waits for its neighbours outside, nor they for it.
fn trace(first: u32, last: u32, ray: Ray, nearest: Hit, any_will_do: bool, only_cutouts: bool) -> Hit {
    let outside = bvh_slabs(ray.origin, ray.direction);
    var slabs = outside;
    var shear: BvhShear;
    var cursor = BvhCursor(first, last);
    var end = last;
    // The instance that the ray is in, if `end` is not `last`, and where it goes on from there.
    var instance = 0u;
    var resume = last;
    var hit = nearest;
    while cursor.link != end {
        // Leaves are dear and rare, so neighbouring rays get a few steps in which to reach theirs together.
        bvh_step(&cursor, end, slabs, hit.distance);
        bvh_step(&cursor, end, slabs, hit.distance);
        bvh_step(&cursor, end, slabs, hit.distance);
        bvh_step(&cursor, end, slabs, hit.distance);
        if cursor.link >= BVH_LEAF {
            let leaf = cursor.link - BVH_LEAF;
            cursor.link = cursor.skip;
            if end != last {
                hit = bvh_meet_quad(leaf, instance, shear, hit, any_will_do);
                if any_will_do && hit.slot != NO_SLOT {
                    break;
                }
            } else if !only_cutouts || bvh_instance(leaf).is_cutout != 0u {
                let it = bvh_instance(leaf);
                let to_mesh = mat3x3f(it.x, it.y, it.z);
                let origin = to_mesh * (ray.origin - it.translation);
                let direction = to_mesh * ray.direction;
                slabs = bvh_slabs(origin, direction);
                shear = bvh_shear(origin, direction, slabs.inverse);
                instance = leaf;
                resume = cursor.skip;
                cursor = BvhCursor(it.link, it.skip);
                end = it.skip;
            }
        }
        if cursor.link == end && end != last {
            slabs = outside;
            cursor.link = resume;
            end = last;
        }
    }
    return hit;
}
