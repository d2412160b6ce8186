//! KTX2 images that hold Basis Universal: ETC1S or UASTC.

use basisu::{DecodeFlags, TargetFormat, Transcoder};

use crate::error::Fallible;

/// Where the header has the offset and the length of the codebooks, and those of the largest level. That level's unpacked
/// length follows.
const CODEBOOKS: usize = 64;
const LARGEST_LEVEL: usize = 80;

/// Width and height.
type Size = (u32, u32);

/// The transcoder trusts the header's offsets, and takes as much memory as that asks for, so they are checked here.
pub(super) fn size(bytes: &[u8]) -> Fallible<Size> {
    if !(lies_within(bytes, CODEBOOKS) && lies_within(bytes, LARGEST_LEVEL)) {
        return Err("the KTX2 image is cut short".to_owned());
    }
    let ((width, height), asked) =
        (Transcoder::new(bytes).map_err(refusal)?.base_dimensions(), number(bytes, LARGEST_LEVEL + 16));
    // No real block has more than 16 bytes for 4×4 texels.
    if asked.div_ceil(16) > u64::from(width.div_ceil(4)) * u64::from(height.div_ceil(4)) {
        return Err(format!("a KTX2 image of {width}×{height} cannot hold {asked} bytes; is it a cube or an array?"));
    }
    Ok((width, height))
}

/// The largest level, as RGBA, of an image whose [`size`] is known.
pub(super) fn texels(bytes: &[u8]) -> Fallible<(Size, Vec<u8>)> {
    let image = Transcoder::new(bytes).map_err(refusal)?;
    Ok((image.base_dimensions(), image.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(refusal)?))
}

/// Of an image whose [`size`] is known. A level that is absent or flawed gives `None`.
pub(super) fn bc7_level(bytes: &[u8], level: u32) -> Option<Vec<u8>> {
    let image = Transcoder::new(bytes).ok().filter(|image| level < image.level_count())?;
    let entry = LARGEST_LEVEL + 24 * level as usize;
    let is_sound = lies_within(bytes, entry) && number(bytes, entry + 16) <= number(bytes, LARGEST_LEVEL + 16);
    is_sound.then(|| image.transcode(level, TargetFormat::Bc7Rgba, DecodeFlags::NONE).ok())?
}

fn number(bytes: &[u8], at: usize) -> u64 {
    bytes.get(at..at + 8).map(bytemuck::pod_read_unaligned).map_or(0, u64::from_le)
}

/// Whether the part whose offset and length are at `at` ends within the file.
fn lies_within(bytes: &[u8], at: usize) -> bool {
    number(bytes, at).saturating_add(number(bytes, at + 8)) <= bytes.len() as u64
}

fn refusal(error: basisu::Error) -> String {
    format!("not a KTX2 image with Basis Universal that can be decoded: {error:?}")
}
