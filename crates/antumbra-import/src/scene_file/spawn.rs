//! From a scene's nodes to entities.

use std::collections::HashMap;

use antumbra_data::{MaterialId, Sdf, SdfId};
use antumbra_world::{Expires, Lamp, MeshInstance, Motion, RayVisibility, SdfInstance, Stage, Transform};
use bevy_ecs::prelude::Entity;
use glam::DVec3;

use super::fault::Fault;
use super::format::{Amount, Color, HalfAngle, Light, MOST_LEVELS, Name, Node, Positive, SceneFile};
use super::library::Library;
use super::placement::{self, Draw};
use super::random::Random;
use super::stirring;
use super::streaming::Sector;
use crate::budget::Budget;
use crate::defaults::SUN_RADIUS;
use crate::spawning::{Spawning, spawn_under};

/// Refuses a scene that would unfold to too much, or for ever, before any of it is spawned.
pub(super) fn check_size(file: &SceneFile, library: &Library, budget: &Budget) -> Result<(), Fault> {
    let mut measure = Measure { library, prefabs: HashMap::new() };
    let sizes = file.nodes.iter().map(|node| measure.node(node, 0)).collect::<Result<Vec<_>, _>>()?;
    if sizes.iter().any(|size| size.levels > MOST_LEVELS) {
        return Err(Fault::anywhere(too_deep()));
    }
    budget.entities.check(sizes.iter().map(|size| size.entities).fold(0, u64::saturating_add)).map_err(Fault::anywhere)
}

fn too_deep() -> String {
    format!("nodes and prefabs nest more than {MOST_LEVELS} deep")
}

#[derive(Clone, Copy, Default)]
struct Size {
    /// At most this many.
    entities: u64,
    levels: u32,
}

struct Measure<'a> {
    library: &'a Library<'a>,
    /// `None` while the prefab is being measured.
    prefabs: HashMap<&'a str, Option<Size>>,
}

impl<'a> Measure<'a> {
    fn node(&mut self, node: &'a Node, level: u32) -> Result<Size, Fault> {
        let mut sizes =
            |nodes: &'a [Node]| nodes.iter().map(|it| self.node(it, level + 1)).collect::<Result<Vec<_>, _>>();
        let (mut parts, choices) = (sizes(&node.children)?, sizes(&node.one_of)?);
        parts.extend(node.prefab.as_ref().map(|name| self.prefab(name, level + 1)).transpose()?);
        let model = self.library.model_of(node).map_or(0, |model| model.entity_count());
        let choice = choices.iter().map(|size| size.entities).max().unwrap_or(0);
        let each = parts.iter().map(|size| size.entities).chain([model, choice]).fold(1, u64::saturating_add);
        let entities = node.repeat.map_or(each, |repeat| each.saturating_mul(repeat.count()).saturating_add(1));
        Ok(Size { entities, levels: 1 + parts.iter().chain(&choices).map(|size| size.levels).max().unwrap_or(0) })
    }

    fn prefab(&mut self, name: &'a Name, level: u32) -> Result<Size, Fault> {
        let size = match self.prefabs.get(name.text.as_str()) {
            Some(Some(size)) => *size,
            Some(None) => return Err(Fault::at(name, format!("the prefab {:?} contains itself", name.text))),
            None if level >= MOST_LEVELS => Size { entities: 0, levels: 1 },
            None => {
                self.prefabs.insert(&name.text, None);
                let size = self.node(self.library.prefabs.find(name)?, level)?;
                self.prefabs.insert(&name.text, Some(size));
                size
            }
        };
        if level + size.levels > MOST_LEVELS {
            return Err(Fault::at(name, too_deep()));
        }
        Ok(size)
    }
}

/// Returns the copies of nodes that have a `within`.
pub(super) fn spawn_all(file: &SceneFile, library: &Library, stage: &mut Stage) -> Vec<Sector> {
    let mut spawner = Spawner { library, stage, painted: HashMap::new(), stirred: HashMap::new(), sectors: Vec::new() };
    for (node, index) in file.nodes.iter().zip(0..) {
        spawner.node(node, Above { random: Random::default().at(index), ..Above::default() });
    }
    spawner.sectors
}

struct Spawner<'a> {
    library: &'a Library<'a>,
    stage: &'a mut Stage,
    /// SDFs whose unpainted parts have been given a node's material.
    painted: HashMap<(SdfId, MaterialId), SdfId>,
    /// Copies that are stirred alike share one tree.
    stirred: HashMap<(SdfId, [u64; 2]), Option<SdfId>>,
    sectors: Vec<Sector>,
}

/// What a node gets from the one that holds it.
#[derive(Clone, Copy, Default)]
struct Above {
    entity: Option<Entity>,
    material: Option<MaterialId>,
    rays: RayVisibility,
    sector: Option<usize>,
    random: Random,
}

