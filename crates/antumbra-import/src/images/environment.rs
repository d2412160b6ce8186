use antumbra_data::{Environment, srgb_to_linear};
use glam::Vec3;
use image::{ColorType, DynamicImage, ImageDecoder};

use super::{Encoded, refusal, spend};
use crate::error::Fallible;
use crate::files::Source;

const KINDS: &str = "an HDR, EXR, PNG, JPEG or WebP";
/// The largest half float, past which a sun in an EXR overflows.
const LARGEST_HALF: f32 = 65_504.0;
/// No real radiance comes near this, and it is still one that an [`Environment`] takes.
const ABSURD: f32 = 1e23;

/// `source` is the image's own.
pub(crate) fn decode_environment(bytes: &[u8], brightness: f32, source: Source) -> Fallible<Environment> {
    let decoder = Encoded { bytes, name: &source.path.to_string_lossy() }.decoder(KINDS).and_then(|decoder| {
        spend(decoder.dimensions(), source.budget)?;
        DynamicImage::from_decoder(decoder).map_err(|error| refusal(KINDS, error))
    });
    let image = decoder?;
    let (is_linear, mut image) = (matches!(image.color(), ColorType::Rgb32F | ColorType::Rgba32F), image.into_rgb32f());
    clamp_overflows(&mut image, source);
    let radiance = |texel: [f32; 3]| Vec3::from(if is_linear { texel } else { texel.map(srgb_to_linear) }) * brightness;
    Environment::new(image.dimensions().into(), image.pixels().map(|texel| radiance(texel.0)).collect())
        .map_err(|error| error.to_string())
}

/// What overflowed becomes as bright as the brightest that did not, and a NaN becomes black.
fn clamp_overflows(channels: &mut [f32], source: Source) {
    let is_sound = |channel: &f32| channel.abs() < ABSURD;
    let Some(first) = channels.iter().position(|channel| !is_sound(channel)) else { return };
    let brightest = channels.iter().copied().filter(is_sound).fold(LARGEST_HALF, f32::max);
    for channel in channels.iter_mut().filter(|channel| !is_sound(channel)) {
        *channel = if *channel > 0.0 { brightest } else { 0.0 };
    }
    let cause = format!("its texel {} is not a finite radiance", first / 3);
    source.flaw(cause, format!("such texels are clamped between 0 and {brightest}"));
}
