// Lays blended and transmissive surfaces over the shaded samples, and resolves them.
//
// Each sample's ray is traced from one such surface to the next, so the order is exact even where they cross. As among
// opaque ones, a surface that several samples meet together is lit once.
#import antumbra::appearance::{Appearance, mesh_appearance}
#import antumbra::brdf::{Brdf, brdf_of, transmittance}
#import antumbra::chance::{TAU, dice}
#import antumbra::cover::UNSEEN
#import antumbra::cutout::{LOOKING, SHADOWING, gaze, passed, purpose, rasterized}
#import antumbra::film::{Exposed, Resolve, load_film, mix_exposed, resolved, store_film, with_samples}
#import antumbra::frame::{SAMPLES, direction_through, frame, position_behind, sample_point, spread_at}
#import antumbra::light::{TILE, incidence_at, lights, may_touch}
#import antumbra::lighting::{direct_light, sky_light, unless_unlit}
#import antumbra::material::BLENDED
#import antumbra::pixel::{Pixel, depth_of, load_pixel, next_coverage}
#import antumbra::shadow_origin::{Receiver, mesh_receiver}
#import antumbra::shadow_ray::{is_clear, toward_light, toward_sky}
#import antumbra::surface::mesh_surface
#import antumbra::tracer::{NO_SLOT, Ray, closest_cutout}
#ifdef GLOW
#import antumbra::glow_ray::sample_glow
#endif

// From `veil_tiles`.
@group(0) @binding(21) var<storage> veiled: array<u32, 32>;

const MOST_LAYERS: u32 = 128u;
// A decal that lies in an opaque surface is taken to be in front of it, by this share of its depth.
const DECAL_DEPTH: f32 = 1e-4;
const FROST_TAPS: u32 = 48u;

// One sample's ray, and what it has met so far.
struct Sight {
    depth: f32,
    deepest: f32,
    last_hit: vec2u,
    opaque_hit: vec2u,
    radiance: vec3f,
    unlit: f32,
    // The share of what lies farther on that still gets through.
    clearness: vec3f,
}

var<private> sights: array<Sight, SAMPLES>;

// Takes each sample of `looking` to its next surface. Those that find one are `remaining`.
fn next_layer(place: vec2u, looking: u32) -> Pixel {
    var layer = Pixel(place, vec4u(), vec4u(), 0u);
    purpose = LOOKING;
    for (var left = looking; left != 0u; left &= left - 1u) {
        let sample = firstTrailingBit(left);
        let it = sights[sample];
        let origin = frame.eye_in_tlas + position_behind(sample_point(place, sample), it.depth);
        gaze = direction_through(sample_point(place, sample));
        passed = it.last_hit;
        rasterized = it.opaque_hit;
        let hit = closest_cutout(Ray(origin, gaze, max(it.deepest - it.depth, 0.0)));
        if hit.slot != NO_SLOT && any(it.clearness > vec3f(1e-4)) {
            // A few ulps on, so as not to meet the triangle across an edge as well.
            let reached = it.depth + hit.distance;
            sights[sample].depth = reached + 1e-6 * (reached + length(origin));
            sights[sample].last_hit = vec2u(hit.slot, hit.triangle);
            layer.objects[sample] = hit.slot + 1u;
            layer.parts[sample] = hit.triangle;
            layer.remaining |= 1u << sample;
        }
    }
    purpose = SHADOWING;
    return layer;
}

// The tiles' lists fit the opaque surfaces, so this goes through all lights. The entry after the last is the sky.
fn light_layer(place: vec2u, front: Receiver, look: Appearance, brdf: Brdf) -> vec3f {
    var back = front;
    back.surface.geometric_normal *= -1.0;
    back.lift = vec3f();
    var sum = brdf.emitted;
    for (var entry = 0u; entry <= frame.light_count; entry++) {
        let thrown = dice(place, entry).xy;
        var receiver = front;
        var toward = vec3f();
        var gain = vec3f();
        if entry == frame.light_count {
            gain = sky_light(brdf) * look.openness;
#ifdef AMBIENT_OCCLUSION
            toward = toward_sky(front, thrown);
#endif
        } else if may_touch(lights[entry], place / TILE) {
            let arriving = incidence_at(lights[entry], look.surface.position);
            let cosine = dot(look.surface.normal, arriving.direction);
            gain = direct_light(brdf, look, arriving.direction);
            if cosine < 0.0 {
                gain = transmittance(brdf, look.material.frosting, arriving.direction) * -cosine;
                receiver = back;
            }
            gain *= lights[entry].intensity * arriving.falloff;
            toward = toward_light(lights[entry], arriving, thrown);
        }
#ifdef SHADOWS
        if any(gain > vec3f()) && any(toward != vec3f()) && !is_clear(receiver, toward) {
            continue;
        }
#endif
        sum += gain;
    }
#ifdef GLOW
    let glow = sample_glow(front, dice(place, 0xffffffffu));
    sum += direct_light(brdf, look, glow.direction) * glow.intensity;
#endif
    return unless_unlit(look, sum);
}