impl Spawner<'_> {
    fn node(&mut self, node: &Node, above: Above) {
        let random = above.random.at(node.vary.map_or(0, |vary| vary.seed.into()));
        let transform = placement::own_transform(node);
        let Some(repeat) = node.repeat else { return self.copy(node, 0, transform, Above { random, ..above }) };
        let entity = Some(spawn_under(self.stage.world_mut(), above.entity, transform));
        for copy in 0..repeat.count() {
            let random = random.at(copy);
            self.copy(node, copy, repeat.transform(copy, random), Above { entity, random, ..above });
        }
    }

    fn copy(&mut self, node: &Node, copy: u64, mut transform: Transform, above: Above) {
        let (library, random) = (self.library, above.random);
        node.vary.inspect(|vary| vary.apply(&mut transform, random));
        let listed = match node.vary.is_some_and(|vary| vary.material) {
            true => random.for_the(Draw::Material).below(node.materials.len()),
            false => copy as usize % node.materials.len().max(1),
        };
        let material =
            library.materials.get(node.material.as_ref().or(node.materials.get(listed))).copied().or(above.material);
        let mesh = library.meshes.get(node.mesh.as_ref());
        let instance = mesh.map(|&mesh| MeshInstance::new(mesh, material.unwrap_or(library.default_material)));
        let entity = match instance.filter(|_| node.within.is_none() && above.sector.is_none()) {
            Some(instance) => spawn_under(self.stage.world_mut(), above.entity, (transform, instance)),
            None => spawn_under(self.stage.world_mut(), above.entity, transform),
        };
        let mut rays = above.rays;
        (rays.casts_shadow, rays.is_visible) =
            (node.casts_shadow.unwrap_or(rays.casts_shadow), node.visible.unwrap_or(rays.is_visible));
        if instance.is_some() && rays != RayVisibility::default() {
            self.stage.world_mut().entity_mut(entity).insert(rays);
        }
        self.sectors.extend(node.within.map(|range| Sector { entity, range: range.0, parts: Vec::new() }));
        let sector = node.within.map(|_| self.sectors.len() - 1).or(above.sector);
        sector
            .zip(instance)
            .into_iter()
            .for_each(|(sector, instance)| self.sectors[sector].parts.push((entity, instance)));
        self.furnish(entity, node, transform, random);
        if let Some(&sdf) = library.sdfs.get(node.sdf.as_ref()) {
            let sdf = material.and_then(|material| self.paint(sdf, material)).unwrap_or(sdf);
            let stirred = node.stir.and_then(|stir| {
                let key = (sdf, [stir.by.0, stir.period.0].map(f64::to_bits));
                *self.stirred.entry(key).or_insert_with(|| stirring::stirred(sdf, stir, self.stage))
            });
            let sdf = stirred.unwrap_or(sdf);
            self.stage.world_mut().entity_mut(entity).insert(SdfInstance(sdf));
        }

        let chosen = node.one_of.get(random.for_the(Draw::OneOf).below(node.one_of.len()));
        let prefab = library.prefabs.get(node.prefab.as_ref()).copied();
        for (inner, index) in [prefab, chosen].into_iter().chain(node.children.iter().map(Some)).zip(0..) {
            let random = random.for_the(Draw::Contents).at(index);
            inner.inspect(|inner| self.node(inner, Above { entity: Some(entity), material, rays, sector, random }));
        }
        if let Some(model) = library.model_of(node) {
            let clips = &model.clips(node.animation.as_ref().map(|name| &*name.text)).unwrap_or_default();
            let phase = placement::phase(node, random);
            model.spawn(self.stage, Spawning { parent: Some(entity), material, rays, clips, phase });
        }
    }

    /// The SDF with `material` in place of its first, which is that of the parts that name none.
    fn paint(&mut self, id: SdfId, material: MaterialId) -> Option<SdfId> {
        if let Some(&known) = self.painted.get(&(id, material)) {
            return Some(known);
        }
        let sdfs = &mut self.stage.assets_mut().sdfs;
        let sdf = sdfs.get(id)?;
        let materials = [&[material], &sdf.materials()[1..]].concat();
        let relief = self.library.reliefs.get(&material);
        let tree = relief.into_iter().fold(sdf.tree().clone(), |tree, relief| tree.with_relief_on(0, *relief));
        let painted = sdfs.add(Sdf::new(tree, materials).ok()?);
        self.painted.insert((id, material), painted);
        Some(painted)
    }

    fn furnish(&mut self, entity: Entity, node: &Node, transform: Transform, random: Random) {
        let mut entity = self.stage.world_mut().entity_mut(entity);
        if let Some(name) = &node.name {
            entity.insert(bevy_ecs::name::Name::new(name.clone()));
        }
        if !node.motion.is_empty() {
            entity.insert(Motion::new(transform, placement::moves(node, random)));
        }
        if let Some(until) = node.until {
            entity.insert(Expires(until.0));
        }
        if let Some(light) = node.light {
            entity.insert(lamp_of(light));
        }
    }
}

fn lamp_of(light: Light) -> Lamp {
    let intensity = |color: Color, strength: Amount| color.0.truncate() * strength.0 as f32;
    let reach = |range: Option<Positive>| range.map_or(f32::INFINITY, Positive::as_f32);
    let radians = |angle: HalfAngle| angle.0.to_radians() as f32;
    Lamp(match light {
        Light::Sun { toward, lux, color, radius } => {
            antumbra_data::Light::directional(toward.0.as_vec3(), intensity(color, lux))
                .with_radius(radius.map_or(SUN_RADIUS, radians))
        }
        Light::Point { candela, color, range, radius } => {
            antumbra_data::Light::point(DVec3::ZERO, intensity(color, candela), reach(range))
                .with_radius(radius.0 as f32)
        }
        Light::Spot { direction, angle, inner_angle, candela, color, range, radius } => {
            let cone = [radians(inner_angle).min(radians(angle)), radians(angle)];
            antumbra_data::Light::spot(
                DVec3::ZERO,
                intensity(color, candela),
                reach(range),
                direction.0.as_vec3(),
                cone,
            )
            .with_radius(radius.0 as f32)
        }
        Light::Rectangle { direction, size: (width, height), nits, color, range } => {
            // The width is level, and lies along X for a panel that faces straight up or down.
            let right = direction.0.cross(DVec3::Y).normalize_or(DVec3::X);
            let [right, up] =
                [right * width.0 / 2.0, right.cross(direction.0) * height.0 / 2.0].map(|edge| edge.as_vec3());
            let candela = intensity(color, Amount(nits.0 * width.0 * height.0));
            antumbra_data::Light::rectangle(DVec3::ZERO, candela, reach(range), right, up)
        }
    })
}
