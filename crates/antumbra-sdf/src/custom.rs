use glam::{Vec3, Vec4};

use crate::Bounds;
use crate::bounds::Extent;
use crate::shape::solid_corner;

/// A shape that is written in WGSL. The code is trusted: it goes into the shader as it is.
///
/// ```
/// use antumbra_sdf::{Compiler, CustomShape, Node};
///
/// let mut slab = CustomShape::new("return abs(p.y) - numbers.x;");
/// slab.numbers.x = 0.25;
/// slab.twin = Some(|p, numbers| p.y.abs() - numbers.x);
/// let slab = Node::from(slab);
/// assert_eq!(slab.distance(glam::Vec3::Y), 0.75);
/// assert!(Compiler::default().compile([&slab]).has_custom_code());
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CustomShape {
    /// The body of a function that takes `p: vec3f` and `numbers: vec4f`, and returns the field.
    pub body: String,
    /// Functions and constants that the body needs. Shapes whose helpers are the same text share them.
    pub helpers: String,
    /// Editing these compiles nothing.
    pub numbers: Vec4,
    /// The most that the field changes in a unit of distance. It is divided by this; too low a figure leaves holes.
    pub slope: f32,
    /// The shape is cut off at this box. Without one, no technique can skip it.
    pub bounds: Bounds,
    /// The same function for the CPU. Without one, a tree that holds the shape is neither pruned nor meshed.
    pub twin: Option<fn(Vec3, Vec4) -> f32>,
}

impl CustomShape {
    /// An unbounded shape of slope 1.
    pub fn new(body: impl Into<String>) -> Self {
        let (body, helpers) = (body.into(), String::new());
        Self { body, helpers, numbers: Vec4::ZERO, slope: 1.0, bounds: Bounds::Unknown, twin: None }
    }

    pub(crate) fn distance(&self, p: Vec3) -> f32 {
        let Some(twin) = self.twin else { return f32::NAN };
        let cut = self.extent().map_or(f32::MIN, |it| solid_corner((p - it.centre()).abs() - it.half_size()));
        cut.max(twin(p, self.numbers) / self.slope)
    }

    pub(crate) fn extent(&self) -> Option<Extent> {
        let Bounds::Box { min, max } = self.bounds else { return None };
        Some(Extent::new(min, max, 1.0))
    }

    pub(crate) fn fault(&self) -> Option<&'static str> {
        let is_sound = self.numbers.is_finite()
            && (1e-9..1e9).contains(&self.slope)
            && self.extent().is_none_or(|it| it.half_size().cmpge(Vec3::ZERO).all());
        (!is_sound).then_some("custom code needs finite numbers, a slope above 0, and bounds that run from low to high")
    }
}

/// Twins are not compared, as the same code must have the same twin.
impl PartialEq for CustomShape {
    fn eq(&self, other: &Self) -> bool {
        (&self.body, &self.helpers, self.numbers, self.slope, self.bounds, self.twin.is_some())
            == (&other.body, &other.helpers, other.numbers, other.slope, other.bounds, other.twin.is_some())
    }
}
