// glTF's metallic-roughness BRDF (glTF 2.0, appendix B), for every surface.
#define_import_path antumbra::brdf

const PI: f32 = 3.14159265;
// What a dielectric with glTF's index of refraction, 1.5, reflects head on.
const DIELECTRIC_REFLECTANCE: f32 = 0.04;
// A smoother surface would reflect a point light into less than a pixel, and overflow a 16-bit float doing so.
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
fn f_schlick(head_on: vec3f, v_dot_h: f32) -> vec3f {
    let away = saturate(1.0 - v_dot_h);
    return mix(head_on, vec3f(1.0), away * away * away * away * away);
}

struct Brdf {
    normal: vec3f,
    view: vec3f,
    n_dot_v: f32,
    diffuse: vec3f,
    // Specular reflectance, head on.
    specular: vec3f,
    roughness: f32,
}

fn brdf_of(normal: vec3f, view: vec3f, color: vec3f, metallic: f32, roughness: f32) -> Brdf {
    let metal = saturate(metallic);
    let specular = mix(vec3f(DIELECTRIC_REFLECTANCE), color, metal);
    // Interpolated and mapped normals can face away from the eye.
    let n_dot_v = clamp(abs(dot(normal, view)), 1e-4, 1.0);
    return Brdf(normal, view, n_dot_v, color * (1.0 - metal), specular, clamp(roughness, LEAST_ROUGHNESS, 1.0));
}

// The BRDF's value for light from the direction `light`, without the cosine.
fn reflectance(it: Brdf, light: vec3f) -> vec3f {
    let between = it.view + light;
    if dot(between, between) < 1e-12 {
        return vec3f();
    }
    let halfway = normalize(between);
    let alpha = it.roughness * it.roughness;
    let v_dot_h = dot(it.view, halfway);
    let lobe = d_ggx(it.normal, halfway, alpha) * v_smith_correlated(it.n_dot_v, saturate(dot(it.normal, light)), alpha);
    let entering = 1.0 - f_schlick(vec3f(DIELECTRIC_REFLECTANCE), v_dot_h);
    return entering * it.diffuse / PI + f_schlick(it.specular, v_dot_h) * lobe;
}

// The share of an even environment that the specular lobe reflects (Karis, "Physically Based Shading on Mobile", 2014).
fn specular_albedo(it: Brdf) -> vec3f {
    let r = it.roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    let fit = vec2f(-1.04, 1.04) * (min(r.x * r.x, exp2(-9.28 * it.n_dot_v)) * r.x + r.y) + r.zw;
    return max(it.specular * fit.x + fit.y, vec3f());
}
