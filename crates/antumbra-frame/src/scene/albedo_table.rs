//! How much of an even sky each lobe reflects, for `brdf.wgsl`. Each table is worked out when a material first needs it.

use std::f32::consts::{PI, TAU};
use std::sync::LazyLock;

use antumbra_gpu::{GpuError, GrowingBuffer};
use antumbra_shaders::constants::frame::{
    ALBEDO_TABLE_SIDE as SIDE, ANISOTROPY_TABLE_SIDE, ANISOTROPY_TABLE_START, LEAST_SHEEN_ROUGHNESS, SHEEN_TABLE_START,
};
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;
use wgpu::{Buffer, BufferUsages, Device, Queue};

const SAMPLES: u32 = 256;

/// Hammersley's points, as a height and a turn.
static POINTS: LazyLock<Vec<(f32, Vec2)>> = LazyLock::new(|| {
    let point = |index: u32| {
        let share = Vec2::new(index as f32, (index.reverse_bits() >> (32 - SAMPLES.ilog2())) as f32) + 0.5;
        (share.x / SAMPLES as f32, Vec2::from_angle(TAU * share.y / SAMPLES as f32))
    };
    (0..SAMPLES).map(point).collect()
});

static GGX: LazyLock<Vec<Vec2>> = LazyLock::new(|| {
    let entry = |index| ggx_albedo(view(squared(index % SIDE, SIDE), 1.0), Vec2::splat(squared(index / SIDE, SIDE)));
    (0..SIDE * SIDE).map(entry).collect()
});

static SHEEN: LazyLock<Vec<Vec2>> = LazyLock::new(|| {
    // The row under the least roughness is still mixed in.
    let alpha = |row| squared(row, SIDE).max((LEAST_SHEEN_ROUGHNESS - 0.04).powi(2));
    let entry = |index| sheen_albedo(view(squared(index % SIDE, SIDE), 1.0), alpha(index / SIDE));
    (0..SIDE * SIDE).map(entry).map(|albedo| Vec2::new(albedo, 1.0) / albedo.max(1.0)).collect()
});

static ANISOTROPIC: LazyLock<Vec<Vec2>> = LazyLock::new(|| {
    const SIDE: u32 = ANISOTROPY_TABLE_SIDE;
    let entry = |index: u32| {
        let [cosine, alpha, strength, azimuth] = [0, 1, 2, 3].map(|axis| squared(index / SIDE.pow(axis) % SIDE, SIDE));
        ggx_albedo(view(cosine, azimuth.sqrt()), Vec2::new(alpha + (1.0 - alpha) * strength, alpha))
    };
    (0..SIDE.pow(4)).into_par_iter().map(entry).collect()
});

#[derive(Debug)]
pub(crate) struct AlbedoTable {
    buffer: GrowingBuffer,
    has_sheen: bool,
    has_anisotropy: bool,
}

impl AlbedoTable {
    pub(crate) fn new(device: &Device, queue: &Queue) -> Result<Self, GpuError> {
        let mut buffer = GrowingBuffer::new(device, queue, "the albedo table", BufferUsages::STORAGE);
        buffer.write(0, &GGX)?;
        Ok(Self { buffer, has_sheen: false, has_anisotropy: false })
    }

    /// Returns the bytes uploaded.
    pub(crate) fn extend(&mut self, for_sheen: bool, for_anisotropy: bool) -> Result<u64, GpuError> {
        let mut uploaded = 0;
        if for_sheen && !std::mem::replace(&mut self.has_sheen, true) {
            uploaded += self.buffer.write(SHEEN_TABLE_START as usize, &SHEEN)?;
        }
        if for_anisotropy && !std::mem::replace(&mut self.has_anisotropy, true) {
            uploaded += self.buffer.write(ANISOTROPY_TABLE_START as usize, &ANISOTROPIC)?;
        }
        Ok(uploaded)
    }

    pub(crate) fn buffer(&self) -> &Buffer {
        self.buffer.buffer()
    }
}

fn squared(step: u32, side: u32) -> f32 {
    (step as f32 / (side - 1) as f32).powi(2).max(1e-4)
}

/// From its cosines with the normal, and with the grain within the surface.
fn view(n_dot_v: f32, azimuth: f32) -> Vec3 {
    (Vec2::new(azimuth, (1.0 - azimuth * azimuth).sqrt()) * (1.0 - n_dot_v * n_dot_v).sqrt()).extend(n_dot_v)
}

/// The factors of Schlick's f0 and f90, for one bounce. It samples the normals that the eye sees (Dupuy and Benyoub, "Sampling
/// Visible GGX Normals with Spherical Caps", 2023), which leaves only the light's masking to average.
fn ggx_albedo(view: Vec3, alphas: Vec2) -> Vec2 {
    let stretch = alphas.extend(1.0);
    let stretched = (view * stretch).normalize();
    let masking = |direction: Vec3| (direction * stretch).length() / direction.z;
    let sample = |&(height, turn): &(f32, Vec2)| {
        let z = 1.0 - height * (1.0 + stretched.z);
        let halfway = (((turn * (1.0 - z * z).sqrt()).extend(z) + stretched) * stretch).normalize();
        let (light, fresnel) = ((-view).reflect(halfway), (1.0 - view.dot(halfway)).powi(5));
        let unmasked = (1.0 + masking(view)) / (masking(view) + masking(light));
        if light.z > 0.0 { Vec2::new(1.0 - fresnel, fresnel) * unmasked } else { Vec2::ZERO }
    };
    POINTS.iter().map(sample).sum::<Vec2>() / SAMPLES as f32
}

/// The integral of `sheen.wgsl`, over a grid that is finer toward the horizon, where a sheen's light lies.
fn sheen_albedo(view: Vec3, alpha: f32) -> f32 {
    const STEPS: u8 = 24;
    let smoothness = (1.0 - alpha).powi(2);
    let fit =
        Vec4::new(21.5473, 3.82987, 0.19823, -1.9776).lerp(Vec4::new(25.3245, 3.32435, 0.16801, -1.27393), smoothness);
    let exponent = |x: f32| fit.x / (1.0 + fit.y * x.powf(fit.z)) + fit.w * x - 4.32054 - 0.53913 * smoothness;
    let lambda =
        |cosine: f32| if cosine < 0.5 { exponent(cosine) } else { 2.0 * exponent(0.5) - exponent(1.0 - cosine) }.exp();
    let shares = || (0..STEPS).map(|step| (f32::from(step) + 0.5) / f32::from(STEPS));
    let ring = |root: f32| {
        let z = root * root;
        let d_charlie = |turn: f32| {
            let n_dot_h = (view + (Vec2::from_angle(PI * turn) * (1.0 - z * z).sqrt()).extend(z)).normalize().z;
            (2.0 + 1.0 / alpha) * (1.0 - n_dot_h * n_dot_h).max(0.0).powf(0.5 / alpha)
        };
        shares().map(d_charlie).sum::<f32>() * 2.0 * root / ((1.0 + lambda(view.z) + lambda(z)) * 4.0 * view.z)
    };
    shares().map(ring).sum::<f32>() / f32::from(STEPS).powi(2)
}
