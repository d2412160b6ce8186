// glTF's metallic-roughness BRDF (glTF 2.0, appendix B) and its extensions, for every surface. It loses no energy: white
// reflects all that arrives, at any roughness. `wo` points toward the eye, and `wi` toward the light.
#import antumbra::constants::{
    ALBEDO_TABLE_SIDE, ANISOTROPY_TABLE_SIDE, ANISOTROPY_TABLE_START, LEAST_SHEEN_ROUGHNESS, SHEEN_TABLE_START,
}
#import antumbra::material::Material
#import antumbra::sampling::PI
#import antumbra::sheen::{d_charlie, v_charlie}
#import antumbra::thin_film::film_reflectance

// What a clear coat, whose index of refraction is 1.5, reflects head on.
const COAT_REFLECTANCE: f32 = 0.04;
// A smoother surface would reflect a point light into less than a pixel.
const LEAST_ROUGHNESS: f32 = 0.045;

// Walter and others, "Microfacet Models for Refraction through Rough Surfaces", 2007. The sine comes from a cross
// product, because 1 − cos² cancels to nothing in a sharp highlight.
fn d_ggx(normal: vec3f, halfway: vec3f, alpha: f32) -> f32 {
    let sine = cross(normal, halfway);
    let scaled_cosine = dot(normal, halfway) * alpha;
    let k = alpha / (dot(sine, sine) + scaled_cosine * scaled_cosine);
    return k * k / PI;
}

// Heitz, "Understanding the Masking-Shadowing Function in Microfacet-Based BRDFs", 2014.
fn v_smith_correlated(n_dot_v: f32, n_dot_l: f32, alpha: f32) -> f32 {
    let squared = alpha * alpha;
    let seen = n_dot_l * sqrt(n_dot_v * n_dot_v * (1.0 - squared) + squared);
    let lit = n_dot_v * sqrt(n_dot_l * n_dot_l * (1.0 - squared) + squared);
    return 0.5 / (seen + lit);
}

// Schlick, "An Inexpensive BRDF Model for Physically-based Rendering", 1994.
fn f_schlick(f0: vec3f, f90: vec3f, v_dot_h: f32) -> vec3f {
    let away = saturate(1.0 - v_dot_h);
    return mix(f0, f90, away * away * away * away * away);
}

// By roughness and the root of the cosine, what one bounce reflects: `x × f0 + y × f90`.
@group(0) @binding(17) var<storage> albedo_table: array<vec2f>;

fn tabulated(start: u32, n_dot_v: f32, roughness: f32) -> vec2f {
    let texel = min(vec2f(sqrt(n_dot_v), roughness), vec2f(0.99999)) * f32(ALBEDO_TABLE_SIDE - 1u);
    let first = start + u32(texel.y) * ALBEDO_TABLE_SIDE + u32(texel.x);
    let below = mix(albedo_table[first], albedo_table[first + 1u], fract(texel.x));
    let above = mix(albedo_table[first + ALBEDO_TABLE_SIDE], albedo_table[first + ALBEDO_TABLE_SIDE + 1u], fract(texel.x));
    return mix(below, above, fract(texel.y));
}

// A GGX lobe, for one view direction.
struct Lobe {
    normal: vec3f,
    n_dot_v: f32,
    roughness: f32,
    // Its single-scattering albedo is `x × f0 + y × f90`.
    bounce: vec2f,
    f0_color: vec3f,
    f90_color: vec3f,
    // The unit direction in which it is rougher, and its alpha there. Both are 0 if it is isotropic.
    grain: vec3f,
    alpha_along: f32,
}

// A black lobe. `reflecting` gives it its colours.
fn lobe_of(normal: vec3f, wo: vec3f, roughness: f32) -> Lobe {
    // Interpolated and mapped normals can face away from the eye.
    let n_dot_v = clamp(abs(dot(normal, wo)), 1e-4, 1.0);
    let rough = clamp(roughness, LEAST_ROUGHNESS, 1.0);
    return Lobe(normal, n_dot_v, rough, tabulated(0u, n_dot_v, rough), vec3f(), vec3f(), vec3f(), 0.0);
}

// By the root of the cosine, the roughness, the strength, and the cosine of the view's azimuth from the grain.
fn anisotropic_albedo(at: vec4f) -> vec2f {
    const SIDE = ANISOTROPY_TABLE_SIDE;
    let texel = min(at, vec4f(0.99999)) * f32(SIDE - 1u);
    var sum = vec2f();
    for (var corner = 0u; corner < 16u; corner++) {
        let step = (vec4u(corner) >> vec4u(0u, 1u, 2u, 3u)) & vec4u(1u);
        let weights = 1.0 - abs(vec4f(step) - fract(texel));
        let index = dot(vec4u(texel) + step, vec4u(1u, SIDE, SIDE * SIDE, SIDE * SIDE * SIDE));
        sum += albedo_table[ANISOTROPY_TABLE_START + index] * (weights.x * weights.y * weights.z * weights.w);
    }
    return sum;
}

