//! What a scene file holds. Released files must open for ever: add fields with defaults, and never change a meaning.

mod assets;
mod nodes;
mod sdfs;
mod values;

use serde::Deserialize;

pub(super) use self::assets::*;
pub(super) use self::nodes::*;
pub(super) use self::sdfs::*;
pub(super) use self::values::*;

pub(super) const VERSION: u32 = 1;
/// How deep nodes and prefabs may nest, and so may the parts of an SDF.
pub(super) const MOST_LEVELS: u32 = 128;

#[derive(Debug, Deserialize)]
#[serde(rename = "Scene", deny_unknown_fields)]
pub(super) struct SceneFile {
    pub(super) version: u32,
    #[serde(default)]
    pub(super) golden_time: Real,
    pub(super) dynamic_capacity: Option<u32>,
    #[serde(default)]
    pub(super) camera: CameraKeys,
    #[serde(default)]
    pub(super) exposure: Stops,
    pub(super) sky: Option<Sky>,
    #[serde(default)]
    pub(super) effects: crate::Effects,
    pub(super) lighting: Option<crate::Lighting>,
    pub(super) bounces: Option<u32>,
    pub(super) clamp: Option<Amount>,
    #[serde(default)]
    pub(super) textures: Table<Texture>,
    #[serde(default)]
    pub(super) materials: Table<Material>,
    #[serde(default)]
    pub(super) meshes: Table<Mesh>,
    #[serde(default)]
    pub(super) sdfs: Table<Sdf>,
    #[serde(default)]
    pub(super) prefabs: Table<Node>,
    #[serde(default)]
    pub(super) nodes: Vec<Node>,
}

impl SceneFile {
    /// Every node that is written in the file, in a prefab or not.
    pub(super) fn all_nodes(&self) -> impl Iterator<Item = &Node> {
        let mut pending: Vec<_> = self.prefabs.0.iter().map(|(_, node)| node).chain(&self.nodes).rev().collect();
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children.iter().chain(&node.one_of).rev());
            Some(node)
        })
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "Vec<CameraKey>")]
pub(super) struct CameraKeys(pub(super) Vec<CameraKey>);

impl TryFrom<Vec<CameraKey>> for CameraKeys {
    type Error = String;

    fn try_from(keys: Vec<CameraKey>) -> Result<Self, String> {
        if let Some(index) = keys.iter().position(|key| key.eye.0 == key.target.0) {
            return Err(format!("camera key {} has the same `eye` and `target`", index + 1));
        }
        match keys.windows(2).position(|pair| pair[1].time.0 <= pair[0].time.0) {
            Some(index) => Err(format!("camera key {} needs a later `time` than the key before it", index + 2)),
            None => Ok(Self(keys)),
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CameraKey {
    #[serde(default)]
    pub(super) time: Real,
    pub(super) eye: Vector,
    pub(super) target: Vector,
    #[serde(default)]
    pub(super) fov: Fov,
    pub(super) fstop: Option<Positive>,
    pub(super) focus: Option<Positive>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sky {
    pub(super) zenith: Option<Color>,
    pub(super) horizon: Option<Color>,
    pub(super) ground: Option<Color>,
    #[serde(default)]
    pub(super) brightness: Positive,
    pub(super) file: Option<Name>,
    pub(super) occlusion_reach: Option<Positive>,
}
