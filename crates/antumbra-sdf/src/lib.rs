//! Signed distance trees: build one, evaluate it on the CPU, bound it, mesh it, and compile it to WGSL.
//!
//! A tree's field is negative inside, and its slope is at most 1, so the ball of radius |distance| around any point
//! holds no surface. A node that would be steeper, such as a twist or a relief, divides by a bound on its slope. A
//! material is only an index here; the caller says what it means.
//!
//! [`Node::to_wgsl`] bakes one tree into text for your own shader. A [`Compiler`] makes a [`Program`] of many, whose
//! numbers can be edited without a new pipeline.
//!
//! ```
//! use antumbra_sdf::{Blend, Join, Node, Shape};
//! use glam::Vec3;
//!
//! let bore = Shape::Capsule { radius: 0.03, length: 1.0 };
//! let bead = Node::shape(Shape::Sphere { radius: 0.1 }).joined(Join::Subtraction, Blend::Smooth(0.02), bore);
//! let necklace = bead.named("bead").ring(30, 1.0);
//! necklace.validate()?;
//! assert!(necklace.distance(Vec3::new(0.06, 0.0, 1.0)) < 0.0 && necklace.distance(Vec3::Z) > 0.0);
//!
//! let wgsl = necklace.to_wgsl("necklace")?;
//! assert!(wgsl.contains("fn necklace_distance(") && wgsl.contains("// bead"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # A mesh to print
//!
//! [`Node::mesh_within`] keeps sharp edges, and spends triangles only where the surface curves. Here two plates meet in a
//! fillet of 4 mm, and the mesh is held to 0.05 mm.
//!
//! ```
//! # use antumbra_sdf::{Blend, Join, Node, Shape, glam::Vec3};
//! let plate = |size: Vec3| Node::shape(Shape::Box { size, round: 0.0 }).translated(size / 2.0);
//! let [foot, back] = [Vec3::new(0.06, 0.005, 0.03), Vec3::new(0.005, 0.04, 0.03)].map(plate);
//! let mesh = foot.joined(Join::Union, Blend::Fillet(0.004), back).mesh_within(0.000_05, 64)?;
//! assert!(mesh.triangles.len() < 2000);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Editing without a new pipeline
//!
//! A [`Program`]'s text depends only on its trees' structure. Their sizes and places are [numbers](Program::numbers), which
//! your shader reads from a buffer.
//!
//! ```
//! # use antumbra_sdf::{Compiler, Node, Shape};
//! let [small, large] = [0.5, 2.0].map(|radius| Compiler::default().compile([&Node::shape(Shape::Sphere { radius })]));
//! assert!(small.wgsl() == large.wgsl() && small.numbers() != large.numbers());
//! ```

mod blob;
mod bounds;
mod builder;
mod cache;
mod cells;
mod custom;
mod evaluate;
mod finding;
mod join;
mod layout;
mod location;
mod mesh;
mod modifier;
mod node;
mod placement;
mod profile;
mod program;
mod pruning;
mod relief;
mod shape;
mod split;
mod techniques;
mod wgsl;

pub use bounds::{Bounds, stretch};
pub use cache::CacheGrid;
pub use custom::CustomShape;
pub use evaluate::Paint;
pub use glam;
pub use join::{Blend, Join};
pub use location::{Location, Waypoint};
pub use mesh::{MeshError, SurfaceMesh, SurfaceVertex};
pub use node::{InvalidTree, Node};
pub use profile::Profile;
pub use program::{Compiler, Part, Program};
pub use pruning::Pruning;
pub use relief::{Noise, Relief};
pub use shape::Shape;
pub use techniques::{StepCache, Techniques};
pub use wgsl::InvalidPrefix;
