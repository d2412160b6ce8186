//! Image files: measured from their headers, and decoded later.

pub(crate) mod environment;
#[cfg(feature = "ktx2")]
mod ktx2;
mod resample;

use std::io::Cursor;
use std::path::Path;

use antumbra_data::{ColorSpace, Texture, TextureSource};
use image::codecs::hdr::HdrDecoder;
use image::{ColorType, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

pub(crate) use self::resample::{shrunk, with_channel};
use crate::Importer;
use crate::budget::Budget;
use crate::error::Fallible;

/// The longest side of an image, which is also what most GPUs allow.
const LONGEST_SIDE: u32 = 16_384;
/// A texture of this size keeps its file, and not its texels, once the GPU has those.
const LARGE_BYTES: usize = 1 << 22;
const TEXTURE_KINDS: &str = "a PNG, JPEG or WebP";
const KTX2_MAGIC: &[u8] = b"\xabKTX 20\xbb";

/// An image file's bytes.
#[derive(Clone, Copy)]
pub(crate) struct Encoded<'a> {
    pub(crate) bytes: &'a [u8],
    /// Its file's name, if it has one. A TGA image has no magic number, so only this identifies one.
    pub(crate) name: &'a str,
}

impl<'a> Encoded<'a> {
    /// Counts its texels against the limits, from its header alone.
    pub(crate) fn measure(self, budget: &Budget) -> Fallible<()> {
        #[cfg(feature = "ktx2")]
        if self.bytes.starts_with(KTX2_MAGIC) {
            return spend(ktx2::size(self.bytes)?, budget);
        }
        spend(self.decoder(TEXTURE_KINDS)?.dimensions(), budget)
    }

    /// For an image that has been measured.
    pub(crate) fn decode(self, color_space: ColorSpace, importer: &Importer) -> Fallible<Texture> {
        let (size, texels) = self.texels()?;
        let texture = Texture::new(size.into(), texels, color_space).map_err(|error| error.to_string())?;
        let texture = shrunk(texture, importer.max_texture_size);
        let is_worth_keeping = self.bytes.starts_with(KTX2_MAGIC) || texture.texels().len() >= LARGE_BYTES;
        Ok(match is_worth_keeping && texture.size() == <[u32; 2]>::from(size) {
            true => texture.with_source(KeptFile { bytes: self.bytes.into(), name: self.name.to_owned() }),
            false => texture,
        })
    }

    fn texels(self) -> Fallible<((u32, u32), Vec<u8>)> {
        #[cfg(feature = "ktx2")]
        if self.bytes.starts_with(KTX2_MAGIC) {
            return ktx2::texels(self.bytes);
        }
        let decoder = self.decoder(TEXTURE_KINDS)?;
        Ok((decoder.dimensions(), rgba_of(decoder).map_err(|error| refusal(TEXTURE_KINDS, error))?))
    }

    fn decoder(self, kinds: &str) -> Fallible<Box<dyn ImageDecoder + 'a>> {
        if self.bytes.starts_with(KTX2_MAGIC) && !cfg!(feature = "ktx2") {
            return Err("a KTX2 image needs the `ktx2` feature of antumbra-import, which this build lacks".to_owned());
        }
        let open = || -> Result<Box<dyn ImageDecoder>, ImageError> {
            // Radiance's mark is `#?` and the name of any program.
            if self.bytes.starts_with(b"#?") {
                return Ok(Box::new(HdrDecoder::new_nonstrict(self.bytes)?));
            }
            let mut reader = ImageReader::new(Cursor::new(self.bytes));
            if Path::new(self.name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tga")) {
                reader.set_format(ImageFormat::Tga);
            }
            Ok(Box::new(reader.with_guessed_format()?.into_decoder()?))
        };
        open().map_err(|error| refusal(kinds, error))
    }
}

/// A file that has been decoded once.
struct KeptFile {
    bytes: Box<[u8]>,
    name: String,
}

impl std::fmt::Debug for KeptFile {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "an image file of {} bytes", self.bytes.len())
    }
}

impl TextureSource for KeptFile {
    fn texels(&self) -> Vec<u8> {
        Encoded { bytes: &self.bytes, name: &self.name }.texels().map(|(_, texels)| texels).unwrap_or_default()
    }

    #[cfg(feature = "ktx2")]
    fn bc7_level(&self, level: u32) -> Option<Vec<u8>> {
        self.is_block_compressed().then(|| ktx2::bc7_level(&self.bytes, level))?
    }

    fn is_block_compressed(&self) -> bool {
        self.bytes.starts_with(KTX2_MAGIC)
    }
}

/// Most large textures are RGB. Those are widened where they lie, so that no second copy is ever held.
fn rgba_of(decoder: impl ImageDecoder) -> Result<Vec<u8>, ImageError> {
    if decoder.color_type() != ColorType::Rgb8 {
        return Ok(DynamicImage::from_decoder(decoder)?.into_rgba8().into_raw());
    }
    let count = decoder.total_bytes() as usize / 3;
    let mut bytes = vec![0; 4 * count];
    decoder.read_image(&mut bytes[..3 * count])?;
    for texel in (0..count).rev() {
        let rgba = [bytes[3 * texel], bytes[3 * texel + 1], bytes[3 * texel + 2], u8::MAX];
        bytes[4 * texel..][..4].copy_from_slice(&rgba);
    }
    Ok(bytes)
}

fn refusal(kinds: &str, error: ImageError) -> String {
    format!("not {kinds} image that can be decoded: {error}")
}

fn spend((width, height): (u32, u32), budget: &Budget) -> Fallible<()> {
    if width.max(height) > LONGEST_SIDE {
        return budget
            .texels
            .refuse(format!("the image is {width}×{height}; the limit is {LONGEST_SIDE} pixels a side"));
    }
    budget.texels.spend(u64::from(width) * u64::from(height))
}
