use std::f32::consts::{PI, TAU};

use glam::{Mat3, UVec3, Vec3};

/// The largest first and second derivatives of value noise, in any direction.
const HILLS_SLOPE: f32 = 3.0;
const HILLS_CURVATURE: f32 = 12.0;

/// The pattern of a [`Relief`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
#[non_exhaustive]
pub enum Noise {
    /// Smooth and rolling.
    #[default]
    Hills,
    /// Sharp crests.
    Ridges,
    /// Sharp creases.
    Billows,
    /// Packed bumps, or dents if the height is negative.
    Pebbles,
    /// An even egg crate.
    Ripples,
    /// Wavering level bands.
    Strata,
}

/// Layers of noise that raise and lower a surface. Each is twice as fine as the last, and half as strong.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Relief {
    /// The pattern.
    pub noise: Noise,
    /// The most that the surface moves either way. A negative one turns the pattern inside out.
    pub height: f32,
    /// About how far apart the first layer's features are.
    pub width: f32,
    /// From 1 to 8.
    pub layers: u32,
    /// Another one shows another part of the pattern.
    pub seed: u32,
}

impl Relief {
    /// A relief of one layer.
    pub fn new(noise: Noise, height: f32, width: f32) -> Self {
        Self { noise, height, width, layers: 1, seed: 0 }
    }

    /// The same with so many layers.
    #[must_use]
    pub fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// How far the surface is raised at `p`.
    pub(crate) fn rise(&self, p: Vec3) -> f32 {
        const TURN: Mat3 = Mat3::from_cols_array(&[0.0, 0.8, 0.6, -0.8, 0.36, -0.48, -0.6, -0.48, 0.64]);
        let first = (p * self.width.recip() + self.offset(), self.first_height());
        let layers = std::iter::successors(Some(first), |&(q, height)| Some((2.0 * (TURN * q) + 0.37, height / 2.0)));
        layers.take(self.layers as usize).map(|(q, height)| height * self.noise.at(q)).sum()
    }

    /// The layers' heights add up to the whole.
    pub(crate) fn first_height(&self) -> f32 {
        self.height / (2.0 - 2.0 * 0.5f32.powi(self.layers as i32))
    }

    /// Within 16 features of the origin, where f32 is still fine (Roberts's R₃ sequence).
    pub(crate) fn offset(&self) -> Vec3 {
        UVec3::new(0xd1b5_4a33, 0xabc9_8389, 0x8cb9_2ba7).wrapping_mul(UVec3::splat(self.seed)).as_vec3()
            / 2f32.powi(28)
    }

    /// What the field is divided by: a quarter more than the layers can add to the slope. Each is as steep as the first.
    pub(crate) fn slope(&self) -> f32 {
        1.0 + self.first_height().abs() / self.width * self.layers as f32 * (1.25 * self.noise.steepness())
    }

    /// The most that the surface's height above a point changes in a metre.
    pub(crate) fn steepest(&self) -> f32 {
        1.0 + (self.slope() - 1.0) / 1.25
    }

    /// For the noises that are value noise, or that folded over: what a layer's slope is for each unit of `sdf_hills_slope`, and the
    /// most that the sum of those slopes changes in a metre.
    pub(crate) fn local_bounds(&self) -> Option<[f32; 2]> {
        let scale = self.first_height().abs() / self.width * self.noise.steepness() / HILLS_SLOPE;
        let curvature = scale / self.width * HILLS_CURVATURE * (2f32.powi(self.layers as i32) - 1.0);
        matches!(self.noise, Noise::Hills | Noise::Ridges | Noise::Billows).then_some([scale, curvature])
    }

    pub(crate) fn fault(&self) -> Option<&'static str> {
        let is_sound = (1e-12..1e12).contains(&self.width) && (1..=8).contains(&self.layers) && self.slope() < 1e6;
        (!is_sound).then_some("a relief needs a finite height, a width above 0, and 1 to 8 layers")
    }
}

impl Noise {
    pub(crate) const ALL: [Self; 6] =
        [Self::Hills, Self::Ridges, Self::Billows, Self::Pebbles, Self::Ripples, Self::Strata];

    /// Its function in `relief.wgsl`.
    pub(crate) fn name(self) -> String {
        format!("sdf_{self:?}").to_lowercase()
    }

    fn at(self, p: Vec3) -> f32 {
        match self {
            Self::Hills => hills(p),
            Self::Ridges => 1.0 - 2.0 * hills(p).abs(),
            Self::Billows => 2.0 * hills(p).abs() - 1.0,
            Self::Pebbles => {
                let offset = |bits: u32| (UVec3::new(bits, bits >> 10, bits >> 22) & 1023).as_vec3() / 2046.0 - 0.25;
                let squares = corners(p).map(|(corner, bits)| (corner + offset(bits)).distance_squared(p.fract_gl()));
                1.0 - 2.0 * squares.fold(0.5625, f32::min) / 0.5625
            }
            Self::Ripples => (PI * p).map(f32::sin).element_product(),
            Self::Strata => (TAU * p.y + 2.0 * hills(p / 2.0)).sin(),
        }
    }

