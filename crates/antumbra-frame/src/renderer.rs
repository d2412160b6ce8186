use antumbra_data::{FrameData, TextureId};
use antumbra_gpu::{catch, read_buffer, read_texture};
use antumbra_timing::FrameTimes;
use glam::{UVec2, Vec2};
use wgpu::{CommandEncoder, Device, Queue, Texture, TextureFormat, TextureUsages};

use crate::check::{check, check_options};
use crate::engine::{Engine, Submitter};
use crate::error::Result;
use crate::outputs::{check_size, check_target, create_picture};
use crate::recording::Named;
use crate::view::{Optics, Request, ViewState};
use crate::{
    FrameStats, Options, Output, PathPicture, Pick, RenderError, SdfSteps, Settings, Tracer, Viewport, passes,
};

/// Draws frames on the caller's device, and keeps between them what frame data says only once.
#[derive(Debug)]
pub struct Renderer {
    engine: Engine,
    /// The one that [`render`](Self::render) draws.
    view: ViewState,
    /// Whether that view shows the scene as it now is.
    is_view_current: bool,
}

impl Renderer {
    /// The most lights that a frame may have.
    pub const MAX_LIGHTS: usize = antumbra_shaders::constants::frame::MAX_LIGHTS as usize;
    /// The most SDF objects that a frame may have.
    pub const MAX_SDF_OBJECTS: usize = 100_000;
    /// The most lines of WGSL that SDF trees are compiled to; the trees past that are held as data. A driver's time to compile
    /// grows faster than the lines do.
    pub const MAX_SDF_LINES: usize = 12_000;

    /// A renderer with an empty scene. It uses [`Tracer::features`] and [`antumbra_timing::Timer::FEATURES`] where the device
    /// has them.
    ///
    /// # Errors
    ///
    /// If the device lacks [`antumbra_gpu::FLOOR`], the chosen tracer, or [limits](antumbra_gpu::short_limits) that allow
    /// binding arrays.
    pub fn new(device: &Device, queue: &Queue, settings: Settings) -> Result<Self> {
        let gaps = antumbra_gpu::gaps(device.features());
        let gaps = if gaps.is_empty() { antumbra_gpu::short_limits(&device.limits()) } else { gaps };
        if !gaps.is_empty() {
            return Err(RenderError::BelowFloor(gaps));
        }
        catch(device, || {
            let (engine, view) = (Engine::new(device, queue, settings)?, ViewState::new(device, queue));
            Ok(Self { engine, view, is_view_current: false })
        })
    }

    /// A renderer with an empty scene, which has all the shaders that this one compiled, and its material hook. It starts on another scene far sooner
    /// than a [`new`](Self::new) one does.
    ///
    /// # Errors
    ///
    /// As for `new`.
    pub fn sibling(&self, settings: Settings) -> Result<Self> {
        let mut fresh = Self::new(&self.engine.device, &self.engine.queue, settings)?;
        fresh.engine.pipelines.share(&self.engine.pipelines);
        Ok(fresh)
    }

    /// What answers its rays.
    pub fn tracer(&self) -> Tracer {
        self.engine.tracer()
    }

    /// A texture to draw into, which can be read back and sampled. Any `Rgba8Unorm` image with `STORAGE_BINDING` will do
    /// as well. It receives sRGB bytes, with straight alpha.
    ///
    /// # Errors
    ///
    /// If it is empty, or too large for the device.
    pub fn create_target(&self, size: [u32; 2]) -> Result<Texture> {
        create_picture(&self.engine.device, size, TextureFormat::Rgba8Unorm, TextureUsages::STORAGE_BINDING)
    }

    /// The same in `Rgba32Float`. It receives radiance in cd/m², neither exposed nor tone mapped, and multiplied by alpha.
    ///
    /// # Errors
    ///
    /// If it is empty, or too large for the device.
    pub fn create_linear_target(&self, size: [u32; 2]) -> Result<Texture> {
        create_picture(&self.engine.device, size, TextureFormat::Rgba32Float, TextureUsages::STORAGE_BINDING)
    }