// Makes it rougher along a direction (KHR_materials_anisotropy).
fn brushed(lobe: Lobe, wo: vec3f, anisotropy: vec3f) -> Lobe {
    let along = anisotropy - lobe.normal * dot(anisotropy, lobe.normal);
    if length(along) < 1e-3 {
        return lobe;
    }
    let strength = min(length(anisotropy), 1.0);
    var stretched = lobe;
    stretched.grain = normalize(along);
    stretched.alpha_along = mix(lobe.roughness * lobe.roughness, 1.0, strength * strength);
    let azimuth = abs(dot(wo, stretched.grain)) / max(length(cross(wo, lobe.normal)), 1e-6);
    stretched.bounce = anisotropic_albedo(vec4f(sqrt(lobe.n_dot_v), lobe.roughness, strength, azimuth));
    return stretched;
}

// An anisotropic lobe's axes. `alphas_of` is its stretch along each.
fn axes_of(lobe: Lobe) -> mat3x3f {
    return mat3x3f(lobe.grain, cross(lobe.normal, lobe.grain), lobe.normal);
}

fn alphas_of(lobe: Lobe) -> vec3f {
    return vec3f(lobe.alpha_along, lobe.roughness * lobe.roughness, 1.0);
}

// Burley, "Physically-Based Shading at Disney", 2012.
fn d_ggx_anisotropic(lobe: Lobe, halfway: vec3f) -> f32 {
    let scaled = halfway * axes_of(lobe) / alphas_of(lobe);
    return 1.0 / (PI * alphas_of(lobe).x * alphas_of(lobe).y * dot(scaled, scaled) * dot(scaled, scaled));
}

// The cosine times 1 + 2Λ, in Heitz's terms.
fn stretched_length(lobe: Lobe, direction: vec3f) -> f32 {
    return length(direction * axes_of(lobe) * alphas_of(lobe));
}

// Adds a share of a reflection, scaled up by what further bounces return (Turquin, "Practical multiple scattering
// compensation for microfacet models", 2019).
fn reflecting(lobe: Lobe, f0: vec3f, f90: f32, share: f32) -> Lobe {
    let gain = share * (1.0 + f0 * (1.0 / (lobe.bounce.x + lobe.bounce.y) - 1.0));
    var more = lobe;
    more.f0_color += f0 * gain;
    more.f90_color += f90 * gain;
    return more;
}

// The share of an even sky that it reflects.
fn albedo_of(lobe: Lobe) -> vec3f {
    return lobe.f0_color * lobe.bounce.x + lobe.f90_color * lobe.bounce.y;
}

// Its value for light from the direction `wi`, without the cosine.
fn lobe_value(lobe: Lobe, wo: vec3f, wi: vec3f) -> vec3f {
    let between = wo + wi;
    if dot(between, between) < 1e-12 {
        return vec3f();
    }
    let halfway = normalize(between);
    let alpha = lobe.roughness * lobe.roughness;
    var shape = d_ggx(lobe.normal, halfway, alpha) * v_smith_correlated(lobe.n_dot_v, saturate(dot(lobe.normal, wi)), alpha);
#ifdef ANISOTROPY
    if lobe.alpha_along > 0.0 {
        let masking = saturate(dot(lobe.normal, wi)) * stretched_length(lobe, wo) + lobe.n_dot_v * stretched_length(lobe, wi);
        shape = d_ggx_anisotropic(lobe, halfway) * 0.5 / masking;
    }
#endif
    return shape * f_schlick(lobe.f0_color, lobe.f90_color, dot(wo, halfway));
}

struct Sheen {
    color: vec3f,
    alpha: f32,
    // The share of an even sky that it reflects.
    albedo: vec3f,
}

fn sheen_of(material: Material, n_dot_v: f32, share: f32) -> Sheen {
    let roughness = clamp(material.sheen_roughness, LEAST_SHEEN_ROUGHNESS, 1.0);
    // The albedo, and what keeps that from passing 1 at the rim.
    let known = tabulated(SHEEN_TABLE_START, n_dot_v, roughness);
    let color = saturate(material.sheen_color) * share;
    return Sheen(color * known.y, roughness * roughness, color * known.x);
}

