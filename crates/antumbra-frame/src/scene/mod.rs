//! The scene as the GPU holds it for all views. Each part uploads what changed, and returns how many bytes that was.

pub(crate) mod albedo_table;
mod batch_rooms;
mod draw_list;
mod extra_uvs;
mod history;
mod instances;
pub(crate) mod materials;
mod meshes;
mod mipmaps;
mod panoramas;
mod revisions;
pub(crate) mod rigs;
pub(crate) mod sdf_code;
mod sdf_compiler;
mod sdf_object;
mod sdf_trees;
mod sky_table;
mod textures;

use antumbra_data::{Aabb, Assets, Camera, FrameData, Instance, Light, Pose, SdfId, Sky, Slot};
use antumbra_gpu::{GpuError, Uploader};
use antumbra_timing::Timer;
use wgpu::{BindingResource, Buffer, BufferUsages, CommandEncoder, Device, Limits, Queue};

use self::albedo_table::AlbedoTable;
use self::draw_list::DrawList;
pub(crate) use self::draw_list::{DrawState, Faces};
use self::extra_uvs::ExtraUvs;
use self::history::History;
use self::instances::{GpuInstance, Instances};
use self::materials::Materials;
use self::meshes::Meshes;
pub(crate) use self::meshes::{GpuVertex, MeshPages};
use self::panoramas::Panoramas;
pub(crate) use self::revisions::Revisions;
use self::rigs::Rigs;
pub(crate) use self::sdf_code::SdfCode;
use self::sdf_compiler::{Compiled, SdfCompiler};
pub(crate) use self::sdf_object::GpuSdfObject;
use self::sdf_trees::SdfTrees;
pub(crate) use self::textures::TextureCapacity;
use self::textures::Textures;
use crate::casters::Casters;
use crate::error::Result;
use crate::hardware::Hardware;
use crate::recording::{Bindings, Pipelines};
use crate::{Options, Settings, View};

#[derive(Debug)]
pub(crate) struct Scene {
    /// What has been uploaded.
    pub(crate) assets: Assets,
    pub(crate) revisions: Revisions,
    pub(crate) camera: Camera,
    pub(crate) exposure: f32,
    pub(crate) sky: Sky,
    pub(crate) lights: Vec<Light>,
    pub(crate) sdfs: Vec<(SdfId, Pose)>,
    /// Counts the frames in which an SDF object or a tree changed.
    pub(crate) sdf_placings: u64,
    /// The Moving Instances that glow, if the frame is for paths.
    glowing_movers: Vec<(Slot, Instance)>,
    pub(crate) panoramas: Panoramas,
    albedo_table: AlbedoTable,
    pub(crate) meshes: Meshes,
    rigs: Rigs,
    extra_uvs: ExtraUvs,
    pub(crate) textures: Textures,
    pub(crate) materials: Materials,
    pub(crate) instances: Instances,
    pub(crate) draw_list: DrawList,
    pub(crate) sdf_trees: SdfTrees,
    pub(crate) history: History,
    /// Bound as `band` and `film_row` when a picture is drawn whole, and so starts at row 0.
    zero: Buffer,
    limits: Limits,
}

/// What had to be worked out to know that a frame is valid.
pub(crate) struct Staged {
    /// For each deformation.
    bounds: Vec<Aabb>,
    sdf_program: Option<Compiled>,
}

