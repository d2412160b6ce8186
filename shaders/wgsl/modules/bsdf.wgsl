// The material of `brdf.wgsl` as a path meets it: a value, a sample and a pdf.
//
// A direction that lands on the wrong side of the triangle, through a tilted normal or a second bounce among the
// microfacets, is mirrored back in the triangle's plane. So no light leaks and none is lost.
#import antumbra::brdf::{Brdf, LEAST_ROUGHNESS, Lobe, albedo_of, brdf_of, lobe_value, matte_value, sheet_lobe}
#import antumbra::material::Material
#import antumbra::microfacet::{f_dielectric, halfway_between, mirrored_pdf, refracted_pdf, sample_visible_normal}
#import antumbra::sampling::{PI, sample_cosine}

// A number for each lobe.
struct Lobes {
    // The sheen is sampled with it.
    diffuse: f32,
    specular: f32,
    coat: f32,
    sheet: f32,
    glass: f32,
    translucent: f32,
}

struct Bsdf {
    brdf: Brdf,
    sheet: Lobe,
    geometric_normal: vec3f,
    // For glass: the ratio of the indices of refraction, and what one crossing lets through.
    eta: f32,
    tint: vec3f,
    probabilities: Lobes,
    // 1, or 0 for a lobe so smooth that it has one direction: a Dirac delta, with neither a value nor a pdf.
    rough: Lobes,
}

// Highlights are dim on the whole and bright in places, so they are sampled this many times more than their share.
const GLOSS_PREFERENCE: f32 = 2.0;

fn mean_of(color: vec3f) -> f32 {
    return dot(color, vec3f(1.0 / 3.0));
}

// Tilts an interpolated or mapped normal that faces away from `wo` until it just faces it.
fn facing(normal: vec3f, wo: vec3f) -> vec3f {
    return normalize(normal + wo * max(0.02 - dot(normal, wo), 0.0) + wo * 1e-7);
}

fn bsdf_of(material: Material, normals: mat2x3f, geometric_normal: vec3f, wo: vec3f, eta: f32) -> Bsdf {
    let upright = select(1.0, -1.0, dot(normals[0], geometric_normal) < -0.5);
    let brdf = brdf_of(material, facing(normals[0] * upright, wo), facing(normals[1] * upright, wo), wo);
    var weights = Lobes(mean_of(brdf.diffuse + brdf.sheen.albedo), GLOSS_PREFERENCE * mean_of(albedo_of(brdf.specular)), 0.0, 0.0, brdf.glass, mean_of(brdf.translucent));
    var rough = Lobes(1.0, f32(material.roughness >= LEAST_ROUGHNESS || brdf.specular.alpha_along > 0.0), 1.0, 1.0, 1.0, 1.0);
    var sheet = Lobe();
#ifdef CLEARCOAT
    weights.coat = GLOSS_PREFERENCE * albedo_of(brdf.coat).x;
    rough.coat = f32(material.clearcoat_roughness >= LEAST_ROUGHNESS);
#endif
#ifdef SHEETS
    sheet = sheet_lobe(brdf, material.frosting);
    weights.sheet = mean_of(brdf.transmitted);
    rough.sheet = f32(material.roughness * sqrt(material.frosting) >= LEAST_ROUGHNESS);
#endif
#ifdef REALTIME
    // A sharp reflection cannot borrow from its neighbours, so it needs more samples than its light alone earns.
    let least = 0.35 * weights.diffuse;
    weights.specular = max(weights.specular, least * f32(material.roughness < 0.3 && weights.specular > 0.0));
    weights.coat = max(weights.coat, least * f32(material.clearcoat_roughness < 0.3 && weights.coat > 0.0));
#endif
    rough.glass = rough.specular * f32(abs(eta - 1.0) > 1e-3);
    let scale = 1.0 / max(weights.diffuse + weights.specular + weights.coat + weights.sheet + weights.glass + weights.translucent, 1e-18);
    let probabilities = Lobes(
        weights.diffuse * scale, weights.specular * scale, weights.coat * scale, weights.sheet * scale, weights.glass * scale,
        weights.translucent * scale,
    );
    // A solid is crossed twice, and then has its base colour.
    return Bsdf(brdf, sheet, geometric_normal, eta, sqrt(max(material.color.rgb, vec3f())), probabilities, rough);
}

// The probability of a sample that has a pdf.
fn rough_share(bsdf: Bsdf) -> f32 {
    let p = bsdf.probabilities;
    return p.diffuse + p.translucent + p.specular * bsdf.rough.specular + p.coat * bsdf.rough.coat + p.sheet * bsdf.rough.sheet + p.glass * bsdf.rough.glass;
}

fn transmits_diffusely(bsdf: Bsdf) -> bool {
    let p = bsdf.probabilities;
    return p.translucent + p.sheet * bsdf.rough.sheet + p.glass * bsdf.rough.glass > 0.0;
}

// The share of an even sky that it scatters.
fn total_albedo(bsdf: Bsdf) -> vec3f {
    let brdf = bsdf.brdf;
    let matte = brdf.diffuse + brdf.translucent + brdf.sheen.albedo;
    return matte + albedo_of(brdf.specular) + albedo_of(brdf.coat) + brdf.transmitted + brdf.glass * bsdf.tint;
}

// These three give the value times the cosine, and in w the pdf.

fn glossy_reflection(lobe: Lobe, wo: vec3f, wi: vec3f, probability: f32) -> vec4f {
    return vec4f(lobe_value(lobe, wo, wi) * saturate(dot(lobe.normal, wi)), mirrored_pdf(lobe, wo, halfway_between(wo, wi)) * probability);
}

