// Each kind of emitter's radiance, its sample and its pdf. Pdfs are by solid angle.
#import antumbra::constants::{EMISSIVE_MAP, RECTANGLE_LIGHT}
#import antumbra::cover::cover_at
#import antumbra::extra_uvs::uvs_for
#import antumbra::frame::FAR
#import antumbra::geometry::{basis_of, colors_of, instances, triangle_of, uvs_of}
#import antumbra::intersection::{PlacedTriangle, placed_triangle, position_on}
#import antumbra::light::{Light, half_edges, incidence_at, range_window}
#import antumbra::material::{finest, map_of, materials}
#import antumbra::sampling::{PI, TAU, cap_height, is_in_cap, sample_cap}

// Light that comes to a point from one direction.
struct Arrival {
    direction: vec3f,
    distance: f32,
    // For a light that has no size, its irradiance.
    radiance: vec3f,
    // 0 for a light that has no size.
    pdf: f32,
}

// A light that looks smaller than this, in radians, has no size: f32 could not tell whether a direction meets it.
const LEAST_SINE: f32 = 1e-4;

// From a sun's radius, which is stored as a tangent.
fn sun_sine(sun: Light) -> f32 {
    return sun.radius * inverseSqrt(1.0 + sun.radius * sun.radius);
}

// An evenly bright disc that gives this irradiance.
fn from_disc(direction: vec3f, distance: f32, irradiance: vec3f, sine: f32) -> Arrival {
    return Arrival(direction, distance, irradiance / (PI * sine * sine), 1.0 / (TAU * cap_height(sine)));
}

fn sample_sun(sun: Light, u: vec2f) -> Arrival {
    if sun_sine(sun) < LEAST_SINE {
        return Arrival(sun.vector, FAR, sun.intensity, 0.0);
    }
    return from_disc(sample_cap(sun.vector, cap_height(sun_sine(sun)), u), FAR, sun.intensity, sun_sine(sun));
}

// Nothing, if the direction misses it.
fn sun_along(sun: Light, direction: vec3f) -> Arrival {
    if sun_sine(sun) < LEAST_SINE || !is_in_cap(sun.vector, cap_height(sun_sine(sun)), direction) {
        return Arrival();
    }
    return from_disc(direction, FAR, sun.intensity, sun_sine(sun));
}

// From a point of a rectangle or a triangle. `area` is its normal times its area.
fn from_polygon(toward: vec3f, area: vec3f, radiance: vec3f) -> Arrival {
    let distance = max(length(toward), 1e-12);
    let direction = toward / distance;
    return Arrival(direction, distance, radiance, distance * distance / max(abs(dot(area, direction)), 1e-18));
}

fn from_rectangle(light: Light, position: vec3f, toward: vec3f) -> Arrival {
    let area = 4.0 * cross(half_edges(light)[1], half_edges(light)[0]);
    let share = f32(dot(area, toward) < 0.0) * range_window(light, distance(light.vector, position));
    return from_polygon(toward, area, light.intensity * (share / length(area)));
}

// A point light or a spot is a ball. From within, it has no size.
fn is_seen_as_ball(sine: f32) -> bool {
    return sine >= LEAST_SINE && sine < 1.0;
}

fn distance_to_ball(toward: vec3f, radius: f32, direction: vec3f) -> f32 {
    let aside = cross(toward, direction);
    return dot(toward, direction) - sqrt(max(radius * radius - dot(aside, aside), 0.0));
}

fn sample_lamp(light: Light, position: vec3f, u: vec2f) -> Arrival {
#ifdef RECTANGLES
    if light.kind == RECTANGLE_LIGHT {
        return from_rectangle(light, position, light.vector - position + half_edges(light) * (2.0 * u - 1.0));
    }
#endif
    let centre = incidence_at(light, position);
    let sine = light.radius / centre.distance;
    if !is_seen_as_ball(sine) {
        return Arrival(centre.direction, centre.distance, light.intensity * centre.falloff / max(sine * sine, 1.0), 0.0);
    }
    let direction = sample_cap(centre.direction, cap_height(sine), u);
    return from_disc(direction, distance_to_ball(light.vector - position, light.radius, direction), light.intensity * centre.falloff, sine);
}

// Nothing, if the ray misses it.
fn lamp_along(light: Light, position: vec3f, direction: vec3f) -> Arrival {
#ifdef RECTANGLES
    if light.kind == RECTANGLE_LIGHT {
        // Cramer's rule, for the two half edges' multiples and the distance.
        let edges = half_edges(light);
        let normal = cross(edges[1], edges[0]);
        let solved = (light.vector - position) * mat3x3f(cross(edges[1], direction), cross(direction, edges[0]), normal);
        let facing = dot(normal, direction);
        if facing >= 0.0 || solved.z >= 0.0 || any(abs(solved.xy) > vec2f(-facing)) {
            return Arrival();
        }
        return from_rectangle(light, position, direction * (solved.z / facing));
    }
#endif
    let centre = incidence_at(light, position);
    let sine = light.radius / centre.distance;
    if !is_seen_as_ball(sine) || !is_in_cap(centre.direction, cap_height(sine), direction) {
        return Arrival();
    }
    return from_disc(direction, distance_to_ball(light.vector - position, light.radius, direction), light.intensity * centre.falloff, sine);
}

fn area_of(triangle: PlacedTriangle) -> vec3f {
    return 0.5 * cross(triangle.to_b, triangle.to_c);
}

// Evenly over its area.
fn sample_triangle(slot: u32, index: u32, position: vec3f, u: vec2f) -> Arrival {
    let instance = instances[slot];
    let triangle = triangle_of(instance, index);
    let placed = placed_triangle(instance, triangle);
    let weights = vec3f(1.0 - sqrt(u.x), sqrt(u.x) * vec2f(1.0 - u.y, u.y));
    let toward = position_on(placed, weights) - position;
    let material = materials[instance.material];
    let is_front = dot(area_of(placed), toward) * determinant(basis_of(instance)) < 0.0;
    var uvs = uvs_of(triangle) * weights;
    let share = f32(is_front || material.double_sided != 0u) * cover_at(instance.material, uvs, (colors_of(triangle) * weights).a).alpha;
#ifdef EXTRA_UVS
    uvs = uvs_for(map_of(material, EMISSIVE_MAP), instance, index, uvs_of(triangle)) * weights;
#endif
    return from_polygon(toward, area_of(placed), material.emissive * finest(material, EMISSIVE_MAP, uvs).rgb * share);
}

fn triangle_pdf(slot: u32, index: u32, toward: vec3f) -> f32 {
    let instance = instances[slot];
    return from_polygon(toward, area_of(placed_triangle(instance, triangle_of(instance, index))), vec3f()).pdf;
}

// The `cap_height` of the directions that meet a ball around a glowing SDF. From inside it is 2, the whole sphere.
fn ball_cap(toward: vec3f, radius: f32) -> f32 {
    return select(2.0, cap_height(max(radius / length(toward), LEAST_SINE)), length(toward) > radius);
}

// The radiance is 1: `connect` multiplies in the glow that the ray finds.
fn sample_ball(toward: vec3f, radius: f32, u: vec2f) -> Arrival {
    let height = ball_cap(toward, radius);
    let axis = select(toward / length(toward), vec3f(0.0, 1.0, 0.0), height == 2.0);
    return Arrival(sample_cap(axis, height, u), length(toward) + radius, vec3f(1.0), 1.0 / (TAU * height));
}
