//! The geometry that every contender is given.

use std::collections::HashSet;
use std::f32::consts::PI;
use std::path::Path;

use antumbra_accel::{Accel, Entry, MeshKey, Settings, Tracer};
use antumbra_data::{Camera, Instance, LightKind, Mesh, Pose, Slot, shapes};
use antumbra_gpu::Gpu;
use antumbra_import::Scene;
use glam::{DVec3, Mat3, Vec2, Vec3};

use crate::Result;

/// The side of the sphere field, in metres.
pub(crate) const SPHERE_FIELD: f64 = 300.0;

/// Interiors, which the automatic camera would frame from outside: a name, the eye, the target, and the field of view.
const VIEWS: [(&str, [f64; 3], [f64; 3], f64); 2] = [
    ("DreamApartment", [11.0, 10.0, 2.0], [6.5, 0.5, -5.5], 45.0),
    ("living-room", [5.105, 0.731, -2.318], [4.143, 0.805, -2.054], 58.7),
];

pub(crate) struct Field {
    pub(crate) name: String,
    /// By key.
    pub(crate) meshes: Vec<Option<Mesh>>,
    pub(crate) statics: Vec<Entry>,
    pub(crate) movers: Vec<Entry>,
    pub(crate) camera: Camera,
    /// Whether shadow rays leave the ground in a regular grid, and not what the camera sees.
    pub(crate) has_rays_from_ground: bool,
    pub(crate) sun: Vec3,
    scene: Option<Scene>,
}

impl Field {
    /// `spheres`, a reference scene's name, or a file.
    pub(crate) fn open(name: &str) -> Result<Self> {
        if name == "spheres" {
            return Self::spheres();
        }
        let (path, scene) = (Path::new(name), crate::open_scene(name)?);
        let (store, seconds) = (&scene.stage.assets().meshes, scene.golden_time);
        let mut meshes = vec![None; store.index_limit()];
        store.iter().for_each(|(id, mesh)| meshes[id.index()] = Some(mesh.clone()));
        let name = path.file_stem().unwrap_or_default().display().to_string();
        let (statics, movers, camera, scene) = (Vec::new(), Vec::new(), Camera::default(), Some(scene));
        let mut field =
            Self { name, meshes, statics, movers, camera, has_rays_from_ground: false, sun: Vec3::Y, scene };
        field.seek(seconds)?;
        if let Some(&(_, eye, target, fov)) = VIEWS.iter().find(|view| view.0 == field.name) {
            field.camera = Camera::look_at(eye.into(), target.into(), fov);
            field.sun = Vec3::new(0.5, 0.7, 0.3).normalize();
        }
        Ok(field)
    }

    /// 10,000 unit spheres of 512 triangles, scattered from 3 to 33 m above the ground.
    fn spheres() -> Result<Self> {
        let profile: Vec<_> = (0..=17).map(|ring| Vec2::from_angle((ring as f32 / 17.0 - 0.5) * PI)).collect();
        let profile: Vec<_> = profile.iter().map(|it| it.with_x(if it.x < 1e-3 { 0.0 } else { it.x })).collect();
        let mut random = fastrand::Rng::with_seed(1);
        let sphere = |slot| {
            let share = DVec3::new(random.f64() - 0.5, random.f64() + 0.1, random.f64() - 0.5);
            let place = share * DVec3::new(SPHERE_FIELD, 30.0, SPHERE_FIELD);
            Entry::new(Slot(slot), MeshKey(0), Pose::new(Mat3::IDENTITY, place))
        };
        Ok(Self {
            name: "sphere field".to_owned(),
            meshes: vec![Some(shapes::lathe(&profile, 16)?)],
            statics: (0..10_000).map(sphere).collect(),
            movers: Vec::new(),
            camera: Camera::look_at(DVec3::new(0.0, 45.0, 170.0), DVec3::new(0.0, 10.0, 60.0), 45.0),
            has_rays_from_ground: true,
            sun: Vec3::new(0.3, 1.0, 0.2).normalize(),
            scene: None,
        })
    }

