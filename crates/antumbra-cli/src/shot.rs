use std::io::Cursor;
use std::time::Instant;

use antumbra_data::{Assets, Camera, FrameData, Light};
use antumbra_frame::{FrameStats, Lighting, Options, Renderer, SdfSteps, Settings, View};
use antumbra_golden::encode_png;
use antumbra_gpu::Gpu;
use antumbra_import::{Effects, Scene};
use antumbra_timing::FrameTimes;
use glam::{DQuat, DVec3, Vec3};
use image::{ColorType, ImageFormat, RgbaImage};

use crate::options::ShotOptions;
use crate::{ALLOCATOR, Result, metering};

/// The strength of `--sun`, in lux.
const SUNLIGHT: Vec3 = Vec3::splat(3.0);
/// Its radius, in radians.
const SUN_RADIUS: f32 = 0.04;

/// What a shot is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Timing {
    Off,
    On,
}

/// What a picture is written as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Png,
    Exr,
}

/// One scene in front of one renderer. `render`, `golden` and `bench` all draw through it, so they draw the same.
pub(crate) struct Shot {
    pub(crate) gpu: Gpu,
    pub(crate) renderer: Renderer,
    pub(crate) options: Options,
    pub(crate) target: wgpu::Texture,
    /// The last frame's.
    #[cfg_attr(not(feature = "view"), allow(dead_code))]
    pub(crate) camera: Camera,
    /// How far the camera turns about the scene's focus from one frame to the next, in radians.
    pub(crate) turn: f64,
    /// How far into its frame's time a frame is drawn, from 0 to 1.
    pub(crate) subframe: f64,
    scene: Scene,
    asked: ShotOptions,
}

/// What one frame cost.
pub(crate) struct Measured {
    /// Its `cpu_ms` starts with the world's two stages.
    pub(crate) stats: FrameStats,
    pub(crate) allocations: usize,
    pub(crate) gpu: Option<FrameTimes>,
    pub(crate) sdf_steps: SdfSteps,
    /// Of a path-traced still, after its first sample.
    pub(crate) paths_per_second: Option<f64>,
}

impl Shot {
    pub(crate) fn new(scene: Scene, gpu: &Gpu, asked: &ShotOptions, timing: Timing, format: Format) -> Result<Self> {
        let mut settings = Settings::default();
        settings.tracer = Some(asked.device.tracer_on(gpu));
        let mut options = asked.frame_options(scene.effects)?;
        if format == Format::Exr && asked.light.clamp.is_none() {
            options.path.clamp = 0.0;
        }
        settings.dynamic_capacity =
            asked.dynamic_capacity.or(scene.dynamic_capacity).unwrap_or(settings.dynamic_capacity);
        // A path finds only what is in a TLAS.
        if options.lighting == Lighting::Path && asked.dynamic_capacity.is_none() {
            settings.dynamic_capacity = settings.dynamic_capacity.max(scene.stage.world().entity_count().min(1 << 20));
        }
        settings.timing = timing == Timing::On;
        // No one is watching, so a hitch does no harm.
        settings.precompile = false;
        let renderer = Renderer::new(&gpu.device, &gpu.queue, settings)?;
        let create = if format == Format::Exr { Renderer::create_linear_target } else { Renderer::create_target };
        let target = create(&renderer, asked.size())?;
        let (gpu, camera, turn) = (gpu.clone(), Camera::default(), 0.0);
        let mut shot =
            Self { gpu, renderer, options, target, camera, turn, subframe: 0.0, scene, asked: asked.clone() };
        let is_exposed = format == Format::Png && shot.options.view == View::Lit;
        if is_exposed && shot.scene.lacks_exposure && asked.exposure.is_none() {
            shot.meter()?;
        }
        Ok(shot)
    }

    /// Sets the exposure from a small picture of frame 0.
    fn meter(&mut self) -> Result<()> {
        let width = (f64::from(metering::HEIGHT) * self.asked.aspect()).clamp(8.0, 512.0) as u32;
        let target = self.renderer.create_linear_target([width, metering::HEIGHT])?;
        let (target, options) = (std::mem::replace(&mut self.target, target), self.options);
        (self.options.transparent_background, self.scene.stage.viewpoint_mut().exposure) = (true, metering::STOPS);
        (self.options.path.samples, self.options.path.clamp) = (metering::PATHS, 0.0);
        self.draw(0)?;
        let bytes = antumbra_gpu::read_texture(&self.gpu.device, &self.gpu.queue, &self.target)?;
        self.scene.stage.viewpoint_mut().exposure = metering::exposure_for(&bytemuck::pod_collect_to_vec(&bytes));
        (self.target, self.options) = (target, options);
        Ok(())
    }

    /// Submits the frame with this number. Frame 0 is at `--time`.
    pub(crate) fn submit(&mut self, number: i64) -> Result<Measured> {
        self.take_in(number, true)
    }

    /// Takes a frame in without drawing it, so that those after it are exactly as if it had been drawn.
    pub(crate) fn skip(&mut self, number: i64) -> Result<()> {
        self.take_in(number, false)?;
        Ok(antumbra_gpu::wait(&self.gpu.device, None)?)
    }

