//! What every reader makes of a model's file.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use antumbra_data::{Assets, Camera, Material, MaterialId, SdfId};
use antumbra_world::{Animation, Curve, Lamp, MeshInstance, Transform};
use glam::Affine3A;

use crate::Contents;
use crate::choice::choose;
use crate::error::Fallible;
use crate::geometry::Thin;

/// A model that has been counted against the limits, and that is made when this is called. All of a scene is surveyed
/// before any of it is made, so that one that is too large is refused before it takes the memory.
pub(crate) type Surveyed<'a, E = String> = Box<dyn FnOnce(&mut Assets) -> Result<Model, E> + 'a>;

/// The parts of a glTF model that are asked for, by name or by number.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Selection<'a> {
    pub(crate) scene: Option<&'a str>,
    pub(crate) variant: Option<&'a str>,
}

/// A model whose assets are loaded, and which can be spawned any number of times.
#[derive(Default)]
pub(crate) struct Model {
    /// Each comes after its parent.
    pub(crate) nodes: Vec<ModelNode>,
    pub(crate) cameras: Vec<ModelCamera>,
    pub(crate) clips: Vec<Clip>,
    /// All that a blob tree holds.
    pub(crate) sdf: Option<SdfId>,
    /// What stands it upright, if it needs that.
    pub(crate) root: Option<Transform>,
    pub(crate) thin: Thin,
    /// Its scenes, variants and extensions.
    pub(crate) contents: Contents,
}

#[derive(Debug, Default)]
pub(crate) struct ModelNode {
    pub(crate) name: Option<String>,
    pub(crate) parent: Option<usize>,
    pub(crate) transform: Transform,
    pub(crate) parts: Vec<MeshInstance>,
    /// Where the parts stand, if not just once at the node.
    pub(crate) copies: Option<Vec<Transform>>,
    /// Nodes, and their inverse bind matrices.
    pub(crate) joints: Vec<(usize, Affine3A)>,
    pub(crate) weights: Vec<f64>,
    pub(crate) lamp: Option<Lamp>,
    /// Whether it, or a node above it, is ever flattened or scaled to nothing.
    pub(crate) may_collapse: bool,
    /// Whether it is hidden until a clip shows it. What nothing can show has no parts.
    pub(crate) is_hidden: bool,
}

#[derive(Debug)]
pub(crate) struct ModelCamera {
    pub(crate) name: Option<String>,
    /// The first node that carries it, and the camera in that node's space.
    pub(crate) placed: Option<(usize, Camera)>,
}

/// One of a model's animations.
pub(crate) struct Clip {
    pub(crate) name: Option<String>,
    /// By node.
    pub(crate) tracks: HashMap<usize, Animation>,
    /// The nodes that it flattens, or scales to nothing, at some key.
    pub(crate) collapsing: HashSet<usize>,
    pub(crate) changes: Vec<Change>,
    /// In seconds.
    pub(crate) period: f64,
}

/// A value at each moment of a clip, or `None` where the keys give no valid one. The change is then skipped.
pub(crate) type Keyed<T> = Arc<dyn Fn(f64) -> Option<T> + Send + Sync>;

/// What a clip animates beside its nodes' transforms and weights. The numbers are nodes.
#[derive(Clone)]
pub(crate) enum Change {
    Material(MaterialId, Keyed<Material>),
    Lamp(usize, Keyed<Lamp>),
    Lens(usize, Keyed<Camera>),
    /// At 0 it hides the node, and all below it.
    Visibility(usize, Curve),
}

impl Model {
    /// The model with one node, which stands at `origin` and has these parts.
    #[cfg(any(feature = "ply", feature = "stl"))]
    pub(crate) fn with_only(self, parts: Vec<MeshInstance>, origin: glam::DVec3) -> Self {
        Self { nodes: vec![ModelNode { parts, transform: Transform::at(origin), ..ModelNode::default() }], ..self }
    }

    pub(crate) fn entity_count(&self) -> u64 {
        let of_node = |node: &ModelNode| 1 + node.parts.len() as u64 * node.copies.as_ref().map_or(1, Vec::len) as u64;
        self.nodes.iter().map(of_node).sum::<u64>() + u64::from(self.sdf.is_some()) + u64::from(self.root.is_some())
    }

    /// The one that is `wanted`, or `none`. By default: the first, and each later one that moves only other nodes. A
    /// file does not say whether its clips are alternatives, as a walk and a run are, or are meant to play together.
    pub(crate) fn clips(&self, wanted: Option<&str>) -> Fallible<Vec<&Clip>> {
        let (names, mut moved): (Vec<_>, HashSet<usize>) =
            (self.clips.iter().map(|it| it.name.as_deref()).collect(), HashSet::new());
        let is_apart = |clip: &&Clip| {
            let is_apart = clip.tracks.keys().all(|node| !moved.contains(node));
            moved.extend(clip.tracks.keys().filter(|_| is_apart));
            is_apart
        };
        match wanted.map(|wanted| choose("animation", wanted, &names)) {
            None => Ok(self.clips.iter().filter(is_apart).collect()),
            Some(Err(_)) if wanted == Some("none") => Ok(Vec::new()),
            Some(index) => Ok(vec![&self.clips[index?]]),
        }
    }

    /// The one that is `wanted`, by its own name or its node's, or else the first. `auto` is none.
    pub(crate) fn camera(&self, wanted: Option<&str>) -> Fallible<Option<(usize, Camera)>> {
        let mut placed = self.cameras.iter().filter_map(|it| it.placed);
        let Some(wanted) = wanted else { return Ok(placed.next()) };
        let by_node = placed.find(|(node, _)| self.nodes[*node].name.as_deref() == Some(wanted));
        let names: Vec<_> = self.cameras.iter().map(|it| it.name.as_deref()).collect();
        match choose("camera", wanted, &names) {
            Err(_) if by_node.is_some() || wanted == "auto" => Ok(by_node),
            index => self.cameras[index?]
                .placed
                .map(Some)
                .ok_or(format!("its camera {wanted:?} is not in the scene, or has no view")),
        }
    }
}

/// For what has no material of its own. These formats do not say which side of a face is its outside, and scans are open,
/// so both sides are drawn.
#[cfg(any(feature = "fbx", feature = "obj", feature = "ply", feature = "stl"))]
pub(crate) fn plain_material(is_colored: bool) -> antumbra_data::Material {
    let mut material = antumbra_data::Material::default();
    material.color = if is_colored { glam::Vec4::ONE } else { glam::Vec3::splat(0.55).extend(1.0) };
    material.double_sided = true;
    material
}

/// What to store a mesh's positions from, given one of them. Surveys have map coordinates of millions of metres, where
/// 32-bit numbers are decimetres apart.
#[cfg(any(feature = "obj", feature = "ply"))]
pub(crate) fn local_origin(position: glam::DVec3) -> glam::DVec3 {
    let distance = position.abs().max_element();
    if (1e4..=antumbra_data::Anchor::REACH / 2.0).contains(&distance) { position.round() } else { glam::DVec3::ZERO }
}
