use std::io::Cursor;

use antumbra_data::{ColorSpace, Environment, Texture, srgb_to_linear};
use glam::Vec3;
use image::{ColorType, DynamicImage, ImageDecoder, ImageError, ImageReader, Rgb};

use crate::budget::Budget;
use crate::error::Fallible;

/// The longest side of an image, which is also what most GPUs allow.
const LONGEST_SIDE: u32 = 16_384;

pub(crate) fn decode_image(bytes: &[u8], color_space: ColorSpace, budget: &Budget) -> Fallible<Texture> {
    let image = decode(bytes, "a PNG, JPEG or WebP", budget)?.into_rgba8();
    Texture::new(image.dimensions().into(), image.into_raw(), color_space).map_err(|error| error.to_string())
}

pub(crate) fn decode_environment(bytes: &[u8], brightness: f32, budget: &Budget) -> Fallible<Environment> {
    let image = decode(bytes, "an HDR, EXR, PNG, JPEG or WebP", budget)?;
    let (is_linear, image) = (matches!(image.color(), ColorType::Rgb32F | ColorType::Rgba32F), image.into_rgb32f());
    let radiance =
        |texel: &Rgb<f32>| Vec3::from(if is_linear { texel.0 } else { texel.0.map(srgb_to_linear) }) * brightness;
    Environment::new(image.dimensions().into(), image.pixels().map(radiance).collect())
        .map_err(|error| error.to_string())
}

fn decode(bytes: &[u8], kinds: &str, budget: &Budget) -> Fallible<DynamicImage> {
    let refuse = |error: ImageError| format!("not {kinds} image that can be decoded: {error}");
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| refuse(error.into()))?;
    let decoder = reader.into_decoder().map_err(refuse)?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > LONGEST_SIDE {
        return Err(format!("the image is {width}×{height}; the limit is {LONGEST_SIDE} pixels a side"));
    }
    budget.texels.spend(u64::from(width) * u64::from(height))?;
    DynamicImage::from_decoder(decoder).map_err(refuse)
}