    /// A view with these images, for this renderer alone. What is not asked for is not drawn.
    ///
    /// # Errors
    ///
    /// If it is empty or too large for the device, or asks for one output twice.
    pub fn create_viewport(&self, size: [u32; 2], outputs: &[Output]) -> Result<Viewport> {
        let Engine { device, queue, scene, .. } = &self.engine;
        check_size(device, size)?;
        let kinds: std::collections::HashSet<_> = outputs.iter().map(std::mem::discriminant).collect();
        if kinds.len() < outputs.len() {
            return Err(RenderError::Viewport("asks for one output twice"));
        }
        Ok(Viewport {
            camera: None,
            projection: None,
            jitter: Vec2::ZERO,
            exposure: None,
            resolves_for_display: true,
            size: size.into(),
            images: outputs.iter().map(|&output| Ok((output, output.create(device, size)?))).collect::<Result<_>>()?,
            state: catch(device, || Ok::<_, RenderError>(ViewState::new(device, queue)))?,
            _watch: outputs.contains(&Output::Motion).then(|| scene.history.watch()),
        })
    }

    /// Gives the WGSL that is called at each point of a material that has a [`hook`](antumbra_data::Material::hook), on meshes and
    /// SDFs, in every kind of lighting. It may have functions and constants of its own, and no bindings.
    ///
    /// ```wgsl
    /// fn material_hook(point: HookPoint, inputs: MaterialInputs) -> MaterialInputs {
    ///     var striped = inputs;
    ///     striped.color *= step(0.5, fract(point.local_position.y * point.parameters.x));
    ///     return striped;
    /// }
    /// ```
    ///
    /// A `HookPoint` has `position`, `local_position`, `uv` and `parameters`. `MaterialInputs` has `color`, `metallic`,
    /// `roughness`, `emissive` and `normal`. Both may gain members. No ray is aimed at a hooked material's glow, so only bounces
    /// find it.
    ///
    /// # Errors
    ///
    /// If it does not compile. The hook before it then stays.
    pub fn set_material_hook(&mut self, wgsl: &str) -> Result<()> {
        self.engine.scene.revisions.light += 1;
        self.engine.pipelines.set_hook(wgsl)
    }

    /// Shows your own texture wherever a material names `id`, until that is removed or you give `None`. The asset still gives
    /// the sampler, so make it one texel. Whatever you draw into the texture shows in the next frame.
    ///
    /// # Errors
    ///
    /// Unless it is one 2D image with one sample, a format that can be filtered, and `TEXTURE_BINDING`.
    pub fn set_texture(&mut self, id: TextureId, texture: Option<&Texture>) -> Result<()> {
        let Engine { device, scene, .. } = &mut self.engine;
        let is_usable = |it: &Texture| {
            let is_filterable = it.format().sample_type(None, Some(device.features()))
                == Some(wgpu::TextureSampleType::Float { filterable: true });
            let is_plain =
                (it.dimension(), it.depth_or_array_layers(), it.sample_count()) == (wgpu::TextureDimension::D2, 1, 1);
            is_filterable && is_plain && it.usage().contains(TextureUsages::TEXTURE_BINDING)
        };
        if !texture.is_none_or(is_usable) {
            return Err(RenderError::Texture);
        }
        scene.revisions.surfaces += 1;
        catch(device, || {
            scene.textures.borrow(id, texture);
            Ok(())
        })
    }

    /// Takes in the frame's changes, and submits its picture. It does not wait for the GPU.
    ///
    /// # Errors
    ///
    /// [`RenderError`] says which leave the renderer as it was.
    pub fn render(&mut self, frame: &FrameData, target: &Texture, options: &Options) -> Result<FrameStats> {
        let request = Request {
            size: check_target(target)?,
            options: *options,
            optics: Optics::of(frame.camera),
            jitter: Vec2::ZERO,
            exposure: frame.exposure,
            is_linear: target.format() == TextureFormat::Rgba32Float,
            picture: Some(target),
            outputs: &[],
        };
        self.take_in(frame, options, Some(&request))
    }

