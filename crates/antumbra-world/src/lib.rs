//! A bevy_ecs world that advances in ticks, and turns itself into frame data. It knows no GPU.
//!
//! Game state changes in **ticks** of 1/64 s. A frame falls between the two newest ticks, and shows a blend of them.
//! Whatever a tick moves carries a [`PreviousWorldTransform`], and that alone makes it a **Moving Instance**. The rest
//! costs nothing from one frame to the next.
//!
//! ```
//! use antumbra_data::{Material, shapes};
//! use antumbra_world::{MeshInstance, Stage, Transform};
//! use bevy_ecs::prelude::Query;
//!
//! let mut stage = Stage::default();
//! let mesh = stage.assets_mut().meshes.add(shapes::sphere(1.0, 16)?);
//! let material = stage.assets_mut().materials.add(Material::default());
//! stage.world_mut().spawn(MeshInstance::new(mesh, material));
//! stage.add_systems(|mut all: Query<&mut Transform>| all.iter_mut().for_each(|mut it| it.translation.x += 1.0));
//!
//! stage.advance_to(2.5 / 64.0);
//! let (_, ball) = stage.prepare().writes[0];
//! assert!(ball.moving && ball.pose.position().x == 2.5);
//! # Ok::<(), antumbra_data::InvalidMesh>(())
//! ```
//!
//! # A game's loop
//!
//! Each frame advances the stage to the wall clock's time, and hands [`Stage::prepare`]'s result to a renderer. Only what has
//! changed is listed, so a thing that stands still is written once.
//!
//! ```
//! # use antumbra_data::{Material, shapes};
//! # use antumbra_world::{MeshInstance, Stage};
//! # let mut stage = Stage::default();
//! # let mesh = stage.assets_mut().meshes.add(shapes::sphere(1.0, 16)?);
//! # let material = stage.assets_mut().materials.add(Material::default());
//! let rock = stage.world_mut().spawn(MeshInstance::new(mesh, material)).id();
//! assert_eq!(stage.prepare().writes.len(), 1);
//!
//! stage.advance_to(1.0);
//! assert!(stage.prepare().writes.is_empty());
//!
//! stage.world_mut().despawn(rock);
//! assert_eq!(stage.prepare().removals.len(), 1);
//! # Ok::<(), antumbra_data::InvalidMesh>(())
//! ```
//!
//! Entities are placed by a [`Transform`], under any parent. They draw with a [`MeshInstance`] or an [`SdfInstance`], and shine
//! with a [`Lamp`]. The camera and the sky are in the [`Viewpoint`].

mod animation;
mod blend;
mod camera_path;
mod clock;
mod curve;
mod deformer;
mod hierarchy;
mod motion;
mod objects;
mod prepare;
mod slots;
mod stage;
mod transform;

pub use animation::Animation;
pub use camera_path::{CameraKey, CameraPath};
pub use clock::Clock;
pub use curve::{Curve, Interpolation, InvalidCurve};
pub use deformer::Deformer;
pub use motion::{Expires, Motion, Move, MoveKind};
pub use objects::{Lamp, MaterialOverride, MeshInstance, RayVisibility, SdfInstance};
pub use stage::{Stage, Viewpoint};
pub use transform::{PreviousWorldTransform, Transform, WorldTransform};
pub use {antumbra_data, bevy_ecs, glam};

/// The fewest movers that are worth handing to another thread. A crowd's cost is mostly its memory traffic, which one
/// core is slow at.
const LEAST_SHARE: usize = 1024;
