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