    /// Takes in the frame's changes and builds both TLAS, for any number of viewports to [`record`](Self::record). It submits
    /// its own work, so submit what was recorded for the last frame first.
    ///
    /// `options` says what to make ready: the SDFs' techniques and views, and the moving lamps of path lighting.
    ///
    /// # Errors
    ///
    /// [`RenderError`] says which leave the renderer as it was.
    pub fn update(&mut self, frame: &FrameData, options: &Options) -> Result<FrameStats> {
        let stats = self.take_in(frame, options, None)?;
        self.engine.keep_frame_open();
        Ok(stats)
    }

    /// Takes in a frame that is not to be drawn, as while a window is minimised. No frame may be left out, because each
    /// holds only changes.
    ///
    /// # Errors
    ///
    /// As for [`update`](Self::update).
    pub fn skip(&mut self, frame: &FrameData, options: &Options) -> Result<FrameStats> {
        let stats = self.take_in(frame, options, None)?;
        self.view.start_over();
        self.engine.end_frame()?;
        Ok(stats)
    }

    /// Records the passes that fill a viewport's images, from the last [`update`](Self::update). The encoder must be submitted
    /// before the next one. The stats are of this call alone.
    ///
    /// # Errors
    ///
    /// If the viewport's camera, projection, jitter or exposure is unsound, or it shows the SDFs' marches and the update's
    /// options did not. Nothing has been recorded then.
    pub fn record(
        &mut self,
        encoder: &mut CommandEncoder,
        viewport: &mut Viewport,
        options: &Options,
    ) -> Result<FrameStats> {
        check_options(options)?;
        let scene = &self.engine.scene;
        let (camera, exposure) = (viewport.camera.unwrap_or(scene.camera), viewport.exposure.unwrap_or(scene.exposure));
        let optics =
            viewport.projection.map_or(Some(Optics::of(camera)), |it| Optics::projecting(camera, it, viewport.size));
        let is_sound = exposure.exp2().is_normal() && viewport.jitter.abs().cmple(Vec2::splat(0.5)).all();
        let Some(optics) = optics.filter(|optics| is_sound && optics.camera.is_sound()) else {
            return Err(RenderError::Unsound("the viewport's camera, projection, jitter or exposure".to_owned()));
        };
        if options.view.is_of_marches() && !scene.sdf_trees.has_probes() {
            return Err(RenderError::Viewport("can show the SDFs' marches only after an update with such a view"));
        }
        let radiance = viewport.radiance().cloned();
        let request = Request {
            size: viewport.size,
            options: *options,
            optics,
            jitter: viewport.jitter,
            exposure,
            is_linear: !viewport.resolves_for_display,
            picture: radiance.as_ref(),
            outputs: &viewport.images,
        };
        self.engine.record(encoder, &mut viewport.state, &request)
    }

    /// Records the tone mapping of a viewport's radiance, with whatever the caller has drawn into it, by the exposure and the
    /// curve of its last [`record`](Self::record).
    ///
    /// # Errors
    ///
    /// If the viewport has no radiance yet, or `target` is not [a target](Self::create_target) of its size.
    pub fn tone_map(&mut self, encoder: &mut CommandEncoder, viewport: &mut Viewport, target: &Texture) -> Result<()> {
        if check_target(target)? != viewport.size {
            return Err(RenderError::Viewport("has another size than the target"));
        }
        let drawn = viewport.radiance().cloned().zip(viewport.state.film.clone());
        let (radiance, film) = drawn.ok_or(RenderError::Viewport("has no radiance, or has not been recorded"))?;
        catch(&self.engine.device.clone(), || {
            let mut recorder = self.engine.recorder(encoder, &mut viewport.state, Submitter::Caller);
            passes::finish::tone_map::from_radiance(&mut recorder, &film, &radiance, target)
        })
    }

    /// Makes the next [`render`](Self::render) forget the frames before it, as real-time lighting should at a cut.
    pub fn reset_history(&mut self) {
        self.view.start_over();
        self.is_view_current = false;
    }

