use glam::{Quat, Vec3};

use crate::Shape;

/// How a join folds its children, from the first to the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Join {
    /// What is in any child.
    Union,
    /// What is in the first child, and in no other.
    Subtraction,
    /// What is in every child.
    Intersection,
}

/// A tree, or any branch of one.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub(crate) name: Option<String>,
    pub(crate) kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Shape { shape: Shape, material: Option<u16> },
    Join { join: Join, smooth: f32, children: Vec<Node> },
    Place { translation: Vec3, rotation: Quat, scale: f32, child: Box<Node> },
    Onion { thickness: f32, child: Box<Node> },
}

/// Why a tree cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{reason}", node.as_ref().map(|name| format!("in {name:?}: ")).unwrap_or_default())]
pub struct InvalidTree {
    node: Option<String>,
    reason: &'static str,
}

impl Node {
    /// The most levels that a tree may have. A join's children all lie on one level.
    pub const MAX_DEPTH: usize = 128;

    /// A leaf, of material 0 until it is [painted](Self::painted).
    pub fn shape(shape: Shape) -> Self {
        Self::unnamed(Kind::Shape { shape, material: None })
    }

    /// Folds `children` in order. Surfaces blend where their distances are within `smooth` of each other; 0 is hard.
    pub fn join(join: Join, smooth: f32, children: impl IntoIterator<Item = Self>) -> Self {
        Self::unnamed(Kind::Join { join, smooth, children: children.into_iter().collect() })
    }

    /// This node scaled, then turned, then moved.
    #[must_use]
    pub fn placed(self, translation: Vec3, rotation: Quat, scale: f32) -> Self {
        Self::unnamed(Kind::Place { translation, rotation, scale, child: Box::new(self) })
    }

    /// A hollow skin of full `thickness`, centred on this node's surface.
    #[must_use]
    pub fn onion(self, thickness: f32) -> Self {
        Self::unnamed(Kind::Onion { thickness, child: Box::new(self) })
    }

    /// Gives `material` to every shape under this node that has none yet.
    #[must_use]
    pub fn painted(mut self, material: u16) -> Self {
        let mut pending = vec![&mut self];
        while let Some(node) = pending.pop() {
            match &mut node.kind {
                Kind::Shape { material: own, .. } => *own = own.or(Some(material)),
                Kind::Join { children, .. } => pending.extend(children),
                Kind::Place { child, .. } | Kind::Onion { child, .. } => pending.push(child),
            }
        }
        self
    }

    /// Names the node, for errors and for the comments of the generated WGSL.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Checks the tree's numbers and depth. The other methods give meaningful answers only for a valid tree.
    pub fn validate(&self) -> Result<(), InvalidTree> {
        let mut pending = vec![(self, 1, None)];
        while let Some((node, depth, outer_name)) = pending.pop() {
            let name = node.name.as_ref().or(outer_name);
            if let Some(reason) = node.fault().or((depth > Self::MAX_DEPTH).then_some("the tree is over 128 deep")) {
                return Err(InvalidTree { node: name.cloned(), reason });
            }
            pending.extend(node.children().iter().map(|child| (child, depth + 1, name)));
        }
        Ok(())
    }

    /// How many materials the tree needs: one more than the highest index in it.
    pub fn material_count(&self) -> usize {
        match self.kind {
            Kind::Shape { material, .. } => usize::from(material.unwrap_or(0)) + 1,
            _ => self.children().iter().map(Self::material_count).max().unwrap_or(1),
        }
    }

    fn unnamed(kind: Kind) -> Self {
        Self { name: None, kind }
    }

    fn children(&self) -> &[Self] {
        match &self.kind {
            Kind::Shape { .. } => &[],
            Kind::Join { children, .. } => children,
            Kind::Place { child, .. } | Kind::Onion { child, .. } => std::slice::from_ref(child),
        }
    }

    fn fault(&self) -> Option<&'static str> {
        let size = |value: f32| value.is_finite() && value >= 0.0;
        match &self.kind {
            Kind::Shape { shape, .. } => shape.fault(),
            Kind::Join { children, .. } if children.is_empty() => Some("a join needs at least one child"),
            Kind::Join { smooth, .. } => (!size(*smooth)).then_some("`smooth` must be finite and not negative"),
            Kind::Onion { thickness, .. } => (!size(*thickness)).then_some("a skin must be finite and not negative"),
            Kind::Place { translation, rotation, scale, .. } => {
                let sound = translation.is_finite() && rotation.is_normalized() && scale.is_normal() && *scale > 0.0;
                (!sound).then_some("a placement needs a finite position, a unit rotation and a scale above zero")
            }
        }
    }
}
