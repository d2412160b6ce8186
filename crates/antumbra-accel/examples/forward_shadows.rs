//! Ray-traced shadows in a plain forward renderer, which has its own device and its own shader. It writes `shadows.png`.

use antumbra_accel::glam::{DVec3, Mat3};
use antumbra_accel::wgpu::util::{BufferInitDescriptor, DeviceExt};
use antumbra_accel::{Accel, Entry, Mesh, MeshKey, Pose, Settings, Slot, Tracer, TracerShader, wgpu};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SIDE: u32 = 256;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
/// One square serves as the floor, and as a kite above it.
const CORNERS: [[f32; 3]; 4] = [[-1.0, 0.0, -1.0], [-1.0, 0.0, 1.0], [1.0, 0.0, -1.0], [1.0, 0.0, 1.0]];
const TRIANGLES: [[u32; 3]; 2] = [[0, 1, 2], [2, 1, 3]];

const SHADER: &str = "
    struct Varyings { @builtin(position) clip: vec4f, @location(0) position: vec3f }

    // `place` is a position in the TLAS frame, and a scale. The camera looks straight down at that frame's origin.
    @vertex fn vertex(@location(0) corner: vec3f, @location(1) place: vec4f) -> Varyings {
        let position = place.xyz + corner * place.w;
        return Varyings(vec4f(position.x, -position.z, 0.0, 4.0), position);
    }

    @fragment fn fragment(in: Varyings) -> @location(0) vec4f {
        let is_lit = !occluded(Ray(in.position + vec3f(0.0, 1e-3, 0.0), vec3f(1.0, 1.0, 0.0), 1e4));
        let color = select(vec3f(0.8), vec3f(0.9, 0.1, 0.1), in.position.y > 0.5);
        return vec4f(color * select(0.1, 1.0, is_lit), 1.0);
    }";

fn main() -> Result<()> {
    Ok(render(1.0)?.save("shadows.png")?)
}

fn render(kite_x: f64) -> Result<image::RgbaImage> {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    // No feature is needed. This one makes rays faster on lavapipe.
    let required_features = adapter.features() & wgpu::Features::SUBGROUP;
    let descriptor = wgpu::DeviceDescriptor { required_features, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;

    // Once: the meshes, and what stands still. This device has no ray queries, so it gets the compute tracer.
    let mut accel = Accel::new(&device, &queue, Settings::new(Tracer::best_for(device.features())))?;
    accel.set_meshes([(MeshKey(0), Some(&Mesh::from_positions(&CORNERS, &TRIANGLES)?))])?;
    let floor = Entry::new(Slot(0), MeshKey(0), Pose::new(Mat3::IDENTITY * 4.0, DVec3::ZERO));
    accel.set_static(floor)?;

    // In each frame: the eye, and what moves.
    let kite = Entry::new(Slot(1), MeshKey(0), Pose::new(Mat3::IDENTITY * 0.5, DVec3::new(kite_x, 2.0, 0.0)));
    accel.build_static(DVec3::Y * 10.0)?;
    queue.submit(accel.build_dynamic(&[kite])?);

    // Keep one pipeline for each `TracerShader` that you meet.
    let pipeline = create_pipeline(&device, accel.shader());
    let places = [floor, kite].map(|it| it.pose.translation_from(accel.origin()).extend(it.pose.basis.x_axis.x));
    let target = draw(&device, &queue, &pipeline, accel.bind_group(), bytemuck::cast_slice(&places));
    read_back(&device, &queue, &target)
}

fn create_pipeline(device: &wgpu::Device, tracer: TracerShader) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl((tracer.wgsl(0) + SHADER).into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let bind_group_layouts = &[Some(&tracer.layout(device))];
    let layout =
        device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() });
    let buffers = &[
        (12, wgpu::VertexStepMode::Vertex, &wgpu::vertex_attr_array![0 => Float32x3]),
        (16, wgpu::VertexStepMode::Instance, &wgpu::vertex_attr_array![1 => Float32x4]),
    ]
    .map(|(array_stride, step_mode, attributes)| {
        Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
    });
    let targets = &[Some(FORMAT.into())];
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&layout),
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

fn draw(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    pipeline: &wgpu::RenderPipeline,
    tracer: &wgpu::BindGroup,
    places: &[u8],
) -> wgpu::Texture {
    let buffer = |contents, usage| device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
    let target = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    let view = &target.create_view(&Default::default());
    let color_attachments = &[Some(wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    })];
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, tracer, &[]);
    pass.set_vertex_buffer(0, buffer(bytemuck::cast_slice(&CORNERS), wgpu::BufferUsages::VERTEX).slice(..));
    pass.set_vertex_buffer(1, buffer(places, wgpu::BufferUsages::VERTEX).slice(..));
    let indices = buffer(bytemuck::cast_slice(&TRIANGLES), wgpu::BufferUsages::INDEX);
    pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
    pass.draw_indexed(0..6, 0, 0..2);
    drop(pass);
    queue.submit([encoder.finish()]);
    target
}

fn read_back(device: &wgpu::Device, queue: &wgpu::Queue, target: &wgpu::Texture) -> Result<image::RgbaImage> {
    let (size, usage) = (u64::from(4 * SIDE * SIDE), wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ);
    let buffer = &device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIDE), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(target.as_image_copy(), wgpu::TexelCopyBufferInfo { buffer, layout }, target.size());
    encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(image::RgbaImage::from_raw(SIDE, SIDE, buffer.get_mapped_range(..)?.to_vec()).ok_or("a short picture")?)
}

#[test]
fn the_shadow_lies_two_metres_from_the_kite() -> Result<()> {
    for kite_x in [1.0, 3.0] {
        let picture = render(kite_x)?;
        let is_dark = |x: f64| picture[((128.0 + 32.0 * x) as u32, 128)][0] < 100;
        assert_eq!([-3.0, -2.0, -1.0].map(|by| is_dark(kite_x + by)), [false, true, false]);
    }
    Ok(())
}
