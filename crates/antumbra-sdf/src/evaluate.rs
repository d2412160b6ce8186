//! The plain CPU evaluator: the definition that generated shaders are held against. It takes no shortcut.

use glam::Vec3;

use crate::Node;
use crate::join::Operator;
use crate::node::{Form, Kind, Leaf};

/// The materials at a point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Paint {
    /// The one that matters most.
    pub material: u16,
    /// The next.
    pub other_material: u16,
    /// The other's share, from 0 to 0.5.
    pub blend: f32,
}

/// What is carried up the tree beside the distance.
pub(crate) trait Carried: Copy + Default {
    fn of(leaf: &Leaf) -> Self;

    /// `self` is the nearer. `closeness` is 1 where the two are level, and 0 where they no longer blend.
    fn blended(self, far: Self, closeness: f32) -> Self;
}

impl Carried for () {
    fn of(_: &Leaf) {}

    fn blended(self, (): (), _: f32) {}
}

impl Carried for Paint {
    fn of(leaf: &Leaf) -> Self {
        let material = leaf.material.unwrap_or(0);
        Self { material, other_material: material, blend: 0.0 }
    }

    fn blended(mut self, far: Self, closeness: f32) -> Self {
        let share = closeness * closeness / 2.0;
        if far.material == self.material {
            if far.blend * share > self.blend * (1.0 - share) {
                self.other_material = far.other_material;
            }
            self.blend += (far.blend - self.blend) * share;
        } else if far.material == self.other_material {
            self.blend += (1.0 - far.blend - self.blend) * share;
        } else if share > self.blend {
            (self.other_material, self.blend) = (far.material, share);
        }
        if self.blend > 0.5 {
            return Self { material: self.other_material, other_material: self.material, blend: 1.0 - self.blend };
        }
        self
    }
}

/// Farther than anything in a valid tree.
pub(crate) const FAR: f32 = 1e18;

impl Operator {
    #[inline]
    pub(crate) fn fold<C: Carried>(self, earlier: (f32, C), later: (f32, C)) -> (f32, C) {
        let ([of_earlier, of_later, of_result], k) = (self.signs(), self.blend.size());
        let (a, b) = (of_earlier * earlier.0, of_later * later.0);
        let (near, far) = if b < a { (later.1, earlier.1) } else { (earlier.1, later.1) };
        (of_result * self.blend.min(a, b), near.blended(far, (k - (a - b).abs()).max(0.0) / k.max(1e-30)))
    }
}

impl Node {
    /// The field at `p`: negative inside, and in size no more than the distance to the surface. It means nothing if the
    /// tree holds a custom shape without a [twin](crate::CustomShape::twin).
    pub fn distance(&self, p: Vec3) -> f32 {
        self.evaluate::<()>(p).0
    }

    /// How many shapes [`distance`](Self::distance) evaluates, with each copy counted, or `None` if its result means nothing.
    pub fn shapes_evaluated(&self) -> Option<usize> {
        (!self.facts.lacks_a_twin).then_some(self.facts.unfolded)
    }

    /// The materials of the surface near `p`.
    pub fn paint(&self, p: Vec3) -> Paint {
        self.evaluate(p).1
    }

    pub(crate) fn evaluate<C: Carried>(&self, p: Vec3) -> (f32, C) {
        let nothing = (FAR, C::default());
        match &self.kind {
            Kind::Leaf(leaf) => match &leaf.form {
                Form::Shape(shape) => (shape.distance(p), C::of(leaf)),
                Form::Custom(custom) => (custom.distance(p), C::of(leaf)),
            },
            Kind::Chain(links) => {
                links.iter().fold(nothing, |so_far, (operator, child)| operator.fold(so_far, child.evaluate(p)))
            }
            Kind::Modified(modifier, child) => {
                let (d, carried) = child.evaluate(modifier.point(p));
                (modifier.distance(d, p), carried)
            }
            Kind::Array(layout, child) => (0..layout.count()).fold(nothing, |so_far, copy| {
                let placement = layout.placement(copy);
                let (d, carried) = child.evaluate(placement.to_child.transform_point3(p));
                Operator::UNION.fold(so_far, (d * placement.factor, carried))
            }),
        }
    }
}
