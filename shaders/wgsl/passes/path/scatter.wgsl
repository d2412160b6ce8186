// At each queued path's hit: takes the light that is there, aims a shadow ray at a light, and chooses the way onward.
#import antumbra::backdrop::backdrop_along
#import antumbra::bsdf::{Bsdf, BsdfSample, bsdf_of, evaluate_bsdf, mean_of, rough_share, sample_bsdf, total_albedo, transmits_diffusely}
#import antumbra::constants::{FIRST_SDF, WAVEFRONT_GROUP}
#import antumbra::frame::{FAR, frame}
#import antumbra::guides::{Guides, guide_depth, pack_guides}
#import antumbra::intersection::{Intersection, RayCone, SKY, SdfPoint, sdf_intersection, triangle_intersection}
#import antumbra::light_sampling::{Receiver, distant_radiance, emission_weight, lamp_radiance, power_heuristic, sample_light}
#import antumbra::media::{
    LONGEST_WAVE, SHORTEST_WAVE, disperses, ior_of, media_before, media_beyond, spectral_weight, transmittance_through,
}
#import antumbra::sampling::{basis_around, unit_float}
#import antumbra::octahedral::{pack_direction, unpack_direction}
#import antumbra::signals::{Site, pack_site}
#import antumbra::shading_point::{ShadingPoint, surface_at}
#import antumbra::surface::{Surface, from_behind, past_pane, ray_offset}
#import antumbra::path_state::{
    DIFFUSE_FIELD, DIRECT_FIELD, GLOSSY, GLOSSY_FIELD, RESULT_FIELD, SITE_HIT_FIELD, SITE_POSITION_FIELD,
    FROM_CAMERA, GUIDES_FIELD, PathHit, PathRay, PathState, SEES_BACKDROP, SPECTRAL, ShadowRay, TWO_SIDED, UNSCATTERED, WANTS_GUIDES, gain_light,
    load_hit, load_ray, load_state, set_coverage, store_field, store_ray, store_shadow_ray, store_state,
}
#import antumbra::wavefront::{
    BSDF_DIMENSION, LIGHT_DIMENSION, PIXEL_DIMENSION, ROULETTE_DIMENSION, batch, path_sample, path_seed, queue_again, queued_path, queues,
}

// Russian roulette starts after this many surfaces, and spares a path whose throughput is above `SURE_THROUGHPUT`.
const SURE_DEPTH: u32 = 1u;
#ifdef REALTIME
const SURE_THROUGHPUT: f32 = 1.0;
#else
const SURE_THROUGHPUT: f32 = 0.3;
#endif
// A lobe that is less rough than this is glossy.
const GLOSSY_ROUGHNESS: f32 = 0.5;
// How much a matte bounce widens a ray cone, in radians. More would blur neighbours in a texture's atlas together.
const MATTE_SPREAD: f32 = 0.03;

struct Path {
    ray: PathRay,
    state: PathState,
    hit: PathHit,
}

fn has(path: Path, flag: u32) -> bool {
    return (path.ray.flags & flag) != 0u;
}

// The depth for `gain_light`. It is 0 behind mirrors and clear glass, so that what they show is not clamped.
fn scatterings(path: Path) -> u32 {
    return select(queues.depth, 0u, has(path, UNSCATTERED));
}

// The field that takes a path's light. In real time that is its signal, or `at_site` until it has left its site.
fn field_for(flags: u32, at_site: u32) -> u32 {
#ifdef REALTIME
    return select(select(DIFFUSE_FIELD, GLOSSY_FIELD, (flags & GLOSSY) != 0u), at_site, (flags & WANTS_GUIDES) != 0u);
#else
    return RESULT_FIELD;
#endif
}

fn gain(id: u32, path: Path, radiance: vec3f) {
    gain_light(id, field_for(path.ray.flags, RESULT_FIELD), path.state.throughput * radiance, scatterings(path));
}

fn origin_of(path: Path) -> Receiver {
#ifdef SDFS
    let position = path.ray.from_eye;
#else
    let position = path.ray.origin - frame.eye_in_tlas;
#endif
    return Receiver(position, select(unpack_direction(path.state.normal), vec3f(), has(path, TWO_SIDED)));
}

