//! Image-based light, made ready on the CPU and in f32, so that every GPU gets the same texels and no sun overflows.

mod blur;
mod panorama;
mod studio;
mod sun;

use glam::Vec3;

pub use self::panorama::Panorama;
use crate::Light;

/// The height of the reflection for each roughness from 0 to 1, in even steps. A texel is narrower than its lobe.
const HEIGHTS: [usize; Environment::LEVELS] = [512, 128, 64, 64, 32, 32, 32];
/// The background's greatest height, in texels.
const MOST_HEIGHT: usize = 2048;

/// The light that arrives from all round, from a high-dynamic-range picture.
///
/// A sun in the picture is taken out of it and becomes a [`Light`], so that it casts shadows.
#[derive(Debug)]
pub struct Environment {
    background: Panorama,
    reflections: [Panorama; Self::LEVELS],
    sun: Option<Light>,
}

/// Why a picture makes no [`Environment`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidEnvironment {
    /// The size and the number of texels do not agree, or there are none.
    #[error("its {0} texels do not fill its size")]
    Size(usize),
    /// This texel is NaN, infinite or absurdly bright.
    #[error("its texel {0} is not a finite radiance")]
    NotFinite(usize),
}

impl Environment {
    /// How many [`reflections`](Self::reflections) there are.
    pub const LEVELS: usize = 7;

    /// From a [`Panorama`]'s width, height and radiances, top row first. Negative ones count as zero.
    ///
    /// # Errors
    ///
    /// If the texels do not fill the size, or one is not finite.
    pub fn new([width, height]: [u32; 2], mut texels: Vec<Vec3>) -> Result<Self, InvalidEnvironment> {
        if texels.is_empty() || texels.len() as u64 != u64::from(width) * u64::from(height) {
            return Err(InvalidEnvironment::Size(texels.len()));
        }
        if let Some(index) = texels.iter().position(|texel| !texel.abs().cmplt(Vec3::splat(1e24)).all()) {
            return Err(InvalidEnvironment::NotFinite(index));
        }
        texels.iter_mut().for_each(|texel| *texel = texel.max(Vec3::ZERO));
        Ok(Self::of(&Panorama { width: width as usize, texels }))
    }

    /// A photographer's studio, with soft boxes and dark flags, for a model that faces +Z. Under it, white paper has a radiance near 1.
    pub fn studio() -> Self {
        Self::of(&studio::panorama())
    }

    /// The same, turned about +Y by this many radians, counter-clockwise as seen from above.
    #[must_use]
    pub fn turned(&self, angle: f32) -> Self {
        let turn = crate::Pose::new(glam::Mat3::from_rotation_y(angle), glam::DVec3::ZERO);
        Self {
            background: self.background.turned(angle),
            reflections: self.reflections.each_ref().map(|level| level.turned(angle)),
            sun: self.sun.and_then(|sun| sun.placed(&turn)),
        }
    }

    fn of(given: &Panorama) -> Self {
        let background = given.resized(given.height().clamp(HEIGHTS[1], MOST_HEIGHT));
        let mut sharp = background.resized(background.height().min(HEIGHTS[0]));
        let sun = sun::take_out(&mut sharp);
        let reflections = std::array::from_fn(|level| match level {
            0 => sharp.clone(),
            _ => blur::blurred(&sharp.resized(HEIGHTS[level]), level as f32 / (Self::LEVELS - 1) as f32),
        });
        Self { background, reflections, sun }
    }

    /// What the eye sees, with the sun in it.
    pub fn background(&self) -> &Panorama {
        &self.background
    }

    /// What a surface mirrors of all but the sun, for each roughness from 0 to 1 in even steps. The last is also what a
    /// white, matte surface reflects, by its normal.
    pub fn reflections(&self) -> &[Panorama] {
        &self.reflections
    }

    /// The sun, if the picture has one. A renderer adds it to the frame's lights.
    pub fn sun(&self) -> Option<Light> {
        self.sun
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::LightKind;

    #[test]
    fn a_sun_too_bright_for_f16_becomes_a_light_with_all_its_energy_and_leaves_the_sky_even() {
        let mut texels = vec![Vec3::ONE; 512 * 256];
        texels[64 * 512 + 256] = Vec3::splat(1e6);
        let environment = Environment::new([512, 256], texels).unwrap();
        let sun = environment.sun().unwrap();
        let LightKind::Directional { toward } = sun.kind else { panic!("{sun:?}") };
        assert!(toward.abs_diff_eq(Vec3::new(0.0, 1.0, -1.0).normalize(), 0.01), "{toward}");
        let lux = 1e6 * (std::f32::consts::PI / 256.0).powi(2) * toward.z.abs();
        assert!((sun.intensity.x / lux - 1.0).abs() < 0.005 && sun.radius < 0.01, "{sun:?}");
        let rough = environment.reflections().last().unwrap();
        assert!(rough.texels().iter().all(|texel| texel.abs_diff_eq(Vec3::ONE, 0.01)));
    }

    #[test]
    fn a_quarter_turn_takes_the_sun_and_its_picture_from_minus_z_to_minus_x() {
        let mut texels = vec![Vec3::ONE; 256 * 128];
        texels[64 * 256 + 128] = Vec3::splat(1e6);
        let turned = Environment::new([256, 128], texels).unwrap().turned(std::f32::consts::FRAC_PI_2);
        let LightKind::Directional { toward } = turned.sun().unwrap().kind else { panic!("{turned:?}") };
        let brightest = turned.background().texels().iter().position(|texel| texel.x > 1e5).unwrap();
        assert!([toward, turned.background().direction(brightest)].iter().all(|it| it.abs_diff_eq(Vec3::NEG_X, 0.03)));
    }

    #[test]
    fn the_roughest_reflection_of_a_half_lit_sky_is_its_irradiance() {
        let environment = Environment::new([1, 2], vec![Vec3::ONE, Vec3::ZERO]).unwrap();
        let rough = environment.reflections().last().unwrap();
        let is_right = |(index, texel): (usize, &Vec3)| (texel.x - (1.0 + rough.direction(index).y) / 2.0).abs() < 2e-3;
        assert!(environment.sun().is_none() && rough.texels().iter().enumerate().all(is_right));
    }
}
