//! The scene as the GPU holds it. Each part uploads what changed, and returns how many bytes that was.

mod constants;
mod draw_list;
mod instances;
mod lights;
mod materials;
mod meshes;
mod mipmaps;
mod sdf_trees;
mod sdfs;
mod textures;

use antumbra_data::{Anchor, Assets, Camera, FrameData, Mesh, Sky, Slot, Store};
use antumbra_gpu::{GpuError, LEAST_SHARE, Uploader};
use glam::{DVec3, UVec2};
use rayon::prelude::*;
use wgpu::{BindingResource, Buffer, BufferUsages, CommandEncoder, Device, Queue};

use self::constants::Constants;
use self::draw_list::DrawList;
pub(crate) use self::draw_list::{DrawState, Faces};
use self::instances::Instances;
use self::lights::Lights;
use self::materials::Materials;
pub(crate) use self::meshes::GpuVertex;
use self::meshes::Meshes;
pub(crate) use self::sdf_trees::SdfCode;
use self::sdfs::Sdfs;
pub(crate) use self::textures::TextureCapacity;
use self::textures::Textures;
use crate::casters::Casters;
use crate::error::Result;
use crate::recording::Bindings;
use crate::{Options, RenderError, Renderer, View};

#[derive(Debug)]
pub(crate) struct Scene {
    /// What has been uploaded.
    assets: Assets,
    pub(crate) camera: Camera,
    exposure: f32,
    sky: Sky,
    pub(crate) meshes: Meshes,
    pub(crate) textures: Textures,
    materials: Materials,
    pub(crate) instances: Instances,
    pub(crate) draw_list: DrawList,
    pub(crate) sdfs: Sdfs,
    pub(crate) lights: Lights,
    constants: Buffer,
    uploader: Uploader,
}

impl Scene {
    pub(crate) fn new(device: &Device, queue: &Queue) -> Self {
        Self {
            assets: Assets::default(),
            camera: Camera::default(),
            exposure: 0.0,
            sky: Sky::default(),
            meshes: Meshes::new(device, queue),
            textures: Textures::new(device, queue),
            materials: Materials::new(device, queue),
            instances: Instances::new(device, queue),
            draw_list: DrawList::new(device, queue),
            sdfs: Sdfs::new(device, queue),
            lights: Lights::new(device, queue),
            constants: device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("frame"),
                size: size_of::<Constants>() as u64,
                usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }),
            uploader: Uploader::new(device),
        }
    }

    /// Refuses a frame before any of it is taken in.
    pub(crate) fn check(frame: &FrameData) -> Result<()> {
        let unsound = |what: String| Err(RenderError::Unsound(what));
        GpuError::check_limit("lights", frame.lights.len() as u64, Renderer::MAX_LIGHTS as u64)?;
        GpuError::check_limit("SDF objects", frame.sdfs.len() as u64, Renderer::MAX_SDF_OBJECTS as u64)?;
        if !frame.camera.is_sound() || !frame.exposure.exp2().is_finite() {
            return unsound("the camera".to_owned());
        }
        if !(frame.sky.zenith + frame.sky.horizon + frame.sky.ground).is_finite() {
            return unsound("the sky".to_owned());
        }
        if let Some(index) = frame.lights.iter().position(|light| !light.is_sound()) {
            return unsound(format!("light {index}"));
        }
        if let Some(index) = frame.sdfs.iter().position(|(_, pose)| !pose.is_sound()) {
            return unsound(format!("the transform of SDF object {index}"));
        }
        let writes = frame.writes.par_iter().with_min_len(LEAST_SHARE);
        match writes.find_first(|(slot, instance)| slot.0 >= Slot::LIMIT || !instance.pose.is_sound()) {
            Some((slot, _)) => unsound(format!("the instance in slot {}", slot.0)),
            None => Ok(()),
        }
    }

    /// Takes in a frame. [`set_view`](Self::set_view) must follow, with the same encoder.
    pub(crate) fn update(
        &mut self,
        frame: &FrameData,
        options: &Options,
        casters: &mut Casters,
        encoder: &mut CommandEncoder,
    ) -> Result<u64> {
        let (assets, earlier) = (&frame.assets, &std::mem::replace(&mut self.assets, frame.assets.clone()));
        (self.camera, self.exposure, self.sky) = (frame.camera, frame.exposure, frame.sky);
        let mut uploaded = self.meshes.update(&assets.meshes, &earlier.meshes)?;
        uploaded += self.textures.update(&assets.textures, &earlier.textures)?;
        uploaded += self.materials.update(assets, earlier, &self.textures)?;

        casters.begin_frame();
        uploaded +=
            self.instances.update((frame, earlier), (&mut self.draw_list, casters), &mut self.uploader, encoder)?;
        uploaded += self.draw_list.upload(&self.meshes)?;
        uploaded += self.sdfs.update((frame, earlier), options, &mut self.uploader, encoder)?;
        let most_lights = if options.view == View::Shadow { 1 } else { usize::MAX };
        let lights = &frame.lights[..frame.lights.len().min(most_lights)];
        Ok(uploaded + self.lights.update(lights, frame.camera.eye, &mut self.uploader, encoder)?)
    }

    /// Uploads the frame's constants, and ends the uploads.
    pub(crate) fn set_view(&mut self, size: UVec2, view: View, tlas: Anchor, encoder: &mut CommandEncoder) -> u64 {
        let constants = Constants::of(self, size, view, tlas);
        let uploaded = self.uploader.write(encoder, &self.constants, 0, &[constants]);
        self.uploader.finish(encoder);
        uploaded
    }

    /// The meshes that rays may hit, and where the eye is.
    pub(crate) fn traced(&self) -> (&Store<Mesh>, DVec3) {
        (&self.assets.meshes, self.camera.eye)
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        self.buffers().map(|(_, buffer)| buffer.size()).sum::<u64>() + self.textures.memory_bytes()
    }

    fn buffers(&self) -> impl Iterator<Item = (&str, &Buffer)> {
        let own = [
            ("frame", &self.constants),
            ("instances", self.instances.buffer()),
            ("meshes", self.meshes.records()),
            ("vertices", self.meshes.vertices()),
            ("indices", self.meshes.indices()),
            ("materials", self.materials.buffer()),
            ("lights", self.lights.buffer()),
            ("draw_list", self.draw_list.slots()),
            ("batches", self.draw_list.batches()),
        ];
        own.into_iter().chain(self.sdfs.buffers())
    }
}

impl Bindings for Scene {
    fn find(&self, name: &str) -> Option<BindingResource<'_>> {
        self.buffers().find(|it| it.0 == name).map(|(_, buffer)| buffer.as_entire_binding())
    }
}