// Where `least` is 1, smooth lobes are evaluated too, at `LEAST_ROUGHNESS`. Otherwise it is 0.
fn reflection(bsdf: Bsdf, wi: vec3f, least: f32) -> vec4f {
    let brdf = bsdf.brdf;
    var sum = vec4f(matte_value(brdf, wi), bsdf.probabilities.diffuse / PI) * saturate(dot(brdf.specular.normal, wi));
    sum += glossy_reflection(brdf.specular, brdf.wo, wi, bsdf.probabilities.specular) * max(bsdf.rough.specular, least);
#ifdef CLEARCOAT
    sum += glossy_reflection(brdf.coat, brdf.wo, wi, bsdf.probabilities.coat) * max(bsdf.rough.coat, least);
#endif
#ifdef VOLUMES
    // Glass absorbs nothing at its surface, so its value is its pdf.
    let halfway = halfway_between(brdf.wo, wi);
    let pdf = mirrored_pdf(brdf.specular, brdf.wo, halfway) * f_dielectric(dot(brdf.wo, halfway), bsdf.eta);
    sum += vec4f(vec3f(brdf.glass), bsdf.probabilities.glass) * (pdf * max(bsdf.rough.glass, least));
#endif
    return sum;
}

fn transmission(bsdf: Bsdf, wi: vec3f) -> vec4f {
    let brdf = bsdf.brdf;
    var sum = vec4f();
#ifdef DIFFUSE_TRANSMISSION
    sum += vec4f(brdf.translucent, bsdf.probabilities.translucent) * (saturate(-dot(brdf.specular.normal, wi)) / PI);
#endif
#ifdef SHEETS
    let mirrored = glossy_reflection(bsdf.sheet, brdf.wo, reflect(wi, bsdf.sheet.normal), bsdf.probabilities.sheet);
    sum += mirrored * vec4f(brdf.transmitted, 1.0) * bsdf.rough.sheet;
#endif
#ifdef VOLUMES
    let pdf = refracted_pdf(brdf.specular, bsdf.eta, brdf.wo, wi);
    sum += vec4f(refracted_share(bsdf), bsdf.probabilities.glass) * (pdf * bsdf.rough.glass);
#endif
    return sum;
}

// Radiance is denser in a denser medium, by the square of the index.
fn refracted_share(bsdf: Bsdf) -> vec3f {
    return bsdf.brdf.glass * bsdf.tint / (bsdf.eta * bsdf.eta);
}

// The value times the cosine for light from `wi`, and in w the pdf of sampling that. No path finds a light that has no size,
// so with `shows_highlights` smooth lobes reflect it as they do in direct lighting.
fn evaluate_bsdf(bsdf: Bsdf, wi: vec3f, shows_highlights: bool) -> vec4f {
    let folded = reflect(wi, bsdf.geometric_normal);
    if dot(wi, bsdf.geometric_normal) > 0.0 {
        return reflection(bsdf, wi, f32(shows_highlights)) + reflection(bsdf, folded, 0.0);
    }
    return transmission(bsdf, wi) + transmission(bsdf, folded);
}

struct BsdfSample {
    wi: vec3f,
    // The value times the cosine, over the pdf.
    weight: vec3f,
    // 0 for a smooth lobe.
    pdf: f32,
    // The lobe's, and 1 for the diffuse one.
    roughness: f32,
    is_sheet: bool,
}

fn sample_bsdf(bsdf: Bsdf, u: vec3f) -> BsdfSample {
    let brdf = bsdf.brdf;
    let p = bsdf.probabilities;
    var lobe = brdf.specular;
    var rough = bsdf.rough.specular;
    var weight = albedo_of(lobe) / max(p.specular, 1e-18);
#ifdef CLEARCOAT
    if u.z >= p.glass + p.sheet && u.z < p.glass + p.sheet + p.coat {
        lobe = brdf.coat;
        rough = bsdf.rough.coat;
        weight = albedo_of(lobe) / p.coat;
    }
#endif
    let is_glass = u.z < p.glass;
    let is_sheet = !is_glass && u.z < p.glass + p.sheet;
    if is_sheet {
        lobe = bsdf.sheet;
        rough = bsdf.rough.sheet;
        weight = brdf.transmitted / p.sheet;
    }
    rough = select(rough, bsdf.rough.glass, is_glass);
    let microfacet = select(lobe.normal, sample_visible_normal(lobe, brdf.wo, u.xy), rough > 0.0);
    var wi = reflect(-brdf.wo, microfacet);
    var side = select(1.0, -1.0, is_sheet);
    if is_sheet {
        wi = select(-brdf.wo, reflect(wi, lobe.normal), rough > 0.0);
    }
#ifdef VOLUMES
    if is_glass {
        weight = vec3f(brdf.glass / p.glass);
        if u.z >= p.glass * f_dielectric(dot(brdf.wo, microfacet), bsdf.eta) {
            wi = refract(-brdf.wo, microfacet, 1.0 / bsdf.eta);
            weight = refracted_share(bsdf) / p.glass;
            side = -1.0;
        }
    }
#endif
    if u.z >= 1.0 - p.diffuse - p.translucent {
        side = select(-1.0, 1.0, u.z >= 1.0 - p.diffuse);
        wi = sample_cosine(brdf.specular.normal * side, u.xy);
        lobe.roughness = 1.0;
        rough = 1.0;
    }
    wi = normalize(select(wi, reflect(wi, bsdf.geometric_normal), dot(wi, bsdf.geometric_normal) * side < 0.0));
    if rough == 0.0 {
        return BsdfSample(wi, weight, 0.0, 0.0, is_sheet);
    }
    let found = evaluate_bsdf(bsdf, wi, false);
    return BsdfSample(wi, found.rgb / max(found.w, 1e-18), found.w, lobe.roughness, is_sheet);
}
