use antumbra_sdf::{InvalidTree, Node};

use crate::MaterialId;

/// A valid SDF tree, with the materials that its indices stand for.
#[derive(Clone, Debug, PartialEq)]
pub struct Sdf {
    tree: Node,
    materials: Vec<MaterialId>,
}

/// Why a tree and its materials make no [`Sdf`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidSdf {
    /// The tree itself is at fault.
    #[error(transparent)]
    Tree(#[from] InvalidTree),
    /// The tree uses an index past the end of the list.
    #[error("the tree needs {needed} materials, but was given {given}")]
    TooFewMaterials {
        /// One more than the highest index.
        needed: usize,
        /// The list's length.
        given: usize,
    },
}

impl Sdf {
    /// Pairs a tree with its materials.
    ///
    /// # Errors
    ///
    /// If the tree is not [valid](Node::validate), or is painted with an index past the last material.
    pub fn new(tree: Node, materials: Vec<MaterialId>) -> Result<Self, InvalidSdf> {
        tree.validate()?;
        let (needed, given) = (tree.material_count(), materials.len());
        if needed > given {
            return Err(InvalidSdf::TooFewMaterials { needed, given });
        }
        Ok(Self { tree, materials })
    }

    /// The tree, which is always [valid](Node::validate).
    pub fn tree(&self) -> &Node {
        &self.tree
    }

    /// The materials, by the tree's indices.
    pub fn materials(&self) -> &[MaterialId] {
        &self.materials
    }
}
