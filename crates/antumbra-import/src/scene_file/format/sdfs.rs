use antumbra_sdf::{Node, Noise};
use serde::Deserialize;

use super::values::*;

/// A `shape`, some `wgsl` or one of the three joins, and then what is done to it, in the order of these fields.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sdf {
    pub(crate) shape: Option<Shape>,
    pub(crate) wgsl: Option<Wgsl>,
    pub(crate) union: Option<Vec<Sdf>>,
    pub(crate) subtraction: Option<Vec<Sdf>>,
    pub(crate) intersection: Option<Vec<Sdf>>,
    pub(crate) smooth: Option<Amount>,
    pub(crate) chamfer: Option<Amount>,
    pub(crate) fillet: Option<Amount>,
    pub(crate) elongate: Option<(Amount, Amount, Amount)>,
    pub(crate) round: Option<Amount>,
    pub(crate) onion: Option<Positive>,
    pub(crate) twist: Option<Real>,
    pub(crate) bend: Option<Real>,
    pub(crate) relief: Option<Relief>,
    pub(crate) repeat: Option<Copies>,
    pub(crate) scale: Option<Scale>,
    pub(crate) rotate: Option<Vector>,
    pub(crate) at: Option<Vector>,
    pub(crate) mirror: Option<Axes>,
    pub(crate) material: Option<Name>,
    pub(crate) name: Option<Name>,
}

impl Sdf {
    /// How deep its parts nest, counting itself.
    pub(crate) fn levels(&self) -> u32 {
        let parts = [&self.union, &self.subtraction, &self.intersection].into_iter().flatten().flatten();
        1 + parts.map(Self::levels).max().unwrap_or(0)
    }
}

/// A shape whose numbers have been checked.
#[derive(Debug, Deserialize)]
#[serde(try_from = "antumbra_sdf::Shape")]
pub(crate) struct Shape(pub(crate) Box<Node>);

impl TryFrom<antumbra_sdf::Shape> for Shape {
    type Error = antumbra_sdf::InvalidTree;

    fn try_from(shape: antumbra_sdf::Shape) -> Result<Self, Self::Error> {
        let node = Node::shape(shape);
        node.validate().map(|()| Self(Box::new(node)))
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Wgsl {
    pub(crate) body: Name,
    #[serde(default)]
    pub(crate) helpers: String,
    #[serde(default)]
    pub(crate) numbers: Vec<Real>,
    #[serde(default)]
    pub(crate) slope: Positive,
    pub(crate) size: Option<(Positive, Positive, Positive)>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Relief {
    #[serde(default)]
    pub(crate) noise: Noise,
    pub(crate) height: Real,
    pub(crate) width: Positive,
    #[serde(default)]
    pub(crate) layers: Layers,
    #[serde(default)]
    pub(crate) seed: u32,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Copies {
    Row { count: Count, step: Vector },
    Grid { count: (Count, Count, Count), step: Vector },
    Ring { count: Count, radius: Amount },
    List(Vec<Place>),
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Place {
    pub(crate) at: Option<Vector>,
    pub(crate) rotate: Option<Vector>,
    pub(crate) scale: Option<Scale>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[expect(clippy::upper_case_acronyms, reason = "these are the format's words")]
pub(crate) enum Axes {
    X,
    Y,
    Z,
    XY,
    XZ,
    YZ,
    XYZ,
}
