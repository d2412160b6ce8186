//! What depends on a camera. Lights and SDF objects are placed from the eye, so each view has its own.

mod backdrop;
mod changes;
mod constants;
mod emissive;
mod emitters;
mod framing;
mod lens;
mod light_tree;
mod lights;
mod optics;
mod request;
mod sdf_bvh;
mod sdf_objects;

use antumbra_data::Anchor;
use antumbra_gpu::{Uploader, buffer_with};
use glam::{DVec3, Vec2, Vec4};
use wgpu::{BindingResource, Buffer, BufferUsages, CommandEncoder, Device, Queue, TextureView};

use self::backdrop::Backdrop;
use self::changes::Changes;
use self::constants::Constants;
use self::emitters::Emitters;
pub(crate) use self::framing::Framing;
use self::lens::Lens;
use self::lights::Lights;
pub(crate) use self::lights::tile_counts;
pub(crate) use self::optics::Optics;
pub(crate) use self::request::Request;
use self::sdf_objects::SdfObjects;
use crate::error::Result;
use crate::recording::{Bindings, Named, Transients};
use crate::scene::Scene;

/// All that lasts from one of a view's pictures to the next.
#[derive(Debug)]
pub(crate) struct ViewState {
    pub(crate) data: ViewData,
    pub(crate) transients: Transients,
    /// The last picture's, before tone mapping.
    pub(crate) film: Option<Named<TextureView>>,
}

/// What a view's passes read.
#[derive(Debug)]
pub(crate) struct ViewData {
    device: Device,
    pub(crate) framing: Framing,
    /// Whether there is a last picture, for the next to go on from.
    has_drawn: bool,
    pub(crate) is_traced: bool,
    pub(crate) optics: Optics,
    previous_optics: Optics,
    pub(crate) jitter: Vec2,
    pub(crate) exposure: f32,
    pub(crate) backdrop: Backdrop,
    pub(crate) changes: Changes,
    pub(crate) lights: Lights,
    pub(crate) emitters: Emitters,
    pub(crate) sdfs: SdfObjects,
    constants: Buffer,
    lens: (Lens, Buffer),
}

impl ViewState {
    pub(crate) fn new(device: &Device, queue: &Queue) -> Self {
        let (optics, lens) = (Optics::of(Default::default()), bytemuck::Zeroable::zeroed());
        let data = ViewData {
            device: device.clone(),
            framing: Framing::default(),
            has_drawn: false,
            is_traced: false,
            optics,
            previous_optics: optics,
            jitter: Vec2::ZERO,
            exposure: 0.0,
            backdrop: Backdrop::default(),
            changes: Changes::default(),
            lights: Lights::new(device, queue),
            emitters: Emitters::new(device, queue),
            sdfs: SdfObjects::new(device, queue),
            constants: buffer_with(
                device,
                &[0; size_of::<Constants>()],
                BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            ),
            lens: (lens, buffer_with(device, bytemuck::bytes_of(&lens), BufferUsages::UNIFORM)),
        };
        Self { data, transients: Transients::new(device), film: None }
    }

    /// The next picture will be averaged with none, and will show no motion of the camera.
    pub(crate) fn start_over(&mut self) {
        self.data.sdfs.start_over();
        self.data.emitters.start_over();
        (self.data.has_drawn, self.data.is_traced, self.data.framing, self.film) = Default::default();
        self.data.backdrop = Backdrop::default();
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        self.data.buffers().map(|(_, buffer)| buffer.size()).sum::<u64>() + self.transients.memory_bytes()
    }
}

impl ViewData {
    /// Returns the bytes uploaded.
    pub(crate) fn update(
        &mut self,
        scene: &Scene,
        request: &Request,
        is_traced: bool,
        tlas: Anchor,
        uploader: &mut Uploader,
        encoder: &mut CommandEncoder,
    ) -> Result<u64> {
        self.framing = Framing::of(request, self.has_drawn.then_some(self.framing));
        self.previous_optics = if self.has_drawn { self.optics } else { request.optics };
        (self.optics, self.jitter, self.exposure) = (request.optics, request.jitter, request.exposure);
        (self.has_drawn, self.is_traced) = (true, is_traced);

        let (has_history, is_realtime) = (self.framing.accumulated > 0, request.options.is_realtime());
        self.backdrop = self.backdrop.next(&self.device, scene, request, tlas, has_history && !is_realtime);
        let has_moved = self.optics != self.previous_optics;
        self.changes = if is_realtime { self.changes.next(scene, has_history, has_moved) } else { Changes::default() };
        let mut uploaded = self.sdfs.update(scene, self.eye(), uploader, encoder)?;
        uploaded += self.lights.update(scene, request, uploader, encoder)?;
        uploaded += self.emitters.update(scene, request, &self.lights, uploader, encoder)?;
        let lens = Lens::of(scene, request, self.device.limits().max_texture_dimension_2d);
        if lens != self.lens.0 {
            self.lens = (lens, buffer_with(&self.device, bytemuck::bytes_of(&lens), BufferUsages::UNIFORM));
            uploaded += size_of::<Lens>() as u64;
        }
        let constants = self.constants_with(scene, tlas, self.jitter + self.framing.jitter());
        Ok(uploaded + uploader.write(encoder, &self.constants, 0, &[constants]))
    }

    /// Its constants, with its samples moved by `jitter` alone.
    pub(crate) fn constants_with(&self, scene: &Scene, tlas: Anchor, jitter: Vec2) -> Constants {
        Constants::of(scene, self, tlas, jitter)
    }

    pub(crate) fn eye(&self) -> DVec3 {
        self.optics.camera.eye
    }

    pub(crate) fn guard_band(&self) -> f32 {
        self.lens.0.guard_band
    }

    /// `previous_view` in the shaders.
    pub(crate) fn previous_view(&self) -> [Vec4; 3] {
        self.previous_optics.to_pixels(self.eye(), self.framing.size)
    }

    fn buffers(&self) -> impl Iterator<Item = (&str, &Buffer)> {
        let own = [("frame", &self.constants), ("lens", &self.lens.1), ("lights", self.lights.buffer())];
        let backdrop = self.backdrop.buffer.iter().map(|buffer| ("backdrop", buffer));
        own.into_iter().chain(backdrop).chain(self.sdfs.buffers()).chain(self.emitters.buffers())
    }
}

impl Bindings for ViewData {
    fn find(&self, name: &str) -> Option<BindingResource<'_>> {
        self.buffers().find(|(known, _)| *known == name).map(|(_, buffer)| buffer.as_entire_binding())
    }
}
