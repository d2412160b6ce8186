//! Textures that are made from others.

use std::num::NonZeroU32;

use antumbra_data::{ColorSpace, Texture, linear_to_srgb, srgb_to_linear};
use glam::Vec4;
use rayon::prelude::*;

/// The texture with no side longer than `longest`, and about the same shape. Each texel is the mean of those that it
/// covers, in linear light.
pub(crate) fn shrunk(texture: Texture, longest: Option<NonZeroU32>) -> Texture {
    let [width, height] = texture.size().map(|side| side as usize);
    let Some(longest) = longest.map(|side| side.get() as usize).filter(|&side| side < width.max(height)) else {
        return texture;
    };
    let [columns, rows] = [width, height].map(|side| (side * longest / width.max(height)).max(1));
    let is_srgb = texture.color_space == ColorSpace::Srgb;
    let shares: [f32; 256] = std::array::from_fn(|byte| byte as f32 / 255.0);
    let (colors, texels) = (if is_srgb { shares.map(srgb_to_linear) } else { shares }, texture.texels().as_chunks().0);
    let linear = |texel: &[u8; 4]| {
        let [red, green, blue, alpha] = texel.map(usize::from);
        Vec4::new(colors[red], colors[green], colors[blue], shares[alpha])
    };
    let mean = |index: usize| {
        let (column, row) = (index % columns, index / columns);
        let across = column * width / columns..(column + 1) * width / columns;
        let down = row * height / rows..(row + 1) * height / rows;
        let count = (across.len() * down.len()) as f32;
        let mean =
            down.map(|y| texels[y * width..][across.clone()].iter().map(linear).sum::<Vec4>()).sum::<Vec4>() / count;
        let encoded = if is_srgb { mean.truncate().map(linear_to_srgb).extend(mean.w) } else { mean };
        (encoded * 255.0 + 0.5).to_array().map(|channel| channel as u8)
    };
    let made = (0..columns * rows).into_par_iter().map(mean).collect();
    remade(texture, [columns, rows], made)
}

/// `base` with one channel made from the texels of `other`. It is as large as the larger of the two, and without a
/// `base` its other channels are white.
pub(crate) fn with_channel(
    base: Option<Texture>,
    channel: usize,
    other: Texture,
    value_of: impl Fn([u8; 4]) -> u8 + Sync,
) -> Texture {
    let base_size = base.as_ref().map_or([1; 2], Texture::size);
    let [columns, rows] = [0, 1].map(|axis| base_size[axis].max(other.size()[axis]) as usize);
    let texel = |index: usize| {
        let nearest = |texture: &Texture| {
            let [width, height] = texture.size().map(|side| side as usize);
            texture.texels().as_chunks().0[index / columns * height / rows * width + index % columns * width / columns]
        };
        let mut texel = base.as_ref().map_or([u8::MAX; 4], nearest);
        texel[channel] = value_of(nearest(&other));
        texel
    };
    let made = (0..columns * rows).into_par_iter().map(texel).collect();
    remade(base.unwrap_or(other), [columns, rows], made)
}

/// Other texels, with the same colour space and sampler.
fn remade(like: Texture, size: [usize; 2], texels: Vec<[u8; 4]>) -> Texture {
    let Ok(mut texture) = Texture::new(size.map(|side| side as u32), texels.into_flattened(), like.color_space) else {
        return like;
    };
    texture.sampler = like.sampler;
    texture
}
