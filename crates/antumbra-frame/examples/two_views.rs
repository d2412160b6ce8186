//! Split screen in an engine's own encoder: two views of one frame, each with depth and motion, and a particle that the engine
//! draws into their radiance before they are tone mapped. It writes `view-0.png` and `view-1.png`.

use antumbra_frame::antumbra_data::{Camera, FrameData, Instance, Light, Material, Pose, Slot, shapes};
use antumbra_frame::antumbra_gpu::{self, Gpu};
use antumbra_frame::glam::camera::rh::proj::directx::perspective_infinite_reverse;
use antumbra_frame::glam::{DMat4, DVec3, Mat3, Mat4, Vec2, Vec3};
use antumbra_frame::{Options, Output, Precision, Renderer, Settings, Viewport, wgpu};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SIZE: [u32; 2] = [320, 240];
const RADIANCE: Output = Output::Radiance(Precision::Half);
/// The particle hangs behind the ball as the first camera sees it, and beside it for the second.
const EYES: [DVec3; 2] = [DVec3::new(0.0, 1.0, 7.0), DVec3::new(7.0, 1.0, -2.0)];
const PARTICLE: DVec3 = DVec3::new(0.0, 1.0, -2.0);

const PARTICLE_SHADER: &str = "
    struct Varyings {
        @builtin(position) position: vec4f,
        @location(0) corner: vec2f,
    }

    @vertex
    fn vertex(@builtin(vertex_index) index: u32, @location(0) centre: vec4f, @location(1) scale: vec4f) -> Varyings {
        let corner = vec2f(vec2u(index & 1u, index >> 1u)) * 2.0 - 1.0;
        return Varyings(centre + vec4f(corner * scale.xy, 0.0, 0.0), corner);
    }

    @fragment
    fn fragment(in: Varyings) -> @location(0) vec4f {
        return vec4f(40.0, 6.0, 0.5, 0.0) * pow(saturate(1.0 - length(in.corner)), 4.0);
    }";

/// What the engine ends up with for one view.
struct Drawn {
    picture: image::RgbaImage,
    motion: Vec<Vec2>,
}

fn main() -> Result<()> {
    for (index, Drawn { picture, motion }) in play(10)?.iter().enumerate() {
        picture.save(format!("view-{index}.png"))?;
        let fastest = motion.iter().map(|pixels| pixels.length()).fold(0.0, f32::max);
        println!("view-{index}.png: the ball moves {fastest:.1} pixels a frame");
    }
    Ok(())
}

fn play(frames: u32) -> Result<Vec<Drawn>> {
    let Gpu { device, queue, .. } = Gpu::open(None)?;
    let mut renderer = Renderer::new(&device, &queue, Settings::default())?;
    let (options, particles) = (Options::default(), particle_pipeline(&device));
    let mut views = Vec::new();
    for eye in EYES {
        let mut viewport = renderer.create_viewport(SIZE, &[RADIANCE, Output::Depth, Output::Motion])?;
        viewport.camera = Some(Camera::look_at(eye, PARTICLE, 45.0));
        viewport.projection = Some(perspective_infinite_reverse(0.7, 4.0 / 3.0, 0.1));
        views.push((viewport, renderer.create_target(SIZE)?));
    }

    let mut frame = FrameData::default();
    frame.lights.push(Light::directional(Vec3::new(1.0, 2.0, 1.0), Vec3::splat(3.0)));
    let material = frame.assets.materials.add(Material::default());
    let floor = frame.assets.meshes.add(shapes::plane(Vec2::splat(20.0))?);
    let sphere = frame.assets.meshes.add(shapes::sphere(1.0, 32)?);
    frame.writes.push((Slot(0), Instance::new(Pose::new(Mat3::IDENTITY, DVec3::ZERO), floor, material)));
    for left in (0..frames).rev() {
        let mut ball =
            Instance::new(Pose::new(Mat3::IDENTITY, DVec3::new(f64::from(left) / -10.0, 1.0, 0.0)), sphere, material);
        ball.moving = true;
        frame.writes.push((Slot(1), ball));
        renderer.update(&frame, &options)?;
        frame.writes.clear();

        let mut encoder = device.create_command_encoder(&Default::default());
        for (viewport, screen) in &mut views {
            renderer.record(&mut encoder, viewport, &options)?;
            draw_particle(&device, &mut encoder, &particles, viewport).ok_or("the viewport lacks something")?;
            renderer.tone_map(&mut encoder, viewport, screen)?;
        }
        queue.submit([encoder.finish()]);
    }

    let read = |(viewport, screen): &(Viewport, wgpu::Texture)| {
        let picture =
            image::RgbaImage::from_raw(SIZE[0], SIZE[1], antumbra_gpu::read_texture(&device, &queue, screen)?);
        let motion = antumbra_gpu::read_texture(&device, &queue, viewport.output(Output::Motion).ok_or("no motion")?)?;
        Ok(Drawn { picture: picture.ok_or("a short picture")?, motion: bytemuck::pod_collect_to_vec(&motion) })
    };
    views.iter().map(read).collect()
}

/// Adds light, behind whatever the renderer drew nearer.
fn particle_pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(PARTICLE_SHADER.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let attributes = &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4];
    let buffers =
        &[Some(wgpu::VertexBufferLayout { array_stride: 32, step_mode: wgpu::VertexStepMode::Instance, attributes })];
    let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let targets = &[Some(wgpu::ColorTargetState { blend, ..RADIANCE.format().into() })];
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("particles"),
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: Output::Depth.format(),
            depth_write_enabled: Some(false),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        }),
        multiview_mask: None,
        cache: None,
    })
}

fn draw_particle(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    pipeline: &wgpu::RenderPipeline,
    viewport: &Viewport,
) -> Option<()> {
    let (camera, projection): (Camera, Mat4) = (viewport.camera?, viewport.projection?);
    let seen = DMat4::from_rotation_translation(camera.rotation, camera.eye).inverse().transform_point3(PARTICLE);
    let instance = [projection * seen.as_vec3().extend(1.0), projection * Vec3::new(1.8, 1.8, 0.0).extend(0.0)];
    let instance = antumbra_gpu::buffer_with(device, bytemuck::cast_slice(&instance), wgpu::BufferUsages::VERTEX);
    let [radiance, depth] =
        [viewport.radiance()?, viewport.output(Output::Depth)?].map(|texture| texture.create_view(&Default::default()));
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &radiance,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &depth,
            // With `None`, wgpu 30 makes it read-only and still stores it, which the validation layers call a hazard.
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store }),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    pass.set_pipeline(pipeline);
    pass.set_vertex_buffer(0, instance.slice(..));
    pass.draw(0..4, 0..1);
    Some(())
}

#[test]
fn the_ball_hides_the_particle_from_one_view_and_moves_to_its_right() -> Result<()> {
    let views = play(2)?;
    let middles: Vec<_> = views.iter().map(|view| view.picture[(160, 120)].0).collect();
    assert!(middles[0][0] < 240 && middles[1][0] > 250, "{middles:?}");
    let motion = views[0].motion[120 * 320 + 160];
    assert!((motion.x - 5.5).abs() < 0.2 && motion.y.abs() < 0.1, "{motion}");
    Ok(())
}
