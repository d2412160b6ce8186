// Samples of GGX lobes, and their pdfs. `brdf.wgsl` has the values.
#import antumbra::brdf::{Lobe, alphas_of, axes_of, d_ggx, d_ggx_anisotropic, stretched_length}
#import antumbra::sampling::{around, sample_cap}

// A normal that `wo` sees (Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023).
fn sample_visible_normal(lobe: Lobe, wo: vec3f, u: vec2f) -> vec3f {
#ifdef ANISOTROPY
    if lobe.alpha_along > 0.0 {
        let view = normalize(wo * axes_of(lobe) * alphas_of(lobe));
        let seen = view + sample_cap(vec3f(0.0, 0.0, 1.0), 1.0 + view.z, u);
        return normalize(axes_of(lobe) * (vec3f(seen.xy, max(seen.z, 1e-9)) * alphas_of(lobe)));
    }
#endif
    let alpha = lobe.roughness * lobe.roughness;
    let stretched = normalize(mix(lobe.normal * dot(wo, lobe.normal), wo, alpha));
    let z = 1.0 - u.y * (1.0 + dot(stretched, lobe.normal));
    let halfway = stretched + lobe.normal * z + around(lobe.normal, u.x) * sqrt(saturate(1.0 - z * z));
    return normalize(mix(lobe.normal * max(dot(halfway, lobe.normal), 1e-9), halfway, alpha));
}

// The pdf of the direction that `wo` is mirrored into by that normal: D G₁ / (4 n·v).
fn mirrored_pdf(lobe: Lobe, wo: vec3f, halfway: vec3f) -> f32 {
#ifdef ANISOTROPY
    if lobe.alpha_along > 0.0 {
        let pdf = d_ggx_anisotropic(lobe, halfway) / (2.0 * (lobe.n_dot_v + stretched_length(lobe, wo)));
        return select(0.0, pdf, dot(lobe.normal, halfway) > 0.0);
    }
#endif
    let alpha = lobe.roughness * lobe.roughness;
    let masking = lobe.n_dot_v + sqrt(mix(lobe.n_dot_v * lobe.n_dot_v, 1.0, alpha * alpha));
    return select(0.0, d_ggx(lobe.normal, halfway, alpha) / (2.0 * masking), dot(lobe.normal, halfway) > 0.0);
}

fn halfway_between(a: vec3f, b: vec3f) -> vec3f {
    return (a + b) * inverseSqrt(max(dot(a + b, a + b), 1e-20));
}

// Fresnel's equations for unpolarised light. `eta` is the index of refraction beyond the surface, over that before it.
fn f_dielectric(cosine: f32, eta: f32) -> f32 {
    let squared = eta * eta - 1.0 + cosine * cosine;
    let beyond = sqrt(max(squared, 0.0));
    let across = (cosine - beyond) / max(cosine + beyond, 1e-9);
    let along = (eta * eta * cosine - beyond) / max(eta * eta * cosine + beyond, 1e-9);
    return select(1.0, 0.5 * (across * across + along * along), squared > 0.0);
}

// The pdf of the direction that `wo` is refracted into, with Fresnel's share (Walter and others, 2007, equation 17).
fn refracted_pdf(lobe: Lobe, eta: f32, wo: vec3f, wi: vec3f) -> f32 {
    let halfway = halfway_between(wo, eta * wi) * sign(1.0 - eta);
    let cosines = vec2f(dot(wo, halfway), -dot(wi, halfway));
    let gap = cosines.x - eta * cosines.y;
    let jacobian = 4.0 * cosines.x * cosines.y * eta * eta / max(gap * gap, 1e-18);
    return select(0.0, mirrored_pdf(lobe, wo, halfway) * jacobian * (1.0 - f_dielectric(cosines.x, eta)), all(cosines > vec2f()));
}
