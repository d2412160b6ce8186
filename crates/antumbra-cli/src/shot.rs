use std::cell::RefCell;
use std::time::Instant;

use antumbra_data::{Camera, FrameData, Light, Orthographic};
use antumbra_frame::{FrameStats, Lighting, Options, RenderError, Renderer, SdfSteps, Settings, View};
use antumbra_gpu::{Gpu, Readback};
use antumbra_import::{Effects, Scene};
use antumbra_timing::FrameTimes;
use antumbra_world::Stage;
use glam::{DVec3, Vec3, Vec4};
use image::RgbaImage;

use crate::formats::Format;
use crate::options::ShotOptions;
use crate::options::studio::circled;
use crate::patience::Patience;
use crate::{ALLOCATOR, Result, metering};

/// The strength of `--sun`, in lux.
const SUNLIGHT: Vec3 = Vec3::splat(3.0);
/// The radius of `--sun`, in radians.
const SUN_RADIUS: f32 = 0.04;

/// Whether the GPU's passes are timed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Timing {
    Off,
    On,
}

/// One scene in front of one renderer. `render`, `golden` and `bench` all draw through it, so they draw the same.
pub(crate) struct Shot {
    pub(crate) gpu: Gpu,
    pub(crate) renderer: Renderer,
    pub(crate) options: Options,
    pub(crate) target: wgpu::Texture,
    /// The camera that the last frame was drawn with.
    pub(crate) camera: Camera,
    /// The cameras of `--cameras`. If there are any, frame N shows frame 0's moment through camera N.
    pub(crate) views: Vec<Camera>,
    /// How far into its frame's time a frame is drawn, from 0 to 1.
    pub(crate) subframe: f64,
    scene: Scene,
    asked: ShotOptions,
    /// Warns if the first picture of a scene with SDFs is slow to come. It is dropped when that is done.
    patience: RefCell<Option<Patience>>,
}

/// One of the renderer's `render`, `skip` and `update`.
type Give = fn(&mut Renderer, &FrameData, &wgpu::Texture, &Options) -> std::result::Result<FrameStats, RenderError>;

/// What one frame cost.
pub(crate) struct Measured {
    /// Its `cpu_ms` starts with the world's stages, `tick` and `prepare`.
    pub(crate) stats: FrameStats,
    pub(crate) allocations: usize,
    pub(crate) gpu: Option<FrameTimes>,
    pub(crate) sdf_steps: SdfSteps,
    /// Only for a path-traced still. Its first sample, which compiles shaders, is not counted.
    pub(crate) paths_per_second: Option<f64>,
}

impl Shot {
    pub(crate) fn new(scene: Scene, gpu: &Gpu, asked: &ShotOptions, timing: Timing, format: Format) -> Result<Self> {
        Self::after(None, scene, gpu, asked, timing, format)
    }

