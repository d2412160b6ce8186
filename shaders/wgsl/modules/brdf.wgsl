// glTF's metallic-roughness BRDF (glTF 2.0, appendix B) and its extensions, for every surface. It loses no energy: white
// reflects all that arrives, at any roughness. `wo` points toward the eye, and `wi` toward the light.
#import antumbra::constants::ALBEDO_TABLE_SIDE
#import antumbra::material::Material
#import antumbra::sampling::PI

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

fn single_albedo(n_dot_v: f32, roughness: f32) -> vec2f {
    let texel = min(vec2f(sqrt(n_dot_v), roughness), vec2f(0.99999)) * f32(ALBEDO_TABLE_SIDE - 1u);
    let first = u32(texel.y) * ALBEDO_TABLE_SIDE + u32(texel.x);
    let below = mix(albedo_table[first], albedo_table[first + 1u], fract(texel.x));
    let above = mix(albedo_table[first + ALBEDO_TABLE_SIDE], albedo_table[first + ALBEDO_TABLE_SIDE + 1u], fract(texel.x));
    return mix(below, above, fract(texel.y));
}

// A specular lobe, as one eye sees material.
struct Lobe {
    normal: vec3f,
    n_dot_v: f32,
    roughness: f32,
    // Its `single_albedo`.
    bounce: vec2f,
    f0_color: vec3f,
    f90_color: vec3f,
}

// One that reflects nothing yet.
fn lobe_of(normal: vec3f, wo: vec3f, roughness: f32) -> Lobe {
    // Interpolated and mapped normals can face away from the eye.
    let n_dot_v = clamp(abs(dot(normal, wo)), 1e-4, 1.0);
    let rough = clamp(roughness, LEAST_ROUGHNESS, 1.0);
    return Lobe(normal, n_dot_v, rough, single_albedo(n_dot_v, rough), vec3f(), vec3f());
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
    let shape = d_ggx(lobe.normal, halfway, alpha) * v_smith_correlated(lobe.n_dot_v, saturate(dot(lobe.normal, wi)), alpha);
    return shape * f_schlick(lobe.f0_color, lobe.f90_color, dot(wo, halfway));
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
}

fn brdf_of(material: Material, normal: vec3f, coat_normal: vec3f, wo: vec3f) -> Brdf {
    var coat = Lobe();
#ifdef CLEARCOAT
    coat = reflecting(lobe_of(coat_normal, wo, material.clearcoat_roughness), vec3f(COAT_REFLECTANCE), 1.0, saturate(material.clearcoat));
#endif
    let under_coat = 1.0 - albedo_of(coat).x;
    let metal = saturate(material.metallic) * under_coat;
    var glass = 0.0;
    var thin = saturate(material.transmission);
#ifdef VOLUMES
    glass = (under_coat - metal) * thin * material.solid;
    thin *= 1.0 - material.solid;
#endif
    let dielectric = under_coat - metal - glass;
    let f0 = min(material.reflectance, vec3f(1.0)) * material.specular;
    let gloss = reflecting(lobe_of(normal, wo, material.roughness), f0, material.specular, dielectric);
    let reflected = albedo_of(gloss);
    let entering = material.color.rgb * max(dielectric - max(reflected.r, max(reflected.g, reflected.b)), 0.0);
    let through = entering * thin;
    return Brdf(wo, coat, reflecting(gloss, material.color.rgb, 1.0, metal), entering - through, through, material.emissive * under_coat, glass);
}

// What a thin sheet transmits is its specular lobe, mirrored in it (KHR_materials_transmission).
fn sheet_lobe(brdf: Brdf, frosting: f32) -> Lobe {
    return reflecting(lobe_of(brdf.specular.normal, brdf.wo, brdf.specular.roughness * sqrt(frosting)), vec3f(1.0), 1.0, 1.0);
}

// Light from behind a thin sheet, without the cosine.
fn transmittance(brdf: Brdf, frosting: f32, wi: vec3f) -> vec3f {
    return brdf.transmitted * lobe_value(sheet_lobe(brdf, frosting), brdf.wo, reflect(wi, brdf.specular.normal));
}
