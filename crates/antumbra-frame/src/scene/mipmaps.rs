//! Mipmaps, averaged in linear light on the CPU, so that every GPU samples the same texels.

use std::sync::LazyLock;

use antumbra_data::{ColorSpace, Texture, linear_to_srgb, srgb_to_linear};
use glam::Vec4;

/// Linear values have this many steps in the table that encodes them: five or more for each sRGB byte.
const STEPS: usize = 1 << 14;

/// The conversions between a colour channel's bytes and linear values.
struct Curve {
    decoded: [f32; 256],
    encoded: Vec<u8>,
}

impl Curve {
    fn new(decode: fn(f32) -> f32, encode: fn(f32) -> f32) -> Self {
        let encoded = (0..=STEPS).map(|step| (encode(step as f32 / STEPS as f32) * 255.0).round() as u8).collect();
        Self { decoded: std::array::from_fn(|byte| decode(byte as f32 / 255.0)), encoded }
    }

    #[inline]
    fn decode(&self, [r, g, b, a]: [u8; 4]) -> Vec4 {
        let channel = |byte| self.decoded[usize::from(byte)];
        Vec4::new(channel(r), channel(g), channel(b), f32::from(a) / 255.0)
    }

    #[inline]
    fn encode(&self, texel: Vec4) -> [u8; 4] {
        let steps = (texel * Vec4::new(STEPS as f32, STEPS as f32, STEPS as f32, 255.0) + 0.5).as_uvec4();
        let channel = |step: u32| self.encoded[(step as usize).min(STEPS)];
        [channel(steps.x), channel(steps.y), channel(steps.z), steps.w as u8]
    }
}

static SRGB: LazyLock<Curve> = LazyLock::new(|| Curve::new(srgb_to_linear, linear_to_srgb));
static LINEAR: LazyLock<Curve> = LazyLock::new(|| Curve::new(|value| value, |value| value));

/// A size, and its texels.
type Level = ([u32; 2], Vec<[u8; 4]>);

/// The levels below the texture itself, down to one texel.
pub(super) fn smaller_levels(texture: &Texture, texels: &[u8]) -> Vec<Vec<u8>> {
    let curve = if texture.color_space == ColorSpace::Srgb { &*SRGB } else { &*LINEAR };
    let first = halve(texture.size(), texels.as_chunks().0, curve);
    let levels = std::iter::successors(first, |(size, texels)| halve(*size, texels, curve));
    levels.map(|(_, texels)| texels.into_flattened()).collect()
}

fn halve(size: [u32; 2], texels: &[[u8; 4]], curve: &Curve) -> Option<Level> {
    if size == [1, 1] {
        return None;
    }
    let [across, down] = size.map(|length| footprints(length as usize));
    let mut halved = Vec::with_capacity(across.len() * down.len());
    // Two to spare, for a footprint's weightless last texels.
    let mut sums = vec![Vec4::ZERO; size[0] as usize + 2];
    for (y, weights) in down.iter().enumerate() {
        sums.fill(Vec4::ZERO);
        let rows = texels.chunks(size[0] as usize).skip(2 * y);
        for (row, &weight) in rows.zip(weights).filter(|(_, weight)| **weight > 0.0) {
            sums.iter_mut().zip(row).for_each(|(sum, &texel)| *sum += curve.decode(texel) * weight);
        }
        let columns = sums.windows(3).step_by(2).zip(&across);
        halved.extend(columns.map(|(it, [a, b, c])| curve.encode(it[0] * *a + it[1] * *b + it[2] * *c)));
    }
    Some(([across.len() as u32, down.len() as u32], halved))
}

/// For each texel i of the halved row, how much of it the texels 2i, 2i + 1 and 2i + 2 cover. An odd row needs all three,
/// or the picture would shift.
fn footprints(length: usize) -> Vec<[f32; 3]> {
    let (half, whole) = ((length / 2) as f32, length as f32);
    let footprint = |index: usize| match length {
        1 => [1.0, 0.0, 0.0],
        _ if length.is_multiple_of(2) => [0.5, 0.5, 0.0],
        _ => [(half - index as f32) / whole, half / whole, (index as f32 + 1.0) / whole],
    };
    (0..(length / 2).max(1)).map(footprint).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last_texel(size: [u32; 2], greys: &[u8], color_space: ColorSpace) -> [u8; 4] {
        let texture = Texture::new(size, greys.iter().flat_map(|&grey| [grey; 4]).collect(), color_space).unwrap();
        smaller_levels(&texture, texture.texels()).last().unwrap().as_chunks().0[0]
    }

    #[test]
    fn black_and_white_average_to_half_the_light_and_alpha_stays_linear() {
        assert_eq!(last_texel([2, 1], &[0, 255], ColorSpace::Srgb), [188, 188, 188, 128]);
        assert_eq!(last_texel([1, 2], &[0, 255], ColorSpace::Linear), [128; 4]);
    }

    #[test]
    fn every_texel_of_an_odd_row_counts_the_same() {
        for lit in 0..5 {
            let greys: Vec<_> = (0..5).map(|index| if index == lit { 250 } else { 0 }).collect();
            assert_eq!(last_texel([5, 1], &greys, ColorSpace::Linear), [50; 4]);
        }
    }

    #[test]
    fn a_flat_colour_is_the_same_at_every_level() {
        assert!((0..=255).all(|grey| last_texel([4, 3], &[grey; 12], ColorSpace::Srgb) == [grey; 4]));
    }
}
