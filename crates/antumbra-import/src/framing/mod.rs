//! The camera for a file that brings none.

pub(crate) mod emptiness;
pub(crate) mod objects;
mod outline;
pub(crate) mod tight;

use std::collections::HashMap;

use antumbra_data::{Aabb, Camera};
use antumbra_world::Stage;
use bevy_ecs::prelude::Entity;
use glam::DVec3;

use self::objects::{corners_of, for_each_object, pose};
use crate::Importer;

const FOV: f64 = 35.0;
/// From the front, which in glTF is +Z, and a little from the right and above.
const TOWARD_EYE: DVec3 = DVec3::new(0.45, 0.35, 1.0);
const MARGIN: f64 = 1.05;
/// How many moments of an animation are looked at, beside its start.
const MOMENTS: u8 = 12;

/// Boxes that stand in for some objects' own.
type Cropped = HashMap<Entity, Aabb>;

/// The moments that are looked at, from this many seconds back to 0.
pub(crate) fn moments_within(seconds: f64) -> Vec<f64> {
    let moments = (0..=if seconds > 0.0 { MOMENTS } else { 0 }).rev();
    moments.map(|moment| seconds * f64::from(moment) / f64::from(MOMENTS)).collect()
}

/// How far a world's objects reach.
pub(crate) struct Extent {
    /// The box around them.
    corners: Option<[DVec3; 2]>,
    /// For each side of the frustum, its outward normal and the largest dot product of a point with it. A normal is
    /// scaled so that its component toward the eye is 1, which makes that product a distance along the view axis.
    sides: [(DVec3, f64); 4],
    /// The least distance for the eye, in diagonals of the box.
    clearance: f64,
}

impl Extent {
    /// Over these moments. The world is left posed for the last. The frame is square, or as narrow as the picture.
    pub(crate) fn at(stage: &mut Stage, moments: &[f64], importer: &Importer) -> Self {
        Self::cropped(stage, moments, importer, &Cropped::new())
    }

    fn cropped(stage: &mut Stage, moments: &[f64], importer: &Importer, cropped: &Cropped) -> Self {
        let rotation = Camera::look_at(TOWARD_EYE, DVec3::ZERO, FOV).rotation;
        let up = MARGIN / (FOV.to_radians() / 2.0).tan();
        let right = up / importer.aspect.filter(|aspect| (1e-6..1.0).contains(aspect)).unwrap_or(1.0);
        let sides = [(right, 0.0), (-right, 0.0), (0.0, up), (0.0, -up)];
        let clearance = if importer.frames_all_sides { right.hypot(1.0) / 2.0 } else { 0.6 };
        let mut extent =
            Self { corners: None, clearance, sides: sides.map(|(x, y)| (rotation * DVec3::new(x, y, 1.0), f64::MIN)) };
        for &seconds in moments {
            pose(stage, seconds);
            for_each_object(stage, |object| {
                let bounds = cropped.get(&object.entity).copied().unwrap_or(object.bounds);
                corners_of(bounds, object.place).for_each(|corner| extent.reach(corner));
            });
        }
        extent
    }

    fn reach(&mut self, point: DVec3) {
        self.corners = Some(self.corners.map_or([point; 2], |[min, max]| [min.min(point), max.max(point)]));
        self.sides.iter_mut().for_each(|(normal, reach)| *reach = reach.max(normal.dot(point)));
    }

    pub(crate) fn diagonal(&self) -> f64 {
        self.corners.map_or(0.0, |[min, max]| min.distance(max))
    }

    pub(crate) fn centre(&self) -> DVec3 {
        self.corners.map_or(DVec3::ZERO, |[min, max]| min.midpoint(max))
    }

    /// A camera that has all of it in view.
    pub(crate) fn camera(&self) -> Camera {
        let Some(centre) = self.corners.map(|_| self.centre()) else { return Camera::default() };
        let needed = self.sides.iter().map(|(normal, reach)| reach - normal.dot(centre));
        let distance = needed.fold(self.clearance * self.diagonal(), f64::max).max(1e-6);
        Camera::look_at(centre + TOWARD_EYE.normalize() * distance, centre, FOV)
    }
}
