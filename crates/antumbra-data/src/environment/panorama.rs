use std::f32::consts::{PI, TAU};

use glam::{DVec3, Vec3};
use rayon::prelude::*;

/// Radiance by longitude and latitude. Its top is +Y, its middle −Z, and +X is to the right of that.
#[derive(Clone, Debug)]
pub struct Panorama {
    pub(super) width: usize,
    pub(super) texels: Vec<Vec3>,
}

impl Panorama {
    /// In texels. The width is twice this.
    pub fn height(&self) -> usize {
        self.texels.len() / self.width
    }

    /// Row by row, from the top.
    pub fn texels(&self) -> &[Vec3] {
        &self.texels
    }

    /// The angle from +Y to a row's middle.
    pub(super) fn polar_angle(&self, row: usize) -> f32 {
        PI * (row as f32 + 0.5) / self.height() as f32
    }

    pub(super) fn direction(&self, index: usize) -> Vec3 {
        let longitude = TAU * (((index % self.width) as f32 + 0.5) / self.width as f32 - 0.5);
        let (sine, cosine) = self.polar_angle(index / self.width).sin_cos();
        Vec3::new(sine * longitude.sin(), cosine, -sine * longitude.cos())
    }

    /// That of each texel in a row.
    pub(super) fn solid_angle(&self, row: usize) -> f32 {
        2.0 * TAU / self.width as f32 * self.polar_angle(row).sin() * self.polar_angle(0).sin()
    }

    /// Radiance, summed over the sphere.
    pub(super) fn flux(&self) -> Vec3 {
        let sum = |texels: &[Vec3]| texels.iter().map(|it| it.as_dvec3()).sum::<DVec3>().as_vec3();
        self.texels.chunks(self.width).enumerate().map(|(row, texels)| sum(texels) * self.solid_angle(row)).sum()
    }

    /// About +Y.
    pub(super) fn turned(&self, angle: f32) -> Self {
        let columns = (angle / TAU).rem_euclid(1.0) * self.width as f32;
        let texel = |index: usize| {
            let at = |step: usize| {
                self.texels[index / self.width * self.width + (index + columns as usize + step) % self.width]
            };
            at(0).lerp(at(1), columns.fract())
        };
        Self { width: self.width, texels: (0..self.texels.len()).map(texel).collect() }
    }

    /// Each new texel is the mean of what it covers, by solid angle, so no light is gained or lost.
    pub(super) fn resized(&self, height: usize) -> Self {
        let (columns, rows) = (overlaps(self.width, 2 * height), overlaps(self.height(), height));
        let angles: Vec<_> = (0..self.height()).map(|row| self.solid_angle(row)).collect();
        let texel = |index: usize| {
            let (mut sum, mut total) = (Vec3::ZERO, 0.0);
            for &(row, down) in &rows[index / (2 * height)] {
                for &(column, across) in &columns[index % (2 * height)] {
                    let weight = down * across * angles[row];
                    (sum, total) = (sum + self.texels[row * self.width + column] * weight, total + weight);
                }
            }
            sum / total
        };
        Self { width: 2 * height, texels: (0..2 * height * height).into_par_iter().map(texel).collect() }
    }
}

/// For each of `new` equal parts of a line, those of `old` equal parts that it overlaps, and by how much.
fn overlaps(old: usize, new: usize) -> Vec<Vec<(usize, f32)>> {
    let of = |part: usize| {
        let (start, end) = (part * old, (part + 1) * old);
        (start / new..end.div_ceil(new))
            .map(|it| (it, (end.min((it + 1) * new) - start.max(it * new)) as f32))
            .collect()
    };
    (0..new).map(of).collect()
}
