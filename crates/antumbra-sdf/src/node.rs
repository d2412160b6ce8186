use crate::bounds::Extent;
use crate::join::Operator;
use crate::layout::Layout;
use crate::modifier::Modifier;
use crate::{Bounds, CustomShape, Shape};

/// A tree, or any branch of one. It starts as a [`Shape`], and each method wraps or extends it.
///
/// Building never fails: the first fault is kept for [`validate`](Self::validate). The other methods mean something
/// only for a valid tree.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub(crate) name: Option<String>,
    pub(crate) kind: Kind,
    pub(crate) facts: Facts,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Leaf(Leaf),
    /// Folded from the first to the last. The first one's operator is a hard union.
    Chain(Vec<(Operator, Node)>),
    Modified(Modifier, Box<Node>),
    Array(Layout, Box<Node>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Leaf {
    pub(crate) form: Form,
    pub(crate) material: Option<u16>,
    /// Its place among the whole tree's shapes, once that has been [numbered](Node::numbered).
    pub(crate) index: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Form {
    Shape(Shape),
    Custom(Box<CustomShape>),
}

/// What is known of a branch. It is worked out as the branch is built, so nothing walks a tree twice.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Facts {
    pub(crate) extent: Option<Extent>,
    pub(crate) depth: usize,
    /// How many of those levels, at most, make copies.
    pub(crate) loops: usize,
    pub(crate) shapes: usize,
    /// The same, with each copy counted.
    pub(crate) unfolded: usize,
    /// About how many copies a windowed evaluation tries at the worst point.
    pub(crate) tried: usize,
    /// What its topmost joins join, through placements: the length that it would have as a blob.
    pub(crate) operands: usize,
    /// Whether it costs clearly more than a box test. That depends on its structure alone.
    pub(crate) is_costly: bool,
    /// Whether the CPU cannot evaluate it.
    pub(crate) lacks_a_twin: bool,
    pub(crate) fault: Option<Box<InvalidTree>>,
}

impl Facts {
    /// The CPU has no windows, so it tries every copy at each of the million points of a grid or a mesh.
    pub(crate) fn is_slow_on_the_cpu(&self) -> bool {
        self.unfolded.saturating_sub(self.shapes) > Node::MAX_TRIED
    }
}

/// Why a tree cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{reason}", node.as_ref().map(|name| format!("in {name:?}: ")).unwrap_or_default())]
pub struct InvalidTree {
    pub(crate) node: Option<String>,
    reason: &'static str,
}

impl Node {
    /// The most levels that a tree may have. A chain of joins is one level, however long it is.
    pub const MAX_DEPTH: usize = 512;
    /// The most of those that may make copies. Each is a loop, and WGSL limits how deep blocks nest.
    const MAX_LOOPS: usize = 100;
    /// The most shapes that a tree may have.
    pub const MAX_SHAPES: usize = 1 << 17;
    /// The same, with each copy counted.
    pub const MAX_COPIES: usize = 1 << 24;
    /// The most copies that may have to be tried at one point, and so at each step of a march: all of a list, and those of
    /// a row or a ring that overlap. More would hang a GPU.
    pub const MAX_TRIED: usize = 1 << 14;

    /// The first fault in the tree's numbers or its size, with the name of the nearest node that has one.
    ///
    /// # Errors
    ///
    /// If a number is not finite or is out of its range, or the tree is past a limit.
    pub fn validate(&self) -> Result<(), InvalidTree> {
        self.facts.fault.as_deref().cloned().map_or(Ok(()), Err)
    }

    /// A box around the solid, derived from the tree and never sampled, so that no thin part is lost.
    pub fn bounds(&self) -> Bounds {
        self.facts.extent.into()
    }

    /// How many materials the tree needs: one more than the highest index in it.
    pub fn material_count(&self) -> usize {
        match &self.kind {
            Kind::Leaf(leaf) => usize::from(leaf.material.unwrap_or(0)) + 1,
            _ => self.children().map(Self::material_count).max().unwrap_or(1),
        }
    }

    pub(crate) fn leaf(form: Form) -> Self {
        let (extent, fault, is_costly, lacks_a_twin) = match &form {
            Form::Shape(shape) => (shape.extent(), shape.fault(), shape.has_a_loop(), false),
            Form::Custom(custom) => (custom.extent(), custom.fault(), true, custom.twin.is_none()),
        };
        let facts = Facts {
            extent,
            depth: 1,
            loops: 0,
            shapes: 1,
            unfolded: 1,
            tried: 0,
            operands: 1,
            is_costly,
            lacks_a_twin,
            fault: None,
        };
        Self::checked(Kind::Leaf(Leaf { form, material: None, index: 0 }), facts, fault)
    }

    /// A chain of this node alone.
    pub(crate) fn chain(self) -> Self {
        let facts = Facts { depth: self.facts.depth + 1, ..self.facts.clone() };
        Self::checked(Kind::Chain(vec![(Operator::UNION, self)]), facts, None)
    }

    pub(crate) fn linked(self, operator: Operator, other: Self) -> Self {
        let whole = if matches!(self.kind, Kind::Chain(_)) && self.name.is_none() { self } else { self.chain() };
        let (Kind::Chain(mut links), a, b) = (whole.kind, whole.facts, &other.facts) else { return Self::too_deep() };
        let facts = Facts {
            extent: Extent::joined(a.extent, operator, b.extent),
            depth: a.depth.max(b.depth + 1),
            loops: a.loops.max(b.loops),
            shapes: a.shapes + b.shapes,
            unfolded: a.unfolded.saturating_add(b.unfolded),
            tried: a.tried.saturating_add(b.tried),
            operands: a.operands + b.operands,
            is_costly: true,
            lacks_a_twin: a.lacks_a_twin || b.lacks_a_twin,
            fault: a.fault.or_else(|| b.fault.clone()),
        };
        links.push((operator, other));
        let is_sound = (0.0..1e12).contains(&operator.blend.size());
        Self::checked(Kind::Chain(links), facts, (!is_sound).then_some("a blend must be finite and not negative"))
    }

    pub(crate) fn modified(self, modifier: Modifier) -> Self {
        let (modifier, child) = match (modifier, self) {
            (
                Modifier::Place(outer),
                Self { name: None, kind: Kind::Modified(Modifier::Place(inner), child), facts },
            ) if facts.fault.is_none() => (Modifier::Place(outer.around(inner)), child),
            (modifier, child) => (modifier, Box::new(child)),
        };
        let inner = child.facts.clone();
        let facts = Facts {
            extent: inner.extent.map(|extent| modifier.extent(extent)),
            depth: inner.depth + 1,
            operands: if matches!(modifier, Modifier::Place(_)) { inner.operands } else { 1 },
            is_costly: inner.is_costly
                || matches!(modifier, Modifier::Relief(_) | Modifier::Twist(_) | Modifier::Bend(_)),
            ..inner
        };
        Self::checked(Kind::Modified(modifier, child), facts, modifier.fault(inner.extent))
    }

    pub(crate) fn arrayed(self, layout: Layout) -> Self {
        let (inner, fault) = (self.facts.clone(), layout.fault());
        let facts = Facts {
            extent: inner.extent.and_then(|extent| layout.extent(extent)),
            depth: inner.depth + 1,
            loops: inner.loops + 1,
            unfolded: inner.unfolded.saturating_mul(layout.count() as usize),
            tried: inner.tried.saturating_add(1).saturating_mul(layout.tried(inner.extent) as usize),
            operands: 1,
            is_costly: true,
            ..inner
        };
        Self::checked(Kind::Array(layout, Box::new(self)), facts, fault)
    }

    pub(crate) fn faulty(reason: &'static str) -> Self {
        let Self { kind, facts, .. } = Self::from(Shape::Plane);
        Self::checked(kind, facts, Some(reason))
    }

    /// It stands in for the whole branch, so that no walk and no drop ever recurses deeply.
    fn too_deep() -> Self {
        Self::faulty("the tree is over 512 levels deep")
    }

    fn checked(kind: Kind, mut facts: Facts, fault: Option<&'static str>) -> Self {
        if facts.depth > Self::MAX_DEPTH {
            return Self::too_deep();
        }
        let limits = [
            (facts.loops > Self::MAX_LOOPS, "its copies nest over 100 deep"),
            (facts.shapes > Self::MAX_SHAPES, "the tree has over 131,072 shapes"),
            (facts.unfolded > Self::MAX_COPIES, "with its copies, the tree has over 16,777,216 shapes"),
            (
                facts.tried > Self::MAX_TRIED,
                "over 16,384 copies overlap or are listed; space them out in rows or rings",
            ),
            (
                facts.extent.is_some_and(|it| !it.is_sound()),
                "the tree is too large, or too squashed, for 32-bit numbers",
            ),
        ];
        let reason = fault.or(limits.iter().find(|(is_past, _)| *is_past).map(|(_, reason)| *reason));
        facts.fault = facts.fault.or_else(|| Some(Box::new(InvalidTree { node: None, reason: reason? })));
        Self { name: None, kind, facts }
    }

    pub(crate) fn children(&self) -> impl Iterator<Item = &Self> {
        let (links, only) = match &self.kind {
            Kind::Leaf(_) => (&[][..], None),
            Kind::Chain(links) => (&links[..], None),
            Kind::Modified(_, child) | Kind::Array(_, child) => (&[][..], Some(&**child)),
        };
        links.iter().map(|(_, child)| child).chain(only)
    }

    /// In the tree's order.
    pub(crate) fn edit_leaves(&mut self, edit: &mut impl FnMut(&mut Leaf)) {
        match &mut self.kind {
            Kind::Leaf(leaf) => edit(leaf),
            Kind::Chain(links) => links.iter_mut().for_each(|(_, child)| child.edit_leaves(edit)),
            Kind::Modified(_, child) | Kind::Array(_, child) => child.edit_leaves(edit),
        }
    }

    /// A copy whose shapes know their places, and so keep them when the tree is taken apart.
    pub(crate) fn numbered(&self) -> Self {
        let (mut copy, mut indices) = (self.clone(), 0..);
        copy.edit_leaves(&mut |leaf| leaf.index = indices.next().unwrap_or_default());
        copy
    }
}

impl From<Shape> for Node {
    fn from(shape: Shape) -> Self {
        Self::leaf(Form::Shape(shape))
    }
}

impl From<CustomShape> for Node {
    fn from(shape: CustomShape) -> Self {
        Self::leaf(Form::Custom(Box::new(shape)))
    }
}
