// The compute tracer's walk for closest hits: it tests a node's children together, goes into the nearest, and stacks the
// others. A near hit then rules out most of what was stacked.

// WGSL zeroes a stack for each ray, so it is short. A ray that outgrows it is finished by the threaded walk.
const BVH_STACK: u32 = 24u;
// In place of a link: the next comes off the stack.
const BVH_POP: u32 = 0xffffffffu;

// The bits of the distance at which a ray enters a child's box, or `BVH_POP` if it misses, and the child's link.
// Distances are positive, so they sort as their bits do.
fn bvh_child(node: BvhNode, is_there: bool, slabs: BvhSlabs, t_min: f32, t_max: f32) -> vec2u {
    let span = bvh_span(node, slabs, t_min, t_max);
    return vec2u(select(BVH_POP, bitcast<u32>(span.x) & 0x7fffffffu, is_there && span.x <= span.y), node.link);
}

fn bvh_order(a: ptr<function, vec2u>, b: ptr<function, vec2u>) {
    let is_swapped = (*b).x < (*a).x;
    let nearer = select(*a, *b, is_swapped);
    *b = select(*b, *a, is_swapped);
    *a = nearer;
}

// The closest hit between the links `first` and `last` that is nearer than `nearest`, or else `nearest`.
fn bvh_walk_ordered(first: u32, last: u32, ray: FilteredRay, nearest: Hit) -> Hit {
    var stack: array<vec2u, BVH_STACK>;
    var height = 0u;
    // The stack's height when the ray entered the instance that it is in.
    var height_outside = 0u;
    var instance = NO_SLOT;
    let outside = bvh_slabs(ray.origin, ray.direction);
    var slabs = outside;
    var shear: BvhShear;
    var hit = nearest;
    var link = first;
    while link != BVH_END && height + 3u <= BVH_STACK {
        if link < BVH_LEAF {
            // Siblings lie side by side, and each one's `skip` leads to the next.
            let nodes = array(bvh_node(link), bvh_node(link + 1u), bvh_node(link + 2u), bvh_node(link + 3u));
            let has_two = nodes[0].skip == link + 1u && nodes[0].skip != last;
            let has_three = has_two && nodes[1].skip == link + 2u;
            let has_four = has_three && nodes[2].skip == link + 3u;
            var a = bvh_child(nodes[0], true, slabs, ray.t_min, hit.distance);
            var b = bvh_child(nodes[1], has_two, slabs, ray.t_min, hit.distance);
            var c = bvh_child(nodes[2], has_three, slabs, ray.t_min, hit.distance);
            var d = bvh_child(nodes[3], has_four, slabs, ray.t_min, hit.distance);
            bvh_order(&a, &b);
            bvh_order(&c, &d);
            bvh_order(&a, &c);
            bvh_order(&b, &d);
            bvh_order(&b, &c);
            if d.x != BVH_POP {
                stack[height] = d;
                height++;
            }
            if c.x != BVH_POP {
                stack[height] = c;
                height++;
            }
            if b.x != BVH_POP {
                stack[height] = b;
                height++;
            }
            link = select(a.y, BVH_POP, a.x == BVH_POP);
        }
        if link >= BVH_LEAF && link != BVH_POP {
            let leaf = link - BVH_LEAF;
            link = BVH_POP;
            if instance != NO_SLOT {
                hit = bvh_meet_quad(leaf, instance, shear, ray, hit, false);
            } else if bvh_is_met(leaf, ray) {
                let entered = bvh_instance(leaf);
                bvh_enter(entered, ray, &slabs, &shear);
                instance = leaf;
                height_outside = height;
                link = entered.link;
            }
        }
        if link == BVH_POP {
            link = BVH_END;
            while height > 0u {
                height--;
                let stacked = stack[height];
                if bitcast<f32>(stacked.x) <= hit.distance * BVH_FAR_PADDING {
                    link = stacked.y;
                    break;
                }
            }
            if height < height_outside {
                slabs = outside;
                instance = NO_SLOT;
                height_outside = 0u;
            }
        }
    }
    if link != BVH_END {
        hit = bvh_walk_threaded(first, last, ray, hit, false);
    }
    return hit;
}
