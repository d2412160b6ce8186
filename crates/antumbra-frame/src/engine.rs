//! What all views share, and the order in which a frame's work is submitted.

use antumbra_accel::{Accel, Tracer};
use antumbra_data::FrameData;
use antumbra_gpu::{Uploader, catch, check_alive};
use antumbra_timing::Timer;
use glam::Vec2;
use wgpu::{Backend, CommandEncoder, Device, Queue};

use crate::casters::Casters;
use crate::error::Result;
use crate::hardware::{Hardware, Workload};
use crate::recording::{Pipelines, Recorder, Switch, Variant};
use crate::relay::Relay;
use crate::scene::{Scene, Staged};
use crate::stats::Stopwatch;
use crate::view::{Framing, Request, ViewState};
use crate::{FrameStats, Options, Pick, Settings, Visibility, passes};

/// A view this far from the frame's camera is rasterized, because its rays' origins would be rounded by 0.1 mm or more.
const FARTHEST_TRACED_VIEW: f64 = 512.0;

#[derive(Debug)]
pub(crate) struct Engine {
    pub(crate) device: Device,
    pub(crate) queue: Queue,
    pub(crate) scene: Scene,
    pub(crate) timer: Option<Timer>,
    hardware: Hardware,
    casters: Casters,
    pub(crate) pipelines: Pipelines,
    uploader: Uploader,
    relay: Relay,
    /// Whether the timer's frame is left open for viewports to record into. The next update ends it.
    is_frame_open: bool,
}

/// Who submits the encoder. The renderer's own can be submitted in parts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Submitter {
    Renderer,
    Caller,
}

/// Measures one call for its [`FrameStats`]. `accel` and `compiled` are the totals as it began.
pub(crate) struct Meter {
    stopwatch: Stopwatch,
    accel: antumbra_accel::Stats,
    compiled: u32,
    uploaded: u64,
}