// The f0 for which Schlick's formula, at this view angle, matches the material's thin film.
fn under_film(material: Material, n_dot_v: f32, f0: vec3f) -> vec3f {
#ifdef IRIDESCENCE
    if material.iridescence > 0.0 {
        let rim = min(pow(1.0001 - n_dot_v, 5.0), 0.99);
        let reflected = film_reflectance(n_dot_v, material.film_ior, material.film_thickness.y, f0);
        return mix(f0, saturate((reflected - rim) / (1.0 - rim)), saturate(material.iridescence));
    }
#endif
    return f0;
}

fn largest_of(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

// Each layer gets what those above it do not reflect toward this eye.
struct Brdf {
    wo: vec3f,
    coat: Lobe,
    specular: Lobe,
    diffuse: vec3f,
    // The share of what lies behind that comes through.
    transmitted: vec3f,
    emitted: vec3f,
    // The share that is the boundary of a clear solid, which only paths can follow.
    glass: f32,
    // The diffuse light that leaves by the other side.
    translucent: vec3f,
    sheen: Sheen,
}

fn brdf_of(material: Material, normal: vec3f, coat_normal: vec3f, wo: vec3f) -> Brdf {
    var coat = Lobe();
#ifdef CLEARCOAT
    coat = reflecting(lobe_of(coat_normal, wo, material.clearcoat_roughness), vec3f(COAT_REFLECTANCE), 1.0, saturate(material.clearcoat));
#endif
    let under_coat = 1.0 - albedo_of(coat).x;
    var lobe = lobe_of(normal, wo, material.roughness);
#ifdef ANISOTROPY
    lobe = brushed(lobe, wo, material.anisotropy);
#endif
    var sheen = Sheen();
#ifdef SHEEN
    sheen = sheen_of(material, lobe.n_dot_v, under_coat);
#endif
    let under_sheen = under_coat - largest_of(sheen.albedo);
    let metal = saturate(material.metallic) * under_sheen;
    var glass = 0.0;
    var thin = saturate(material.transmission);
#ifdef VOLUMES
    glass = (under_sheen - metal) * thin * material.solid;
    thin *= 1.0 - material.solid;
#endif
    let dielectric = under_sheen - metal - glass;
    let f0 = under_film(material, lobe.n_dot_v, min(material.reflectance, vec3f(1.0)) * material.specular);
    let gloss = reflecting(lobe, f0, material.specular, dielectric);
    var reflected = vec3f(largest_of(albedo_of(gloss)));
#ifdef IRIDESCENCE
    // A film absorbs nothing, so what it passes has the opposite colour.
    reflected = mix(reflected, albedo_of(gloss), saturate(material.iridescence));
#endif
    let entering = max(dielectric - reflected, vec3f());
    var through = material.color.rgb * entering * thin;
    var diffuse = material.color.rgb * entering - through;
    var translucent = vec3f();
#ifdef DIFFUSE_TRANSMISSION
    diffuse *= 1.0 - material.diffuse_transmission;
    translucent = material.diffuse_transmission_color * entering * (1.0 - thin) * material.diffuse_transmission;
#endif
#ifdef ABSORPTION
    // Without paths a solid is a sheet that absorbs as its stated thickness would. If both its sides are drawn, they share that.
    through *= exp(-material.absorption * material.thickness * select(1.0, 0.5, material.double_sided != 0u));
#endif
    let specular = reflecting(gloss, under_film(material, lobe.n_dot_v, material.color.rgb), 1.0, metal);
    return Brdf(wo, coat, specular, diffuse, through, material.emissive * under_coat, glass, translucent, sheen);
}

// The value of the diffuse lobe and the sheen, without the cosine.
fn matte_value(brdf: Brdf, wi: vec3f) -> vec3f {
    var sum = brdf.diffuse / PI;
#ifdef SHEEN
    let normal = brdf.specular.normal;
    let n_dot_h = dot(normal, brdf.wo + wi) / max(length(brdf.wo + wi), 1e-9);
    let alpha = brdf.sheen.alpha;
    sum += brdf.sheen.color * (d_charlie(n_dot_h, alpha) * v_charlie(brdf.specular.n_dot_v, saturate(dot(normal, wi)), alpha));
#endif
    return sum;
}

// What a thin sheet transmits is its specular lobe, mirrored in it (KHR_materials_transmission).
fn sheet_lobe(brdf: Brdf, frosting: f32) -> Lobe {
    return reflecting(lobe_of(brdf.specular.normal, brdf.wo, brdf.specular.roughness * sqrt(frosting)), vec3f(1.0), 1.0, 1.0);
}

// Light from behind a thin sheet, without the cosine.
fn transmittance(brdf: Brdf, frosting: f32, wi: vec3f) -> vec3f {
    return brdf.transmitted * lobe_value(sheet_lobe(brdf, frosting), brdf.wo, reflect(wi, brdf.specular.normal));
}