fn hit_of(path: Path) -> Intersection {
#ifdef SDFS
    if path.hit.words.x >= FIRST_SDF {
        let position = path.ray.from_eye + path.ray.direction * path.hit.distance;
        let painted = vec2u(path.hit.words.y & 0xffffu, path.hit.words.y >> 16u);
        let point = SdfPoint(position, unpack_direction(path.hit.words.z), path.hit.sdf_side, path.hit.sdf_tolerance, painted, bitcast<f32>(path.hit.words.w));
        return sdf_intersection(path.hit.words.x - FIRST_SDF - 1u, path.hit.distance, point);
    }
#endif
    return triangle_intersection(path.hit.words.x - 1u, path.hit.words.y, bitcast<vec2f>(path.hit.words.zw), path.hit.distance);
}

// The camera sees neither suns nor lamps, as in direct lighting.
fn escape(id: u32, path: Path) {
    if has(path, FROM_CAMERA | SEES_BACKDROP) {
        let seen = backdrop_along(origin_of(path).position, path.ray.direction);
        let through = mean_of(path.state.throughput);
        gain(id, path, seen.radiance);
        set_coverage(id, mix(1.0 - through, 1.0, seen.opacity), seen.unlit);
    } else {
        gain(id, path, distant_radiance(origin_of(path), path.ray.direction, path.state.pdf));
    }
    if has(path, WANTS_GUIDES) {
#ifdef REALTIME
        store_field(id, GUIDES_FIELD, pack_site(Site(vec3f(1.0), FAR, -path.ray.direction, 1.0, false)));
        store_field(id, SITE_HIT_FIELD, vec4u(SKY));
#else
        store_field(id, GUIDES_FIELD, pack_guides(Guides(vec3f(1.0), 1.0, -path.ray.direction, 0.0)));
#endif
    }
}

// A hit, as the path goes on from it.
struct Vertex {
    surface: Surface,
    bsdf: Bsdf,
    // What the path is inside, on this side of the surface and on the other.
    media: vec4u,
    media_behind: vec4u,
}

fn side_for(surface: Surface, direction: vec3f) -> Surface {
    if dot(direction, surface.geometric_normal) > 0.0 {
        return surface;
    }
    var back = from_behind(surface);
    // An SDF's hit stands off the surface, on this side.
    back.error_bound *= select(2.0, 1.0, surface.is_triangle);
    return back;
}

fn rise_of(side: Surface, direction: vec3f) -> f32 {
    return select(0.0, dot(side.geometric_normal, direction), side.is_triangle);
}

fn media_toward(vertex: Vertex, direction: vec3f) -> vec4u {
    return select(vertex.media_behind, vertex.media, dot(direction, vertex.surface.geometric_normal) > 0.0);
}

fn aim_at_light(id: u32, path: Path, vertex: Vertex) {
    let normal = select(vertex.surface.geometric_normal, vec3f(), transmits_diffusely(vertex.bsdf));
    let light = sample_light(Receiver(vertex.surface.position, normal), path_sample(id, queues.depth, LIGHT_DIMENSION));
    let arrival = light.arrival;
    let scattered = evaluate_bsdf(vertex.bsdf, arrival.direction, arrival.pdf == 0.0 && has(path, UNSCATTERED));
    let pdf = light.probability * select(arrival.pdf, 1.0, arrival.pdf == 0.0);
    var radiance = path.state.throughput * scattered.rgb * arrival.radiance * (power_heuristic(light.probability * arrival.pdf, scattered.w) / pdf);
#ifdef VOLUMES
    radiance *= transmittance_through(media_toward(vertex, arrival.direction).x, select(arrival.distance, 0.0, arrival.distance == FAR));
#endif
#ifdef NO_OCCLUSION
    if light.is_sky && pdf > 0.0 && has(path, WANTS_GUIDES) {
        gain_light(id, DIFFUSE_FIELD, radiance, 0u);
        return;
    }
#endif
    if pdf > 0.0 && any(radiance > vec3f()) {
        let side = side_for(vertex.surface, arrival.direction);
        let offset = ray_offset(side, arrival.direction);
        let toward = arrival.direction * arrival.distance - offset;
        let direction = normalize(toward);
        // Short of the emitter, and of a ceiling that it lies in.
        let t_max = length(toward) * 0.9998 - 2.0 * side.error_bound * f32(side.is_triangle);
        let field = field_for(path.ray.flags, select(DIRECT_FIELD, DIFFUSE_FIELD, light.is_sky));
        let ray = ShadowRay(side.in_tlas + offset, id, direction, t_max, radiance, light.ball, side.position + offset, rise_of(side, direction), field);
        store_shadow_ray(atomicAdd(&queues.connections, 1u), ray);
    }
}