    /// As `new`, but reuses the shaders that the `earlier` renderer compiled.
    pub(crate) fn after(
        earlier: Option<&Renderer>,
        mut scene: Scene,
        gpu: &Gpu,
        asked: &ShotOptions,
        timing: Timing,
        format: Format,
    ) -> Result<Self> {
        let mut settings = Settings::default();
        settings.tracer = Some(asked.device.tracer_on(gpu));
        let mut options = asked.frame_options(scene.effects)?;
        if format == Format::Exr && asked.light.clamp.is_none() {
            options.path.clamp = 0.0;
        }
        settings.dynamic_capacity =
            asked.dynamic_capacity.or(scene.dynamic_capacity).unwrap_or(settings.dynamic_capacity);
        // A path finds only what is in a TLAS, so make room for every entity to move.
        if options.lighting != Lighting::Direct && asked.dynamic_capacity.is_none() {
            settings.dynamic_capacity = settings.dynamic_capacity.max(scene.stage.world().entity_count().min(1 << 20));
        }
        settings.timing = timing == Timing::On;
        // No one is watching, so a hitch does no harm.
        settings.precompile = false;
        asked.studio.set_up(&mut scene, asked)?;
        settings.sdf_form = asked.sdf_form(&options);
        let renderer = match earlier {
            Some(renderer) => renderer.sibling(settings),
            None => Renderer::new(&gpu.device, &gpu.queue, settings),
        }?;
        let has_sdfs = scene.stage.assets().sdfs.iter().next().is_some();
        let patience = has_sdfs
            .then(|| Patience::start("compiling the SDFs' shaders, which the driver will keep, and drawing"))
            .into();
        let create = if format == Format::Exr { Renderer::create_linear_target } else { Renderer::create_target };
        let target = create(&renderer, asked.size())?;
        let (gpu, camera, views) = (gpu.clone(), Camera::default(), Vec::new());
        let mut shot = Self {
            gpu,
            renderer,
            options,
            target,
            camera,
            views,
            subframe: 0.0,
            scene,
            asked: asked.clone(),
            patience,
        };
        let is_exposed = format != Format::Exr && shot.options.view == View::Lit;
        // The studio's light is in known units.
        let is_known = asked.is_in_the_studio() && shot.scene.contents.lights == 0;
        if is_exposed && shot.scene.lacks_exposure && !is_known && asked.exposure.is_none() {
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
        let ground = self.scene.stage.viewpoint_mut().sky.ground_shadow.take();
        if self.is_realtime() {
            (self.options.lighting, self.options.path.bounces) = (Lighting::Path, self.options.path.bounces.min(6));
        }
        let radiances = self.measure()?;
        // What glows is as bright as it is, whatever its colour.
        let glows = self.stage().assets().materials.iter().any(|(_, material)| material.emissive.max_element() > 0.0);
        self.options.view = View::Albedo;
        let albedo = if glows { 1.0 } else { metering::albedo_of(&self.measure()?, &radiances) };
        let most = if self.asked.is_in_the_studio() { 0.0 } else { metering::STOPS };
        let viewpoint = self.scene.stage.viewpoint_mut();
        (viewpoint.exposure, viewpoint.sky.ground_shadow) = (metering::exposure_for(&radiances, albedo, most), ground);
        (self.target, self.options) = (target, options);
        Ok(())
    }

    fn measure(&mut self) -> Result<Vec<Vec4>> {
        self.draw(0)?;
        Ok(bytemuck::pod_collect_to_vec(&self.read_back()?.finish()?))
    }

    /// Submits the frame with this number. Frame 0 is at `--time`.
    pub(crate) fn submit(&mut self, number: i64) -> Result<Measured> {
        self.take_in(number, |renderer, frame, target, options| renderer.render(frame, target, options))
    }

    /// Takes a frame in without drawing it, so that those after it are exactly as if it had been drawn.
    pub(crate) fn skip(&mut self, number: i64) -> Result<()> {
        self.take_in(number, |renderer, frame, _, options| renderer.skip(frame, options))?;
        Ok(antumbra_gpu::wait(&self.gpu.device, None)?)
    }

    /// Takes a frame in for viewports, and leaves the picture's own history alone.
    pub(crate) fn update(&mut self, number: i64) -> Result<()> {
        self.take_in(number, |renderer, frame, _, options| renderer.update(frame, options)).map(drop)
    }

    fn take_in(&mut self, number: i64, give: Give) -> Result<Measured> {
        let view = self.views.get(number.max(0) as usize).copied();
        let number = if view.is_some() { 0.0 } else { number as f64 } + self.subframe;
        let seconds = self.asked.seconds_at(self.scene.golden_time, number);
        let (focus, stage) = (self.focus(), &mut self.scene.stage);
        let allocations = || ALLOCATOR.stats().allocations + ALLOCATOR.stats().reallocations;
        let (allocations_before, start) = (allocations(), Instant::now());
        stage.seek(seconds);
        let ticked = Instant::now();
        let frame = overridden(stage.prepare(), &self.asked);
        if self.asked.is_turntable {
            let turn = std::f64::consts::TAU / (self.asked.later_frames + 1) as f64;
            frame.camera = circled(frame.camera, focus, turn * number);
        }
        frame.camera = view.unwrap_or(frame.camera);
        frame.camera.depth_of_field = self.asked.light.depth_of_field(self.scene.effects, &frame.camera, focus);
        self.camera = frame.camera;
        let world_ms =
            [("tick", ticked - start), ("prepare", ticked.elapsed())].map(|(it, took)| (it, took.as_secs_f64() * 1e3));
        let stats = give(&mut self.renderer, frame, &self.target, &self.options);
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
        self.patience.take();
        let gpu = std::iter::from_fn(|| self.renderer.finished_times()).last();
        Ok(Measured { gpu, sdf_steps: self.renderer.sdf_steps()?, ..measured })
    }

    /// Waits for the last frame, checks that the GPU ran it to its end, and starts to copy it to the CPU.
    pub(crate) fn read_back(&self) -> Result<Readback> {
        self.renderer.check_finished()?;
        self.patience.take();
        Ok(Readback::start(&self.gpu.device, &self.gpu.queue, &self.target)?)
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

    pub(crate) fn is_realtime(&self) -> bool {
        self.options.lighting == Lighting::Realtime && self.options.view == View::Lit
    }

    pub(crate) fn focus(&self) -> DVec3 {
        self.asked.target.unwrap_or(self.scene.focus)
    }

    pub(crate) fn stage(&self) -> &Stage {
        &self.scene.stage
    }

    pub(crate) fn asked(&self) -> &ShotOptions {
        &self.asked
    }

    /// The last frame, read back from an 8-bit target.
    pub(crate) fn picture(&self) -> Result<RgbaImage> {
        let picture = RgbaImage::from_raw(self.target.width(), self.target.height(), self.read_back()?.finish()?);
        Ok(picture.ok_or("the picture came back short")?)
    }
}

#[cfg(feature = "view")]
impl Shot {
    /// Changes the options for the next frames. A new size gets an 8-bit target, so this is not for EXRs.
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

    pub(crate) fn files(&self) -> &[std::path::PathBuf] {
        &self.scene.files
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
        let (distance, height) = (eye.distance(target), frame.camera.view_height());
        frame.camera.orthographic =
            asked.studio.orthographic.then_some(Orthographic { height: distance * height, far: 100.0 * distance });
    }
    if let Some(toward) = asked.sun {
        frame.lights.clear();
        frame.lights.push(Light::directional(toward.as_vec3(), SUNLIGHT).with_radius(SUN_RADIUS));
    }
    asked.studio.adjust_suns(&mut frame.lights);
    frame
}
