use std::io::{self, Write};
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

/// A PNG or JPEG file, whatever its name, as 8-bit RGBA.
pub fn read_image(path: &Path) -> Result<RgbaImage, FileError> {
    let read = || image::ImageReader::open(path)?.with_guessed_format()?.decode();
    read().map(DynamicImage::into_rgba8).map_err(|error| FileError::new(path, format!("cannot be read: {error}")))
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

/// Writes a whole file or nothing: an interrupt or a full disk leaves the old one as it was. A pipe whose reader has
/// gone is no error.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    let write = || -> io::Result<()> {
        // A pipe or a device is written to, and never replaced. Nor is the file that `/dev/stdout` may stand for.
        if path
            .metadata()
            .is_ok_and(|it| !it.is_file() || path.starts_with("/dev/fd") || path.parent() == Some("/dev".as_ref()))
        {
            let written = std::fs::File::options().append(true).open(path)?.write_all(bytes);
            return written
                .or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) });
        }
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let create = |name: &Path| std::fs::File::create_new(name);
        let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
        file.write_all(bytes)?;
        if let Ok(old) = path.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        // Some file systems tell of a full disk only now.
        file.as_file().sync_data()?;
        file.persist(&path).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error| FileError::new(path, format!("cannot be written: {}", error.kind())))
}
