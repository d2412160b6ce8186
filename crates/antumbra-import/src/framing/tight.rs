//! A camera that is as near as the geometry allows.

use antumbra_data::{Camera, GroundShadow, Orthographic};
use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};

use super::outline::for_each_point;
use super::{FOV, TOWARD_EYE};
use crate::Scene;

/// The share of `GroundShadow::reach` within which the shadow is dark enough to see.
const VISIBLE_SHADOW: f64 = 0.38;

/// How [`Scene::frame`] places a camera.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Framing {
    /// Where the camera stands, in degrees from +Z toward +X.
    pub azimuth: f64,
    /// In degrees above the horizon.
    pub elevation: f64,
    /// The share of the picture's width and height that is left free at each side. It is under a half.
    pub margin: f64,
    /// The vertical field of view, in degrees.
    pub fov: f64,
    /// The picture's width over its height.
    pub aspect: f64,
    /// Whether the camera's rays are parallel.
    pub is_orthographic: bool,
    /// Whether all must stay in view as the camera circles the scene's focus.
    pub is_for_all_sides: bool,
}

impl Default for Framing {
    /// From where a file without a camera is seen.
    fn default() -> Self {
        Self {
            azimuth: TOWARD_EYE.x.atan2(TOWARD_EYE.z).to_degrees(),
            elevation: TOWARD_EYE.normalize().y.asin().to_degrees(),
            margin: 0.05,
            fov: FOV,
            aspect: 1.0,
            is_orthographic: false,
            is_for_all_sides: false,
        }
    }
}

impl Scene {
    /// The least and the greatest corner of all its objects at these moments, or `None` if it has none. Endless SDFs and stray
    /// specks do not count.
    pub fn bounds(&mut self, moments: &[f64]) -> Option<[DVec3; 2]> {
        let mut bounds: Option<[DVec3; 2]> = None;
        for_each_point(&mut self.stage, moments, |point| {
            bounds = Some(bounds.map_or([point; 2], |[min, max]| [min.min(point), max.max(point)]));
        });
        bounds
    }

    /// Whether any of its objects reaches out of one of these perspective cameras' pictures.
    pub fn is_cropped_by(&mut self, cameras: &[Camera], aspect: f64, moments: &[f64]) -> bool {
        let mut is_cropped = false;
        for_each_point(&mut self.stage, moments, |point| {
            is_cropped |= cameras.iter().any(|camera| {
                let seen = camera.rotation.inverse() * (point - camera.eye);
                (seen.xy().abs() / DVec2::new(aspect, 1.0)).max_element() > -seen.z * camera.view_height() / 2.0
            });
        });
        is_cropped
    }

    /// Replaces its camera by one that just holds its objects at these moments, and their shadow on any
    /// [ground](antumbra_data::Sky::ground_shadow). Its focus becomes their middle. An empty scene is left as it is.
    pub fn frame(&mut self, framing: &Framing, moments: &[f64]) {
        let Some([min, max]) = self.bounds(moments) else { return };
        let (centre, diagonal) = (min.midpoint(max), min.distance(max).max(1e-6));
        let rotation = DQuat::from_rotation_y(framing.azimuth.to_radians())
            * DQuat::from_rotation_x(-framing.elevation.to_radians());
        let filled = DVec2::new(framing.aspect, 1.0) * (1.0 - 2.0 * framing.margin);
        let slopes = filled * if framing.is_orthographic { 0.0 } else { (framing.fov.to_radians() / 2.0).tan() };

        // The outward normals of the view's four sides, and the way to the eye.
        let sides =
            [(1.0, 0.0, slopes.x), (-1.0, 0.0, slopes.x), (0.0, 1.0, slopes.y), (0.0, -1.0, slopes.y), (0.0, 0.0, 1.0)];
        let [right, left, top, bottom, nearest] =
            self.reaches(sides.map(|side| rotation * DVec3::from(side)), centre, framing.is_for_all_sides, moments);
        let (half_size, aside) =
            (DVec2::new(right + left, top + bottom) / 2.0, DVec2::new(right - left, top - bottom) / 2.0);
        let needed = if framing.is_orthographic { nearest + diagonal } else { (half_size / slopes).max_element() };
        let distance = needed.max(nearest + 0.01 * diagonal);

        let mut camera = Camera::look_at(DVec3::Z * distance, DVec3::ZERO, framing.fov);
        (camera.eye, camera.rotation) = (centre + rotation * aside.extend(distance), rotation);
        camera.near = camera.near.min(0.005 * diagonal);
        let height = (2.0 * (half_size / filled).max_element()).max(1e-6 * diagonal);
        camera.orthographic =
            framing.is_orthographic.then_some(Orthographic { height, far: distance + 2.0 * diagonal });
        let viewpoint = self.stage.viewpoint_mut();
        (viewpoint.camera, viewpoint.path, viewpoint.carrier) = (camera, None, None);
        (self.focus, self.is_framed) = (centre, true);
    }

    /// How far its points get from `centre` along each of these, at any turn about Y if `all_sides`.
    fn reaches<const N: usize>(
        &mut self,
        normals: [DVec3; N],
        centre: DVec3,
        all_sides: bool,
        moments: &[f64],
    ) -> [f64; N] {
        let (ground, mut reaches) = (self.stage.viewpoint_mut().sky.ground_shadow, [f64::MIN; N]);
        let levels = normals.map(|normal| normal.xz().length());
        let mut reach_disc = |middle: DVec3, radius: f64| {
            for ((reach, normal), level) in reaches.iter_mut().zip(normals).zip(levels) {
                let sideways = if all_sides { level * middle.xz().length() } else { normal.xz().dot(middle.xz()) };
                *reach = reach.max(sideways + normal.y * middle.y + level * radius);
            }
        };
        for_each_point(&mut self.stage, moments, |point| {
            reach_disc(point - centre, 0.0);
            if let Some(GroundShadow { centre: floor, reach, .. }) = ground {
                let squared = (VISIBLE_SHADOW * f64::from(reach)).powi(2) - (point.y - floor.y).powi(2);
                if squared > 0.0 {
                    reach_disc(point.with_y(floor.y) - centre, squared.sqrt());
                }
            }
        });
        reaches
    }
}
