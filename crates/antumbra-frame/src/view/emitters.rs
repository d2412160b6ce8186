use std::collections::HashMap;

use antumbra_data::{Assets, MaterialId, MeshId, Sdf, SdfId};
use antumbra_gpu::{GpuError, GrowingBuffer, Uploader};
use antumbra_sdf::stretch;
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, Queue};

use super::emissive::{self, Run};
use super::light_tree::{self, Leaf};
use super::{Lights, Request};
use crate::View;
use crate::scene::Scene;

/// Past this many balls or runs of triangles, neighbours share one. That adds noise, and no bias.
const MOST_BALLS: usize = 1024;
const MOST_RUNS: usize = 16_384;
/// In real time the tree is built in each frame that moves the eye, at about a microsecond a leaf.
const MOST_REALTIME_RUNS: usize = 512;
/// Direct lighting weighs up to this many balls one by one, which gives the least noise. More go in a tree.
const FEW_BALLS: usize = 16;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Ball {
    centre: Vec3,
    radius: f32,
    brightness: f32,
    unused: Vec3,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
struct EmissiveRun {
    slot: u32,
    first: u32,
    count: u32,
    node: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    pub(crate) balls: u32,
    pub(crate) runs: u32,
    pub(crate) sized_lamps: u32,
    /// In the tree.
    pub(crate) leaves: u32,
}

/// What glows, placed from the eye. There is nothing unless its light is wanted.
#[derive(Debug)]
pub(crate) struct Emitters {
    /// The assets that the next two caches were made from.
    known: Assets,
    /// In each tree's own space. The key's number is the most balls for one material.
    balls_by_tree: HashMap<(SdfId, usize), Vec<Ball>>,
    /// In each mesh's own space. The key's number is the triangles in a run.
    runs_by_mesh: HashMap<(MeshId, MaterialId, usize), Vec<Run>>,
    balls: Vec<Ball>,
    /// What the tree was built from. A still builds it once.
    built_from: (Vec<Leaf>, Vec<EmissiveRun>),
    counts: Counts,
    ball_buffer: GrowingBuffer,
    tree_buffer: GrowingBuffer,
    run_buffer: GrowingBuffer,
}

impl Emitters {
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        let labels = ["glowing balls", "the light tree", "emissive triangles"];
        let [ball_buffer, tree_buffer, run_buffer] =
            labels.map(|label| GrowingBuffer::new(device, queue, label, BufferUsages::STORAGE));
        let (known, balls_by_tree, runs_by_mesh, balls, built_from, counts) = Default::default();
        Self { known, balls_by_tree, runs_by_mesh, balls, built_from, counts, ball_buffer, tree_buffer, run_buffer }
    }

    pub(super) fn update(
        &mut self,
        scene: &Scene,
        Request { options, optics, size, .. }: &Request,
        lights: &Lights,
        uploader: &mut Uploader,
        encoder: &mut CommandEncoder,
    ) -> Result<u64, GpuError> {
        let (is_path, eye) = (options.traces_paths(), optics.camera.eye);
        self.counts = Counts::default();
        if !(is_path || options.sdf_glow && options.shadows && options.view == View::Lit) {
            self.known = Assets::default();
            return Ok(0);
        }
        self.forget_edited(&scene.assets);
        self.place_balls(scene, eye);
        self.counts.balls = self.balls.len() as u32;
        if !is_path && self.balls.len() <= FEW_BALLS {
            self.ball_buffer.reserve(size_of_val(&*self.balls) as u64)?;
            return Ok(uploader.write(encoder, self.ball_buffer.buffer(), 0, &self.balls));
        }

        let tenth_of_a_pixel = 0.1 * optics.pixel_extent(*size).y as f32;
        let tolerance = |ball: &Ball| {
            tenth_of_a_pixel * if optics.camera.orthographic.is_some() { 1.0 } else { ball.centre.length() }
        };
        let as_leaf = |ball: &Ball| Leaf::ball(ball.centre, ball.radius, ball.brightness / 3.0, tolerance(ball));
        let (mut leaves, mut runs) = (self.balls.iter().map(as_leaf).collect::<Vec<_>>(), Vec::new());
        if is_path {
            leaves.extend(lights.lamps());
            self.counts.sized_lamps = lights.lamps().filter(Leaf::has_size).count() as u32;
            let most = if options.is_realtime() { MOST_REALTIME_RUNS } else { MOST_RUNS };
            runs = self.place_runs(scene, eye, most, &mut leaves);
        }
        (self.counts.leaves, self.counts.runs) = (leaves.len() as u32, runs.len() as u32);
        if (&leaves, &runs) == (&self.built_from.0, &self.built_from.1) {
            return Ok(0);
        }
        let built_from = (leaves.clone(), runs.clone());
        let nodes = light_tree::build(leaves);
        (0..)
            .zip(&nodes)
            .filter_map(|(index, node)| Some((index, node.run_index()?)))
            .for_each(|(node, run)| runs[run].node = node);
        self.tree_buffer.reserve(size_of_val(&*nodes) as u64)?;
        self.run_buffer.reserve(size_of_val(&*runs) as u64)?;
        self.built_from = built_from;
        Ok(uploader.write(encoder, self.tree_buffer.buffer(), 0, &nodes)
            + uploader.write(encoder, self.run_buffer.buffer(), 0, &runs))
    }

    /// The last upload may never have been submitted.
    pub(super) fn start_over(&mut self) {
        self.built_from = Default::default();
    }

    pub(crate) fn counts(&self) -> Counts {
        self.counts
    }

    pub(super) fn buffers(&self) -> [(&str, &Buffer); 3] {
        [
            ("balls", self.ball_buffer.buffer()),
            ("light_tree", self.tree_buffer.buffer()),
            ("emissive_runs", self.run_buffer.buffer()),
        ]
    }

    fn forget_edited(&mut self, assets: &Assets) {
        let known = std::mem::replace(&mut self.known, assets.clone());
        let is_edited = assets.sdfs.changes_since(&known.sdfs).next().is_some()
            || assets.materials.changes_since(&known.materials).next().is_some()
            || assets.meshes.changes_since(&known.meshes).next().is_some()
            || assets.textures.changes_since(&known.textures).next().is_some();
        if is_edited {
            self.balls_by_tree.clear();
            self.runs_by_mesh.clear();
        }
    }

    fn place_balls(&mut self, Scene { sdfs, assets, .. }: &Scene, eye: DVec3) {
        let objects = sdfs.iter().filter(|(_, pose)| !pose.is_collapsed());
        let objects = objects.filter_map(|(id, pose)| Some((*id, assets.sdfs.get(*id)?, pose)));
        let share = MOST_BALLS / objects.clone().map(|(_, sdf, _)| glowing(sdf, assets).count()).sum::<usize>().max(1);
        self.balls_by_tree.retain(|(_, known_share), _| *known_share == share);
        self.balls.clear();
        for (id, sdf, pose) in objects {
            let (origin, growth) = ((pose.position() - eye).as_vec3(), stretch(pose.basis));
            let placed =
                |ball: &Ball| Ball { centre: origin + pose.basis * ball.centre, radius: ball.radius * growth, ..*ball };
            self.balls.extend(
                self.balls_by_tree
                    .entry((id, share))
                    .or_insert_with(|| find_balls(sdf, assets, share))
                    .iter()
                    .map(placed),
            );
        }
    }

    /// Splits the glowing instances into at most `most` runs of triangles, plus one for each instance, and adds a leaf for each.
    fn place_runs(&mut self, scene: &Scene, eye: DVec3, most: usize, leaves: &mut Vec<Leaf>) -> Vec<EmissiveRun> {
        let assets = &scene.assets;
        let found = scene.glowing_instances().filter_map(|(slot, instance)| {
            Some((slot, instance, assets.meshes.get(instance.mesh)?, assets.materials.get(instance.material)?))
        });
        let mut instances: Vec<_> = found.collect();
        instances.sort_by_key(|(slot, ..)| *slot);
        let runs_of = |length: usize| {
            instances.iter().map(|(_, _, mesh, _)| mesh.triangles().len().div_ceil(length)).sum::<usize>()
        };
        let length = (0..31)
            .map(|power| 1 << power)
            .find(|&length| runs_of(length) <= most + instances.len())
            .unwrap_or(1 << 31);
        self.runs_by_mesh.retain(|(.., known_length), _| *known_length == length);
        let mut placed = Vec::new();
        for (slot, instance, mesh, material) in instances {
            let runs = self.runs_by_mesh.entry((instance.mesh, instance.material, length));
            for run in runs.or_insert_with(|| emissive::runs(mesh, material, assets, length)) {
                leaves.push(run.placed(placed.len() as u32, &instance.pose, eye));
                placed.push(EmissiveRun { slot: slot.0, first: run.first, count: run.count, node: 0 });
            }
        }
        placed
    }
}

