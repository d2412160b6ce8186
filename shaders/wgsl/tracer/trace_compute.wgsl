// The compute tracer: binary BVHs on two levels, in storage buffers. `antumbra-accel` builds them, and declares
// `bvh_nodes`, `bvh_instances`, `bvh_triangles` and `bvh_accepts` beside this text.

// A link is a node's index, or `BVH_LEAF | count << 28 | first`.
const BVH_LEAF: u32 = 0x80000000u;
const BVH_FIRST: u32 = 0x0fffffffu;
const BVH_DONE: u32 = 0xffffffffu;
// The builders keep every tree within this depth, so that no stack can overflow.
const BVH_DEPTH: u32 = 32u;

struct BvhChild {
    lower: vec3f,
    link: u32,
    upper: vec3f,
}

struct BvhNode {
    left: BvhChild,
    right: BvhChild,
}

struct BvhInstance {
    // The columns of the inverse basis.
    x: vec3f,
    root: u32,
    y: vec3f,
    slot: u32,
    z: vec3f,
    is_cutout: u32,
    translation: vec3f,
}

struct BvhTriangle {
    a: vec3f,
    // Its place in the mesh.
    index: u32,
    b: vec3f,
    c: vec3f,
}

// One stack for each level. They are private so that they are zeroed once, not for every instance that a ray enters.
var<private> tlas_stack: array<u32, BVH_DEPTH>;
var<private> blas_stack: array<u32, BVH_DEPTH>;

// A ray, ready for boxes.
struct Slabs {
    origin: vec3f,
    inverse: vec3f,
}

fn slabs_of(origin: vec3f, direction: vec3f) -> Slabs {
    // A zero becomes tiny, so that no infinity or NaN arises: WGSL promises nothing about either.
    return Slabs(origin, 1.0 / select(direction, vec3f(1e-18), abs(direction) < vec3f(1e-18)));
}

// Where the ray enters the box, or -1 if it does not within `reach`. An inverted box is never entered.
fn entry_distance(slabs: Slabs, box: BvhChild, reach: f32) -> f32 {
    let backward = slabs.inverse < vec3f();
    let near = (select(box.lower, box.upper, backward) - slabs.origin) * slabs.inverse;
    let far = (select(box.upper, box.lower, backward) - slabs.origin) * slabs.inverse;
    let enter = max(max(near.x, near.y), max(near.z, 0.0));
    // Rounding must not close a box that is open (Ize, "Robust BVH Ray Traversal", 2013). His 1 + 2γ₃ is widened for
    // WGSL's division, which may be 2.5 ulp out.
    let leave = min(min(far.x, far.y), min(far.z, reach)) * 1.000001;
    return select(-1.0, enter, enter <= leave);
}

// The links of the children that the ray enters, the nearer first, and `BVH_DONE` in place of the others.
fn entered_children(slabs: Slabs, link: u32, reach: f32) -> vec2u {
    let node = bvh_nodes[link];
    let entry = vec2f(entry_distance(slabs, node.left, reach), entry_distance(slabs, node.right, reach));
    let links = select(vec2u(BVH_DONE), vec2u(node.left.link, node.right.link), entry >= vec2f());
    return select(links, links.yx, entry.x < 0.0 || (entry.y >= 0.0 && entry.y < entry.x));
}

// The rows of the shear that turns a ray into the +Z axis.
fn shear_for(direction: vec3f) -> mat3x3f {
    let size = abs(direction);
    let z = select(select(vec3f(0.0, 0.0, 1.0), vec3f(0.0, 1.0, 0.0), size.y > size.z), vec3f(1.0, 0.0, 0.0),
        size.x > max(size.y, size.z));
    let along = z / dot(direction, z);
    return mat3x3f(z.zxy - dot(direction, z.zxy) * along, z.yzx - dot(direction, z.yzx) * along, along);
}

// The distance and the barycentrics, or a negative distance (Woop, Benthin and Wald, "Watertight Ray/Triangle
// Intersection", 2013).
fn intersect_triangle(origin: vec3f, shear: mat3x3f, triangle: BvhTriangle) -> vec3f {
    let a = (triangle.a - origin) * shear;
    let b = (triangle.b - origin) * shear;
    let c = (triangle.c - origin) * shear;
    // The edge functions' two products are compared, not subtracted: a fused multiply-add would round them differently
    // for the two triangles that share an edge, and open a crack between them.
    let plus = vec3f(c.x * b.y, a.x * c.y, b.x * a.y);
    let minus = vec3f(c.y * b.x, a.y * c.x, b.y * a.x);
    if all(plus >= minus) == all(plus <= minus) {
        return vec3f(-1.0);
    }
    let areas = abs(plus - minus);
    let weights = areas / (areas.x + areas.y + areas.z);
    return vec3f(dot(weights, vec3f(a.z, b.z, c.z)), weights.yz);
}

fn trace_instance(instance: BvhInstance, ray: Ray, nearest: Hit, any_will_do: bool) -> Hit {
    let to_mesh = mat3x3f(instance.x, instance.y, instance.z);
    let direction = to_mesh * ray.direction;
    let slabs = slabs_of(to_mesh * (ray.origin - instance.translation), direction);
    let shear = shear_for(direction);
    var hit = nearest;
    var depth = 0u;
    var link = instance.root;
    while link != BVH_DONE {
        var next = vec2u(BVH_DONE);
        if link < BVH_LEAF {
            next = entered_children(slabs, link, hit.distance);
        } else {
            for (var i = 0u; i < ((link >> 28u) & 7u); i++) {
                let triangle = bvh_triangles[(link & BVH_FIRST) + i];
                let found = intersect_triangle(slabs.origin, shear, triangle);
                if found.x > 0.0 && found.x < hit.distance && bvh_accepts(instance, triangle.index, found.yz) {
                    hit = Hit(instance.slot, triangle.index, found.x, found.yz);
                }
            }
            if any_will_do && hit.slot != NO_SLOT {
                break;
            }
        }
        link = next.x;
        if next.y != BVH_DONE {
            blas_stack[depth] = next.y;
            depth++;
        } else if link == BVH_DONE && depth > 0u {
            depth--;
            link = blas_stack[depth];
        }
    }
    return hit;
}

// A hit under the node `root` that is nearer than `nearest`, or else `nearest`.
fn trace(root: u32, ray: Ray, nearest: Hit, any_will_do: bool, only_cutouts: bool) -> Hit {
    let slabs = slabs_of(ray.origin, ray.direction);
    var hit = nearest;
    var depth = 0u;
    var link = root;
    while link != BVH_DONE {
        // Neighbouring rays wait for each other here, and then enter their instances together.
        while link < BVH_LEAF {
            let next = entered_children(slabs, link, hit.distance);
            link = next.x;
            if next.y != BVH_DONE {
                tlas_stack[depth] = next.y;
                depth++;
            } else if link == BVH_DONE && depth > 0u {
                depth--;
                link = tlas_stack[depth];
            }
        }
        if link != BVH_DONE {
            let instance = bvh_instances[link & BVH_FIRST];
            if !only_cutouts || instance.is_cutout != 0u {
                hit = trace_instance(instance, ray, hit, any_will_do);
            }
            link = BVH_DONE;
            if depth > 0u && !(any_will_do && hit.slot != NO_SLOT) {
                depth--;
                link = tlas_stack[depth];
            }
        }
    }
    return hit;
}
