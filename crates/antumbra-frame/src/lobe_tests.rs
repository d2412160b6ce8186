//! Each lobe's samples against its pdf, its value, its reciprocity and its energy, as the GPU computes them.

use std::borrow::Cow;
use std::f32::consts::{PI, TAU};

use antumbra_data::Material;
use antumbra_gpu::{Gpu, buffer_with};
use antumbra_shaders::{Composer, Shader};
use glam::{Vec3, Vec4};
use wgpu::BufferUsages;

use crate::scene::albedo_table::AlbedoTable;
use crate::scene::materials::GpuMaterial;

/// The grid's side, and the bins'.
const SIDE: usize = 512;
const BINS: usize = 16;

/// `Probe` in the shader.
type Probe = [Vec4; 4];

fn pipeline(device: &wgpu::Device) -> wgpu::ComputePipeline {
    let shader = Shader::new("lobe_tests", include_str!("lobe_tests.wgsl"));
    let module = Composer::default()
        .compose(
            shader,
            &["CLEARCOAT", "SHEEN", "IRIDESCENCE", "ANISOTROPY", "DIFFUSE_TRANSMISSION", "SHEETS", "VOLUMES"],
            &[],
        )
        .unwrap();
    let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}

fn probe(
    Gpu { device, queue, .. }: &Gpu,
    pipeline: &wgpu::ComputePipeline,
    material: &Material,
    setup: Vec4,
) -> Vec<Probe> {
    let mut table = AlbedoTable::new(device, queue).unwrap();
    table.extend(true, true).unwrap();
    let albedos = antumbra_gpu::read_buffer::<u8>(device, queue, table.buffer()).unwrap();
    let (record, blank) = (GpuMaterial::of(material), vec![0; SIDE * SIDE * size_of::<Probe>()]);
    let contents = [(5, bytemuck::bytes_of(&record)), (17, &albedos), (20, bytemuck::bytes_of(&setup)), (21, &blank)];
    let buffers = contents
        .map(|(binding, bytes)| (binding, buffer_with(device, bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC)));
    let entries = &buffers
        .each_ref()
        .map(|(binding, buffer)| wgpu::BindGroupEntry { binding: *binding, resource: buffer.as_entire_binding() });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(SIDE as u32 / 64, SIDE as u32, 1);
    drop(pass);
    queue.submit([encoder.finish()]);
    antumbra_gpu::read_buffer(device, queue, &buffers[3].1).unwrap()
}

/// How many standard deviations Pearson's χ² lies above its mean. Bins that expect fewer than ten samples are pooled.
fn chi_squared(probes: &[Probe]) -> f32 {
    let mut bins = [[0.0_f32; 2]; BINS * BINS];
    for (index, [sample, _, at_grid, _]) in probes.iter().enumerate() {
        bins[index / SIDE * BINS / SIDE * BINS + index % SIDE * BINS / SIDE][0] += at_grid.w * 4.0 * PI;
        let shares = [sample.y.atan2(sample.x).rem_euclid(TAU) / TAU, (sample.z + 1.0) / 2.0];
        let [column, row] = shares.map(|share| ((share * BINS as f32) as usize).min(BINS - 1));
        bins[row * BINS + column][1] += f32::from(sample.w > 0.0);
    }
    let (mut large, small): (Vec<[f32; 2]>, Vec<_>) = bins.into_iter().partition(|[expected, _]| *expected >= 10.0);
    large.push(small.iter().fold([10.0; 2], |sum, bin| [sum[0] + bin[0], sum[1] + bin[1]]));
    let statistic: f32 = large.iter().map(|[expected, found]| (found - expected).powi(2) / expected).sum();
    (statistic - large.len() as f32) / (2.0 * large.len() as f32).sqrt()
}

#[test]
fn every_lobe_is_sampled_by_its_pdf_is_reciprocal_and_keeps_all_light() {
    type Edit = fn(&mut Material);
    let lobes: [(&str, Edit, f32); 15] = [
        ("diffuse", |it| it.specular = 0.0, 1.0),
        ("plastic", |it| it.roughness = 0.4, 1.0),
        ("smooth plastic", |it| it.roughness = 0.0, 1.0),
        ("metal", |it| (it.metallic, it.roughness) = (1.0, 0.5), 1.0),
        ("rough metal", |it| (it.metallic, it.roughness) = (1.0, 1.0), 1.0),
        ("clear coat", |it| (it.clearcoat, it.clearcoat_roughness) = (1.0, 0.4), 1.0),
        ("sheen", |it| (it.sheen_color, it.sheen_roughness) = (Vec3::ONE, 0.6), 1.0),
        ("smooth sheen", |it| it.sheen_color = Vec3::ONE, 1.0),
        (
            "brushed metal",
            |it| (it.metallic, it.roughness, it.anisotropy, it.anisotropy_rotation) = (1.0, 0.45, 0.7, 0.6),
            1.0,
        ),
        (
            "brushed across",
            |it| (it.metallic, it.roughness, it.anisotropy, it.anisotropy_rotation) = (1.0, 0.45, 1.0, 1.5),
            1.0,
        ),
        ("thin film", |it| (it.iridescence, it.iridescence_ior) = (1.0, 2.0), 1.0),
        ("leaf", |it| it.diffuse_transmission = 0.6, 1.0),
        ("sheet", |it| it.transmission = 1.0, 1.0),
        ("glass from outside", |it| (it.transmission, it.thickness, it.roughness) = (1.0, 1.0, 0.7), 1.5),
        ("glass from inside", |it| (it.transmission, it.thickness, it.roughness) = (1.0, 1.0, 0.7), 1.0 / 1.5),
    ];
    let gpu = antumbra_gpu::testing::open();
    let pipeline = pipeline(&gpu.device);
    for (name, edit, eta) in lobes {
        let mut material = Material::default();
        material.color = Vec4::ONE;
        edit(&mut material);
        for (cosine, tilt) in [(0.8, 0.0), (0.25, 0.0), (0.6, 0.5)] {
            let (probes, case) =
                (probe(&gpu, &pipeline, &material, Vec4::new(cosine, tilt, eta, 0.0)), format!("{name} at {cosine}"));
            assert!(chi_squared(&probes) < 5.0, "{case}: χ² is {} deviations out", chi_squared(&probes));

            let mean = |of: &dyn Fn(&Probe) -> f32| {
                probes.iter().map(|probe| f64::from(of(probe))).sum::<f64>() / probes.len() as f64
            };
            let energy = mean(&|[sample, weight, ..]| weight.x * if sample.z < 0.0 { eta * eta } else { 1.0 });
            assert!((energy - 1.0).abs() < 0.01, "{case}: it keeps {energy}");
            let (sampled, integrated) = (
                mean(&|[sample, weight, ..]| weight.x * f32::from(sample.w > 0.0)),
                mean(&|probe| probe[2].x * 4.0 * PI),
            );
            assert!(
                (sampled / integrated - 1.0).abs() < 0.01,
                "{case}: {sampled} by samples, and {integrated} by values"
            );
            let is_reciprocal = |[.., both]: &Probe| (both.x - both.y).abs() <= 1e-2 * both.x + 1e-6;
            assert!(probes.iter().all(is_reciprocal), "{case}");
        }
    }
}
