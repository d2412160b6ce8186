// The compute tracer's walk with no stack: each node says where a ray goes next if it enters the box, and where if it does
// not (Smits, "Efficiency Issues for Ray Tracing", 1998). The order is the same for every ray, which suits those that may
// stop at any hit.

// Where a ray is in the trees.
struct BvhCursor {
    link: u32,
    // Where it goes on from a leaf.
    skip: u32,
}

// Tests one node's box, unless the cursor is at a leaf or at `end`, or it is another node's turn.
fn bvh_step(cursor: ptr<function, BvhCursor>, end: u32, slabs: BvhSlabs, ray: FilteredRay, t_max: f32) {
    if (*cursor).link < BVH_LEAF && (*cursor).link != end {
        let turn = select((*cursor).link, bvh_turn((*cursor).link), ray.is_coherent);
        let node = bvh_node(turn);
        let span = bvh_span(node, slabs, ray.t_min, t_max);
        if turn == (*cursor).link {
            *cursor = BvhCursor(select(node.skip, node.link, span.x <= span.y), node.skip);
        }
    }
}

// A hit between the links `first` and `last` that is nearer than `nearest`, or else `nearest`.
//
// One loop serves both levels, so a ray inside an instance never waits for its neighbours outside, nor they for it.
fn bvh_walk_threaded(first: u32, last: u32, ray: FilteredRay, nearest: Hit, any_will_do: bool) -> Hit {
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
        bvh_step(&cursor, end, slabs, ray, hit.distance);
        bvh_step(&cursor, end, slabs, ray, hit.distance);
        bvh_step(&cursor, end, slabs, ray, hit.distance);
        bvh_step(&cursor, end, slabs, ray, hit.distance);
        if cursor.link >= BVH_LEAF {
            let leaf = cursor.link - BVH_LEAF;
            cursor.link = cursor.skip;
            if end != last {
                hit = bvh_meet_quad(leaf, instance, shear, ray, hit, any_will_do);
                if any_will_do && hit.slot != NO_SLOT {
                    break;
                }
            } else if bvh_is_met(leaf, ray) {
                let entered = bvh_instance(leaf);
                bvh_enter(entered, ray, &slabs, &shear);
                instance = leaf;
                resume = cursor.skip;
                cursor = BvhCursor(entered.link, entered.skip);
                end = entered.skip;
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
