//! The scene as the GPU holds it. Each part uploads what changed, and returns how many bytes that was.

mod albedo_table;
mod constants;
mod draw_list;
mod emitters;
mod framing;
mod instances;
mod lights;
mod materials;
mod meshes;
mod mipmaps;
mod panoramas;
mod sdf_trees;
mod sdfs;
mod textures;

use antumbra_data::{Anchor, Assets, Camera, FrameData, Mesh, Sky, Store};
use antumbra_gpu::{GrowingBuffer, Uploader};
use glam::DVec3;
use wgpu::{BindingResource, Buffer, BufferUsages, CommandEncoder, Device, Queue};

use self::constants::Constants;
use self::draw_list::DrawList;
pub(crate) use self::draw_list::{DrawState, Faces};
use self::emitters::Emitters;
pub(crate) use self::framing::Framing;
use self::instances::Instances;
use self::lights::Lights;
pub(crate) use self::lights::tile_counts;
use self::materials::Materials;
pub(crate) use self::meshes::GpuVertex;
use self::meshes::Meshes;
use self::panoramas::Panoramas;
pub(crate) use self::sdf_trees::SdfCode;
use self::sdfs::Sdfs;
pub(crate) use self::textures::TextureCapacity;
use self::textures::Textures;
use crate::casters::Casters;
use crate::error::Result;
use crate::recording::Bindings;

#[derive(Debug)]
pub(crate) struct Scene {
    /// What has been uploaded.
    assets: Assets,
    pub(crate) camera: Camera,
    exposure: f32,
    pub(crate) sky: Sky,
    panoramas: Panoramas,
    albedo_table: GrowingBuffer,
    pub(crate) meshes: Meshes,
    pub(crate) textures: Textures,
    pub(crate) materials: Materials,
    pub(crate) instances: Instances,
    pub(crate) draw_list: DrawList,
    pub(crate) sdfs: Sdfs,
    pub(crate) lights: Lights,
    pub(crate) emitters: Emitters,
    constants: Buffer,
    uploader: Uploader,
}

impl Scene {
    pub(crate) fn new(device: &Device, queue: &Queue) -> Result<Self> {
        let mut albedo_table = GrowingBuffer::new(device, queue, "the albedo table", BufferUsages::STORAGE);
        albedo_table.write(0, &albedo_table::TABLE)?;
        Ok(Self {
            assets: Assets::default(),
            camera: Camera::default(),
            exposure: 0.0,
            sky: Sky::default(),
            panoramas: Panoramas::new(device, queue),
            albedo_table,
            meshes: Meshes::new(device, queue),
            textures: Textures::new(device, queue),
            materials: Materials::new(device, queue),
            instances: Instances::new(device, queue),
            draw_list: DrawList::new(device, queue),
            sdfs: Sdfs::new(device, queue),
            lights: Lights::new(device, queue),
            emitters: Emitters::new(device, queue),
            constants: device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("frame"),
                size: size_of::<Constants>() as u64,
                usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }),
            uploader: Uploader::new(device),
        })
    }

    /// Takes in a frame. [`set_view`](Self::set_view) must follow, with the same encoder.
    pub(crate) fn update(
        &mut self,
        frame: &FrameData,
        framing: &Framing,
        casters: &mut Casters,
        encoder: &mut CommandEncoder,
    ) -> Result<u64> {
        let (assets, earlier) = (&frame.assets, &std::mem::replace(&mut self.assets, frame.assets.clone()));
        (self.camera, self.exposure, self.sky) = (frame.camera, frame.exposure, frame.sky.clone());
        let mut uploaded = self.meshes.update(&assets.meshes, &earlier.meshes)?;
        assets.meshes.changes_since(&earlier.meshes).for_each(|(index, _)| drop(casters.shapes.remove(&index)));
        uploaded += self.meshes.deform(frame, &mut casters.shapes, &mut self.uploader, encoder)?;
        uploaded += self.panoramas.update(&frame.sky)?;
        uploaded += self.textures.update(&assets.textures, &earlier.textures)?;
        uploaded += self.materials.update(assets, earlier, &self.textures)?;

        casters.begin_frame();
        uploaded +=
            self.instances.update((frame, earlier), (&mut self.draw_list, casters), &mut self.uploader, encoder)?;
        uploaded += self.draw_list.upload(&self.meshes)?;
        uploaded += self.sdfs.update((frame, earlier), &framing.options, &mut self.uploader, encoder)?;
        uploaded += self.emitters.update((frame, earlier), &framing.options, &mut self.uploader, encoder)?;
        Ok(uploaded + self.lights.update(frame, framing, &mut self.uploader, encoder)?)
    }

    /// Uploads the frame's constants, and ends the uploads.
    pub(crate) fn set_view(&mut self, framing: &Framing, tlas: Anchor, encoder: &mut CommandEncoder) -> u64 {
        let constants = Constants::of(self, framing, tlas);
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
            ("materials", self.materials.records()),
            ("maps", self.materials.maps()),
            ("albedo_table", self.albedo_table.buffer()),
            ("panoramas", self.panoramas.buffer()),
            ("emitters", self.emitters.buffer()),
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
