//! Cubes circle an SDF over a tiled floor, and all shadow each other. The device has WebGPU's default limits.

use antumbra_accel::glam::{DVec3, Mat3, Vec3};
use antumbra_accel::{Accel, Entry, Geometry, MeshKey, Pose, Settings, Slot, Tracer, TracerShader, wgpu};
use antumbra_sdf::{Blend, Join, Node, Shape};
use antumbra_timing::Timer;
use wasm_bindgen::prelude::*;

const CUBE: MeshKey = MeshKey(0);
const MOVERS: u32 = 5;
/// How many tiles lie along each side of the floor.
const TILES: u32 = 48;

#[wasm_bindgen]
pub struct Demo {
    device: wgpu::Device,
    queue: wgpu::Queue,
    surface: wgpu::Surface<'static>,
    format: wgpu::TextureFormat,
    accel: Accel,
    timer: Option<Timer>,
    sdf: String,
    pipeline: Option<(TracerShader, wgpu::RenderPipeline)>,
}

#[wasm_bindgen]
impl Demo {
    pub async fn start(canvas: web_sys::HtmlCanvasElement) -> Result<Demo, JsError> {
        let (instance, [width, height]) = (wgpu::Instance::default(), [canvas.width(), canvas.height()]);
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas))?;
        let adapter = instance.request_adapter(&Default::default()).await?;
        let required_features = adapter.features() & Timer::FEATURES;
        let (device, queue) =
            adapter.request_device(&wgpu::DeviceDescriptor { required_features, ..Default::default() }).await?;
        let configuration =
            surface.get_default_config(&adapter, width, height).ok_or(JsError::new("the canvas has no format"))?;
        surface.configure(&device, &configuration);

        let mut accel = Accel::new(&device, &queue, Settings::new(Tracer::Compute))?;
        let corners: [_; 8] =
            std::array::from_fn(|index| [1, 2, 4].map(|bit| if index & bit == 0 { -0.5 } else { 0.5 }));
        // Two triangles for each side, in the order −X, +X, −Y and so on.
        let sides = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let triangles = sides.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
        accel.set_geometries([(CUBE, Some(Geometry::new(&corners, triangles.as_flattened())?))])?;
        for tile in 0..TILES * TILES {
            let [x, z] = [tile % TILES, tile / TILES].map(|place| f64::from(place) - f64::from(TILES) / 2.0);
            accel.set_static(Entry::new(
                Slot(MOVERS + tile),
                CUBE,
                Pose::new(Mat3::IDENTITY, DVec3::new(x, -0.5, z)),
            ))?;
        }

        let beads = Node::shape(Shape::Sphere { radius: 0.3 }).ring(7, 0.8);
        let sdf = Node::shape(Shape::Torus { radius: 0.8, tube: 0.15 }).joined(Join::Union, Blend::Smooth(0.2), beads);
        let (sdf, timer) = (sdf.translated(Vec3::Y).to_wgsl("wreath")?, Timer::new(&device, &queue));
        Ok(Self { device, queue, surface, format: configuration.format, accel, timer, sdf, pipeline: None })
    }

    /// Draws that moment, and returns the GPU's milliseconds for an earlier frame, if any have come back.
    pub fn draw(&mut self, seconds: f64) -> Result<Option<f64>, JsError> {
        let mover = |slot: u32| {
            let angle = 0.5 * seconds + std::f64::consts::TAU * f64::from(slot) / f64::from(MOVERS);
            Entry::new(
                Slot(slot),
                CUBE,
                Pose::new(Mat3::IDENTITY * 0.8, DVec3::new(3.0 * angle.sin(), 2.0, 3.0 * angle.cos())),
            )
        };
        self.accel.build_static(DVec3::ZERO)?;
        let build = self.accel.build_dynamic(&Vec::from_iter((0..MOVERS).map(mover)))?;
        let tracer = self.accel.shader();
        self.pipeline.take_if(|(known, _)| *known != tracer);
        let (_, pipeline) = self
            .pipeline
            .get_or_insert_with(|| (tracer, create_pipeline(&self.device, tracer, &self.sdf, self.format)));

        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else { return Ok(None) };
        let (view, mut encoder) =
            (&frame.texture.create_view(&Default::default()), self.device.create_command_encoder(&Default::default()));
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            timestamp_writes: self.timer.as_mut().and_then(|timer| timer.render_pass("rays")),
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, self.accel.bind_group(), &[]);
        pass.draw(0..3, 0..1);
        drop(pass);
        self.timer.iter_mut().for_each(|timer| _ = timer.end_frame(&mut encoder));
        self.queue.submit(build.into_iter().chain([encoder.finish()]));
        self.queue.present(frame);
        Ok(self.timer.as_mut().and_then(Timer::finished).map(|times| times.total()))
    }
}

fn create_pipeline(
    device: &wgpu::Device,
    tracer: TracerShader,
    sdf: &str,
    format: wgpu::TextureFormat,
) -> wgpu::RenderPipeline {
    let constants = format!("const MOVERS = {MOVERS}u;\nconst TILES = {TILES}u;\n");
    let source =
        wgpu::ShaderSource::Wgsl([&tracer.wgsl(0), sdf, &constants, include_str!("picture.wgsl")].concat().into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let (bind_group_layouts, targets) = (&[Some(&tracer.layout(device))], &[Some(format.into())]);
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(
            &device
                .create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() }),
        ),
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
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
