use std::path::{Path, PathBuf};

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, RgbaImage};

/// Why a file cannot be read or written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {cause}", file.display())]
#[non_exhaustive]
pub struct FileError {
    /// The file.
    pub file: PathBuf,
    /// What is wrong.
    pub cause: String,
}

impl FileError {
    pub(crate) fn new(file: &Path, cause: impl ToString) -> Self {
        Self { file: file.to_owned(), cause: cause.to_string() }
    }
}

/// A PNG or JPEG file, whatever its name, as 8-bit RGBA. It fails if the file cannot be read as an image.
///
/// It clips an HDR file at 1, so compare those with [`Outcome::of_files`](crate::Outcome::of_files).
pub fn read_image(path: &Path) -> Result<RgbaImage, FileError> {
    decode(path).map(DynamicImage::into_rgba8)
}

pub(crate) fn decode(path: &Path) -> Result<DynamicImage, FileError> {
    let read = || image::ImageReader::open(path)?.with_guessed_format()?.decode();
    read().map_err(|error| FileError::new(path, format!("cannot be read: {error}")))
}

/// The bytes of a PNG file, which has no alpha channel if the picture is opaque. The same picture gives the same bytes.
pub fn encode_png(picture: &RgbaImage) -> Vec<u8> {
    let is_opaque = picture.pixels().all(|pixel| pixel[3] == u8::MAX);
    let picture = DynamicImage::from(picture.clone());
    let picture = if is_opaque { picture.into_rgb8().into() } else { picture };
    let mut bytes = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Level(4), FilterType::Adaptive);
    // Only a picture with no pixels is refused, and it gives no bytes.
    let _ = picture.write_with_encoder(encoder);
    bytes
}
