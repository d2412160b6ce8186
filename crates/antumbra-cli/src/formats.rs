//! What a picture is written as.

use std::io::Cursor;
use std::path::Path;

use clap::ValueEnum;
use image::codecs::jpeg::JpegEncoder;
use image::{ColorType, DynamicImage, ImageFormat, RgbaImage};

const JPEG_QUALITY: u8 = 92;
/// How coarsely a GIF's palette is fitted: from 1, the best, to 30, the fastest.
const PALETTE_SPEED: i32 = 10;

/// An error that can cross threads.
pub(crate) type Failure = Box<dyn std::error::Error + Send + Sync>;

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Png,
    Exr,
    #[value(alias = "jpeg")]
    Jpg,
    Webp,
    Gif,
    Mp4,
    Webm,
}

impl Format {
    /// A name without an extension, such as that of stdout, takes a PNG.
    pub(crate) fn of(path: &Path) -> Result<Self, String> {
        let Some(extension) = path.extension() else { return Ok(Self::Png) };
        Self::from_str(&extension.to_string_lossy(), true).map_err(|_| {
            format!(
                "{}: pictures are written as .png, .exr, .jpg, .webp or .gif, and videos as .mp4 or .webm",
                path.display()
            )
        })
    }

    pub(crate) fn extension(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    pub(crate) fn needs_ffmpeg(self) -> bool {
        matches!(self, Self::Mp4 | Self::Webm)
    }

    /// Refuses a size or a transparency that the format cannot hold.
    pub(crate) fn check(self, size: [u32; 2], is_transparent: bool) -> Result<(), String> {
        match self {
            Self::Jpg if is_transparent => {
                Err("a .jpg cannot be transparent; write a .png or a .webp, or give --background".into())
            }
            Self::Mp4 if is_transparent => {
                Err("an .mp4 cannot be transparent; write a .webm, or give --background".into())
            }
            Self::Mp4 if size.iter().any(|side| side % 2 == 1) => {
                let [width, height] = size.map(|side| side.next_multiple_of(2));
                Err(format!("an .mp4 needs even sides; try --size {width}x{height}"))
            }
            _ => Ok(()),
        }
    }

    /// The file for one picture, from its target's texels.
    pub(crate) fn encode(self, [width, height]: [u32; 2], texels: Vec<u8>) -> Result<Vec<u8>, Failure> {
        let mut file = Cursor::new(Vec::new());
        let picture = |texels| RgbaImage::from_raw(width, height, texels).ok_or("the picture came back short");
        match self {
            Self::Exr => image::write_buffer_with_format(
                &mut file,
                &texels,
                width,
                height,
                ColorType::Rgba32F,
                ImageFormat::OpenExr,
            )?,
            Self::Jpg => {
                let encoder = JpegEncoder::new_with_quality(&mut file, JPEG_QUALITY);
                DynamicImage::from(picture(texels)?).into_rgb8().write_with_encoder(encoder)?;
            }
            Self::Webp => picture(texels)?.write_to(&mut file, ImageFormat::WebP)?,
            Self::Gif => {
                let mut encoder = gif::Encoder::new(&mut file, width as u16, height as u16, &[])?;
                encoder.write_lzw_pre_encoded_frame(&gif_frame([width, height], texels))?;
            }
            Self::Png | Self::Mp4 | Self::Webm => return Ok(antumbra_golden::encode_png(&picture(texels)?)),
        }
        Ok(file.into_inner())
    }
}

/// One frame of a GIF, already compressed, with a palette of its own.
pub(crate) fn gif_frame([width, height]: [u32; 2], mut texels: Vec<u8>) -> gif::Frame<'static> {
    // A GIF has one bit of alpha.
    texels.as_chunks_mut::<4>().0.iter_mut().filter(|texel| texel[3] < 128).for_each(|texel| *texel = [0; 4]);
    let corner = texels[..3].to_vec();
    let mut frame = gif::Frame::from_rgba_speed(width as u16, height as u16, &mut texels, PALETTE_SPEED);
    // A plain background keeps its exact colour, and so does not flicker.
    if let Some(palette) = &mut frame.palette {
        palette[3 * usize::from(frame.buffer[0])..][..3].copy_from_slice(&corner);
    }
    frame.dispose = gif::DisposalMethod::Background;
    frame.make_lzw_pre_encoded();
    frame
}