impl Scene {
    pub(crate) fn new(device: &Device, queue: &Queue, hardware: Hardware, settings: &Settings) -> Result<Self> {
        Ok(Self {
            assets: Assets::default(),
            revisions: Revisions::default(),
            camera: Camera::default(),
            exposure: 0.0,
            sky: Sky::default(),
            lights: Vec::new(),
            sdfs: Vec::new(),
            sdf_placings: 0,
            glowing_movers: Vec::new(),
            panoramas: Panoramas::new(device, queue),
            albedo_table: AlbedoTable::new(device, queue)?,
            meshes: Meshes::new(device, queue),
            rigs: Rigs::new(device, queue),
            extra_uvs: ExtraUvs::new(device, queue),
            textures: Textures::new(device, queue),
            materials: Materials::new(device, queue),
            instances: Instances::new(device, queue),
            draw_list: DrawList::new(device, queue),
            sdf_trees: SdfTrees::new(device, queue, SdfCompiler::new(device, hardware, settings)),
            history: History::new(device, queue),
            zero: antumbra_gpu::buffer_with(device, &[0; 16], BufferUsages::UNIFORM),
            limits: device.limits(),
        })
    }

    /// Finds all that could be wrong with a frame's assets, while the scene is still as it was.
    pub(crate) fn stage(&mut self, frame: &FrameData, options: &Options, pipelines: &Pipelines) -> Result<Staged> {
        let (assets, earlier) = (&frame.assets, &self.assets);
        Materials::check(assets, earlier)?;
        self.textures.check(&assets.textures, &earlier.textures)?;
        let slots = frame.writes.iter().map(|(slot, _)| u64::from(slot.0) + 1).max().unwrap_or(0);
        let what = "bytes of instances on this adapter";
        let most = self.limits.max_storage_buffer_binding_size.min(self.limits.max_buffer_size) & !3;
        GpuError::check_limit(what, slots * size_of::<GpuInstance>() as u64, most)?;
        Ok(Staged {
            bounds: Meshes::stage(frame, &earlier.meshes, &self.limits)?,
            sdf_program: self.sdf_trees.stage(&assets.sdfs, &earlier.sdfs, options, pipelines)?,
        })
    }

    /// Takes in a frame that has been staged.
    pub(crate) fn update(
        &mut self,
        frame: &FrameData,
        staged: Staged,
        options: &Options,
        (casters, timer): (&mut Casters, Option<&mut Timer>),
        uploader: &mut Uploader,
        encoder: &mut CommandEncoder,
    ) -> Result<u64> {
        let (assets, earlier) = (&frame.assets, &std::mem::replace(&mut self.assets, frame.assets.clone()));
        let mut uploaded =
            self.history.remember((frame, earlier), (&self.instances, &self.draw_list, &self.meshes), &self.sdfs)?;
        self.revisions = Revisions::after(self, frame, earlier);
        (self.camera, self.exposure, self.sky) = (frame.camera, frame.exposure, frame.sky.clone());
        self.lights.clone_from(&frame.lights);
        self.sdf_placings += u64::from(staged.sdf_program.is_some() || self.sdfs != frame.sdfs);
        self.sdfs.clone_from(&frame.sdfs);

        uploaded += self.meshes.update(&assets.meshes, &earlier.meshes)?;
        self.rigs.forget_changed(&assets.meshes, &earlier.meshes);
        uploaded += self.rigs.deform(frame, &staged.bounds, &self.meshes, uploader, timer)?;
        casters.note_shapes(frame, &staged.bounds, &earlier.meshes);
        uploaded += self.panoramas.update(&frame.sky)?;
        uploaded += self.textures.update(&assets.textures, &earlier.textures)?;
        uploaded += self.materials.update(assets, earlier, &self.textures)?;
        uploaded += self.extra_uvs.update(&assets.meshes, &earlier.meshes, self.materials.traits.takes_extra_uvs)?;
        uploaded += self.albedo_table.extend(self.materials.traits.has_sheen, self.materials.traits.has_anisotropy)?;
        if let Some(program) = staged.sdf_program {
            uploaded += self.sdf_trees.update(program, &assets.sdfs, &earlier.sdfs)?;
        }

        casters.begin_frame();
        uploaded += self.instances.update((frame, earlier), (&mut self.draw_list, casters), uploader, encoder)?;
        self.glowing_movers.clear();
        if options.traces_paths() && self.materials.traits.glows {
            let is_lamp =
                |(slot, instance): &&(Slot, Instance)| self.draw_list.kind(*slot).is_some() && glows(instance, assets);
            self.glowing_movers.extend(frame.moving().filter(is_lamp));
        }
        Ok(uploaded + self.draw_list.upload(&self.meshes, uploader, encoder)?)
    }

