//! Builds the tree that `light_tree.wgsl` goes down.

use std::f32::consts::PI;

use antumbra_shaders::constants::frame::{BALL_EMITTER, LAMP_EMITTER, TRIANGLE_EMITTER};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

/// From this depth on, splits are even, so that no tree is deep enough to use up a sample's bits.
const MOST_UNEVEN_DEPTH: u32 = 12;

/// `LightNode` in the shaders.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(super) struct Node {
    centre: Vec3,
    variance: f32,
    intensity: f32,
    radius: f32,
    leaves: u32,
    emitter: u32,
}

/// A node that is one emitter.
pub(super) type Leaf = Node;

impl Node {
    pub(super) fn lamp(light: u32, centre: Vec3, extent: f32, intensity: f32) -> Self {
        // A little more, so that rounding here loses no ray that the lamp's own test would take.
        let radius = if extent > 0.0 { extent * 1.01 + centre.length() * 1e-6 } else { -1.0 };
        Self::leaf(LAMP_EMITTER << 30 | light, centre, 0.5 * extent * extent, intensity, radius)
    }

    pub(super) fn run(run: u32, centre: Vec3, variance: f32, intensity: f32) -> Self {
        Self::leaf(TRIANGLE_EMITTER << 30 | run, centre, variance, intensity, -1.0)
    }

    /// A march stops up to a tolerance outside the surface, so the ball is a little larger than that.
    pub(super) fn ball(centre: Vec3, radius: f32, radiance: f32, tolerance: f32) -> Self {
        let intensity = PI * radius * radius * radiance;
        Self::leaf(BALL_EMITTER << 30, centre, 0.5 * radius * radius, intensity, radius * 1.01 + tolerance)
    }

    fn leaf(emitter: u32, centre: Vec3, variance: f32, intensity: f32, radius: f32) -> Self {
        Self {
            centre,
            variance: variance.min(1e30),
            intensity: intensity.clamp(1e-30, 1e30),
            radius,
            leaves: 1,
            emitter,
        }
    }

    pub(super) fn has_size(&self) -> bool {
        self.radius > 0.0
    }

    /// Which run it is, if it is a leaf of triangles.
    pub(super) fn run_index(&self) -> Option<usize> {
        (self.leaves == 1 && self.emitter >> 30 == TRIANGLE_EMITTER).then_some((self.emitter << 2 >> 2) as usize)
    }
}

/// Sums over leaves, by intensity.
#[derive(Clone, Copy, Default)]
struct Moments {
    intensity: f64,
    first: DVec3,
    second: f64,
}

impl Moments {
    fn with(self, leaf: &Leaf) -> Self {
        let (intensity, centre) = (f64::from(leaf.intensity), leaf.centre.as_dvec3());
        let second = self.second + intensity * (centre.length_squared() + f64::from(leaf.variance));
        Self { intensity: self.intensity + intensity, first: self.first + centre * intensity, second }
    }

    fn centre(&self) -> DVec3 {
        self.first / self.intensity
    }

    fn variance(&self) -> f64 {
        (self.second / self.intensity - self.centre().length_squared()).max(0.0)
    }

    /// What a split minimises: a bright, spread-out node gives the worst estimate of its light.
    fn cost(&self) -> f64 {
        self.intensity * self.variance()
    }
}

pub(super) fn build(mut leaves: Vec<Leaf>) -> Vec<Node> {
    let mut nodes = Vec::with_capacity(2 * leaves.len());
    add(&mut leaves, 0, &mut nodes);
    nodes
}

fn add(leaves: &mut [Leaf], depth: u32, nodes: &mut Vec<Node>) {
    if leaves.len() < 2 {
        return nodes.extend(&*leaves);
    }
    let moments = leaves.iter().fold(Moments::default(), Moments::with);
    let centre = moments.centre().as_vec3();
    let sized = leaves.iter().filter(|leaf| leaf.has_size());
    let radius = sized.map(|leaf| (leaf.centre.distance(centre) + leaf.radius) * 1.0001).fold(-1.0, f32::max);
    let whole = Node::leaf(0, centre, moments.variance() as f32, moments.intensity as f32, radius);
    nodes.push(Node { leaves: leaves.len() as u32, ..whole });

    let corners = |pick: fn(Vec3, Vec3) -> Vec3| leaves.iter().map(|leaf| leaf.centre).fold(centre, pick);
    let axis = (corners(Vec3::max) - corners(Vec3::min)).max_position();
    leaves.sort_by(|a, b| a.centre[axis].total_cmp(&b.centre[axis]));
    let (first, second) =
        leaves.split_at_mut(if depth < MOST_UNEVEN_DEPTH { cheapest_split(leaves) } else { leaves.len() / 2 });
    add(first, depth + 1, nodes);
    add(second, depth + 1, nodes);
}

fn cheapest_split(leaves: &[Leaf]) -> usize {
    let running = |sum: &mut Moments, leaf: &Leaf| {
        *sum = sum.with(leaf);
        Some(sum.cost())
    };
    let before: Vec<_> = leaves.iter().scan(Moments::default(), running).collect();
    let after: Vec<_> = leaves.iter().rev().scan(Moments::default(), running).collect();
    let cost = |split: &usize| before[split - 1] + after[leaves.len() - split - 1];
    (1..leaves.len()).min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nodes_are_laid_out_as_the_shaders_read_them() {
        let module = crate::recording::module_with_everything("scatter");
        antumbra_shaders::assert_layout!(
            module,
            "LightNode",
            Node { centre, variance, intensity, radius, leaves, emitter }
        );
    }

    #[test]
    fn a_tree_of_256_lamps_is_shallow_and_each_node_holds_its_lamps() {
        let lamp = |index: u32| Leaf::lamp(index, Vec3::new((index % 16) as f32, 0.0, (index / 16) as f32), 0.1, 1.0);
        let nodes = build((0..256).map(lamp).collect());
        let under = |node: usize| &nodes[node..node + 2 * nodes[node].leaves as usize - 1];
        for (index, node) in nodes.iter().enumerate() {
            let lamps = under(index).iter().filter(|below| below.leaves == 1);
            assert_eq!(lamps.clone().count() as f32, node.intensity);
            assert!(lamps.into_iter().all(|lamp| lamp.centre.distance(node.centre) + 0.1 <= node.radius));
            assert!((0..index).filter(|&above| above + under(above).len() > index).count() <= 9);
        }
    }
}
