// Lays blended and transmissive surfaces over the shaded samples, and resolves them.
//
// Each sample's ray is traced from one such surface to the next, so the order is exact even where they cross. As among
// opaque ones, a surface that several samples meet together is lit once.
#import antumbra::brdf::{Brdf, brdf_of, transmittance}
#import antumbra::constants::{BLENDED, TILE, TRANSPARENCY_TILES}
#import antumbra::cover::UNSEEN
#import antumbra::cutout::rank_of
#import antumbra::film::{FilmSample, Resolve, load_film, mix_film, resolved, store_film, with_samples}
#import antumbra::frame::{SAMPLES, direction_through, frame, lens, pixel_in_band, sample_point, spread_at}
#import antumbra::intersection::{Intersection, SKY, pixel_cone}
#import antumbra::layers::{LayerCursor, before_all_layers, next_layer}
#import antumbra::light::{incidence_at, lights, may_touch}
#import antumbra::lighting::{direct_light, sky_light, translucent_light, unless_unlit}
#import antumbra::pixel::{Coverage, PixelSamples, depth_of, load_pixel, next_coverage, set_sample}
#import antumbra::sampling::{TAU, pixel_random}
#import antumbra::shading_point::{ShadingPoint, triangle_surface}
#import antumbra::shadow_ray::{is_clear, toward_light, toward_sky}
#import antumbra::surface::from_behind
#ifdef GLOW
#import antumbra::glow_ray::sample_glow
#endif

@group(0) @binding(21) var<storage> transparency_tiles: array<u32, TRANSPARENCY_TILES>;

const MOST_LAYERS: u32 = 128u;
// A decal that lies in an opaque surface is taken to be in front of it, by this share of its depth.
const DECAL_DEPTH: f32 = 1e-4;
const FROST_TAPS: u32 = 48u;

// One sample's ray, and what it has met so far.
struct PathState {
    cursor: LayerCursor,
    deepest: f32,
    // Of its last layer.
    weights: vec3f,
    radiance: vec3f,
    unlit: f32,
    throughput: vec3f,
}

var<private> paths: array<PathState, SAMPLES>;

// Takes each sample of `looking` to its next surface. Those that find one are `remaining`.
fn advance(opaque: PixelSamples, looking: u32) -> PixelSamples {
    var layer = PixelSamples(opaque.pixel, vec4u(), vec4u(), 0u);
    var left = looking;
    while left != 0u {
        let sample = firstTrailingBit(left);
        var cursor = paths[sample].cursor;
        let hit = next_layer(sample_point(opaque.pixel, sample), paths[sample].deepest, &cursor);
        paths[sample].cursor = cursor;
        paths[sample].weights = hit.weights;
        // Where a blended surface hides all, it has been shaded already.
        if hit.object != SKY && all(rank_of(hit) == vec2u(opaque.objects[sample], opaque.parts[sample])) {
            continue;
        }
        if hit.object != SKY && any(paths[sample].throughput > vec3f(1e-4)) {
            set_sample(&layer, sample, rank_of(hit));
        }
        left &= left - 1u;
    }
    return layer;
}

// The hit behind the centroid: the mean of its samples' hits, corrected for perspective.
fn mean_hit(coverage: Coverage) -> Intersection {
    var sum = vec4f();
    for (var left = coverage.samples; left != 0u; left &= left - 1u) {
        let path = paths[firstTrailingBit(left)];
        sum += vec4f(path.weights, path.cursor.plane) / spread_at(path.cursor.plane);
    }
    let mean = sum / (sum.x + sum.y + sum.z);
    var hit = Intersection();
    hit.object = coverage.object;
    hit.triangle = coverage.part;
    hit.weights = mean.xyz;
    hit.distance = mean.w;
    return hit;
}

// The tiles' lists fit the opaque surfaces, so this goes through all lights. The entry after the last is the sky.
fn light_layer(pixel: vec2u, point: ShadingPoint, brdf: Brdf) -> vec3f {
    var sum = brdf.emitted;
    for (var entry = 0u; entry <= frame.light_count; entry++) {
        let u = pixel_random(pixel, entry).xy;
        var receiver = point.surface;
        var toward = vec3f();
        var gain = vec3f();
        if entry == frame.light_count {
            gain = sky_light(brdf) * point.ambient_occlusion;
#ifdef AMBIENT_OCCLUSION
            toward = toward_sky(point.surface, u);
#endif
        } else if may_touch(lights[entry], pixel / TILE) {
            let arriving = incidence_at(lights[entry], point.surface.position);
            let cosine = dot(point.surface.normal, arriving.direction);
            gain = direct_light(brdf, point, arriving.direction);
            if cosine < 0.0 {
                gain = transmittance(brdf, point.material.frosting, arriving.direction) * -cosine + translucent_light(brdf, point, arriving.direction);
                receiver = from_behind(point.surface);
            }
            gain *= lights[entry].intensity * arriving.falloff;
            toward = toward_light(lights[entry], point.surface.position, arriving, u);
        }
#ifdef SHADOWS
        if any(gain > vec3f()) && any(toward != vec3f()) && !is_clear(receiver, toward) {
            continue;
        }
#endif
        sum += gain;
    }
#ifdef GLOW
    let glow = sample_glow(point.surface, pixel_random(pixel, 0xffffffffu));
    sum += direct_light(brdf, point, glow.direction) * glow.intensity;
#endif
    return unless_unlit(point, sum);
}

