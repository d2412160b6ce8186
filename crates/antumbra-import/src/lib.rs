//! Opens scene files, models and blob trees, as a world that is ready to render. It knows no GPU.
//!
//! glTF is always read. The features `obj`, `stl`, `ply` and `fbx` add those formats, and `draco` and `ktx2` add glTF's
//! compressed meshes and images. All are on by default.
//!
//! ```
//! use antumbra_import::Importer;
//!
//! let text = r#"(
//!     version: 1,
//!     meshes: { "ball": Sphere(radius: 1) },
//!     nodes: [(mesh: "ball", at: (0, 1, 0), motion: [Sway(by: (1, 0, 0), period: 4)])],
//! )"#;
//! let mut scene = Importer::default().open_with("ball.ron".as_ref(), &|_| Ok(text.into()))?;
//! scene.stage.seek(1.0);
//! assert_eq!(scene.stage.prepare().writes[0].1.pose.position().to_array(), [1.0, 1.0, 0.0]);
//! # Ok::<(), antumbra_import::ImportError>(())
//! ```
//!
//! [`Importer::open`] does the same for a file on the disk. A [`Scene`] is a whole world, with a camera and lights. To add a
//! model to a world that you already have, load it as a [`LoadedModel`].
//!
//! # Flaws
//!
//! A flaw in one part of a file, such as a missing image, leaves the rest to be drawn, and is listed among the
//! [warnings](Scene::warnings). A [strict](Importer::strict) importer refuses the file.
//!
//! ```
//! # use antumbra_import::Importer;
//! let text = r#"(version: 1, textures: { "wood": (file: "gone.png") }, materials: { "oak": (color_texture: "wood") })"#;
//! let read = |path: &std::path::Path| match path.ends_with("room.ron") {
//!     true => Ok(text.into()),
//!     false => Err(std::io::ErrorKind::NotFound.into()),
//! };
//! let mut importer = Importer::default();
//! let scene = importer.open_with("room.ron".as_ref(), &read)?;
//! assert!(scene.warnings.iter().any(|warning| warning.to_string().contains("gone.png")));
//!
//! importer.strict = true;
//! assert!(importer.open_with("room.ron".as_ref(), &read).is_err());
//! # Ok::<(), antumbra_import::ImportError>(())
//! ```

mod blob_tree;
mod budget;
mod choice;
mod companions;
mod contents;
mod defaults;
mod error;
mod files;
mod formats;
mod framing;
mod geometry;
mod gltf;
mod images;
mod importer;
mod model;
#[cfg(any(feature = "fbx", feature = "obj"))]
mod obj_fbx;
mod opening;
mod playing;
#[cfg(feature = "ply")]
mod ply;
mod prefab;
mod scale;
mod scene;
mod scene_file;
mod solids;
mod spawning;
#[cfg(feature = "stl")]
mod stl;
mod warnings;

pub use contents::Contents;
pub use error::ImportError;
pub use formats::is_model;
pub use framing::tight::Framing;
pub use importer::{Importer, Up};
pub use opening::open_environment;
pub use prefab::{LoadedModel, Prefab};
pub use scene::{Effects, Lighting, Scene};
pub use {antumbra_data, antumbra_world};
