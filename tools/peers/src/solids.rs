//! The same solids in `antumbra-sdf` and in Fidget, with its JIT: the time to evaluate them on one thread, and to mesh them on all.

use std::hint::black_box;
use std::time::Instant;

use antumbra_sdf::{Blend, Join, Node, Shape};
use fidget::context::Tree;
use fidget::jit::JitShape;
use fidget::mesh::{Octree, Settings};
use fidget::shape::EzShape;
use glam::Vec3;

use crate::{Result, heading, median};

const POINTS: usize = 1 << 16;
/// Fidget meshes the cube from −1 to 1 in 2⁷ cells a side. Ours gets cells of the same size.
const DEPTH: u8 = 7;
/// The bracket is 1.8 long, so this is as 0.02 mm is to 60 mm.
const TOLERANCE: f32 = 6e-4;

/// One field, written in both.
struct Solid(Node, Tree);

fn offsets(centre: Vec3) -> [Tree; 3] {
    [Tree::x() - centre.x, Tree::y() - centre.y, Tree::z() - centre.z]
}

fn length<const N: usize>(parts: [Tree; N]) -> Tree {
    parts.iter().fold(Tree::constant(0.0), |sum, part| sum + part.square()).sqrt()
}

fn corner<const N: usize>(beyond: [Tree; N]) -> Tree {
    let most = beyond[1..].iter().fold(beyond[0].clone(), |most, part| most.max(part.clone()));
    length(beyond.map(|part| part.max(0.0))) + most.min(0.0)
}

impl Solid {
    fn ball(centre: Vec3, radius: f32) -> Self {
        Self(Node::shape(Shape::Sphere { radius }).translated(centre), length(offsets(centre)) - radius)
    }

    fn plate(centre: Vec3, size: Vec3) -> Self {
        let ([x, y, z], half) = (offsets(centre), size / 2.0);
        let ours = Node::shape(Shape::Box { size, round: 0.0 }).translated(centre);
        Self(ours, corner([x.abs() - half.x, y.abs() - half.y, z.abs() - half.z]))
    }

    fn drilled(self, centre: Vec3, radius: f32) -> Self {
        let ([x, y, z], drill) = (offsets(centre), Node::shape(Shape::Cylinder { radius, height: 1.0, round: 0.0 }));
        Self(self.0.subtract(drill.translated(centre)), self.1.max(-corner([length([x, z]) - radius, y.abs() - 0.5])))
    }

    fn blended(self, other: Self, size: f32) -> Self {
        let overlap = (size - (self.1.clone() - other.1.clone()).abs()).max(0.0);
        let theirs = self.1.min(other.1) - overlap.square() / (4.0 * size);
        Self(self.0.joined(Join::Union, Blend::Smooth(size), other.0), theirs)
    }
}

fn bracket() -> Solid {
    let foot = Solid::plate(Vec3::new(0.0, -0.52, 0.0), Vec3::new(1.8, 0.15, 0.9));
    let back = Solid::plate(Vec3::new(-0.825, 0.005, 0.0), Vec3::new(0.15, 1.2, 0.9));
    let both = Solid(foot.0.union(back.0), foot.1.min(back.1));
    [-0.1, 0.5].into_iter().fold(both, |solid, x| solid.drilled(Vec3::new(x, -0.52, 0.0), 0.12))
}

fn cloud(balls: u16) -> Solid {
    let ball = |index: u16| Solid::ball(0.7 * (Vec3::new(1.3, 2.9, 0.7) * f32::from(index)).map(f32::sin), 0.15);
    (1..balls).fold(ball(0), |solid, index| solid.blended(ball(index), 0.08))
}

/// The median, and the last result.
fn time<T>(rounds: usize, mut work: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
    let (mut all, mut last) = (Vec::new(), work()?);
    for _ in 0..rounds {
        let start = Instant::now();
        last = black_box(work()?);
        all.push(start.elapsed().as_secs_f64() * 1e3);
    }
    Ok((median(all), last))
}

pub(crate) fn table(rounds: usize) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let [x, y, z] = [(); 3].map(|()| (0..POINTS).map(|_| 2.0 * random.f32() - 1.0).collect::<Vec<_>>());
    let points = || (0..POINTS).map(|index| Vec3::new(x[index], y[index], z[index]));
    heading(&["solid", "work", "Fidget", "ours"]);
    for (name, Solid(ours, theirs)) in [("a bracket", bracket()), ("120 blended balls", cloud(120))] {
        let shape = JitShape::from(theirs);
        let (mut single, single_tape) = (JitShape::new_point_eval(), shape.ez_point_tape());
        let (mut bulk, bulk_tape) = (JitShape::new_float_slice_eval(), shape.ez_float_slice_tape());
        let (own_ms, own) = time(rounds, || Ok(points().map(|p| ours.distance(p)).collect::<Vec<_>>()))?;
        let (single_ms, _) =
            time(rounds, || points().try_fold(0.0, |sum, p| Ok(sum + single.eval(&single_tape, p.x, p.y, p.z)?.0)))?;
        let (bulk_ms, values) = time(rounds, || Ok(bulk.eval(&bulk_tape, &x, &y, &z)?.to_vec()))?;
        if own.iter().zip(values).any(|(own, value)| (own - value).abs() > 1e-4) {
            return Err(format!("the two fields of {name} differ").into());
        }
        let [own, single, bulk] = [own_ms, single_ms, bulk_ms].map(|ms| ms * 1e6 / POINTS as f64);
        println!("| {name} | ns for a point | {single:.0}; {bulk:.1} in bulk | {own:.0} |");

        let (bound, settings) = (shape.try_into()?, Settings { depth: DEPTH, ..Settings::default() });
        let theirs =
            time(rounds, || Ok(Octree::build(&bound, &settings).ok_or("cancelled")?.walk_dual().triangles.len()))?;
        let antumbra_sdf::Bounds::Box { min, max } = ours.bounds() else { return Err("it has no box".into()) };
        let cells = ((max - min).max_element() / 2.0 * f32::from(1u16 << DEPTH)) as u32;
        let plain = time(rounds, || Ok(ours.mesh(cells)?.triangles.len()))?;
        let within = time(rounds, || Ok(ours.mesh_within(TOLERANCE, cells)?.triangles.len()))?;
        let [theirs, plain, within] =
            [theirs, plain, within].map(|(ms, triangles)| format!("{ms:.0} ms, {triangles} triangles"));
        println!("| {name} | a mesh | {theirs} | {plain} |\n| {name} | a mesh to a tolerance | | {within} |");
    }
    Ok(())
}
