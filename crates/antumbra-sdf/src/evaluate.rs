//! The plain CPU evaluator: the definition that generated shaders are held against.

use glam::Vec3;

use crate::node::Kind;
use crate::{Join, Node};

impl Node {
    /// The field at `p`: negative inside, and in size no more than the distance to the surface.
    pub fn distance(&self, p: Vec3) -> f32 {
        match &self.kind {
            Kind::Shape { shape, .. } => shape.distance(p),
            Kind::Join { join, smooth, children } => {
                let fold = |a: f32, b: f32| match join {
                    Join::Union => smooth_min(a, b, *smooth),
                    Join::Subtraction => -smooth_min(-a, b, *smooth),
                    Join::Intersection => -smooth_min(-a, -b, *smooth),
                };
                children.iter().map(|child| child.distance(p)).reduce(fold).unwrap_or(f32::INFINITY)
            }
            Kind::Place { translation, rotation, scale, child } => {
                child.distance(rotation.conjugate() * (p - *translation) / *scale) * scale
            }
            Kind::Onion { thickness, child } => child.distance(p).abs() - thickness / 2.0,
        }
    }
}

/// Quilez's quadratic smooth minimum, which lies up to k/4 below the hard one.
pub(crate) fn smooth_min(a: f32, b: f32, k: f32) -> f32 {
    let overlap = (k - (a - b).abs()).max(0.0);
    a.min(b) - overlap * overlap / (4.0 * k).max(f32::MIN_POSITIVE)
}
