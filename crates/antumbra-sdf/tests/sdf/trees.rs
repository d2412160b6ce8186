//! Seeded random trees, about two units across, and points to ask them at.

use antumbra_sdf::{Blend, Bounds, CustomShape, Join, Node, Noise, Profile, Relief, Shape};
use glam::{Affine3A, BVec3, Quat, Vec2, Vec3, Vec4};

pub(crate) const SHAPES: usize = 31;
pub(crate) const WRAPPERS: usize = 19;
pub(crate) const JOINS: [Join; 4] = [Join::Union, Join::Subtraction, Join::SubtractionFrom, Join::Intersection];

pub(crate) fn ball(radius: f32) -> Node {
    Shape::Sphere { radius }.into()
}

pub(crate) struct Dice(fastrand::Rng);

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub(crate) fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.f32()
    }

    pub(crate) fn vector(&mut self, low: f32, high: f32) -> Vec3 {
        [(); 3].map(|()| self.between(low, high)).into()
    }

    pub(crate) fn direction(&mut self) -> Vec3 {
        self.vector(-1.0, 1.0).normalize_or(Vec3::X)
    }

    fn turn(&mut self) -> Quat {
        Quat::from_scaled_axis(self.vector(-2.0, 2.0))
    }

    fn profile(&mut self, kind: usize) -> Profile {
        let [a, b, c] = self.vector(0.15, 0.5).to_array();
        match kind {
            0 => Profile::Circle { radius: a },
            1 => Profile::Rectangle { size: Vec2::new(a, b) * 2.0, round: c / 4.0 },
            2 => Profile::Star { points: self.0.u32(2..8), radius: a + b, inner_radius: a },
            _ => Profile::Polygon { points: (0..5).map(|_| self.vector(-0.6, 0.6).truncate()).collect() },
        }
    }

    /// `kind` is below [`SHAPES`].
    pub(crate) fn shape(&mut self, kind: usize) -> Node {
        let (size, radius, height) = (self.vector(0.4, 1.4), self.between(0.2, 0.7), self.between(0.6, 1.4));
        let (small, other) = (self.between(0.01, 0.19), self.between(0.0, 0.6));
        Node::shape(match kind {
            0 => Shape::Sphere { radius },
            1 => Shape::Plane,
            2 => Shape::Box { size, round: small },
            3 => Shape::BoxFrame { size, bar: small },
            4 => Shape::BevelledBox {
                size,
                uprights: self.vector(0.0, 0.2).extend(0.1),
                top: small,
                bottom: other / 4.0,
            },
            5 => Shape::Cylinder { radius, height, round: small },
            6 => Shape::Capsule { radius, length: height },
            7 => Shape::Cone { radius, height, top_radius: other * f32::from(self.0.bool()) },
            8 => Shape::RoundCone { radius, top_radius: 0.1 + other, length: height },
            9 => Shape::Pyramid { side: 2.0 * radius, height, top_side: other * f32::from(self.0.bool()) },
            10 => Shape::Prism { sides: self.0.u32(3..9), radius, height },
            11 => Shape::Octahedron { radius },
            12 => Shape::Torus { radius, tube: small },
            13 => Shape::Arc { radius, tube: small, share: self.between(0.0, 1.0) },
            14 => Shape::Ellipsoid { radii: size / 2.0 },
            15 => Shape::Lens { radius, thickness: 2.0 * small },
            16 => Shape::Dome { radius },
            17 => Shape::Gyroid { period: height, thickness: small / 2.0 },
            18 => Shape::Schwarz { period: height, thickness: small / 2.0 },
            19 => Shape::Menger { size: height, levels: self.0.u32(1..4) },
            20..24 => Shape::Extrude { profile: self.profile(kind - 20), depth: height, round: small / 2.0 },
            24..28 => Shape::Revolve { profile: self.profile(kind - 24), radius: other },
            28 => Shape::Revolve { profile: self.profile(1), radius: 0.0 },
            29 => {
                let points = [(0.0, -radius), (height / 2.0, -other), (small, radius), (0.0, radius)];
                Shape::Revolve { profile: Profile::Polygon { points: points.map(Vec2::from).into() }, radius: 0.0 }
            }
            _ => {
                let mut slab = CustomShape::new("return 3.0 * (abs(p.y) - numbers.x);");
                (slab.numbers, slab.slope) = (Vec4::splat(small), 3.0);
                slab.bounds = Bounds::Box { min: -size, max: Vec3::splat(radius) };
                slab.twin = Some(|p, numbers| 3.0 * (p.y.abs() - numbers.x));
                return slab.into();
            }
        })
    }

    /// `child` under a modifier or an array. `kind` is below [`WRAPPERS`].
    pub(crate) fn wrapped(&mut self, child: Node, kind: usize) -> Node {
        const NOISES: [Noise; 6] =
            [Noise::Hills, Noise::Ridges, Noise::Billows, Noise::Pebbles, Noise::Ripples, Noise::Strata];
        let bounded = |it: Node| if it.bounds() == Bounds::Unknown { it.intersect(ball(1.0)) } else { it };
        match kind {
            0 => child.rotated(self.turn()).translated(self.vector(-0.5, 0.5)),
            1 => child.scaled(self.vector(0.3, 1.5) * Vec3::new(-1.0, 1.0, 1.0)),
            2 => child.rotated(self.turn()).scaled(self.vector(0.4, 1.4)).rotated(self.turn()),
            3 => child.damped(self.between(0.3, 1.0)),
            4 => child.translated(self.vector(-0.2, 0.6)).mirrored(BVec3::new(true, self.0.bool(), self.0.bool())),
            5 => child.rounded(self.between(0.0, 0.15)),
            6 => child.onion(self.between(0.01, 0.1)),
            7 => child.elongated(self.vector(-0.3, 0.8).max(Vec3::ZERO)),
            8 => bounded(child).twisted(self.between(-5.0, 5.0)),
            9 => bounded(child).bent(self.between(-1.5, 1.5)),
            10 => child.scaled(Vec3::splat(0.5)).row(self.0.u32(1..6), self.vector(-0.6, 0.6)),
            11 => {
                child.translated(self.vector(-1.0, 1.0)).scaled(Vec3::splat(0.4)).ring(self.0.u32(1..8), self.0.f32())
            }
            12 => child.copies((0..3).map(|_| {
                Affine3A::from_scale_rotation_translation(self.vector(0.3, 0.8), self.turn(), self.vector(-1.0, 1.0))
            })),
            _ => {
                let mut relief = Relief::new(NOISES[kind - 13], self.between(-0.12, 0.12), self.between(0.2, 0.8));
                (relief.layers, relief.seed) = (self.0.u32(1..4), self.0.u32(..));
                child.with_relief(relief)
            }
        }
    }

    fn blend(&mut self, most: f32) -> Blend {
        let size = self.between(0.0, most);
        [Blend::Hard, Blend::Hard, Blend::Smooth(size), Blend::Chamfer(size), Blend::Fillet(size)][self.0.usize(..5)]
    }

    fn join(&mut self) -> Join {
        JOINS[self.0.usize(..8).saturating_sub(4)]
    }

    fn leaf(&mut self) -> Node {
        let kind = self.0.usize(..SHAPES);
        self.shape(kind).painted(self.0.u16(..4))
    }

    pub(crate) fn tree(&mut self, shapes: usize) -> Node {
        let mut tree = if shapes == 1 {
            self.leaf()
        } else {
            let later = self.0.usize(1..shapes);
            let other = self.tree(later).translated(self.vector(-0.8, 0.8));
            self.tree(shapes - later).joined(self.join(), self.blend(0.4), other)
        };
        while self.0.u32(..5) < 2 {
            // Reliefs are a third of the kinds; arrays get as many turns.
            let kind = self.0.usize(..WRAPPERS + 3);
            tree = self.wrapped(tree, if kind < WRAPPERS { kind } else { kind - WRAPPERS + 10 });
        }
        tree.validate().unwrap();
        tree
    }

    /// Large enough to be held as data: groups within groups, under every kind of join.
    pub(crate) fn blob(&mut self) -> Node {
        let piece = |dice: &mut Self| {
            let kind = [0, 2, 12, 14][dice.0.usize(..4)];
            dice.shape(kind).painted(dice.0.u16(..4)).scaled(Vec3::splat(0.4)).translated(dice.vector(-0.15, 0.15))
        };
        (0..56).fold(ball(0.3), |so_far, _| {
            let pair = piece(self).joined(self.join(), self.blend(0.1), piece(self));
            let group = piece(self).joined(self.join(), self.blend(0.1), pair);
            let join = if self.0.u32(..4) == 0 { Join::Subtraction } else { Join::Union };
            // A filleted union would end the chain.
            let blend = Some(self.blend(0.2)).filter(|it| join != Join::Union || !matches!(it, Blend::Fillet(_)));
            so_far.joined(
                join,
                blend.unwrap_or_default(),
                group.scaled(self.vector(0.7, 1.2)).translated(self.vector(-1.0, 1.0)),
            )
        })
    }

    /// Points all over, and at every scale of distance from the surface.
    pub(crate) fn points(&mut self, tree: &Node, count: usize) -> Vec<Vec3> {
        let point = |index: usize| {
            let start = self.vector(-2.0, 2.0) * if index.is_multiple_of(8) { 3.0 } else { 1.0 };
            let toward_surface = |p: Vec3, _| p - tree.distance(p) * uphill(tree, p);
            let offset = self.direction() * 10f32.powf(self.between(-3.5, -0.3));
            if index.is_multiple_of(4) { start } else { (0..12).fold(start, toward_surface) + offset }
        };
        (0..count).map(point).collect()
    }
}

pub(crate) fn uphill(tree: &Node, p: Vec3) -> Vec3 {
    let rises = Vec3::AXES.map(|axis| tree.distance(p + axis * 1e-3) - tree.distance(p - axis * 1e-3));
    Vec3::from(rises).normalize_or(Vec3::Y)
}

/// Each shape, each modifier and array, and each join with each blend, on its own.
pub(crate) fn one_of_each(dice: &mut Dice) -> Vec<Node> {
    let mut trees: Vec<_> = (0..SHAPES).map(|kind| dice.shape(kind)).collect();
    for kind in 0..WRAPPERS {
        let child = dice.shape(2).translated(dice.vector(-0.3, 0.3));
        trees.push(dice.wrapped(child, kind));
    }
    for join in JOINS {
        for blend in [0.3, 0.0]
            .into_iter()
            .flat_map(|k| [Blend::Smooth(k), Blend::Chamfer(k), Blend::Fillet(k)])
            .chain([Blend::Hard])
        {
            trees.push(dice.shape(2).joined(join, blend, ball(0.5).painted(1).translated(Vec3::splat(0.3))));
        }
    }
    trees
}