// The mean over a disc of the picture, of what is deeper than `glass`.
fn frosted(pixel: vec2u, radius: f32, glass: f32) -> FilmSample {
    var mean = load_film(pixel, 0u);
    var count = 1.0;
    let u = pixel_random(pixel, 0xfffffffeu);
    for (var tap = 0u; tap < FROST_TAPS; tap++) {
        // Vogel's spiral, drawn in toward the middle as a lobe is.
        let angle = TAU * fract(u.x + 0.381966 * f32(tap));
        let point = vec2f(pixel) + 0.5 + vec2f(cos(angle), sin(angle)) * radius * (f32(tap) + u.y) / f32(FROST_TAPS);
        let there = vec2u(clamp(point, vec2f(), vec2f(frame.size - 1u)));
        if depth_of(there, 0u) > glass {
            count += 1.0;
            mean = mix_film(mean, load_film(there, 0u), 1.0 / count);
        }
    }
    return mean;
}

@compute @workgroup_size(8, 8)
fn see_through(@builtin(global_invocation_id) id: vec3u) {
    let pixel = pixel_in_band(id);
    if any(pixel >= frame.size) {
        return;
    }
    let opaque = load_pixel(pixel);
    for (var sample = 0u; sample < SAMPLES; sample++) {
        let deepest = min(depth_of(pixel, sample) * (1.0 + DECAL_DEPTH), lens.far);
        paths[sample] = PathState(before_all_layers(), deepest, vec3f(), vec3f(), 0.0, vec3f(1.0));
    }
    // The widest blur so far in pixels, and the depth of the glass that causes it.
    var frost = vec2f();
    var frosted_samples = 0u;
    let tile = pixel * TRANSPARENCY_TILES / frame.size;
    var looking = ((transparency_tiles[tile.y] >> tile.x) & 1u) * ((1u << SAMPLES) - 1u);
    for (var count = 0u; count < MOST_LAYERS && looking != 0u; count++) {
        var layer = advance(opaque, looking);
        looking = layer.remaining;
        while layer.remaining != 0u {
            let coverage = next_coverage(&layer);
            let direction = direction_through(coverage.centroid);
            let point = triangle_surface(mean_hit(coverage), direction, pixel_cone());
            let alpha = select(1.0, saturate(point.material.color.a), point.material.cutoff == BLENDED);
            if alpha <= UNSEEN {
                continue;
            }
            let brdf = brdf_of(point.material, point.normal, point.coat_normal, -normalize(direction));
            let radiance = light_layer(pixel, point, brdf);
            let angle = point.material.roughness * point.material.roughness * point.material.frosting;
            for (var left = coverage.samples; left != 0u; left &= left - 1u) {
                let sample = firstTrailingBit(left);
                let path = paths[sample];
                paths[sample].radiance += path.throughput * alpha * radiance;
                paths[sample].unlit += path.throughput.g * alpha * point.material.unlit;
                paths[sample].throughput *= mix(vec3f(1.0), brdf.transmitted, alpha);
                let blur = 0.5 * angle * (path.deepest - path.cursor.plane) / (frame.pixel_size * spread_at(path.deepest));
                if blur > 1.0 && any(brdf.transmitted > vec3f()) {
                    frost = select(frost, vec2f(blur, path.cursor.plane), blur > frost.x);
                    frosted_samples |= 1u << sample;
                }
            }
        }
    }

    var blurred = FilmSample();
    if frosted_samples != 0u {
        blurred = frosted(pixel, min(frost.x, 0.15 * f32(frame.size.y)), frost.y);
    }
    var sum = Resolve();
    for (var sample = 0u; sample < SAMPLES; sample++) {
        let path = paths[sample];
        let behind = mix_film(load_film(pixel, sample), blurred, f32((frosted_samples >> sample) & 1u));
        let through = dot(path.throughput, vec3f(1.0 / 3.0));
        let seen = FilmSample(path.radiance + path.throughput * behind.radiance, 1.0 - through * (1.0 - behind.opacity), path.unlit + through * behind.unlit);
        sum = with_samples(sum, seen, 1.0 / f32(SAMPLES));
    }
    store_film(pixel, 0u, resolved(sum));
}