/// The tree's indices of the materials that glow, and how brightly.
fn glowing(sdf: &Sdf, assets: &Assets) -> impl Iterator<Item = (u16, f32)> {
    let brightness = |(index, id): (u16, &_)| {
        Some((index, assets.materials.get(*id).filter(|it| it.hook.is_none())?.emissive.element_sum()))
    };
    (0..=u16::MAX).zip(sdf.materials()).filter_map(brightness).filter(|(_, brightness)| *brightness > 0.0)
}

fn find_balls(sdf: &Sdf, assets: &Assets, most: usize) -> Vec<Ball> {
    let of_material = |(material, brightness)| {
        let ball = move |(centre, radius)| Ball { centre, radius, brightness, unused: Vec3::ZERO };
        sdf.tree().balls_around(material, most).into_iter().map(ball)
    };
    glowing(sdf, assets).flat_map(of_material).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_are_laid_out_as_the_shaders_read_them() {
        let module = crate::recording::module_without("glow", crate::recording::Switch::ManyGlows);
        antumbra_shaders::assert_layout!(module, "Ball", Ball { centre, radius, brightness });
        let module = crate::recording::module_with_everything("scatter");
        antumbra_shaders::assert_layout!(module, "EmissiveRun", EmissiveRun { slot, first, count, node });
    }
}