    pub(crate) fn seek(&mut self, seconds: f64) -> Result<()> {
        let Some(Scene { stage, .. }) = &mut self.scene else { return Ok(()) };
        stage.seek(seconds);
        let frame = stage.prepare();
        if !frame.deformations.is_empty() {
            return Err(format!("{} has meshes that deform", self.name).into());
        }
        let changed: HashSet<_> = frame.removals.iter().chain(frame.writes.iter().map(|(slot, _)| slot)).collect();
        self.statics.retain(|entry| !changed.contains(&entry.slot));
        let entry = |(slot, it): &(Slot, Instance)| Entry::new(*slot, MeshKey(it.mesh.index() as u32), it.pose);
        self.statics.extend(frame.writes.iter().filter(|(_, it)| !it.moving).map(entry));
        self.movers.clear();
        self.movers.extend(frame.moving().map(entry));
        self.camera = frame.camera;
        if let Some(LightKind::Directional { toward }) = frame.lights.first().map(|light| light.kind) {
            self.sun = toward.normalize();
        }
        Ok(())
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.statics.iter().chain(&self.movers)
    }

    pub(crate) fn set_cutouts(&mut self, is_cutout: bool) {
        self.statics.iter_mut().chain(&mut self.movers).for_each(|entry| entry.is_cutout = is_cutout);
    }

    pub(crate) fn mesh_of(&self, entry: &Entry) -> &Mesh {
        self.meshes[entry.mesh.0 as usize].as_ref().unwrap_or_else(|| unreachable!("a frame names living meshes"))
    }

    /// In the world.
    pub(crate) fn corners(&self, entry: &Entry, triangle: usize) -> [DVec3; 3] {
        let (mesh, basis) = (self.mesh_of(entry), entry.pose.basis.as_dmat3());
        let placed = |corner| basis * mesh.vertices()[corner as usize].position.as_dvec3() + entry.pose.position();
        mesh.triangles()[triangle].map(placed)
    }

    /// One of our tracers, with everything built and compacted, in a TLAS frame whose origin is the world's.
    pub(crate) fn accel(&self, gpu: &Gpu, tracer: Tracer) -> Result<Accel> {
        self.accel_with(gpu, tracer, self.statics.iter(), &self.movers)
    }

    /// The same with the movers in the static TLAS.
    pub(crate) fn frozen_accel(&self, gpu: &Gpu, tracer: Tracer) -> Result<Accel> {
        self.accel_with(gpu, tracer, self.entries(), &[])
    }

    fn accel_with<'a>(
        &self,
        Gpu { device, queue, .. }: &Gpu,
        tracer: Tracer,
        mut statics: impl Iterator<Item = &'a Entry>,
        movers: &[Entry],
    ) -> Result<Accel> {
        let mut settings = Settings::new(tracer);
        (settings.dynamic_capacity, settings.precompile) = (movers.len() as u32, false);
        let mut accel = Accel::new(device, queue, settings)?;
        accel.set_meshes((0..).map(MeshKey).zip(self.meshes.iter().map(Option::as_ref)))?;
        while accel.stats().is_compacting {
            antumbra_gpu::wait(device, Some(queue.submit([])))?;
            accel.build_static(DVec3::ZERO)?;
        }
        statics.try_for_each(|entry| accel.set_static(*entry))?;
        accel.build_static(DVec3::ZERO)?;
        queue.submit(accel.build_dynamic(movers)?);
        Ok(accel)
    }
}

/// An entry's transform, as drivers take it.
pub(crate) fn rows_of(Entry { pose, .. }: &Entry) -> [f32; 12] {
    let translation = pose.position().as_vec3();
    bytemuck::cast([0, 1, 2].map(|row| pose.basis.row(row).extend(translation[row]).to_array()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scene_whose_meshes_deform_is_refused() {
        assert_eq!(Field::open("skinned").err().unwrap().to_string(), "skinned has meshes that deform");
    }

    #[test]
    fn the_sphere_field_has_ten_thousand_spheres_of_512_triangles() {
        let field = Field::open("spheres").unwrap();
        assert_eq!((field.statics.len(), field.meshes[0].as_ref().unwrap().triangles().len()), (10_000, 512));
    }
}
