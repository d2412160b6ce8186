//! A scene's textures, made for the use that a material puts them to.

use antumbra_data::{ColorSpace, Filter, Mipmaps, Texture, Wrap, linear_to_srgb};
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::format::{self, Pattern};
use super::patterns::{self, Sample};
use super::random::Random;
use crate::error::Fallible;
use crate::files::Source;
use crate::images::{Encoded, shrunk};

/// How high a pattern stands unless it says, as a share of the texture's width.
const USUAL_RELIEF: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Color,
    Data,
    /// A file is taken as it is; a pattern gives the slopes of its height.
    Normal,
}

/// Counts a texture against the limits, from its header. Returns its file's bytes, which are none for a pattern.
pub(super) fn survey(described: &format::Texture, source: Source) -> Fallible<Vec<u8>> {
    let Some(file) = &described.file else {
        return source.budget.texels.spend(u64::from(described.size.0).pow(2)).map(|()| Vec::new());
    };
    let bytes = source.read_beside(&file.text)?;
    Encoded { bytes: &bytes, name: &file.text }.measure(source.budget).map(|()| bytes)
}

/// From what [`survey`] returned.
pub(super) fn make(described: &format::Texture, bytes: &[u8], role: Role, source: Source) -> Fallible<Texture> {
    let color_space = if role == Role::Color { ColorSpace::Srgb } else { ColorSpace::Linear };
    let mut texture = match described.pattern {
        None => {
            let name = described.file.as_ref().map_or("", |file| &file.text);
            Encoded { bytes, name }.decode(color_space, source.importer)?
        }
        Some(pattern) => {
            let texels = paint(described, pattern, role).into_flattened();
            let texture =
                Texture::new([described.size.0; 2], texels, color_space).map_err(|error| error.to_string())?;
            shrunk(texture, source.importer.max_texture_size)
        }
    };
    texture.sampler.wrap = [match described.wrap {
        format::Wrap::Repeat => Wrap::Repeat,
        format::Wrap::Mirror => Wrap::Mirror,
        format::Wrap::Clamp => Wrap::Clamp,
    }; 2];
    texture.sampler.magnify = if described.pixelated { Filter::Nearest } else { Filter::Linear };
    texture.sampler.minify = match described.minify {
        format::Filter::Linear => Filter::Linear,
        format::Filter::Nearest => Filter::Nearest,
    };
    texture.sampler.mipmaps = match described.mipmaps {
        format::Mipmaps::Linear => Mipmaps::Linear,
        format::Mipmaps::Nearest => Mipmaps::Nearest,
        format::Mipmaps::Off => Mipmaps::Off,
    };
    Ok(texture)
}

fn paint(described: &format::Texture, pattern: Pattern, role: Role) -> Vec<[u8; 4]> {
    let (side, grain) = (described.size.0 as usize, described.grain.0 as f32);
    let random = Random::default().at(described.seed.into());
    let sample = |index: usize| {
        let uv = (Vec2::new((index % side) as f32, (index / side) as f32) + 0.5) / side as f32;
        let speckle = if grain > 0.0 { grain * (patterns::clouds(uv, 24, random.at(u64::MAX)) - 0.5) } else { 0.0 };
        let Sample { tint, height } = patterns::sample(pattern, uv, random);
        (Sample { tint, height: height + speckle }, 1.0 + speckle)
    };
    let samples: Vec<_> = (0..side * side).into_par_iter().map(sample).collect();
    let steepness = (described.relief.map_or(USUAL_RELIEF, |relief| relief.0) * side as f64 / 2.0) as f32;
    let texel = |index: usize| {
        let (sample, brightness) = samples[index];
        let color = gradient(&described.colors, sample.tint) * Vec3::splat(brightness).extend(1.0);
        let height = |x: usize, y: usize| samples[(index / side + y) % side * side + (index + x) % side].0.height;
        let value = match role {
            Role::Color => color.truncate().map(linear_to_srgb).extend(color.w),
            Role::Data => color,
            Role::Normal => {
                // Green points up the image, against the rows' order.
                let slope = Vec2::new(height(side - 1, 0) - height(1, 0), height(0, 1) - height(0, side - 1));
                ((slope * steepness).extend(1.0).normalize() * 0.5 + 0.5).extend(1.0)
            }
        };
        (value * 255.0 + 0.5).to_array().map(|channel| channel as u8)
    };
    (0..side * side).into_par_iter().map(texel).collect()
}

/// The colours spread evenly from 0 to 1, or black to white if there are none.
fn gradient(colors: &[format::Color], tint: f32) -> Vec4 {
    let Some(last) = colors.len().checked_sub(1) else { return Vec3::splat(tint).extend(1.0) };
    let place = tint.clamp(0.0, 1.0) * last as f32;
    colors[place as usize].0.lerp(colors[(place as usize + 1).min(last)].0, place.fract())
}
