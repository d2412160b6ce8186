//! What a renderer says to frames that it cannot draw, and on a device that no longer works.

use antumbra_data::{Deformation, FrameData, Light, Material, Mesh, Slot, Vertex};
use antumbra_frame::{RenderError, Renderer, Settings, Tracer, View};
use antumbra_gpu::GpuError;
use glam::{Vec2, Vec3};

use crate::set::{Set, at, cube, with_each_tracer_and};

#[test]
fn a_refused_frame_is_named_by_its_cause_and_changes_nothing() {
    let mut set = Set::new(Tracer::Compute, |_| {});
    let instance = set.add(0, cube(1.0), at(0.0, 0.0, 0.0));
    set.add_sdf_ball(0.5, at(2.0, 0.0, 0.0));
    let before = set.draw();
    type Edit = fn(&mut FrameData);
    let cases: [(Edit, &str); 12] = [
        (|it| it.writes[0].1.pose.offset.y = f32::INFINITY, "the instance in slot 7 holds a number that is not finite"),
        (|it| it.writes[0].0 = Slot(Slot::LIMIT), "the instance in slot 16777216 holds"),
        (|it| it.writes.push(it.writes[0]), "slot 7 is written twice"),
        (
            |it| drop(it.assets.meshes.remove(it.writes[0].1.mesh)),
            "the instance in slot 7 names an asset that has been",
        ),
        (|it| drop(it.assets.materials.remove(it.writes[0].1.material)), "SDF object 0 names an asset"),
        (|it| drop(it.assets.sdfs.remove(it.sdfs[0].0)), "SDF object 0 names an asset"),
        (|it| edit_material(it, |material| material.roughness = f32::NAN), "material 0 holds"),
        (|it| edit_material(it, |material| material.attenuation_distance = 0.0), "material 0 holds"),
        (many_vertices, "vertices on this adapter"),
        (|it| it.camera.fov = f64::NAN, "the camera holds"),
        (|it| it.lights = vec![Light::directional(Vec3::Y, Vec3::NAN)], "light 0 holds"),
        (|it| it.lights = vec![it.lights[0]; 1025], "lights: 1025 is more than the limit of 1024"),
    ];
    for (edit, cause) in cases {
        let mut frame = set.frame.clone();
        (frame.removals, frame.writes) = (vec![Slot(0)], vec![(Slot(7), instance)]);
        edit(&mut frame);
        let refusal = set.renderer.skip(&frame, &set.options).unwrap_err().to_string();
        assert!(refusal.starts_with(cause), "{refusal}");
        assert_eq!(set.draw().differences(&before), 0);
    }
}

fn edit_material(frame: &mut FrameData, edit: fn(&mut Material)) {
    let (id, mut material) = frame.assets.materials.iter().map(|(id, material)| (id, *material)).next().unwrap();
    edit(&mut material);
    frame.assets.materials.replace(id, material);
}

#[test]
fn an_edit_in_a_refused_frame_is_not_lost_when_the_frame_is_mended() {
    let mut set = Set::new(Tracer::Compute, |_| {});
    set.options.view = View::Albedo;
    set.add(0, cube(1.0), at(0.0, 0.0, 0.0));
    set.draw();
    edit_material(&mut set.frame, |material| material.color.x = 0.0);
    set.paint(|material| material.metallic = f32::NAN);
    set.renderer.skip(&set.frame, &set.options).unwrap_err();
    set.frame.assets.materials.remove(set.material);
    assert_eq!(set.draw().grey_at(0.0, 0.5, 0.0), 0);
}

fn many_vertices(frame: &mut FrameData) {
    let mesh = Mesh::new(vec![Vertex::new(Vec3::ZERO, Vec3::Y, Vec2::ZERO); 1 << 16], vec![[0, 1, 2]]).unwrap();
    let first = frame.assets.meshes.add(mesh);
    (0..1 << 12).for_each(|_| _ = frame.assets.meshes.alias(first));
}

#[test]
fn what_outgrows_a_buffer_or_a_shader_is_refused_by_name() {
    let refusal = |fill: fn(&mut Set)| {
        let mut set = Set::new(Tracer::Compute, |_| {});
        fill(&mut set);
        match set.renderer.skip(&set.frame, &set.options) {
            Err(RenderError::Gpu(GpuError::PastLimit { what, .. })) => what,
            other => panic!("{other:?}"),
        }
    };
    assert_eq!(refusal(|set| many_vertices(&mut set.frame)), "vertices on this adapter");
    let much_custom_code = |set: &mut Set| {
        let body = "let unused = 0.0;\n".repeat(30_000);
        set.add_sdf(antumbra_sdf::CustomShape::new(body).into(), at(0.0, 0.0, 0.0));
    };
    assert!(refusal(much_custom_code).starts_with("lines of SDF shader code"));
    let many_objects = |set: &mut Set| {
        set.add_sdf_ball(1.0, at(0.0, 0.0, 0.0));
        set.frame.sdfs = vec![set.frame.sdfs[0]; 100_001];
    };
    assert_eq!(refusal(many_objects), "SDF objects");
}

