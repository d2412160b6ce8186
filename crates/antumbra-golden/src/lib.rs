//! Compares pictures with their goldens, and reports what differs. It knows no renderer.
//!
//! ```
//! use antumbra_golden::{Comparison, Tolerance};
//! use image::{Rgba, RgbaImage};
//!
//! let expected = RgbaImage::from_pixel(64, 36, Rgba([100, 100, 100, 255]));
//! let mut actual = expected.clone();
//! actual.put_pixel(3, 4, Rgba([100, 101, 100, 255]));
//! assert!(Comparison::of(&expected, &actual)?.is_within(Tolerance::default()));
//! actual.put_pixel(3, 4, Rgba([100, 102, 100, 255]));
//! assert!(!Comparison::of(&expected, &actual)?.is_within(Tolerance::default()));
//! # Ok::<(), antumbra_golden::SizeMismatch>(())
//! ```
//!
//! # A folder of goldens
//!
//! [`Goldens`] keeps a picture for each scene and each class of adapter, with the tolerances of its `settings.ron`. A check
//! gives an [`Outcome`]. Once a person has looked at a failure, blessing makes that picture the golden.
//!
//! ```
//! # use antumbra_golden::{Goldens, Origin, html_report, image::RgbaImage};
//! # let (folder, picture) = (tempfile::tempdir()?, RgbaImage::new(64, 36));
//! let goldens = Goldens::open(folder.path(), Origin::new("lavapipe", "Mesa 26.2.3", "compute"))?;
//! let missing = goldens.check("garden", picture.clone());
//! assert!(!missing.passed);
//! goldens.bless(&missing)?;
//! assert!(goldens.check("garden", picture).passed);
//!
//! // One file, with each failure's pictures in it. `junit_report` serves a CI service.
//! assert!(html_report(&[missing]).contains("garden"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod atomic;
mod comparison;
mod files;
mod flip;
mod goldens;
mod junit;
mod outcome;
mod perceptual;
mod radiance;
mod report;
mod ron_file;
mod settings;
mod setup;
mod view;

pub use atomic::write_atomically;
pub use comparison::{Comparison, SizeMismatch, Tolerance};
pub use files::{FileError, encode_png, read_image};
pub use goldens::{Goldens, Origin};
pub use image;
pub use junit::junit_report;
pub use outcome::Outcome;
pub use report::html_report;
pub use setup::{Lighting, LookAt, Setup, Visibility};
pub use view::{RecordedCamera, RecordedView};