    /// The steepest slope.
    fn steepness(self) -> f32 {
        match self {
            Self::Hills => HILLS_SLOPE,
            Self::Ridges | Self::Billows => 2.0 * HILLS_SLOPE,
            Self::Pebbles => 4.0 / 0.75,
            Self::Ripples => PI,
            Self::Strata => TAU + HILLS_SLOPE,
        }
    }
}

/// Each corner of the lattice cell around `p`, from the lowest, with its random bits.
fn corners(p: Vec3) -> impl Iterator<Item = (Vec3, u32)> {
    let cell = p.floor().as_ivec3().as_uvec3();
    (0..8).map(move |index| {
        let corner = UVec3::new(index, index >> 1, index >> 2) & 1;
        let keys = cell.wrapping_add(corner).wrapping_mul(UVec3::new(0x8da6_b343, 0xd816_3841, 0xcb1a_b31f));
        let key = keys.x.wrapping_add(keys.y).wrapping_add(keys.z);
        // Chris Wellons's `lowbias32`.
        let once = (key ^ (key >> 16)).wrapping_mul(0x7feb_352d);
        let twice = (once ^ (once >> 15)).wrapping_mul(0x846c_a68b);
        (corner.as_vec3(), twice ^ (twice >> 16))
    })
}

fn hills(p: Vec3) -> f32 {
    let within = p.fract_gl();
    let weight = within * within * (3.0 - 2.0 * within);
    let share = |corner: Vec3| (1.0 - (corner - weight).abs()).element_product();
    corners(p).map(|(corner, bits)| share(corner) * (bits >> 8) as f32).sum::<f32>() / 8_388_608.0 - 1.0
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The noise is a weighted sum of its corners, which lie within ±1. So the most that a derivative can be is the sum of the
    /// sizes of the weights' derivatives.
    #[test]
    fn no_corners_make_value_noise_steeper_or_more_curved_than_its_bounds() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut vector = move || glam::DVec3::from([(); 3].map(|()| random.f64() * 2.0 - 1.0));
        let (mut slope, mut curvature, h) = (0f64, 0f64, 1e-4);
        for _ in 0..200_000 {
            let (p, along) = ((0.5 + 0.6 * vector()).map(|it| it.clamp(h, 1.0 - h)), h * vector().normalize());
            let derivatives = corners(Vec3::ZERO).map(|(corner, _)| {
                let weight =
                    |p: glam::DVec3| (1.0 - (corner.as_dvec3() - p * p * (3.0 - 2.0 * p)).abs()).element_product();
                let [before, here, after] = [p - along, p, p + along].map(weight);
                glam::dvec2((after - before) / (2.0 * h), (after - 2.0 * here + before) / (h * h)).abs()
            });
            let most: glam::DVec2 = derivatives.sum();
            (slope, curvature) = (slope.max(most.x), curvature.max(most.y));
        }
        for (found, bound) in [(slope, HILLS_SLOPE), (curvature, HILLS_CURVATURE)] {
            assert!((0.99..=1.0).contains(&(found / f64::from(bound))), "{found} and {bound}");
        }
    }

    #[test]
    fn the_slope_in_use_is_a_quarter_above_the_steepest_that_a_search_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut vector = move || Vec3::from([(); 3].map(|()| random.f32() * 2.0 - 1.0));
        for noise in Noise::ALL {
            for layers in [1, 2, 4] {
                let relief = Relief::new(noise, 1.0, 1.0).with_layers(layers);
                // A secant is never steeper than the steepest tangent. Rounding adds up to 0.1% to one of this length.
                let steepness = |[p, along]: [Vec3; 2]| {
                    let other = p + 0.01 * along.normalize();
                    (relief.rise(p) - relief.rise(other)).abs() / p.distance(other) / 1.001
                };
                let mut found = 0f32;
                for _ in 0..300 {
                    let start = [vector() * 8.0, vector()];
                    let climb = |best: [Vec3; 2], _| {
                        let other = [best[0] + vector() * 0.05, best[1].normalize() + vector() * 0.3];
                        if steepness(other) > steepness(best) { other } else { best }
                    };
                    let top = (0..150).fold(start, climb);
                    assert!(relief.rise(top[0]).abs() <= 1.0);
                    found = found.max(steepness(top));
                }
                let bound = relief.slope() - 1.0;
                // Layers lie in other directions, so only a single one can come near its bound.
                assert!(
                    1.25 * found <= bound && (layers > 1 || bound < 1.6 * found),
                    "{noise:?} × {layers}: {found} and {bound}"
                );
            }
        }
    }
}
