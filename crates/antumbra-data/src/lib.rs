//! The plain data that a world and a renderer share. It knows neither an ECS nor a GPU.
//!
//! [`Assets`] hold what is shared and rarely changes. [`FrameData`] is one frame's news: the camera, the lights and
//! the instances that changed. `antumbra-world` makes it from an ECS; an engine with its own can fill it in directly.
//!
//! ```
//! use antumbra_data::{Camera, FrameData, Instance, Material, Pose, Slot, shapes};
//! use glam::{DAffine3, DVec3};
//!
//! let mut frame = FrameData::default();
//! let mesh = frame.assets.meshes.add(shapes::sphere(1.0, 32)?);
//! let material = frame.assets.materials.add(Material::default());
//! let pose = Pose::from(DAffine3::from_translation(DVec3::new(1e7, 0.0, 0.0)));
//! frame.writes.push((Slot(0), Instance::new(pose, mesh, material)));
//! frame.camera = Camera::look_at(DVec3::new(1e7, 1.0, 4.0), pose.position(), 45.0);
//! # Ok::<(), antumbra_data::InvalidMesh>(())
//! ```
//!
//! That ball is 10,000 km from the origin, and is drawn as well as any: a [`Pose`] measures from a nearby [`Anchor`].
//!
//! # The next frame
//!
//! Keep the frame data, and empty its lists of changes. An instance that is not written again stays where it was. An asset is
//! edited through its handle, and a renderer finds the edit by itself.
//!
//! ```
//! # use antumbra_data::{FrameData, Material, Slot};
//! # let mut frame = FrameData::default();
//! # let material = frame.assets.materials.add(Material::default());
//! let before = frame.assets.clone();
//! frame.writes.clear();
//! frame.removals = vec![Slot(0)];
//!
//! let mut chrome = Material::default();
//! (chrome.metallic, chrome.roughness) = (1.0, 0.1);
//! frame.assets.materials.replace(material, chrome);
//! assert_eq!(frame.assets.materials.changes_since(&before.materials).count(), 1);
//! ```
//!
//! Lengths are in metres, +Y is up, and colours are linear. A [`Material`] is glTF's.

mod aabb;
mod anchor;
mod assets;
mod camera;
mod environment;
mod frame_data;
mod light;
mod material;
mod mesh;
mod pose;
mod rig;
#[cfg(feature = "sdf")]
mod sdf;
pub mod shapes;
mod sky;
mod store;
mod stored_texels;
mod tangents;
mod texture;

pub use aabb::Aabb;
pub use anchor::Anchor;
pub use assets::{Assets, MaterialId, MeshId, TextureId};
pub use camera::{Camera, DepthOfField, Orthographic};
pub use environment::{Environment, InvalidEnvironment, Panorama};
pub use frame_data::{FrameData, Instance, Slot};
pub use glam;
pub use light::{Light, LightKind};
pub use material::{Alpha, Map, Maps, Material, UvSet};
pub use mesh::{InvalidMesh, Mesh, Vertex};
#[cfg(feature = "mint")]
pub use mint;
pub use pose::Pose;
pub use rig::{Deformation, Displacement, Influence};
pub use sky::{GroundShadow, Sky};
pub use store::{Id, Store};
pub use stored_texels::TextureSource;
pub use texture::{
    ColorSpace, Filter, InvalidTexture, Mipmaps, Sampler, Texture, Wrap, linear_to_srgb, srgb_to_linear,
};
#[cfg(feature = "sdf")]
pub use {
    antumbra_sdf,
    assets::SdfId,
    sdf::{InvalidSdf, Sdf},
};