// A ray for an effect that is off is not traced, and sees the sky.
fn is_switched_off(sample: BsdfSample, surface: Surface) -> bool {
    var is_off = false;
#ifdef NO_REFLECTIONS
    is_off = sample.roughness < GLOSSY_ROUGHNESS && dot(sample.wi, surface.geometric_normal) > 0.0;
#endif
#ifdef NO_OCCLUSION
    is_off = is_off || sample.roughness >= GLOSSY_ROUGHNESS;
#endif
    return is_off;
}

// Returns whether the path goes on. Russian roulette judges its throughput times `density`.
fn bounce(id: u32, path: Path, vertex: Vertex, density: f32) -> bool {
    let sample = sample_bsdf(vertex.bsdf, path_sample(id, queues.depth, BSDF_DIMENSION));
    var throughput = path.state.throughput * sample.weight;
    let peak = max(throughput.r, max(throughput.g, throughput.b)) * density;
    let survival = select(f32(peak > 0.0), saturate(peak / SURE_THROUGHPUT), queues.depth >= SURE_DEPTH);
    if !(unit_float(path_seed(id, queues.depth, ROULETTE_DIMENSION)) < survival) {
        return false;
    }
    var ray = path.ray;
    var state = path.state;
    state.throughput = throughput / survival;
    if has(path, WANTS_GUIDES) && (sample.pdf > 0.0 || rough_share(vertex.bsdf) > 0.2) {
        ray.flags = (ray.flags & ~WANTS_GUIDES) | select(0u, GLOSSY, sample.roughness < GLOSSY_ROUGHNESS);
    }
    if has(path, WANTS_GUIDES) && is_switched_off(sample, vertex.surface) {
        let receiver = Receiver(vertex.surface.position, vertex.surface.geometric_normal);
        gain_light(id, field_for(ray.flags, RESULT_FIELD), state.throughput * distant_radiance(receiver, sample.wi, sample.pdf), 0u);
        return false;
    }
    if sample.is_sheet && sample.pdf == 0.0 && vertex.surface.is_triangle {
        // Shadow rays go through a clear pane too, so the ray stays the same one, with its pdf.
        ray.t_min = past_pane(vertex.surface, ray.direction, path.hit.distance);
    } else {
        let side = side_for(vertex.surface, sample.wi);
        let offset = ray_offset(side, sample.wi);
        let is_through_glass = sample.pdf == 0.0 && (vertex.media.x != 0u || dot(sample.wi, vertex.surface.geometric_normal) < 0.0);
        let lost = FROM_CAMERA | TWO_SIDED | select(0u, UNSCATTERED, sample.pdf > 0.0) | select(SEES_BACKDROP, 0u, is_through_glass);
        let flags = (ray.flags & ~lost) | select(0u, TWO_SIDED, transmits_diffusely(vertex.bsdf));
        ray = PathRay(side.in_tlas + offset, flags, sample.wi, 0.0, side.position + offset, rise_of(side, sample.wi));
        state.pdf = sample.pdf;
        state.normal = pack_direction(vertex.surface.geometric_normal);
        state.cone_width += state.cone_spread * path.hit.distance;
        state.cone_spread += MATTE_SPREAD * sample.roughness * sample.roughness;
        state.travelled += path.hit.distance;
        state.media = media_toward(vertex, sample.wi);
    }
    store_ray(id, ray);
    store_state(id, state);
    return true;
}

// Adds the surface's emission to the path, and returns it. An unlit surface emits its colour over the exposure.
fn emit(id: u32, path: Path, hit: Intersection, point: ShadingPoint, bsdf: Bsdf) -> vec3f {
    let material = point.material;
    var emitted = select(material.emissive, bsdf.brdf.emitted, has(path, FROM_CAMERA));
    emitted *= f32(point.surface.side > 0.0 || material.double_sided != 0u);
    if path.state.pdf > 0.0 && any(emitted > vec3f()) {
        emitted *= emission_weight(origin_of(path), path.state.pdf, hit, point.surface.position);
    }
    emitted = mix(emitted, material.color.rgb / frame.exposure, material.unlit);
    gain(id, path, emitted);
    if material.unlit > 0.0 && has(path, FROM_CAMERA) {
        set_coverage(id, 1.0, material.unlit);
    }
    return emitted;
}

