//! The built-in studio. Metal needs contrast to show its shape, glass needs dark edges, and velvet needs light from behind.

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use super::Panorama;

const HEIGHT: usize = 256;

/// A soft box, or a dark flag. Angles are in degrees.
struct Panel {
    /// From +Z toward +X.
    azimuth: f32,
    elevation: f32,
    /// Across and up.
    size: Vec2,
    radiance: f32,
}

/// Later ones cover earlier ones.
const PANELS: [Panel; 7] = [
    // The flags.
    Panel { azimuth: 118.0, elevation: 5.0, size: Vec2::new(34.0, 80.0), radiance: 0.02 },
    Panel { azimuth: -95.0, elevation: 5.0, size: Vec2::new(34.0, 80.0), radiance: 0.02 },
    // The key, the fill, the top light, and the two rims.
    Panel { azimuth: -28.0, elevation: 36.0, size: Vec2::new(46.0, 42.0), radiance: 5.2 },
    Panel { azimuth: 72.0, elevation: 14.0, size: Vec2::new(26.0, 56.0), radiance: 2.6 },
    Panel { azimuth: 170.0, elevation: 72.0, size: Vec2::new(70.0, 26.0), radiance: 2.8 },
    Panel { azimuth: 150.0, elevation: 22.0, size: Vec2::new(12.0, 60.0), radiance: 5.0 },
    Panel { azimuth: -128.0, elevation: 22.0, size: Vec2::new(12.0, 60.0), radiance: 5.0 },
];

impl Panel {
    /// `behind`, with this over it. Its edge is soft, and its middle is the brightest.
    fn over(&self, behind: f32, direction: Vec3) -> f32 {
        let facing =
            Quat::from_rotation_y(self.azimuth.to_radians()) * Quat::from_rotation_x(-self.elevation.to_radians());
        let local = facing.inverse() * direction;
        let across = (local.xy() / local.z.max(1e-3) / (self.size / 2.0).map(|angle| angle.to_radians().tan())).abs();
        let cover = across.map(|out| smoothstep(1.08, 0.92, out)).element_product() * f32::from(local.z > 0.0);
        behind + (self.radiance * (1.0 - 0.2 * across.length_squared().min(2.0)) - behind) * cover
    }
}

fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Grey walls over a pale floor.
fn room(height: f32) -> f32 {
    0.26 + 0.12 * smoothstep(0.0, 0.9, height) + 0.36 * smoothstep(0.08, -0.4, height)
}

pub(super) fn panorama() -> Panorama {
    let blank = Panorama { width: 2 * HEIGHT, texels: vec![Vec3::ZERO; 2 * HEIGHT * HEIGHT] };
    let radiance =
        |direction: Vec3| PANELS.iter().fold(room(direction.y), |behind, panel| panel.over(behind, direction));
    let texels = (0..blank.texels.len()).map(|index| Vec3::splat(radiance(blank.direction(index)))).collect();
    Panorama { texels, ..blank }
}
