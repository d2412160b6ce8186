use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use antumbra_data::{ColorSpace, Environment, Texture, srgb_to_linear};
use glam::Vec3;
use image::{ColorType, DynamicImage, Rgb};

use crate::Importer;
use crate::error::Fallible;

/// Gives a file's bytes.
pub(crate) type Read<'a> = &'a (dyn Fn(&Path) -> io::Result<Vec<u8>> + Sync);

/// The longest side of an image, which is also what most GPUs allow.
const LONGEST_SIDE: u32 = 16_384;

/// One file, and the way to those that it names.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub(crate) path: &'a Path,
    pub(crate) read: Read<'a>,
    pub(crate) importer: &'a Importer,
}

impl Source<'_> {
    pub(crate) fn bytes(&self) -> Fallible<Vec<u8>> {
        (self.read)(self.path).map_err(|error| format!("cannot be read: {error}"))
    }

    /// The path of a file that this one names. Either kind of slash separates folders.
    pub(crate) fn beside(&self, relative: &str) -> PathBuf {
        self.path.parent().unwrap_or(self.path).join(relative.replace('\\', "/"))
    }

    pub(crate) fn read_beside(&self, relative: &str) -> Fallible<Vec<u8>> {
        let path = self.beside(relative);
        (self.read)(&path).map_err(|error| format!("{} cannot be read: {error}", path.display()))
    }
}

/// UTF-8, or what a byte-order mark says.
pub(crate) fn text_of(bytes: &[u8]) -> Fallible<std::borrow::Cow<'_, str>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed { Err("is not UTF-8 text; save it as UTF-8".to_owned()) } else { Ok(text) }
}

pub(crate) fn decode_image(bytes: &[u8], color_space: ColorSpace) -> Fallible<Texture> {
    let image = decode(bytes, "a PNG, JPEG or WebP")?.into_rgba8();
    Texture::new(image.dimensions().into(), image.into_raw(), color_space).map_err(|error| error.to_string())
}

pub(crate) fn decode_environment(bytes: &[u8], brightness: f32) -> Fallible<Environment> {
    let image = decode(bytes, "an HDR, EXR, PNG, JPEG or WebP")?;
    let (is_linear, image) = (matches!(image.color(), ColorType::Rgb32F | ColorType::Rgba32F), image.into_rgb32f());
    let radiance =
        |texel: &Rgb<f32>| Vec3::from(if is_linear { texel.0 } else { texel.0.map(srgb_to_linear) }) * brightness;
    Environment::new(image.dimensions().into(), image.pixels().map(radiance).collect())
        .map_err(|error| error.to_string())
}

fn decode(bytes: &[u8], kinds: &str) -> Fallible<DynamicImage> {
    let mut reader =
        image::ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| error.to_string())?;
    let mut limits = image::Limits::no_limits();
    (limits.max_image_width, limits.max_image_height) = (Some(LONGEST_SIDE), Some(LONGEST_SIDE));
    reader.limits(limits);
    reader.decode().map_err(|error| format!("not {kinds} image of at most {LONGEST_SIDE} pixels a side: {error}"))
}