fn store_guides(id: u32, path: Path, point: ShadingPoint, albedo: vec3f, emitted: vec3f) {
    let distance = path.state.travelled + path.hit.distance;
    let material = point.material;
#ifdef REALTIME
    let roughness = select(material.roughness, min(material.roughness, material.clearcoat_roughness), material.clearcoat > 0.0);
    store_field(id, GUIDES_FIELD, pack_site(Site(albedo, distance, point.normal, roughness, material.metallic > 0.5)));
    store_field(id, SITE_HIT_FIELD, path.hit.words);
    store_field(id, SITE_POSITION_FIELD, bitcast<vec4u>(vec4f(point.surface.position, 0.0)));
#else
    // A lamp's edge is as sharp as the sky's.
    let is_lamp = mean_of(emitted) * frame.exposure > 1.0 || material.unlit > 0.5;
    let depth = select(guide_depth(distance), 1.0, is_lamp);
    store_field(id, GUIDES_FIELD, pack_guides(Guides(select(albedo, vec3f(1.0), is_lamp), depth, point.normal, 0.0)));
#endif
}

fn scatter_path(id: u32) {
    var path = Path(load_ray(id), load_state(id), load_hit(id));
#ifdef SIZED_LAMPS
    if !has(path, FROM_CAMERA) {
        let passed = lamp_radiance(origin_of(path), path.ray.direction, path.state.pdf, vec2f(path.ray.t_min, path.hit.distance));
        gain(id, path, passed);
    }
#endif
    if path.hit.words.x == SKY {
        escape(id, path);
        return;
    }
    let hit = hit_of(path);
    let axes = basis_around(path.ray.direction);
    let point = surface_at(hit, path.ray.direction, RayCone(mat2x3f(axes[0], axes[1]), path.state.cone_width, path.state.cone_spread));
    var vertex = Vertex(point.surface, Bsdf(), vec4u(), vec4u());
    var iors = vec2f(1.0);
#ifdef VOLUMES
    vertex.media = path.state.media;
    vertex.media_behind = path.state.media;
    if point.material.solid > 0.0 {
        vertex.media = media_before(path.state.media, point.material_index + 1u, point.surface.side);
        vertex.media_behind = media_beyond(vertex.media, point.material_index + 1u, point.surface.side);
    }
    path.state.throughput *= transmittance_through(vertex.media.x, path.hit.distance - path.ray.t_min);
    let wavelength = mix(SHORTEST_WAVE, LONGEST_WAVE, path_sample(id, 0u, PIXEL_DIMENSION).z);
    iors = vec2f(ior_of(vertex.media.x, wavelength), ior_of(vertex.media_behind.x, wavelength));
#endif
    vertex.bsdf = bsdf_of(point.material, mat2x3f(point.normal, point.coat_normal), point.surface.geometric_normal, -path.ray.direction, iors.y / iors.x);
    let emitted = emit(id, path, hit, point, vertex.bsdf);
    if has(path, WANTS_GUIDES) {
        store_guides(id, path, point, path.state.throughput * total_albedo(vertex.bsdf) * iors.x * iors.x, emitted);
    }
#ifdef NO_BOUNCES
    if !has(path, WANTS_GUIDES | GLOSSY) {
        return;
    }
#endif
    if queues.depth > batch.bounces {
        return;
    }
    path.state.throughput *= 1.0 - point.material.unlit;
#ifdef VOLUMES
    if !has(path, SPECTRAL) && iors.x != iors.y && (disperses(vertex.media.x) || disperses(vertex.media_behind.x)) {
        path.state.throughput *= spectral_weight(wavelength);
        path.ray.flags |= SPECTRAL;
    }
#endif
    aim_at_light(id, path, vertex);
    // Within glass the throughput is low by the square of the index, and will be given back.
    if bounce(id, path, vertex, max(iors.x, iors.y) * max(iors.x, iors.y)) {
        queue_again(id);
    }
}

@compute @workgroup_size(WAVEFRONT_GROUP)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    if id.x < queues.path_count {
        scatter_path(queued_path(id.x));
    }
}
