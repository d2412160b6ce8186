//! The renderer inside an engine that has its own device, its own texture and its own objects, and no ECS.

use antumbra_frame::antumbra_data::{Camera, FrameData, Instance, Light, Material, Pose, Slot, shapes};
use antumbra_frame::glam::{DVec3, Mat3, Vec2, Vec3};
use antumbra_frame::{FrameStats, Options, Picked, Renderer, Settings, antumbra_gpu, wgpu};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const BALL: Slot = Slot(1);

fn main() -> Result<()> {
    let (stats, in_the_middle) = play(60)?;
    println!("{stats:#?}\nin the middle of the picture: {in_the_middle:?}");
    Ok(())
}

/// The last frame's stats, and whose slot is in its middle.
fn play(frames: u32) -> Result<(FrameStats, Option<Slot>)> {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (required_features, required_limits) = (antumbra_gpu::FLOOR, adapter.limits());
    let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
    let target = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("the engine's own"),
        size: wgpu::Extent3d { width: 320, height: 180, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    let mut renderer = Renderer::new(&device, &queue, Settings::default())?;

    let mut frame = FrameData::default();
    frame.camera = Camera::look_at(DVec3::new(0.0, 3.0, 8.0), DVec3::Y, 40.0);
    frame.lights.push(Light::directional(Vec3::new(1.0, 2.0, 1.0), Vec3::splat(3.0)));
    let material = frame.assets.materials.add(Material::default());
    let floor = frame.assets.meshes.add(shapes::plane(Vec2::splat(20.0))?);
    let sphere = frame.assets.meshes.add(shapes::sphere(1.0, 32)?);
    // What stands still is written once.
    frame.writes.push((Slot(0), Instance::new(Pose::new(Mat3::IDENTITY, DVec3::ZERO), floor, material)));

    let mut stats = FrameStats::default();
    for left in (0..frames).rev() {
        let place = DVec3::new(f64::from(left) / 10.0, 1.0, 0.0);
        let mut ball = Instance::new(Pose::new(Mat3::IDENTITY, place), sphere, material);
        ball.moving = true;
        frame.writes.push((BALL, ball));
        stats = renderer.render(&frame, &target, &Options::default())?;
        frame.writes.clear();
    }
    let picked = renderer.pick(Vec2::new(160.0, 90.0))?.map(|pick| pick.picked);
    Ok((stats, if let Some(Picked::Instance { slot, .. }) = picked { Some(slot) } else { None }))
}

#[test]
fn the_ball_arrives_and_only_it_is_written_again() -> Result<()> {
    let (stats, in_the_middle) = play(3)?;
    assert_eq!((stats.static_instances, stats.instance_writes, in_the_middle), (1, 1, Some(BALL)));
    Ok(())
}
