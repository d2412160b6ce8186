//! Procedural patterns. Each tiles, and gives a place along the texture's colours and a height, both from 0 to 1.

use std::f32::consts::TAU;

use glam::{IVec2, Vec2};

use super::format::Pattern;
use super::random::Random;

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) tint: f32,
    pub(super) height: f32,
}

impl Sample {
    fn even(value: f32) -> Self {
        Self { tint: value, height: value }
    }

    /// A stone whose own tint lies in the upper half of the colours, `inside` from 0 in the joint to 1 on its face.
    fn stone(stone: Random, inside: f32) -> Self {
        let tint = 0.5 + 0.5 * stone.share() as f32;
        Self { tint: tint * smooth(inside * 3.0), height: smooth(inside) }
    }
}

pub(super) fn sample(pattern: Pattern, uv: Vec2, random: Random) -> Sample {
    match pattern {
        Pattern::Checker { cells } => Sample::even((uv * cells.0 as f32).floor().element_sum() % 2.0),
        Pattern::Letters { cells } => letters(uv, cells.0 as f32),
        Pattern::Noise { cells } => Sample::even(clouds(uv, cells.0, random)),
        Pattern::Bands { count, turbulence } => {
            let swirl = turbulence.0 as f32 * (clouds(uv, 6, random) - 0.5);
            Sample::even(0.5 - 0.5 * ((uv.y * count.0 as f32 + swirl) * TAU).cos())
        }
        Pattern::Bricks { columns, rows, joint, stagger } => {
            let counts = IVec2::new(columns.0 as i32, rows.0 as i32);
            let mut point = uv * counts.as_vec2();
            point.x += stagger.0 as f32 * (point.y.floor() % 2.0);
            // In rows, so that joints are as wide across as down.
            let edge = (0.5 - (point.fract_gl() - 0.5).abs()) * Vec2::new(rows.0 as f32 / columns.0 as f32, 1.0);
            let inside = edge.min_element() / (joint.0 as f32).max(1e-6) - 0.4;
            Sample::stone(of_cell(random, point.floor().as_ivec2(), counts), inside)
        }
        Pattern::Cobbles { cells, joint } => {
            cobbles(uv * cells.0 as f32, IVec2::splat(cells.0 as i32), joint.0 as f32, random)
        }
        Pattern::Domes { cells } => {
            let out = ((uv * cells.0 as f32).fract_gl() - 0.5).length() / 0.4;
            Sample { tint: f32::from(out < 1.0), height: (1.0 - out * out).max(0.0) }
        }
    }
}

/// An F in each cell, which shows any turn or mirroring, in the first colour. The others run from corner to corner.
fn letters(uv: Vec2, cells: f32) -> Sample {
    let (cell, within) = ((uv * cells).floor(), (uv * cells).fract_gl());
    let bar = |right: f32, top: f32, bottom: f32| (0.3..right).contains(&within.x) && (top..bottom).contains(&within.y);
    let is_ink = bar(0.42, 0.2, 0.8) || bar(0.72, 0.2, 0.32) || bar(0.62, 0.44, 0.56) || within.min_element() < 0.04;
    let paper = 0.34 + 0.66 * (cell.x + cell.y * cells) / (cells * cells - 1.0).max(1.0);
    Sample { tint: if is_ink { 0.0 } else { paper }, height: f32::from(!is_ink) }
}

/// Voronoi cells, with joints where the two nearest sites are almost as near as each other.
fn cobbles(point: Vec2, counts: IVec2, joint: f32, random: Random) -> Sample {
    let (mut nearest, mut second) = ((f32::MAX, random), f32::MAX);
    for neighbour in 0..9 {
        let cell = point.floor().as_ivec2() + IVec2::new(neighbour % 3, neighbour / 3) - 1;
        let stone = of_cell(random, cell, counts);
        let distance = point.distance(cell.as_vec2() + 0.5 + 0.36 * stone.vector().truncate().as_vec2());
        second = second.min(distance.max(nearest.0));
        if distance < nearest.0 {
            nearest = (distance, stone);
        }
    }
    Sample::stone(nearest.1, (second - nearest.0) / (2.0 * joint).max(1e-6) - 0.2)
}

/// Four octaves of value noise, stretched to fill most of 0 to 1.
pub(super) fn clouds(uv: Vec2, cells: u32, random: Random) -> f32 {
    let octave = |octave: u32| {
        let (counts, random) = (IVec2::splat((cells << octave) as i32), random.at(octave.into()));
        let point = uv * counts.as_vec2();
        let (cell, blend) = (point.floor().as_ivec2(), point.fract_gl().map(smooth));
        let corner = |x, y| of_cell(random, cell + IVec2::new(x, y), counts).share() as f32 - 0.5;
        let row = |y| corner(0, y) * (1.0 - blend.x) + corner(1, y) * blend.x;
        (row(0) * (1.0 - blend.y) + row(1) * blend.y) / (1 << octave) as f32
    };
    (0.5 + 0.85 * (0..4).map(octave).sum::<f32>()).clamp(0.0, 1.0)
}

#[inline]
fn of_cell(random: Random, cell: IVec2, counts: IVec2) -> Random {
    let cell = cell.rem_euclid(counts);
    random.at((cell.y as u64) << 32 | cell.x as u64)
}

fn smooth(value: f32) -> f32 {
    let t = value.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
