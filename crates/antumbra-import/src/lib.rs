//! Opens scene files, glTF models and blob trees, as a world that is ready to render. It knows no GPU.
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

mod blob_tree;
mod budget;
mod choice;
mod defaults;
mod error;
mod files;
mod framing;
mod gltf;
mod images;
mod importer;
mod model;
mod scene_file;

pub use error::ImportError;
pub use importer::{Effects, Importer, Lighting, Scene, open_environment};
pub use {antumbra_data, antumbra_world};
