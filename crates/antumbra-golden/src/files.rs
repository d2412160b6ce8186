use std::path::{Path, PathBuf};

use image::{DynamicImage, RgbaImage};

/// Why a file cannot be read or written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {cause}", file.display())]
#[non_exhaustive]
pub struct FileError {
    /// The path that failed, which may be a folder's.
    pub file: PathBuf,
    /// What is wrong, without the path.
    pub cause: String,
}

impl FileError {
    pub(crate) fn new(file: &Path, cause: impl ToString) -> Self {
        Self { file: file.to_owned(), cause: cause.to_string() }
    }
}

/// A PNG or JPEG file, whatever its name, as 8-bit RGBA.
///
/// It clips an HDR file at 1, so compare those with [`Outcome::of_files`](crate::Outcome::of_files).
///
/// # Errors
///
/// If the file cannot be read as an image.
pub fn read_image(path: &Path) -> Result<RgbaImage, FileError> {
    decode(path).map(DynamicImage::into_rgba8)
}

pub(crate) fn decode(path: &Path) -> Result<DynamicImage, FileError> {
    let read = || image::ImageReader::open(path)?.with_guessed_format()?.decode();
    read().map_err(|error| FileError::new(path, format!("cannot be read: {error}")))
}

/// The bytes of a PNG file, which says that it is sRGB, and has no alpha channel if the picture is opaque. The same picture gives
/// the same bytes.
pub fn encode_png(picture: &RgbaImage) -> Vec<u8> {
    let texels = picture.as_chunks::<4>().0;
    let opaque = texels
        .iter()
        .all(|texel| texel[3] == u8::MAX)
        .then(|| Vec::from_iter(texels.iter().map(|&[r, g, b, _]| [r, g, b])));
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, picture.width(), picture.height());
    encoder.set_color(if opaque.is_some() { png::ColorType::Rgb } else { png::ColorType::Rgba });
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    encoder.set_deflate_compression(png::DeflateCompression::Level(4));
    encoder.set_filter(png::Filter::Adaptive);
    let samples = opaque.as_deref().map_or(&**picture, <[_]>::as_flattened);
    // Only a picture with no pixels is refused, and it gives no bytes.
    let _ = encoder.write_header().and_then(|mut writer| writer.write_image_data(samples));
    bytes
}