// The mean over a disc of the picture, of what is deeper than `glass`.
fn frosted(place: vec2u, radius: f32, glass: f32) -> Exposed {
    var mean = load_film(place, 0u);
    var count = 1.0;
    let thrown = dice(place, 0xfffffffeu);
    for (var tap = 0u; tap < FROST_TAPS; tap++) {
        // Vogel's spiral, drawn in toward the middle as a lobe is.
        let angle = TAU * fract(thrown.x + 0.381966 * f32(tap));
        let point = vec2f(place) + 0.5 + vec2f(cos(angle), sin(angle)) * radius * (f32(tap) + thrown.y) / f32(FROST_TAPS);
        let there = vec2u(clamp(point, vec2f(), vec2f(frame.size - 1u)));
        if depth_of(there, 0u) > glass {
            count += 1.0;
            mean = mix_exposed(mean, load_film(there, 0u), 1.0 / count);
        }
    }
    return mean;
}

@compute @workgroup_size(8, 8)
fn see_through(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    let opaque = load_pixel(id.xy);
    for (var sample = 0u; sample < SAMPLES; sample++) {
        let opaque_hit = vec2u(opaque.objects[sample] - 1u, opaque.parts[sample]);
        let deepest = depth_of(id.xy, sample) * (1.0 + DECAL_DEPTH);
        sights[sample] = Sight(frame.near, deepest, vec2u(NO_SLOT), opaque_hit, vec3f(), 0.0, vec3f(1.0));
    }
    // The widest blur so far in pixels, and the depth of the glass that causes it.
    var frost = vec2f();
    var frosted_samples = 0u;
    let tile = id.xy * 32u / frame.size;
    var looking = ((veiled[tile.y] >> tile.x) & 1u) * ((1u << SAMPLES) - 1u);
    for (var count = 0u; count < MOST_LAYERS && looking != 0u; count++) {
        var layer = next_layer(id.xy, looking);
        looking = layer.remaining;
        while layer.remaining != 0u {
            let coverage = next_coverage(&layer);
            let surface = mesh_surface(coverage);
            let look = mesh_appearance(surface);
            let alpha = select(1.0, saturate(look.material.color.a), look.material.cutoff == BLENDED);
            if alpha <= UNSEEN {
                continue;
            }
            let brdf = brdf_of(look.material, look.normal, look.coat_normal, -normalize(direction_through(coverage.centroid)));
            let radiance = light_layer(id.xy, mesh_receiver(surface), look, brdf);
            let angle = look.material.roughness * look.material.roughness * look.material.frosting;
            for (var left = coverage.samples; left != 0u; left &= left - 1u) {
                let sample = firstTrailingBit(left);
                let it = sights[sample];
                sights[sample].radiance += it.clearness * alpha * radiance;
                sights[sample].unlit += it.clearness.g * alpha * look.material.unlit;
                sights[sample].clearness *= mix(vec3f(1.0), brdf.transmitted, alpha);
                let blur = 0.5 * angle * (it.deepest - it.depth) / (frame.pixel_size * spread_at(it.deepest));
                if blur > 1.0 && any(brdf.transmitted > vec3f()) {
                    frost = select(frost, vec2f(blur, it.depth), blur > frost.x);
                    frosted_samples |= 1u << sample;
                }
            }
        }
    }

    var blurred = Exposed();
    if frosted_samples != 0u {
        blurred = frosted(id.xy, min(frost.x, 0.15 * f32(frame.size.y)), frost.y);
    }
    var sum = Resolve();
    for (var sample = 0u; sample < SAMPLES; sample++) {
        let it = sights[sample];
        let behind = mix_exposed(load_film(id.xy, sample), blurred, f32((frosted_samples >> sample) & 1u));
        let through = dot(it.clearness, vec3f(1.0 / 3.0));
        let seen = Exposed(it.radiance + it.clearness * behind.radiance, 1.0 - through * (1.0 - behind.opacity), it.unlit + through * behind.unlit);
        sum = with_samples(sum, seen, 1.0 / f32(SAMPLES));
    }
    store_film(id.xy, 0u, resolved(sum));
}
