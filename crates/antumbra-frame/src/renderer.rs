use antumbra_accel::{Accel, Tracer};
use antumbra_data::FrameData;
use antumbra_gpu::{GpuError, catch};
use antumbra_timing::{FrameTimes, Timer};
use glam::Vec2;
use wgpu::{CommandEncoder, Device, Queue, Texture, TextureFormat, TextureUsages};

use crate::casters::Casters;
use crate::check::check;
use crate::error::Result;
use crate::recording::{Named, Pipelines, Recorder, Transients, Variant, check_image};
use crate::scene::{Framing, Scene};
use crate::stats::Stopwatch;
use crate::{FrameStats, Options, Pick, RenderError, SdfSteps, Settings, passes};

/// Draws frames on the caller's device, and keeps between them what frame data says only once.
#[derive(Debug)]
pub struct Renderer {
    device: Device,
    queue: Queue,
    scene: Scene,
    casters: Casters,
    pipelines: Pipelines,
    transients: Transients,
    timer: Option<Timer>,
    last_drawn: Option<Framing>,
}

impl Renderer {
    /// The most lights that a frame may have.
    pub const MAX_LIGHTS: usize = 1024;
    /// The most SDF objects that a frame may have. Every ray tests each one's box.
    pub const MAX_SDF_OBJECTS: usize = 4096;
    /// The most lines of WGSL that all SDF trees may compile to. A driver's time to compile grows faster than they do.
    pub const MAX_SDF_LINES: usize = 12_000;

    /// A renderer with an empty scene. The device needs [`antumbra_gpu::FLOOR`], and limits that allow binding arrays;
    /// it uses [`Tracer::features`] and [`Timer::FEATURES`] where it has them.
    pub fn new(device: &Device, queue: &Queue, settings: Settings) -> Result<Self> {
        let gaps = antumbra_gpu::gaps(device.features());
        if !gaps.is_empty() {
            return Err(RenderError::BelowFloor(gaps));
        }
        let mut accel = antumbra_accel::Settings::new(settings.tracer.unwrap_or(Tracer::best_for(device.features())));
        (accel.dynamic_capacity, accel.compaction) = (settings.dynamic_capacity, settings.compaction);
        accel.precompile = settings.precompile;
        catch(device, || {
            Ok(Self {
                device: device.clone(),
                queue: queue.clone(),
                scene: Scene::new(device, queue)?,
                casters: Casters::new(Accel::new(device, queue, accel)?),
                pipelines: Pipelines::new(device, settings.precompile),
                transients: Transients::new(device),
                timer: Timer::new(device, queue).filter(|_| settings.timing),
                last_drawn: None,
            })
        })
    }

    /// What answers its rays.
    pub fn tracer(&self) -> Tracer {
        self.casters.accel.shader().tracer
    }

    /// A texture to draw into, which can be read back and sampled. Any `Rgba8Unorm` image with `STORAGE_BINDING` will do
    /// as well. It receives sRGB bytes, with straight alpha.
    pub fn create_target(&self, size: [u32; 2]) -> Result<Texture> {
        self.create_picture(size, TextureFormat::Rgba8Unorm)
    }

    /// The same in `Rgba32Float`. It receives radiance in cd/m², neither exposed nor tone mapped, and multiplied by alpha.
    pub fn create_linear_target(&self, size: [u32; 2]) -> Result<Texture> {
        self.create_picture(size, TextureFormat::Rgba32Float)
    }