impl Engine {
    pub(crate) fn new(device: &Device, queue: &Queue, settings: Settings) -> Result<Self> {
        let adapter = device.adapter_info();
        let usual =
            if adapter.backend == Backend::Metal { Tracer::Compute } else { Tracer::best_for(device.features()) };
        let mut accel = antumbra_accel::Settings::new(settings.tracer.unwrap_or(usual));
        (accel.dynamic_capacity, accel.precompile) = (settings.dynamic_capacity, settings.precompile);
        (accel.compaction, accel.compaction_on_any_driver) = (settings.compaction, settings.compaction_on_any_driver);
        let hardware = Hardware::of(&adapter, settings.dispatch_limit);
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            scene: Scene::new(device, queue, hardware, &settings)?,
            timer: Timer::new(device, queue).filter(|_| settings.timing),
            hardware,
            casters: Casters::new(Accel::new(device, queue, accel)?),
            pipelines: Pipelines::new(device, settings.precompile),
            uploader: Uploader::new(device),
            relay: Relay::new(device),
            is_frame_open: false,
        })
    }

    pub(crate) fn tracer(&self) -> Tracer {
        self.casters.accel.shader().tracer
    }

    pub(crate) fn start_meter(&self) -> Meter {
        Meter {
            stopwatch: Stopwatch::start(),
            accel: self.casters.accel.stats(),
            compiled: self.pipelines.compiled(),
            uploaded: 0,
        }
    }

    /// Takes in a frame that has passed its checks and, with a request, draws it in the same submission.
    pub(crate) fn run(
        &mut self,
        frame: &FrameData,
        staged: Staged,
        options: &Options,
        (view, request): (&mut ViewState, Option<&Request>),
        mut meter: Meter,
    ) -> Result<FrameStats> {
        check_alive(&self.device)?;
        self.end_open_frame()?;
        let ran = catch(&self.device.clone(), || {
            let mut encoder =
                self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("frame") });
            meter.uploaded += self.scene.update(
                frame,
                staged,
                options,
                (&mut self.casters, self.timer.as_mut()),
                &mut self.uploader,
                &mut encoder,
            )?;
            meter.stopwatch.lap("upload");
            // Whatever becomes of the picture, the frame's changes must reach the GPU.
            let drawn =
                self.prepare(&mut encoder, view, (options, request.is_some()), &mut meter).and_then(
                    |()| match request {
                        Some(request) => self.draw(&mut encoder, view, request, Submitter::Renderer, &mut meter),
                        None => Ok(()),
                    },
                );
            self.uploader.finish(&encoder);
            if let Some(timer) = self.timer.as_mut().filter(|_| request.is_some() && drawn.is_ok()) {
                timer.end_frame(&mut encoder);
            }
            meter.stopwatch.lap("record");
            self.relay.submit(&self.queue, encoder);
            meter.stopwatch.lap("submit");
            drawn
        });
        if ran.is_err() {
            view.start_over();
            self.timer.iter_mut().for_each(Timer::abandon_frame);
        }
        ran.map(|()| FrameStats { instance_writes: frame.writes.len() as u32, ..self.stats(meter, view, options) })
    }

    pub(crate) fn record(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut ViewState,
        request: &Request,
    ) -> Result<FrameStats> {
        let mut meter = self.start_meter();
        let drawn = catch(&self.device.clone(), || self.draw(encoder, view, request, Submitter::Caller, &mut meter));
        self.uploader.finish(encoder);
        drawn.inspect_err(|_| view.start_over())?;
        meter.stopwatch.lap("record");
        Ok(self.stats(meter, view, &request.options))
    }

    pub(crate) fn keep_frame_open(&mut self) {
        self.is_frame_open = true;
    }

    /// Ends the timer's frame after all that has been submitted.
    pub(crate) fn end_frame(&mut self) -> Result<()> {
        let Some(timer) = &mut self.timer else { return Ok(()) };
        catch(&self.device, || {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            timer.end_frame(&mut encoder);
            self.queue.submit([encoder.finish()]);
            Ok(())
        })
    }

    pub(crate) fn check_finished(&self) -> Result<()> {
        Ok(self.relay.check(&self.device, &self.queue)?)
    }

    pub(crate) fn pick(&mut self, view: &mut ViewState, point: Vec2) -> Result<Option<Pick>> {
        self.casters.build((&self.queue, None), &self.scene, None, &mut Stopwatch::start())?;
        let origin = self.casters.accel.origin();
        let asked = self.run_untimed(view, |recorder| {
            recorder.constants =
                Some(recorder.uniform("frame", &recorder.view.constants_with(recorder.scene, origin, Vec2::ZERO)));
            passes::surfaces::pick::pick(recorder, point)
        })?;
        asked.answer(&self.device, &self.queue, &view.data)
    }

    /// Submits some passes that are no part of a frame.
    pub(crate) fn run_untimed<T>(
        &mut self,
        view: &mut ViewState,
        passes: impl FnOnce(&mut Recorder) -> Result<T>,
    ) -> Result<T> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let result = passes(&mut Recorder { timer: None, ..self.recorder(&mut encoder, view, Submitter::Renderer) })?;
        self.relay.submit(&self.queue, encoder);
        Ok(result)
    }

    pub(crate) fn recorder<'a>(
        &'a mut self,
        encoder: &'a mut CommandEncoder,
        view: &'a mut ViewState,
        submitter: Submitter,
    ) -> Recorder<'a> {
        let Framing { size, options, accumulated, .. } = view.data.framing;
        let mut variant = Variant::of(&self.scene, &view.data, &options);
        let (is_built, accel) = (self.casters.is_built(), &mut self.casters.accel);
        variant.set_tracer(is_built.then(|| accel.shader()));
        Recorder {
            device: &self.device,
            encoder,
            own_queue: (submitter == Submitter::Renderer).then_some((&self.queue, &mut self.relay)),
            timer: self.timer.as_mut(),
            pipelines: &mut self.pipelines,
            transients: &mut view.transients,
            scene: &self.scene,
            view: &view.data,
            constants: None,
            hardware: self.hardware,
            variant,
            tlas_origin: accel.origin(),
            first_left_out: accel.first_left_out(),
            tracer: is_built.then(|| accel.bind_group()),
            size,
            options,
            accumulated,
        }
    }

    fn end_open_frame(&mut self) -> Result<()> {
        if std::mem::take(&mut self.is_frame_open) { self.end_frame() } else { Ok(()) }
    }

    /// The work on the GPU that no view depends on.
    fn prepare(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut ViewState,
        (options, is_drawn): (&Options, bool),
        meter: &mut Meter,
    ) -> Result<()> {
        if self.scene.is_traced_by(options) {
            let shared = is_drawn.then_some(&mut *encoder);
            self.casters.build((&self.queue, shared), &self.scene, self.timer.as_mut(), &mut meter.stopwatch)?;
        }
        if self.scene.sdf_code().is_none() {
            return Ok(());
        }
        if !self.scene.sdf_trees.unpruned().is_empty() {
            passes::surfaces::sdf_prune::sdf_prune(&mut self.recorder(encoder, view, Submitter::Caller))?;
        }
        if let Some(cells) = self.scene.sdf_trees.unfilled_cells() {
            passes::surfaces::sdf_cache::sdf_cache(&mut self.recorder(encoder, view, Submitter::Caller), cells)?;
        }
        self.scene.sdf_trees.note_filled();
        Ok(())
    }

    fn draw(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &mut ViewState,
        request: &Request,
        submitter: Submitter,
        meter: &mut Meter,
    ) -> Result<()> {
        let is_traced = self.traces_visibility(request);
        if is_traced || self.scene.is_traced_by(&request.options) {
            self.casters.build((&self.queue, None), &self.scene, self.timer.as_mut(), &mut meter.stopwatch)?;
        }
        if request.options.traces_paths() {
            meter.uploaded += self.scene.panoramas.prepare_sampling()?;
        }
        let origin = self.casters.accel.origin();
        meter.uploaded += view.data.update(&self.scene, request, is_traced, origin, &mut self.uploader, encoder)?;
        self.uploader.finish(encoder);
        let mut recorder = self.recorder(encoder, view, submitter);
        recorder.variant.set(Switch::Traced, is_traced);
        view.film = passes::frame(&mut recorder, request)?;
        view.transients.drop_unused();
        if let Some(code) = self.scene.sdf_code() {
            self.pipelines.compile_behind(&code, self.scene.sdf_trees.wanted())?;
        }
        Ok(())
    }

    fn traces_visibility(&self, Request { options, size, optics, .. }: &Request) -> bool {
        let Scene { draw_list, meshes, camera, .. } = &self.scene;
        let work = Workload {
            samples: size.as_dvec2().element_product() as u64 * u64::from(options.samples.count()),
            instanced_triangles: draw_list.triangle_count(),
            distinct_triangles: meshes.triangle_count(),
            triangles_to_build: if self.scene.is_traced_by(options) { 0 } else { meshes.triangle_count() },
        };
        let is_near = optics.camera.eye.distance(camera.eye) < FARTHEST_TRACED_VIEW;
        draw_list.len() > 0
            && match options.visibility {
                Visibility::Auto => is_near && self.hardware.traces_faster(work),
                chosen => chosen == Visibility::Traced,
            }
    }

    fn stats(&self, meter: Meter, view: &ViewState, options: &Options) -> FrameStats {
        let (before, after, framing) = (meter.accel, self.casters.accel.stats(), &view.data.framing);
        FrameStats {
            static_instances: after.static_instances,
            moving_instances: self.casters.moving_count(),
            moving_instances_left_out: if options.shadows || options.traces_paths() { after.left_out } else { 0 },
            instance_writes: 0,
            static_builds: (after.static_builds - before.static_builds) as u32,
            dynamic_builds: (after.dynamic_builds - before.dynamic_builds) as u32,
            is_compacting: after.is_compacting,
            is_traced: view.data.is_traced,
            path_samples: if framing.options.traces_paths() && !framing.options.is_realtime() {
                framing.accumulated_after()
            } else {
                0
            },
            is_sdf_provisional: self.scene.sdf_trees.is_provisional(),
            is_compiling: self.pipelines.is_compiling_behind(),
            compiled_pipelines: self.pipelines.compiled() - meter.compiled,
            uploaded_bytes: meter.uploaded + after.uploaded_bytes - before.uploaded_bytes,
            gpu_memory_bytes: self.scene.memory_bytes() + view.memory_bytes() + after.memory_bytes,
            cpu_ms: meter.stopwatch.laps,
        }
    }
}
