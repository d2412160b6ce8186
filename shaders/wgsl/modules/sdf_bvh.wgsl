// The BVH over the SDF objects' boxes, which finds those that a ray may meet, the nearest first.
#import antumbra::constants::{SDF_BVH_DEPTH, SDF_LEAF}

// A child: a box, measured from the eye, and a node's index, or `SDF_LEAF` and an object's.
struct SdfChild {
    lower: vec3f,
    link: u32,
    upper: vec3f,
}

@group(0) @binding(59) var<storage> sdf_nodes: array<array<SdfChild, 2>>;

const NO_OBJECT: u32 = 0xffffffffu;

var<private> sdf_deferred: array<u32, SDF_BVH_DEPTH>;

struct BoxRay {
    origin: vec3f,
    inverse: vec3f,
    // How many children are in `sdf_deferred`.
    deferred: u32,
}

fn box_ray(origin: vec3f, direction: vec3f) -> BoxRay {
    sdf_deferred[0] = 0u;
    return BoxRay(origin, 1.0 / select(direction, vec3f(1e-18), abs(direction) < vec3f(1e-18)), 1u);
}

// Where the ray enters the box, or an endless distance if it does not.
fn entry_into(child: SdfChild, ray: BoxRay, t_min: f32) -> f32 {
    let lower = (child.lower - ray.origin) * ray.inverse;
    let upper = (child.upper - ray.origin) * ray.inverse;
    let nears = min(lower, upper);
    let fars = max(lower, upper);
    let near = max(max(nears.x, nears.y), max(nears.z, t_min));
    return select(3e38, near, near <= min(min(fars.x, fars.y), fars.z) * 1.000001);
}

// The next object whose box the ray meets between the two distances, or `NO_OBJECT`.
fn next_object(ray: ptr<function, BoxRay>, t_min: f32, t_max: f32) -> u32 {
    var link = NO_OBJECT;
    loop {
        if link == NO_OBJECT {
            if (*ray).deferred == 0u {
                break;
            }
            (*ray).deferred--;
            link = sdf_deferred[(*ray).deferred];
        }
        if link >= SDF_LEAF {
            link -= SDF_LEAF;
            break;
        }
        let first = sdf_nodes[link][0];
        let second = sdf_nodes[link][1];
        let entries = vec2f(entry_into(first, *ray, t_min), entry_into(second, *ray, t_min));
        let links = select(vec2u(first.link, second.link), vec2u(NO_OBJECT), entries > vec2f(min(t_max, 1e38)));
        let ordered = select(links, links.yx, entries.y < entries.x);
        if ordered.y != NO_OBJECT {
            sdf_deferred[(*ray).deferred] = ordered.y;
            (*ray).deferred++;
        }
        link = ordered.x;
    }
    return link;
}