    fn create_picture(&self, [width, height]: [u32; 2], format: TextureFormat) -> Result<Texture> {
        let maximum = self.device.limits().max_texture_dimension_2d;
        GpuError::check_limit(
            "pixels along a side of the picture on this adapter",
            width.max(height).into(),
            maximum.into(),
        )?;
        if width.min(height) == 0 {
            return Err(RenderError::Target);
        }
        check_image(&self.device, "picture", [width, height].into(), format, 1)?;
        let descriptor = wgpu::TextureDescriptor {
            label: Some("picture"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC,
            view_formats: &[],
        };
        catch(&self.device, || Ok(self.device.create_texture(&descriptor)))
    }

    /// Takes in the frame's changes, and submits its picture. It does not wait for the GPU.
    pub fn render(&mut self, frame: &FrameData, target: &Texture, options: &Options) -> Result<FrameStats> {
        let is_one_image = target.dimension() == wgpu::TextureDimension::D2
            && [target.depth_or_array_layers(), target.mip_level_count(), target.sample_count()] == [1; 3];
        let is_writable = target.usage().contains(TextureUsages::STORAGE_BINDING);
        if !(is_one_image
            && is_writable
            && matches!(target.format(), TextureFormat::Rgba8Unorm | TextureFormat::Rgba32Float))
        {
            return Err(RenderError::Target);
        }
        self.run(frame, Some(target), options)
    }

    /// Takes in a frame that is not to be drawn, as while a window is minimised. No frame may be left out, because each
    /// holds only changes.
    pub fn skip(&mut self, frame: &FrameData, options: &Options) -> Result<FrameStats> {
        self.run(frame, None, options)
    }

    /// What a ray through `point` of the last picture meets first, in pixels from its top left corner. Back faces count,
    /// and Moving Instances that were left out do not. A frame that failed midway leaves nothing to pick. It waits for
    /// the GPU.
    pub fn pick(&mut self, point: Vec2) -> Result<Option<Pick>> {
        let Some(framing) = self.last_drawn.filter(|_| point.is_finite()) else { return Ok(None) };
        catch(&self.device.clone(), || {
            self.casters.build(&self.queue, self.scene.traced(), None, &mut Stopwatch::start())?;
            let mut encoder = self.device.create_command_encoder(&Default::default());
            self.scene.set_view(&framing.unjittered(), self.casters.accel.origin(), &mut encoder);
            let mut recorder = Recorder { timer: None, ..self.recorder(&mut encoder, &framing, true) };
            let asked = passes::pick::pick(&mut recorder, point)?;
            self.queue.submit([encoder.finish()]);
            asked.answer(&self.device, &self.queue, &self.scene, framing.size)
        })
    }

    /// What the last picture's marches did. It waits for the GPU, unless the picture had no SDF.
    pub fn sdf_steps(&self) -> Result<SdfSteps> {
        if self.last_drawn.is_none() || self.scene.sdfs.code().is_none() {
            return Ok(SdfSteps::default());
        }
        let tallies = antumbra_gpu::read_buffer::<[u32; 3]>(&self.device, &self.queue, self.scene.sdfs.tallies())?;
        let [evaluated, cached, exhausted] = [0, 1, 2].map(|kind| tallies.iter().map(|it| u64::from(it[kind])).sum());
        Ok(SdfSteps { evaluated, cached, exhausted })
    }

    /// The GPU's times for the oldest frame that has finished and has not been returned yet. It never waits, and is
    /// always `None` without [`Settings::timing`].
    pub fn finished_times(&mut self) -> Option<FrameTimes> {
        self.timer.as_mut()?.finished()
    }

    fn run(&mut self, frame: &FrameData, target: Option<&Texture>, options: &Options) -> Result<FrameStats> {
        let mut stopwatch = Stopwatch::start();
        check(frame)?;
        let (before, compiled_before) = (self.casters.accel.stats(), self.pipelines.compiled());
        let uploaded = catch(&self.device.clone(), || self.submit(frame, target, options, &mut stopwatch));
        let uploaded = uploaded.inspect_err(|_| {
            self.last_drawn = None;
            self.timer.iter_mut().for_each(Timer::abandon_frame);
        })?;
        let after = self.casters.accel.stats();
        Ok(FrameStats {
            static_instances: after.static_instances,
            moving_instances: self.casters.moving_count(),
            moving_instances_left_out: if options.shadows { after.left_out } else { 0 },
            instance_writes: frame.writes.len() as u32,
            static_builds: (after.static_builds - before.static_builds) as u32,
            dynamic_builds: (after.dynamic_builds - before.dynamic_builds) as u32,
            is_compacting: after.is_compacting,
            compiled_pipelines: self.pipelines.compiled() - compiled_before,
            uploaded_bytes: uploaded + after.uploaded_bytes - before.uploaded_bytes,
            gpu_memory_bytes: self.scene.memory_bytes() + self.transients.memory_bytes() + after.memory_bytes,
            cpu_ms: stopwatch.laps,
        })
    }

    /// Returns the bytes that the scene uploaded.
    fn submit(
        &mut self,
        frame: &FrameData,
        target: Option<&Texture>,
        options: &Options,
        stopwatch: &mut Stopwatch,
    ) -> Result<u64> {
        let mut encoder = self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("frame") });
        let framing = Framing::of(target, options, self.last_drawn);
        let mut uploaded = self.scene.update(frame, &framing, &mut self.casters, &mut encoder)?;
        stopwatch.lap("upload");

        let traces = Variant::of(&self.scene, options).traces(options.view);
        if traces {
            self.casters.build(&self.queue, self.scene.traced(), self.timer.as_mut(), stopwatch)?;
        }

        uploaded += self.scene.set_view(&framing, self.casters.accel.origin(), &mut encoder);
        if let Some(target) = target {
            let picture = Named::new("picture", target.create_view(&Default::default()));
            passes::frame(&mut self.recorder(&mut encoder, &framing, traces), &picture)?;
            self.transients.drop_unused();
            self.scene.sdfs.note_drawn();
        }
        self.last_drawn = target.map(|_| framing);
        if let Some(timer) = &mut self.timer {
            timer.end_frame(&mut encoder);
        }
        stopwatch.lap("record");

        self.queue.submit([encoder.finish()]);
        stopwatch.lap("submit");
        Ok(uploaded)
    }

    fn recorder<'a>(
        &'a mut self,
        encoder: &'a mut CommandEncoder,
        &Framing { size, options, accumulated, .. }: &Framing,
        traces: bool,
    ) -> Recorder<'a> {
        let accel = &mut self.casters.accel;
        let mut variant = Variant::of(&self.scene, &options);
        variant.tracer = traces.then(|| accel.shader());
        Recorder {
            device: &self.device,
            encoder,
            timer: self.timer.as_mut(),
            pipelines: &mut self.pipelines,
            transients: &mut self.transients,
            scene: &self.scene,
            variant,
            tracer: traces.then(|| accel.bind_group()),
            size,
            options,
            accumulated,
        }
    }
}