    /// What a ray through `point` of the last [rendered](Self::render) picture meets first, in pixels from its top left corner.
    /// Back faces count, and Moving Instances that were left out do not. A frame that was taken in but not rendered leaves
    /// nothing to pick. It waits for the GPU.
    ///
    /// # Errors
    ///
    /// If the device fails, or the acceleration structures cannot be built.
    pub fn pick(&mut self, point: Vec2) -> Result<Option<Pick>> {
        if !(self.is_view_current && point.is_finite()) {
            return Ok(None);
        }
        catch(&self.engine.device.clone(), || self.engine.pick(&mut self.view, point))
    }

    /// What the last rendered picture's marches did. It waits for the GPU, unless the picture had no SDF.
    ///
    /// # Errors
    ///
    /// If the device fails.
    pub fn sdf_steps(&self) -> Result<SdfSteps> {
        let Engine { device, queue, scene, .. } = &self.engine;
        if !self.is_view_current || scene.sdf_code().is_none() {
            return Ok(SdfSteps::default());
        }
        let tallies = read_buffer::<[u32; 3]>(device, queue, self.view.data.sdfs.tallies())?;
        let [evaluated, cached, exhausted] = [0, 1, 2].map(|kind| tallies.iter().map(|it| u64::from(it[kind])).sum());
        Ok(SdfSteps { evaluated, cached, exhausted })
    }

    /// The paths of the last rendered picture, for a denoiser of your own, or `None` if it was not path traced. It waits for
    /// the GPU.
    ///
    /// # Errors
    ///
    /// If the device fails.
    pub fn read_paths(&self) -> Result<Option<PathPicture>> {
        let Engine { device, queue, .. } = &self.engine;
        let Some([film, guides]) = passes::path::means(&self.view.transients).filter(|_| self.is_view_current) else {
            return Ok(None);
        };
        let size = [film.width(), film.height()];
        Ok(Some(PathPicture::unpack(size, &read_texture(device, queue, film)?, &read_texture(device, queue, guides)?)))
    }

    /// Draws what [`read_paths`](Self::read_paths) gave into a target, exposed and tone mapped as that picture was.
    ///
    /// # Errors
    ///
    /// If the picture or the target has another size than the last rendered one.
    pub fn develop(&mut self, picture: &PathPicture, target: &Texture) -> Result<()> {
        let size = UVec2::from(picture.size);
        let is_fitting = check_target(target)? == size && self.view.data.framing.size == size && self.is_view_current;
        let texels = picture.film().filter(|_| is_fitting).ok_or(RenderError::Develop)?;
        let (device, queue) = (self.engine.device.clone(), self.engine.queue.clone());
        catch(&device, || {
            let film = create_picture(&device, picture.size, TextureFormat::Rgba32Uint, TextureUsages::COPY_DST)?;
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(16 * size.x), ..Default::default() };
            queue.write_texture(film.as_image_copy(), bytemuck::cast_slice(&texels), layout, film.size());
            let dimension = Some(wgpu::TextureViewDimension::D2Array);
            let film =
                Named::new("film", film.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() }));
            self.engine
                .run_untimed(&mut self.view, |recorder| passes::finish::tone_map::tone_map(recorder, &film, target))
        })
    }

    /// Waits for the GPU, and makes sure that all that this renderer has submitted ran to its end. Ask before you keep a picture.
    ///
    /// # Errors
    ///
    /// If the device was lost, or gave some work up.
    pub fn check_finished(&self) -> Result<()> {
        self.engine.check_finished()
    }

    /// The GPU's times for the oldest frame that has finished and has not been returned yet. A frame of viewports ends at the
    /// next [`update`](Self::update). It is always `None` without [`Settings::timing`].
    pub fn finished_times(&mut self) -> Option<FrameTimes> {
        self.engine.timer.as_mut()?.finished()
    }

    fn take_in(&mut self, frame: &FrameData, options: &Options, request: Option<&Request>) -> Result<FrameStats> {
        let meter = self.engine.start_meter();
        check_options(options)?;
        check(frame)?;
        self.engine.pipelines.take_finished();
        let staged = self.engine.scene.stage(frame, options, &self.engine.pipelines)?;
        self.is_view_current = false;
        let stats = self.engine.run(frame, staged, options, (&mut self.view, request), meter)?;
        self.is_view_current = request.is_some();
        Ok(stats)
    }
}
