//! Signed distance trees: build one, evaluate it on the CPU, bound it, and compile it to WGSL.
//!
//! A tree's field is negative inside, and its slope is at most 1, so the ball of radius |distance| around any point
//! holds no surface. A material is only an index here; the caller says what it means.
//!
//! ```
//! use antumbra_sdf::{Join, Node, Program, Shape};
//! use glam::Vec3;
//!
//! let ball = Node::shape(Shape::Sphere { radius: 1.0 });
//! let bore = Node::shape(Shape::Cylinder { radius: 0.3, height: 4.0, round: 0.0 });
//! let bead = Node::join(Join::Subtraction, 0.1, [ball, bore]).named("bead");
//! bead.validate()?;
//! assert!(bead.distance(Vec3::ZERO) > 0.0);
//! assert!(Program::compile([&bead]).wgsl().contains("// bead"));
//! # Ok::<(), antumbra_sdf::InvalidTree>(())
//! ```

mod bounds;
mod evaluate;
mod node;
mod program;
mod shape;

pub use bounds::Bounds;
pub use node::{InvalidTree, Join, Node};
pub use program::{CompiledTree, Program};
pub use shape::Shape;
