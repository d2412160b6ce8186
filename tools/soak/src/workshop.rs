//! A world of a steady size, whose instances, assets and models are replaced all the time.

use antumbra_data::{Camera, ColorSpace, Light, Map, Material, MaterialId, Mesh, Sdf, SdfId, Texture, shapes};
use antumbra_import::{Importer, Prefab};
use antumbra_sdf::{Node, Shape};
use antumbra_world::{Lamp, MeshInstance, Motion, Move, MoveKind, SdfInstance, Stage, Transform};
use bevy_ecs::prelude::Entity;
use fastrand::Rng;
use glam::{DVec3, Vec2, Vec3};

use crate::Result;

const KINDS: usize = 16;
const MODELS: usize = 2;
const THINGS: usize = 200;
/// The sides that pictures and textures may have. They are few, because lavapipe keeps memory for each size that it has ever met.
const SIDES: [u32; 4] = [1, 16, 33, 48];
/// How many frames the SDF keeps its structure for. Each change compiles shaders.
const SDF_ERA: u32 = 250;

pub(crate) struct Workshop {
    pub(crate) stage: Stage,
    pub(crate) size: [u32; 2],
    rng: Rng,
    kinds: Vec<MeshInstance>,
    /// Each entity, with its index in `kinds`.
    things: Vec<(Entity, usize)>,
    models: Vec<Prefab>,
    sdf: SdfId,
    plain: MaterialId,
}

impl Workshop {
    pub(crate) fn new() -> Result<Self> {
        let mut stage = Stage::default();
        let assets = stage.assets_mut();
        let plain = assets.materials.add(Material::default());
        let floor = MeshInstance::new(assets.meshes.add(shapes::plane(Vec2::splat(30.0))?), plain);
        let sdf = assets.sdfs.add(Sdf::new(Shape::Plane.into(), vec![plain])?);
        stage.viewpoint_mut().camera = Camera::look_at(DVec3::new(0.0, 9.0, 14.0), DVec3::ZERO, 40.0);
        stage.world_mut().spawn((floor, Lamp(Light::directional(Vec3::new(1.0, 2.0, 1.0), Vec3::splat(3.0)))));
        stage.world_mut().spawn((SdfInstance(sdf), Transform::at(DVec3::Y * 4.0)));
        let (rng, kinds, things) = (Rng::with_seed(1), Vec::new(), Vec::new());
        let mut it = Self { stage, size: [32, 32], rng, kinds, things, models: Vec::new(), sdf, plain };
        it.kinds = (0..KINDS).map(|_| it.new_kind()).collect::<Result<_>>()?;
        Ok(it)
    }

    pub(crate) fn edit(&mut self, frame: u32) -> Result<()> {
        for _ in 0..self.rng.usize(..4).min(self.things.len()) {
            let (entity, _) = self.things.swap_remove(self.rng.usize(..self.things.len()));
            self.stage.world_mut().despawn(entity);
        }
        let kind = self.rng.usize(..KINDS);
        match self.rng.u8(..12) {
            0 => self.retire(kind)?,
            1 => {
                let mesh = self.new_mesh()?;
                self.stage.assets_mut().meshes.replace(self.kinds[kind].mesh, mesh);
            }
            2 => self.size = [(); 2].map(|()| SIDES[self.rng.usize(..SIDES.len())]),
            3 if frame.is_multiple_of(2) => self.stream_a_model()?,
            _ => {}
        }
        (self.things.len()..THINGS).for_each(|_| self.spawn());
        if frame.is_multiple_of(5) {
            let bead = Node::shape(Shape::Torus { radius: 0.3 + self.rng.f32(), tube: 0.2 });
            let tree = (0..frame / SDF_ERA % 3).fold(bead, |tree, _| tree.ring(3, 1.0));
            self.stage.assets_mut().sdfs.replace(self.sdf, Sdf::new(tree, vec![self.plain])?);
        }
        self.stage.advance_to(f64::from(frame) / 60.0);
        Ok(())
    }

    /// Loads a model, spawns it twice, and unloads the oldest.
    fn stream_a_model(&mut self) -> Result<()> {
        let name = if self.rng.bool() { "octopus" } else { "windmill" };
        let path = format!("{}/../../scenes/files/{name}.glb", env!("CARGO_MANIFEST_DIR"));
        let mut model = Importer::default().load(path.as_ref())?.add_to(&mut self.stage);
        for _ in 0..2 {
            model.spawn(&mut self.stage, Transform::at(DVec3::X * (16.0 * self.rng.f64() - 8.0)), None)?;
        }
        self.models.push(model);
        if self.models.len() > MODELS {
            self.models.remove(0).unload(&mut self.stage);
        }
        Ok(())
    }

    fn spawn(&mut self) {
        let (kind, [x, y, z]) = (self.rng.usize(..KINDS), [(); 3].map(|()| self.rng.f64()));
        let place = Transform::at(DVec3::new(16.0 * x - 8.0, 3.0 * y, 10.0 * z - 5.0));
        let mut entity = self.stage.world_mut().spawn((self.kinds[kind], place));
        if self.rng.bool() {
            entity.insert(Motion::new(place, vec![Move::new(MoveKind::Sway(DVec3::X), 2.0, x)]));
        }
        self.things.push((entity.id(), kind));
    }

    /// Removes a kind's things and its assets, and makes another in its place.
    fn retire(&mut self, kind: usize) -> Result<()> {
        self.things
            .extract_if(.., |it| it.1 == kind)
            .for_each(|(entity, _)| _ = self.stage.world_mut().despawn(entity));
        let (old, assets) = (self.kinds[kind], self.stage.assets_mut());
        assets.meshes.remove(old.mesh);
        assets.materials.remove(old.material).and_then(|it| assets.textures.remove(it.maps.color?.texture));
        self.kinds[kind] = self.new_kind()?;
        Ok(())
    }

    fn new_kind(&mut self) -> Result<MeshInstance> {
        let (mesh, side, mut material) = (self.new_mesh()?, SIDES[self.rng.usize(..SIDES.len())], Material::default());
        let texels = [self.rng.u8(..), self.rng.u8(..), self.rng.u8(..), 255].repeat((side * side) as usize);
        let assets = self.stage.assets_mut();
        material.maps.color = Some(Map::new(assets.textures.add(Texture::new([side; 2], texels, ColorSpace::Srgb)?)));
        Ok(MeshInstance::new(assets.meshes.add(mesh), assets.materials.add(material)))
    }

    fn new_mesh(&mut self) -> Result<Mesh> {
        Ok(shapes::sphere(0.1 + 0.3 * self.rng.f32(), self.rng.u32(3..12))?)
    }
}