    /// Whether a picture with these options needs the TLAS, however its surfaces are found.
    pub(crate) fn is_traced_by(&self, options: &Options) -> bool {
        let has_lights = !self.lights.is_empty() || self.environment_sun().is_some();
        let glows = options.sdf_glow && self.materials.traits.glows && !self.sdfs.is_empty();
        let shadows = match options.view {
            View::Lit => has_lights || options.ambient_occlusion || glows,
            view => has_lights && view == View::Shadow,
        };
        options.shadows && shadows
            || options.view == View::Lit && (self.has_see_through_meshes() || self.sky.ground_shadow.is_some())
            || options.traces_paths()
            || options.visibility == crate::Visibility::Traced
    }

    pub(crate) fn has_see_through_meshes(&self) -> bool {
        self.materials.traits.is_see_through && self.draw_list.has_cutouts()
    }

    pub(crate) fn environment_sun(&self) -> Option<Light> {
        self.sky.environment.as_ref()?.sun()
    }

    pub(crate) fn glowing_instances(&self) -> impl Iterator<Item = (Slot, &Instance)> {
        let statics =
            self.materials.traits.glows.then(|| self.instances.statics(&self.draw_list)).into_iter().flatten();
        let movers = self.glowing_movers.iter().map(|(slot, instance)| (*slot, instance));
        statics.filter(|(_, instance)| glows(instance, &self.assets)).chain(movers)
    }

    /// Each part of each SDF object that is drawn, with that object's index.
    pub(crate) fn sdf_parts(&self) -> impl Iterator<Item = (usize, &GpuSdfObject)> {
        let drawn = self.sdfs.iter().enumerate().filter(|(_, (_, pose))| !pose.is_collapsed());
        drawn.flat_map(|(index, (id, _))| {
            self.sdf_trees.parts.get(id).into_iter().flatten().map(move |part| (index, part))
        })
    }

    /// `None` if there is nothing to march.
    pub(crate) fn sdf_code(&self) -> Option<SdfCode> {
        self.sdf_parts().next().and(self.sdf_trees.code.clone())
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        self.buffers().map(|(_, buffer)| buffer.size()).sum::<u64>()
            + self.textures.memory_bytes()
            + self.rigs.memory_bytes()
    }

    fn buffers(&self) -> impl Iterator<Item = (&str, &Buffer)> {
        let own = [
            ("instances", self.instances.buffer()),
            ("meshes", self.meshes.records()),
            ("vertices", self.meshes.vertices()),
            ("indices", self.meshes.indices()),
            ("extra_uvs", self.extra_uvs.buffer()),
            ("materials", self.materials.records()),
            ("hooks", self.materials.hooks()),
            ("maps", self.materials.maps()),
            ("albedo_table", self.albedo_table.buffer()),
            ("draw_list", self.draw_list.slots()),
            ("batches", self.draw_list.batches()),
            ("band", &self.zero),
            ("film_row", &self.zero),
        ];
        own.into_iter().chain(self.panoramas.buffers()).chain(self.sdf_trees.buffers()).chain(self.history.buffers())
    }
}

fn glows(instance: &Instance, assets: &Assets) -> bool {
    assets
        .materials
        .get(instance.material)
        .is_some_and(|material| material.emissive.max_element() > 0.0 && !material.unlit && material.hook.is_none())
}

impl Bindings for Scene {
    fn find(&self, name: &str) -> Option<BindingResource<'_>> {
        let whole = || self.buffers().find(|(known, _)| *known == name).map(|(_, buffer)| buffer.as_entire_binding());
        self.meshes.find(name).or_else(whole)
    }
}
