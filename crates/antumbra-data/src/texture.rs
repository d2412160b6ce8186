/// An 8-bit RGBA image, top row first, and how to sample it. The renderer makes its mipmaps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texture {
    size: [u32; 2],
    texels: Vec<u8>,
    /// What the colour channels hold. Alpha is always linear.
    pub color_space: ColorSpace,
    /// How it is sampled.
    pub sampler: Sampler,
}

/// A texture whose size and bytes do not agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{bytes} bytes are not a {width}×{height} RGBA image")]
pub struct InvalidTexture {
    width: u32,
    height: u32,
    bytes: usize,
}

impl Texture {
    /// A repeating, smoothly filtered texture.
    pub fn new(size: [u32; 2], texels: Vec<u8>, color_space: ColorSpace) -> Result<Self, InvalidTexture> {
        let [width, height] = size;
        if texels.is_empty() || texels.len() as u128 != u128::from(width) * u128::from(height) * 4 {
            return Err(InvalidTexture { width, height, bytes: texels.len() });
        }
        Ok(Self { size, texels, color_space, sampler: Sampler::default() })
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Four bytes a texel.
    pub fn texels(&self) -> &[u8] {
        &self.texels
    }
}

/// How bytes stand for values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColorSpace {
    /// Colours, on the sRGB curve.
    Srgb,
    /// Data, such as normals or roughness.
    Linear,
}

/// How a texture is sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// What lies outside 0 to 1, across and down.
    pub wrap: [Wrap; 2],
    /// How texels larger than a pixel look.
    pub magnify: Filter,
    /// How smaller ones mix, within one level.
    pub minify: Filter,
    /// Which levels those are taken from.
    pub mipmaps: Mipmaps,
}

/// How a texture's smaller copies are used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mipmaps {
    /// The two levels that are nearest to the pixel's size are blended.
    #[default]
    Linear,
    /// The nearest level is taken.
    Nearest,
    /// Only the texture itself is sampled, so that the tiles of an atlas never mix.
    Off,
}

/// What lies outside a texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// Its mirror image.
    Mirror,
    /// Its edge.
    Clamp,
}

/// How neighbouring texels mix.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// Smoothly.
    #[default]
    Linear,
    /// Not at all.
    Nearest,
}

/// Decodes the sRGB curve (IEC 61966-2-1).
pub fn srgb_to_linear(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// Applies the sRGB curve (IEC 61966-2-1).
pub fn linear_to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
