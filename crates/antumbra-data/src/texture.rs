use std::borrow::Cow;
use std::sync::Arc;

use crate::stored_texels::{StoredTexels, TextureSource};

/// An 8-bit RGBA image, top row first, and how to sample it. The renderer makes its mipmaps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texture {
    size: [u32; 2],
    texels: Texels,
    /// What the colour channels hold. Alpha is always linear.
    pub color_space: ColorSpace,
    /// How it is sampled.
    pub sampler: Sampler,
}

#[derive(Clone, Debug)]
enum Texels {
    Held(Vec<u8>),
    Stored(Arc<StoredTexels>),
}

impl Texels {
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Held(bytes) => bytes,
            Self::Stored(stored) => stored.keep(),
        }
    }
}

impl PartialEq for Texels {
    fn eq(&self, other: &Self) -> bool {
        self.bytes() == other.bytes()
    }
}

impl Eq for Texels {}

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
    ///
    /// # Errors
    ///
    /// If it is empty, or there are not four bytes for each texel.
    pub fn new(size: [u32; 2], texels: Vec<u8>, color_space: ColorSpace) -> Result<Self, InvalidTexture> {
        let [width, height] = size;
        if texels.is_empty() || texels.len() as u128 != u128::from(width) * u128::from(height) * 4 {
            return Err(InvalidTexture { width, height, bytes: texels.len() });
        }
        Ok(Self { size, texels: Texels::Held(texels), color_space, sampler: Sampler::default() })
    }

    /// The same texture, which gives its texels up to the first renderer that takes them. `source` makes them again if need be.
    pub fn with_source(self, source: impl TextureSource) -> Self {
        let texels = match self.texels {
            Texels::Held(bytes) => bytes,
            stored => stored.bytes().to_vec(),
        };
        Self { texels: Texels::Stored(Arc::new(StoredTexels::new(texels, Box::new(source)))), ..self }
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Four bytes a texel.
    pub fn texels(&self) -> &[u8] {
        self.texels.bytes()
    }

    /// The same, for one use. A texture [with a source](Self::with_source) does not keep them.
    pub fn take_texels(&self) -> Cow<'_, [u8]> {
        match &self.texels {
            Texels::Held(bytes) => bytes.into(),
            Texels::Stored(stored) => stored.take(),
        }
    }

    /// In place of [`take_texels`](Self::take_texels): BC7 blocks for each level that its sampler reads, if its source has them.
    pub fn bc7_levels(&self) -> Option<Vec<Vec<u8>>> {
        let Texels::Stored(stored) = &self.texels else { return None };
        let [width, height] = self.size;
        let count = if self.sampler.mipmaps == Mipmaps::Off { 1 } else { width.max(height).ilog2() + 1 };
        let blocks = |side: u32, level: u32| (side >> level).max(1).div_ceil(4) as usize;
        let lengths = (0..count).map(|level| 16 * blocks(width, level) * blocks(height, level));
        (width % 4 == 0 && height % 4 == 0).then(|| stored.bc7_levels(lengths))?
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
