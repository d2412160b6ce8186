//! A modeller's vocabulary.

use glam::{Affine3A, BVec3, Quat, Vec3};

use crate::bounds::Extent;
use crate::join::Operator;
use crate::layout::Layout;
use crate::modifier::Modifier;
use crate::node::Kind;
use crate::placement::Placement;
use crate::{Blend, Join, Node, Relief, Shape};

impl Node {
    /// A leaf, of material 0 until it is [painted](Self::painted).
    pub fn shape(shape: Shape) -> Self {
        shape.into()
    }

    /// Folds `children` in order, each by the same join.
    pub fn join(join: Join, blend: Blend, children: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        let mut children = children.into_iter();
        let Some(first) = children.next() else { return Self::faulty("a join needs at least one child") };
        children.fold(first.into().chain(), |so_far, child| so_far.joined(join, blend, child))
    }

    /// Joins `other` to this node. However often it is called in a row, the tree does not get too deep.
    #[must_use]
    pub fn joined(self, join: Join, blend: Blend, other: impl Into<Self>) -> Self {
        match (Operator { join, blend }, other.into()) {
            (operator @ Operator { join: Join::Union, blend: Blend::Fillet(_) }, other) => {
                self.filleted(operator, other)
            }
            (operator, other) => self.linked(operator, other),
        }
    }

    fn filleted(self, operator: Operator, other: Self) -> Self {
        /// From this depth on, one clip serves all the fillets that follow.
        const DEEP: usize = 64;
        let both = self.facts.extent.zip(other.facts.extent).map(|(a, b)| a.solid().union(b.solid(), Blend::Hard));
        let Some(both) = both else { return self.linked(operator, other) };
        let earlier = match self {
            Self { name: None, kind: Kind::Modified(Modifier::Clip(_), child), facts } if facts.depth > DEEP => *child,
            earlier => earlier,
        };
        earlier.linked(operator, other).modified(Modifier::Clip(Extent::new(both.min, both.max, 1.0)))
    }

    /// What is in either, with a hard edge.
    #[must_use]
    pub fn union(self, other: impl Into<Self>) -> Self {
        self.joined(Join::Union, Blend::Hard, other)
    }

    /// This node without `other`, with a hard edge.
    #[must_use]
    pub fn subtract(self, other: impl Into<Self>) -> Self {
        self.joined(Join::Subtraction, Blend::Hard, other)
    }

    /// What is in both, with a hard edge.
    #[must_use]
    pub fn intersect(self, other: impl Into<Self>) -> Self {
        self.joined(Join::Intersection, Blend::Hard, other)
    }

    /// Under any transform that has an inverse. The field is multiplied by the smallest scale.
    #[must_use]
    pub fn placed(self, transform: Affine3A) -> Self {
        self.modified(Modifier::Place(Placement::new(transform)))
    }

    /// Moved.
    #[must_use]
    pub fn translated(self, by: Vec3) -> Self {
        self.placed(Affine3A::from_translation(by))
    }

    /// Turned about the origin.
    #[must_use]
    pub fn rotated(self, by: Quat) -> Self {
        self.placed(Affine3A::from_quat(by))
    }

    /// Scaled along each axis.
    #[must_use]
    pub fn scaled(self, by: Vec3) -> Self {
        self.placed(Affine3A::from_scale(by))
    }

    /// With the field multiplied by `share`, from above 0 to 1. The surface stays, and blends with it reach farther.
    #[must_use]
    pub fn damped(self, share: f32) -> Self {
        if share > 1.0 {
            return Self::faulty("a field cannot be damped by more than 1");
        }
        self.modified(Modifier::Place(Placement { factor: share, ..Placement::NONE }))
    }

    /// Along each of `axes`, the positive half and its mirror image.
    #[must_use]
    pub fn mirrored(self, axes: BVec3) -> Self {
        self.modified(Modifier::Mirror(axes))
    }

    /// Grown by `radius` all over, which rounds its edges.
    #[must_use]
    pub fn rounded(self, radius: f32) -> Self {
        self.modified(Modifier::Round(radius))
    }

    /// A hollow skin of full `thickness`, centred on this node's surface.
    #[must_use]
    pub fn onion(self, thickness: f32) -> Self {
        self.modified(Modifier::Onion(thickness / 2.0))
    }

    /// Cut at the origin and drawn apart, so that it is longer by this much along each axis.
    #[must_use]
    pub fn elongated(self, by: Vec3) -> Self {
        self.modified(Modifier::Elongate(by / 2.0))
    }

    /// Turned about Y by `rate` radians for each unit of height. It must have bounds.
    #[must_use]
    pub fn twisted(self, rate: f32) -> Self {
        let twist = Modifier::twist(rate, self.facts.extent);
        self.modified(twist)
    }

    /// Turned about Z by `rate` radians for each unit of X, which curls both ends of a level bar up. It must have bounds.
    #[must_use]
    pub fn bent(self, rate: f32) -> Self {
        let bend = Modifier::bend(rate, self.facts.extent);
        self.modified(bend)
    }

