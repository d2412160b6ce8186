// Light from glowing SDFs. Balls around what glows serve only to aim a ray: what it brings back is the glow of the very
// surface that it hits, so the mean is right for any shape.
#import antumbra::frame::{FAR, frame}
#import antumbra::light_tree::{ball_that_owns, choose_leaf, light_tree}
#import antumbra::sampling::{TAU, cap_height, is_in_cap, sample_cap}
#import antumbra::surface::{Surface, ray_offset}
#ifdef GLOW
#import antumbra::sdf_point::emission_at
#import antumbra::sdf_trace::march
#import antumbra::shadow_ray::{cone_from, is_shadowed}

// A ball as a surface sees it.
struct Cap {
    axis: vec3f,
    height: f32,
    // The greatest cosine between the surface and a direction within it, or more.
    facing: f32,
}

fn cap_of(centre: vec3f, radius: f32, surface: Surface) -> Cap {
    let toward = centre - surface.position;
    let distance = length(toward);
    if distance <= radius {
        return Cap(surface.normal, 1.0, 1.0);
    }
    let sine = radius / distance;
    return Cap(toward / distance, cap_height(sine), saturate(dot(surface.normal, toward) / distance + sine));
}

struct Aim {
    direction: vec3f,
    // 0 if no ray is needed.
    inverse_pdf: f32,
    node: u32,
}

#ifdef MANY_GLOWS
fn aim_at_glow(surface: Surface, u: vec3f) -> Aim {
    let leaf = choose_leaf(surface.position, surface.normal, u.z);
    let cap = cap_of(light_tree[leaf.node].centre, light_tree[leaf.node].radius, surface);
    return Aim(sample_cap(cap.axis, cap.height, u.xy), TAU * cap.height / leaf.probability, leaf.node);
}
#else
struct Ball {
    centre: vec3f,
    radius: f32,
    brightness: f32,
}

@group(0) @binding(37) var<storage> balls: array<Ball>;

// Its `facing` is in proportion to the chance that a ray goes in any one direction within it.
fn weighted_cap(index: u32, surface: Surface) -> Cap {
    let cap = cap_of(balls[index].centre, balls[index].radius, surface);
    return Cap(cap.axis, cap.height, balls[index].brightness * cap.facing);
}

// A few balls are weighed one by one. Caps overlap, so a direction's pdf is summed over all that hold it (Veach's balance
// heuristic).
fn aim_at_glow(surface: Surface, u: vec3f) -> Aim {
    var total = 0.0;
    for (var index = 0u; index < frame.emitter_count; index++) {
        let cap = weighted_cap(index, surface);
        total += cap.facing * cap.height;
    }
    var chosen = 0u;
    var left = total * u.z;
    for (; chosen + 1u < frame.emitter_count; chosen++) {
        let cap = weighted_cap(chosen, surface);
        left -= cap.facing * cap.height;
        if left < 0.0 {
            break;
        }
    }
    let aim = weighted_cap(chosen, surface);
    let direction = sample_cap(aim.axis, aim.height, u.xy);
    var density = 0.0;
    for (var index = 0u; index < frame.emitter_count; index++) {
        let cap = weighted_cap(index, surface);
        density += select(0.0, cap.facing, index == chosen || is_in_cap(cap.axis, cap.height, direction));
    }
    return Aim(direction, select(0.0, TAU * total / density, aim.facing > 0.0), 0u);
}
#endif

struct Glow {
    direction: vec3f,
    // As of a directional light.
    intensity: vec3f,
}

fn sample_glow(surface: Surface, u: vec3f) -> Glow {
    let aim = aim_at_glow(surface, u);
    let none = Glow(aim.direction, vec3f());
    if aim.inverse_pdf <= 0.0 || dot(aim.direction, surface.normal) <= 0.0 {
        return none;
    }
    let offset = ray_offset(surface, aim.direction);
    let cone = cone_from(surface, offset, aim.direction, FAR);
    let found = march(cone, false);
    if found.object == frame.sdf_count || is_shadowed(surface.in_tlas + offset, aim.direction, found.distance) {
        return none;
    }
#ifdef MANY_GLOWS
    if ball_that_owns(cone.origin + cone.direction * found.distance) != aim.node {
        return none;
    }
#endif
    return Glow(aim.direction, emission_at(cone, found) * aim.inverse_pdf);
}
#endif