#[test]
fn a_refused_frame_leaves_the_last_picture_to_pick_and_a_skipped_one_nothing() {
    let mut set = Set::new(Tracer::Compute, |_| {});
    set.add(0, cube(1.0), at(0.0, 0.0, 0.0));
    let middle = set.draw().place_of(0.0, 0.0, 0.0);
    assert!(set.renderer.pick(middle).unwrap().is_some());
    let mut refused = set.frame.clone();
    many_vertices(&mut refused);
    set.renderer.skip(&refused, &set.options).unwrap_err();
    assert!(set.renderer.pick(middle).unwrap().is_some());
    set.renderer.skip(&set.frame, &set.options).unwrap();
    assert!(set.renderer.pick(middle).unwrap().is_none());
}

#[test]
fn every_call_on_a_lost_device_says_so() {
    with_each_tracer_and(
        |settings| settings.timing = true,
        |mut set| {
            let instance = set.add(0, cube(1.0), at(0.0, 0.0, 0.0));
            set.add_sdf_ball(0.5, at(2.0, 0.0, 0.0));
            set.draw();
            let (target, lost) = (set.renderer.create_target([8, 8]).unwrap(), Some(RenderError::Gpu(GpuError::Lost)));
            set.gpu.device.destroy();
            assert_eq!(set.renderer.pick(Vec2::ONE).err(), lost);
            assert_eq!(set.renderer.sdf_steps().err(), lost);
            assert_eq!(set.renderer.render(&set.frame, &target, &set.options).err(), lost);
            set.write(1, instance, true);
            set.frame.deformations.push((instance.mesh, Deformation::default()));
            set.add(2, cube(2.0), at(0.0, 0.0, 0.0));
            assert_eq!(set.renderer.render(&set.frame, &target, &set.options).err(), lost);
            assert_eq!(Renderer::new(&set.gpu.device, &set.gpu.queue, Settings::default()).err(), lost);
            assert_eq!(antumbra_gpu::read_texture(&set.gpu.device, &set.gpu.queue, &target), Err(GpuError::Lost));
        },
    );
}

#[test]
fn a_picture_that_no_allocation_holds_is_refused_and_the_renderer_lives_on() {
    let mut set = Set::new(Tracer::Compute, |_| {});
    let refusal = set.renderer.create_linear_target([16_384; 2]).unwrap_err().to_string();
    assert!(refusal.starts_with("bytes of picture on this adapter"), "{refusal}");
    set.add(0, cube(1.0), at(0.0, 0.0, 0.0));
    assert!(set.draw().count(crate::set::LIT) > 0);
}

/// Lavapipe answers so only to more than it allows at once. The validation layers forbid asking that, so under them this
/// test runs itself again without.
#[test]
fn exhausted_memory_is_an_error_and_the_device_lives_on() {
    if std::env::var_os("VK_INSTANCE_LAYERS").is_some() {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        let output = again.arg("exhausted_memory_is").env_remove("VK_INSTANCE_LAYERS").output().unwrap();
        return assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
    }
    let mut set = Set::new(Tracer::Compute, |_| {});
    if antumbra_gpu::adapter_class(&set.gpu.adapter.get_info()) != "lavapipe" {
        return antumbra_gpu::testing::say_untested("exhausted memory, as a GPU may have room for any image");
    }
    let vast = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 16_384, height: 16_384, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba32Float,
        usage: wgpu::TextureUsages::STORAGE_BINDING,
        view_formats: &[],
    };
    let device = &set.gpu.device;
    assert_eq!(antumbra_gpu::catch(device, || Ok(device.create_texture(&vast))), Err(GpuError::OutOfMemory));
    set.add(0, cube(1.0), at(0.0, 0.0, 0.0));
    assert!(set.draw().count(crate::set::LIT) > 0);
}

#[test]
fn a_device_with_every_feature_but_too_low_a_limit_is_refused_by_that_limits_name() {
    let adapter = antumbra_gpu::testing::open().adapter;
    let required_limits = wgpu::Limits { max_storage_buffers_per_shader_stage: 8, ..adapter.limits() };
    let asked =
        wgpu::DeviceDescriptor { required_features: antumbra_gpu::FLOOR, required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&asked)).unwrap();
    let refusal = antumbra_frame::Renderer::new(&device, &queue, Default::default()).map(drop).unwrap_err();
    assert!(refusal.to_string().contains("max_storage_buffers_per_shader_stage of 16"), "{refusal}");
}
