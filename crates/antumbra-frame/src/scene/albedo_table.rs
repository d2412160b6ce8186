//! How much of an even sky a GGX lobe reflects in one bounce, for `single_albedo` in `brdf.wgsl`.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use antumbra_shaders::constants::frame::ALBEDO_TABLE_SIDE as SIDE;
use glam::{Vec2, Vec3};

const SAMPLES: u32 = 256;

pub(crate) static TABLE: LazyLock<Vec<Vec2>> = LazyLock::new(|| {
    // Hammersley's points.
    let point = |index: u32| {
        let share = Vec2::new(index as f32, (index.reverse_bits() >> (32 - SAMPLES.ilog2())) as f32) + 0.5;
        (share.x / SAMPLES as f32, Vec2::from_angle(TAU * share.y / SAMPLES as f32))
    };
    let points: Vec<_> = (0..SAMPLES).map(point).collect();
    let squared = |step: u32| (step as f32 / (SIDE - 1) as f32).powi(2).max(1e-4);
    (0..SIDE * SIDE).map(|index| albedo(squared(index % SIDE), squared(index / SIDE), &points)).collect()
});

/// The factors of Schlick's f0 and f90. It samples the normals that the eye sees (Dupuy and
/// Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023), which leaves only the light's masking to average.
fn albedo(n_dot_v: f32, alpha: f32, points: &[(f32, Vec2)]) -> Vec2 {
    let (view, stretch) = (Vec3::new((1.0 - n_dot_v * n_dot_v).sqrt(), 0.0, n_dot_v), Vec3::new(alpha, alpha, 1.0));
    let stretched = (view * stretch).normalize();
    let masking = |cosine: f32| (1.0 + alpha * alpha * (1.0 / (cosine * cosine) - 1.0)).sqrt();
    let sample = |&(height, turn): &(f32, Vec2)| {
        let z = 1.0 - height * (1.0 + stretched.z);
        let halfway = (((turn * (1.0 - z * z).sqrt()).extend(z) + stretched) * stretch).normalize();
        let (n_dot_l, fresnel) = ((-view).reflect(halfway).z, (1.0 - view.dot(halfway)).powi(5));
        let unmasked = (1.0 + masking(n_dot_v)) / (masking(n_dot_v) + masking(n_dot_l));
        if n_dot_l > 0.0 { Vec2::new(1.0 - fresnel, fresnel) * unmasked } else { Vec2::ZERO }
    };
    points.iter().map(sample).sum::<Vec2>() / SAMPLES as f32
}
