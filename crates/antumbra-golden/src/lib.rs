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

mod comparison;
mod files;
mod flip;
mod goldens;
mod report;
mod settings;

pub use comparison::{Comparison, SizeMismatch, Tolerance};
pub use files::{FileError, encode_png, read_image, write_atomically};
pub use goldens::{Goldens, Origin, Outcome};
pub use image;
pub use report::html_report;