    /// With a relief all over.
    #[must_use]
    pub fn with_relief(self, relief: Relief) -> Self {
        self.modified(Modifier::Relief(relief))
    }

    /// With a relief on each largest branch that is all of `material`. The members of a hard union and the copies of an
    /// array each get their own, so that they can still be skipped one by one.
    #[must_use]
    pub fn with_relief_on(self, material: u16, relief: Relief) -> Self {
        if self.facts.fault.is_some() {
            return self;
        }
        if !self.is_a_set() && self.is_all_of(material) {
            return self.with_relief(relief);
        }
        let inner = |child: Self| child.with_relief_on(material, relief);
        let rebuilt = match self.kind {
            Kind::Leaf(_) => return self,
            Kind::Chain(links) => {
                let mut links = links.into_iter().map(|(operator, child)| (operator, inner(child)));
                let Some((_, first)) = links.next() else { return Self::faulty("a join needs at least one child") };
                links.fold(first.chain(), |so_far, (operator, child)| so_far.linked(operator, child))
            }
            Kind::Modified(Modifier::Twist(warp), child) => inner(*child).twisted(warp.rate),
            Kind::Modified(Modifier::Bend(warp), child) => inner(*child).bent(warp.rate),
            Kind::Modified(Modifier::Clip(extent), child) => {
                let roomy = extent.widened(Vec3::splat(relief.height.abs()));
                inner(*child).modified(Modifier::Clip(roomy))
            }
            Kind::Modified(modifier, child) => inner(*child).modified(modifier),
            Kind::Array(layout, child) => inner(*child).arrayed(layout),
        };
        self.name.into_iter().fold(rebuilt, Self::named)
    }

    /// A copy in which each of the parts that its topmost joins join has moved, by `offset` of its place among them.
    #[must_use]
    pub fn with_parts_moved(&self, offset: impl Fn(usize) -> Vec3) -> Self {
        self.stirred(&mut (0..).map(offset), &glam::Mat3A::IDENTITY)
    }

    /// `inward` takes an offset into this node's space.
    fn stirred(&self, offsets: &mut dyn Iterator<Item = Vec3>, inward: &glam::Mat3A) -> Self {
        let rebuilt = match &self.kind {
            Kind::Chain(links) => {
                let mut links = links.iter().map(|(operator, child)| (*operator, child.stirred(offsets, inward)));
                let Some((_, first)) = links.next() else { return self.clone() };
                links.fold(first.chain(), |so_far, (operator, child)| so_far.linked(operator, child))
            }
            Kind::Modified(modifier @ Modifier::Place(placement), child) if self.facts.operands > 1 => {
                child.stirred(offsets, &(placement.to_child.matrix3 * *inward)).modified(*modifier)
            }
            _ => return self.clone().translated(*inward * offsets.next().unwrap_or_default()),
        };
        Self { name: self.name.clone(), ..rebuilt }
    }

    /// `count` copies, `step` apart, centred on the origin. They may overlap.
    #[must_use]
    pub fn row(self, count: u32, step: Vec3) -> Self {
        self.arrayed(Layout::Row { count, step })
    }

    /// `count` copies, each moved `radius` along +Z and then turned about Y.
    #[must_use]
    pub fn ring(self, count: u32, radius: f32) -> Self {
        self.arrayed(Layout::Ring { count, radius })
    }

    /// A copy under each transform.
    #[must_use]
    pub fn copies(self, transforms: impl IntoIterator<Item = Affine3A>) -> Self {
        self.arrayed(Layout::List(transforms.into_iter().map(Placement::new).collect()))
    }

    /// Gives `material` to every shape under this node that has none yet.
    #[must_use]
    pub fn painted(mut self, material: u16) -> Self {
        self.edit_leaves(&mut |leaf| leaf.material = leaf.material.or(Some(material)));
        self
    }

    /// Gives each shape another material for the one that it has.
    #[must_use]
    pub fn repainted(mut self, other: impl Fn(u16) -> u16) -> Self {
        self.edit_leaves(&mut |leaf| leaf.material = Some(other(leaf.material.unwrap_or(0))));
        self
    }

    /// Names the node, for errors, for picks, and for the comments of the generated WGSL.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        if let Some(fault) = &mut self.facts.fault {
            fault.node = fault.node.take().or(self.name.clone());
        }
        self
    }

    /// Whether it is a hard union or an array, perhaps placed or mirrored.
    fn is_a_set(&self) -> bool {
        match &self.kind {
            Kind::Chain(links) => links.iter().all(|(operator, _)| *operator == Operator::UNION),
            Kind::Array(..) => true,
            Kind::Modified(Modifier::Place(_) | Modifier::Mirror(_), child) => child.is_a_set(),
            _ => false,
        }
    }

    fn is_all_of(&self, material: u16) -> bool {
        match &self.kind {
            Kind::Leaf(leaf) => leaf.material.unwrap_or(0) == material,
            _ => self.children().all(|child| child.is_all_of(material)),
        }
    }
}
