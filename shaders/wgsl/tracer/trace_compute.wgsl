// The compute tracer's tests of boxes, instances and triangles. `antumbra-accel` builds its trees, and declares `bvh_node_row`,
// `bvh_instances`, `bvh_quad_row`, `bvh_turn` and `tracer_accepts` beside this text.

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

// Records are read as whole vectors. NVIDIA's compiler would load a struct's members one by one.
fn bvh_node(index: u32) -> BvhNode {
    let a = bvh_node_row(index, 0u);
    let b = bvh_node_row(index, 1u);
    return BvhNode(bitcast<vec3f>(a.xyz), a.w, bitcast<vec3f>(b.xyz), b.w);
}

fn bvh_instance(index: u32) -> BvhInstance {
    let words = bvh_instances[index];
    let x = bitcast<vec3f>(words[0].xyz);
    let y = bitcast<vec3f>(words[1].xyz);
    let z = bitcast<vec3f>(words[2].xyz);
    return BvhInstance(x, words[0].w, y, words[1].w, z, words[2].w, bitcast<vec3f>(words[3].xyz), words[3].w);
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

// A box's own padding covers the rounding that grows with its place, and this what grows with the distance: three roundings
// and a division that may be 2.5 ulp out, at either end (after Ize, "Robust BVH Ray Traversal", 2013).
const BVH_FAR_PADDING: f32 = 1.0000012;

// Where a ray enters a node's box, and where it leaves. They are out of order if it misses. A centre and a half size give the
// near and the far planes by multiply-adds alone.
fn bvh_span(node: BvhNode, slabs: BvhSlabs, t_min: f32, t_max: f32) -> vec2f {
    let middle = fma(node.centre, slabs.inverse, slabs.offset);
    let near = fma(-node.half_size, abs(slabs.inverse), middle);
    let far = fma(node.half_size, abs(slabs.inverse), middle);
    return vec2f(max(max(near.x, near.y), max(near.z, t_min)), min(min(far.x, far.y), min(far.z, t_max)) * BVH_FAR_PADDING);
}

fn bvh_is_met(instance: u32, ray: FilteredRay) -> bool {
    if TRACER_HAS_MASKS && !tracer_is_in_mask(bvh_instance(instance).flags, ray) {
        return false;
    }
    return !ray.skips_opaque || (bvh_instance(instance).flags & TRACER_CUTOUT) != 0u;
}

// Takes a ray into the space of an instance's mesh.
fn bvh_enter(instance: BvhInstance, ray: FilteredRay, slabs: ptr<function, BvhSlabs>, shear: ptr<function, BvhShear>) {
    let to_mesh = mat3x3f(instance.x, instance.y, instance.z);
    let origin = to_mesh * (ray.origin - instance.translation);
    let direction = to_mesh * ray.direction;
    *slabs = bvh_slabs(origin, direction);
    *shear = bvh_shear(origin, direction, (*slabs).inverse);
}

// Of two hits at one distance, the lower slot and then the lower triangle wins, so the order of the walk does not matter.
fn bvh_is_nearer(found: Hit, nearest: Hit) -> bool {
    let is_lower = select(found.slot < nearest.slot, found.triangle < nearest.triangle, found.slot == nearest.slot);
    return found.distance < nearest.distance || (is_lower && nearest.slot != NO_SLOT);
}

// A triangle is a sliver, as a ray sees it, if its edge functions cancel to less than one part in this many.
const BVH_SLIVER: f32 = 8.0;

// The z at which a sheared ray meets a triangle, whose corners' x, y and z are the columns. On a sliver, rounding slides the
// weights far along its length, so far that a ray which leaves it could meet it again. They still give a point of the
// triangle, and the rest of the way to the ray is along its plane.
fn bvh_height(corners: mat3x3f, weights: vec3f) -> f32 {
    let point = weights * corners;
    let rows = transpose(corners);
    let normal = cross(rows[1] - rows[0], rows[2] - rows[0]);
    return point.z + select(dot(normal.xy, point.xy) / normal.z, 0.0, normal.z == 0.0);
}

// Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013, for four corners and five edges at once.
fn bvh_meet_quad(quad: u32, instance: u32, shear: BvhShear, ray: FilteredRay, nearest: Hit, any_will_do: bool) -> Hit {
    let z = bitcast<vec4f>(bvh_quad_row(quad, shear.axes.z)) - shear.origin.z;
    let x = fma(vec4f(-shear.slopes.x), z, bitcast<vec4f>(bvh_quad_row(quad, shear.axes.x)) - shear.origin.x);
    let y = fma(vec4f(-shear.slopes.y), z, bitcast<vec4f>(bvh_quad_row(quad, shear.axes.y)) - shear.origin.y);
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
        let signed_areas = select(plus[1], plus[0], is_first) - select(minus[1], minus[0], is_first);
        let areas = abs(signed_areas);
        let weights = areas / (areas.x + areas.y + areas.z);
        let corners = mat3x3f(select(x.xzw, x.xyz, is_first), select(y.xzw, y.xyz, is_first), select(z.xzw, z.xyz, is_first));
        var height = dot(corners[2], weights);
        if dot(abs(select(plus[1], plus[0], is_first)), vec3f(1.0)) > BVH_SLIVER * (areas.x + areas.y + areas.z) {
            height = bvh_height(corners, weights);
        }
        let distance = height * shear.slopes.z;
        if distance > ray.t_min && distance <= hit.distance {
            let both_labels = bvh_quad_row(quad, 3u);
            let labels = select(both_labels.zw, both_labels.xy, is_first);
            let barycentrics = select(select(weights.yz, weights.xy, labels.y == 1u), weights.zx, labels.y == 2u);
            let found = Hit(bvh_instance(instance).slot, labels.x, distance, barycentrics);
            let flags = bvh_instance(instance).flags;
            let is_back = (signed_areas.x + signed_areas.y + signed_areas.z > 0.0) == (shear.slopes.z > 0.0);
            let is_culled = ray.culls_back_faces && is_back && (flags & TRACER_ONE_SIDED) != 0u;
            let is_nearer = select(bvh_is_nearer(found, hit), distance < hit.distance, any_will_do);
            if is_nearer && !is_culled && ((flags & TRACER_CUTOUT) == 0u || tracer_accepts(ray, found)) {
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
