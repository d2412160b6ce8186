// glTF's metallic-roughness BRDF (glTF 2.0, appendix B) and its extensions, for every surface. It loses no energy: white
// reflects all that arrives, at any roughness.
#define_import_path antumbra::brdf
#import antumbra::material::Material

const PI: f32 = 3.14159265;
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
fn f_schlick(head_on: vec3f, grazing: vec3f, v_dot_h: f32) -> vec3f {
    let away = saturate(1.0 - v_dot_h);
    return mix(head_on, grazing, away * away * away * away * away);
}

// By roughness and the root of the cosine, what one bounce reflects: `x × head_on + y × grazing`.
const TABLE_SIDE: u32 = 32u;
@group(0) @binding(17) var<storage> albedo_table: array<vec2f>;

fn single_albedo(n_dot_v: f32, roughness: f32) -> vec2f {
    let place = min(vec2f(sqrt(n_dot_v), roughness), vec2f(0.99999)) * f32(TABLE_SIDE - 1u);
    let first = u32(place.y) * TABLE_SIDE + u32(place.x);
    let below = mix(albedo_table[first], albedo_table[first + 1u], fract(place.x));
    let above = mix(albedo_table[first + TABLE_SIDE], albedo_table[first + TABLE_SIDE + 1u], fract(place.x));
    return mix(below, above, fract(place.y));
}

// A specular lobe, as one eye sees it.
struct Lobe {
    normal: vec3f,
    n_dot_v: f32,
    roughness: f32,
    // Its `single_albedo`.
    bounce: vec2f,
    head_on: vec3f,
    grazing: vec3f,
}

// One that reflects nothing yet.
fn lobe_of(normal: vec3f, view: vec3f, roughness: f32) -> Lobe {
    // Interpolated and mapped normals can face away from the eye.
    let n_dot_v = clamp(abs(dot(normal, view)), 1e-4, 1.0);
    let rough = clamp(roughness, LEAST_ROUGHNESS, 1.0);
    return Lobe(normal, n_dot_v, rough, single_albedo(n_dot_v, rough), vec3f(), vec3f());
}

// Adds a share of a reflection, scaled up by what further bounces return (Turquin, "Practical multiple scattering
// compensation for microfacet models", 2019).
fn reflecting(lobe: Lobe, head_on: vec3f, grazing: f32, share: f32) -> Lobe {
    let gain = share * (1.0 + head_on * (1.0 / (lobe.bounce.x + lobe.bounce.y) - 1.0));
    var more = lobe;
    more.head_on += head_on * gain;
    more.grazing += grazing * gain;
    return more;
}

// The share of an even sky that it reflects.
fn albedo_of(lobe: Lobe) -> vec3f {
    return lobe.head_on * lobe.bounce.x + lobe.grazing * lobe.bounce.y;
}

// Its value for light from the direction `light`, without the cosine.
fn lobe_value(lobe: Lobe, view: vec3f, light: vec3f) -> vec3f {
    let between = view + light;
    if dot(between, between) < 1e-12 {
        return vec3f();
    }
    let halfway = normalize(between);
    let alpha = lobe.roughness * lobe.roughness;
    let shape = d_ggx(lobe.normal, halfway, alpha) * v_smith_correlated(lobe.n_dot_v, saturate(dot(lobe.normal, light)), alpha);
    return shape * f_schlick(lobe.head_on, lobe.grazing, dot(view, halfway));
}

// Each layer gets what those above it do not reflect toward this eye.
struct Brdf {
    view: vec3f,
    coat: Lobe,
    specular: Lobe,
    diffuse: vec3f,
    // The share of what lies behind that comes through.
    transmitted: vec3f,
    emitted: vec3f,
}

fn brdf_of(it: Material, normal: vec3f, coat_normal: vec3f, view: vec3f) -> Brdf {
    var coat = Lobe();
#ifdef CLEARCOAT
    coat = reflecting(lobe_of(coat_normal, view, it.clearcoat_roughness), vec3f(COAT_REFLECTANCE), 1.0, saturate(it.clearcoat));
#endif
    let under_coat = 1.0 - albedo_of(coat).x;
    let metal = saturate(it.metallic) * under_coat;
    let dielectric = under_coat - metal;
    let head_on = min(it.reflectance, vec3f(1.0)) * it.specular;
    let gloss = reflecting(lobe_of(normal, view, it.roughness), head_on, it.specular, dielectric);
    let reflected = albedo_of(gloss);
    let entering = it.color.rgb * max(dielectric - max(reflected.r, max(reflected.g, reflected.b)), 0.0);
    let through = entering * saturate(it.transmission);
    return Brdf(view, coat, reflecting(gloss, it.color.rgb, 1.0, metal), entering - through, through, it.emissive * under_coat);
}

// Light from behind a thin sheet, without the cosine: the specular lobe, mirrored in it (KHR_materials_transmission).
fn transmittance(it: Brdf, frosting: f32, light: vec3f) -> vec3f {
    let normal = it.specular.normal;
    let lobe = reflecting(lobe_of(normal, it.view, it.specular.roughness * sqrt(frosting)), vec3f(1.0), 1.0, 1.0);
    return it.transmitted * lobe_value(lobe, it.view, reflect(light, normal));
}