    fn take_in(&mut self, number: i64, is_drawn: bool) -> Result<Measured> {
        let number = number as f64 + self.subframe;
        let seconds = self.asked.time.unwrap_or(self.scene.golden_time) + number / self.asked.fps.unwrap_or(60.0);
        let (focus, stage) = (self.focus(), &mut self.scene.stage);
        let allocations = || ALLOCATOR.stats().allocations + ALLOCATOR.stats().reallocations;
        let (allocations_before, start) = (allocations(), Instant::now());
        stage.seek(seconds);
        let ticked = Instant::now();
        let frame = overridden(stage.prepare(), &self.asked);
        if self.turn != 0.0 {
            let (turn, camera) = (DQuat::from_rotation_y(self.turn * number), &mut frame.camera);
            (camera.eye, camera.rotation) = (focus + turn * (camera.eye - focus), turn * camera.rotation);
        }
        frame.camera.depth_of_field = self.asked.light.depth_of_field(self.scene.effects, &frame.camera, focus);
        self.camera = frame.camera;
        let world_ms =
            [("tick", ticked - start), ("prepare", ticked.elapsed())].map(|(it, took)| (it, took.as_secs_f64() * 1e3));
        let stats = match is_drawn {
            true => self.renderer.render(frame, &self.target, &self.options),
            false => self.renderer.skip(frame, &self.options),
        };
        let file = self.scene.files.first().map(|file| file.display());
        let mut stats = stats.map_err(|error| file.map_or(error.to_string(), |file| format!("{file}: {error}")))?;
        let allocations = allocations() - allocations_before;
        stats.cpu_ms.splice(..0, world_ms);
        Ok(Measured { stats, allocations, gpu: None, sdf_steps: SdfSteps::default(), paths_per_second: None })
    }

    /// Draws a frame with no other in flight, and waits for it.
    pub(crate) fn draw(&mut self, number: i64) -> Result<Measured> {
        let measured = self.submit(number)?;
        antumbra_gpu::wait(&self.gpu.device, None)?;
        let gpu = std::iter::from_fn(|| self.renderer.finished_times()).last();
        Ok(Measured { gpu, sdf_steps: self.renderer.sdf_steps()?, ..measured })
    }

    /// The last frame, as the bytes of a file.
    pub(crate) fn encode(&self) -> Result<Vec<u8>> {
        self.renderer.check_finished()?;
        if self.target.format() != wgpu::TextureFormat::Rgba32Float {
            return Ok(encode_png(&self.picture()?));
        }
        let bytes = antumbra_gpu::read_texture(&self.gpu.device, &self.gpu.queue, &self.target)?;
        let (mut file, size) = (Cursor::new(Vec::new()), self.target.size());
        image::write_buffer_with_format(
            &mut file,
            &bytes,
            size.width,
            size.height,
            ColorType::Rgba32F,
            ImageFormat::OpenExr,
        )?;
        Ok(file.into_inner())
    }

    /// In stops: the scene's own, or what metering found.
    pub(crate) fn exposure(&mut self) -> f32 {
        self.scene.stage.viewpoint_mut().exposure
    }

    pub(crate) fn effects(&self) -> Effects {
        self.scene.effects
    }

    pub(crate) fn traces_paths(&self) -> bool {
        self.options.lighting == Lighting::Path && self.options.view == View::Lit
    }

    pub(crate) fn focus(&self) -> DVec3 {
        self.asked.target.unwrap_or(self.scene.focus)
    }

    pub(crate) fn assets(&self) -> &Assets {
        self.scene.stage.assets()
    }

    /// The last frame.
    pub(crate) fn picture(&self) -> Result<RgbaImage> {
        self.renderer.check_finished()?;
        let bytes = antumbra_gpu::read_texture(&self.gpu.device, &self.gpu.queue, &self.target)?;
        Ok(RgbaImage::from_raw(self.target.width(), self.target.height(), bytes)
            .ok_or("the picture came back short")?)
    }
}

#[cfg(feature = "view")]
impl Shot {
    /// Changes the options for the next frames, of a shot that makes PNGs.
    pub(crate) fn ask(&mut self, asked: ShotOptions) -> Result<()> {
        if asked.size() != self.asked.size() {
            self.target = self.renderer.create_target(asked.size())?;
        }
        (self.options, self.asked) = (self.options_for(&asked)?, asked);
        Ok(())
    }

    pub(crate) fn options_for(&self, asked: &ShotOptions) -> Result<Options> {
        asked.frame_options(self.scene.effects)
    }

    pub(crate) fn has_despawns(&self) -> bool {
        self.scene.has_despawns
    }
}

fn overridden<'a>(frame: &'a mut FrameData, asked: &ShotOptions) -> &'a mut FrameData {
    frame.exposure = asked.exposure.map_or(frame.exposure, |stops| stops as f32);
    if let Some(fov) = asked.fov {
        (frame.camera.fov, frame.camera.orthographic) = (fov, None);
    }
    if let Some((eye, target)) = asked.eye.zip(asked.target) {
        frame.camera = Camera::look_at(eye, target, frame.camera.fov);
    }
    if let Some(toward) = asked.sun {
        frame.lights.clear();
        frame.lights.push(Light::directional(toward.as_vec3(), SUNLIGHT).with_radius(SUN_RADIUS));
    }
    frame
}
