// The fuzz of cloth (Estevez and Kulla, "Production Friendly Microfacet Sheen BRDF", 2017), as KHR_materials_sheen has it.
#import antumbra::sampling::TAU

fn d_charlie(n_dot_h: f32, alpha: f32) -> f32 {
    return (2.0 + 1.0 / alpha) * pow(max(1.0 - n_dot_h * n_dot_h, 1e-9), 0.5 / alpha) / TAU;
}

// The paper's fit of its masking, between a rough end and a smooth one.
fn masking_exponent(x: f32, alpha: f32) -> f32 {
    let smoothness = (1.0 - alpha) * (1.0 - alpha);
    let abcd = mix(vec4f(21.5473, 3.82987, 0.19823, -1.9776), vec4f(25.3245, 3.32435, 0.16801, -1.27393), smoothness);
    return abcd.x / (1.0 + abcd.y * pow(max(x, 1e-9), abcd.z)) + abcd.w * x + mix(-4.32054, -4.85967, smoothness);
}

fn lambda_charlie(cosine: f32, alpha: f32) -> f32 {
    let near = masking_exponent(min(cosine, 1.0 - cosine), alpha);
    return exp(select(2.0 * masking_exponent(0.5, alpha) - near, near, cosine < 0.5));
}

fn v_charlie(n_dot_v: f32, n_dot_l: f32, alpha: f32) -> f32 {
    return 1.0 / max((1.0 + lambda_charlie(n_dot_v, alpha) + lambda_charlie(n_dot_l, alpha)) * 4.0 * n_dot_v * n_dot_l, 1e-9);
}
