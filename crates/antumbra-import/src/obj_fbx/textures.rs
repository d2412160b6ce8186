//! These formats keep each quantity in an image of its own, and our materials pack several in one.

use std::collections::{BTreeSet, HashMap};

use antumbra_data::{Alpha, Assets, ColorSpace, Texture, TextureId, Wrap};
use rayon::prelude::*;

use crate::error::Fallible;
use crate::files::Source;
use crate::images::{Encoded, with_channel};

const LEFT_OUT: &str = "drawn without that texture";

/// What a texture is made from. The numbers are those that [`Images::find`] gives.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Recipe {
    Surface { color: Option<usize>, opacity: Option<usize> },
    Finish { roughness: Option<usize>, is_glossiness: bool, metalness: Option<usize> },
    Normal(usize),
    Glow(usize),
    Data(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Use {
    pub(super) recipe: Recipe,
    /// Whether it is clamped across, and down.
    pub(super) clamps: [bool; 2],
}

pub(super) struct Made {
    pub(super) texture: TextureId,
    /// What suits its alpha.
    pub(super) alpha: Alpha,
}

struct Image {
    name: String,
    bytes: Vec<u8>,
    /// Whether the texels that were counted when it was found have gone to a use.
    is_used: bool,
}

impl Image {
    fn encoded(&self) -> Encoded<'_> {
        Encoded { bytes: &self.bytes, name: &self.name }
    }
}

pub(super) struct Images {
    folder: String,
    images: Vec<Image>,
    /// By the two names that a texture has for its file. `None` if it cannot be read.
    found: HashMap<[String; 2], Option<usize>>,
    uses: BTreeSet<Use>,
}

impl Images {
    pub(super) fn new(folder: &str) -> Self {
        Self { folder: folder.to_owned(), images: Vec::new(), found: HashMap::new(), uses: BTreeSet::new() }
    }

    /// Reads and measures a texture's image, embedded or beside the model. One that is missing or broken is a flaw.
    pub(super) fn find(&mut self, texture: &ufbx::Texture, source: Source) -> Fallible<Option<usize>> {
        let names = names_of(texture);
        if let Some(&known) = self.found.get(&names) {
            return Ok(known);
        }
        let name =
            names.iter().find(|name| !name.is_empty()).cloned().unwrap_or_else(|| texture.element.name.to_string());
        let bytes = match (&*texture.content, self.folder.as_str()) {
            ([], "" | ".") => source.read_companion(&name),
            ([], folder) => source.read_companion(&format!("{folder}/{name}")),
            (embedded, _) => Ok(embedded.to_vec()),
        };
        let image = bytes.map(|bytes| Image { name, bytes, is_used: false }).and_then(|image| {
            image.encoded().measure(source.budget).map_err(|cause| format!("{}: {cause}", image.name)).map(|()| image)
        });
        let found = source.tolerate(image, LEFT_OUT)?.map(|image| {
            self.images.push(image);
            self.images.len() - 1
        });
        // Two embedded images without names may differ, so those are not cached.
        if names.iter().any(|name| !name.is_empty()) {
            self.found.insert(names, found);
        }
        Ok(found)
    }

    /// Notes a texture to be made. An image counts against the limits each time that it is to be decoded.
    pub(super) fn plan(&mut self, used: Use, source: Source) -> Fallible<Use> {
        let images = match used.recipe {
            _ if !self.uses.insert(used) => [None; 2],
            Recipe::Surface { color, opacity } => [color, opacity],
            Recipe::Finish { roughness, metalness, .. } => [roughness, metalness],
            Recipe::Normal(image) | Recipe::Glow(image) | Recipe::Data(image) => [Some(image), None],
        };
        for image in images.into_iter().flatten() {
            if std::mem::replace(&mut self.images[image].is_used, true) {
                self.images[image].encoded().measure(source.budget)?;
            }
        }
        Ok(used)
    }

    /// Those that cannot be made are left out.
    pub(super) fn load(self, source: Source, assets: &mut Assets) -> Fallible<HashMap<Use, Made>> {
        let make = |&used: &Use| Ok((used, source.tolerate(self.make(used.recipe, source), LEFT_OUT)?.flatten()));
        let made = self.uses.par_iter().map(make).collect::<Fallible<Vec<_>>>()?;
        let add = |(used, texture): (Use, Option<Texture>)| {
            let mut texture = texture?;
            texture.sampler.wrap = used.clamps.map(|is_clamped| if is_clamped { Wrap::Clamp } else { Wrap::Repeat });
            let is_masked = matches!(used.recipe, Recipe::Surface { opacity: Some(_), .. });
            let alpha = if is_masked { alpha_for(&texture) } else { Alpha::Opaque };
            Some((used, Made { alpha, texture: assets.textures.add(texture) }))
        };
        Ok(made.into_iter().filter_map(add).collect())
    }

    fn make(&self, recipe: Recipe, source: Source) -> Fallible<Option<Texture>> {
        let decode = |image: Option<usize>, color_space| {
            let decode = |image: &Image| {
                image.encoded().decode(color_space, source.importer).map_err(|cause| format!("{}: {cause}", image.name))
            };
            image.map(|image| decode(&self.images[image])).transpose()
        };
        let pack = |base, channel, other: Option<Texture>, value_of: &(dyn Fn([u8; 4]) -> u8 + Sync)| match other {
            Some(other) => Some(with_channel(base, channel, other, value_of)),
            None => base,
        };
        Ok(match recipe {
            Recipe::Surface { color, opacity } if opacity.is_none() || opacity == color => {
                decode(color, ColorSpace::Srgb)?
            }
            Recipe::Surface { color, opacity } => {
                let mask = decode(opacity, ColorSpace::Srgb)?;
                // A mask is in alpha if it has any, and is otherwise grey.
                let has_alpha = mask.iter().flat_map(texels_of).any(|texel| texel[3] < u8::MAX);
                pack(decode(color, ColorSpace::Srgb)?, 3, mask, &|texel| texel[if has_alpha { 3 } else { 0 }])
            }
            Recipe::Finish { roughness, is_glossiness, metalness } => {
                let rough = |texel: [u8; 4]| if is_glossiness { u8::MAX - texel[1] } else { texel[1] };
                let base = pack(None, 1, decode(roughness, ColorSpace::Linear)?, &rough);
                pack(base, 2, decode(metalness, ColorSpace::Linear)?, &|texel| texel[2])
            }
            // One keyword names both normal maps and height maps. A grey image is a height map.
            Recipe::Normal(image) => decode(Some(image), ColorSpace::Linear)?.filter(|texture| {
                let is_grey = texels_of(texture).all(|texel| texel[0].abs_diff(texel[2]) <= 16);
                if is_grey {
                    source.notice(format!(
                        "drawn without the heights in {}; bake them to a normal map",
                        self.images[image].name
                    ));
                }
                !is_grey
            }),
            Recipe::Glow(image) => decode(Some(image), ColorSpace::Srgb)?,
            Recipe::Data(image) => decode(Some(image), ColorSpace::Linear)?,
        })
    }
}

/// Its file's relative and absolute names, either of which may be empty.
fn names_of(texture: &ufbx::Texture) -> [String; 2] {
    let own = [&*texture.relative_filename, &texture.absolute_filename];
    let names = match (texture.element.props.find_prop("obj|args"), &texture.video) {
        (Some(line), _) => [after_options(&line.value_str), ""],
        (None, Some(video)) if own == [""; 2] => [&*video.relative_filename, &video.absolute_filename],
        _ => own,
    };
    names.map(|name| name.trim_matches('"').to_owned())
}

/// The name at the end of an MTL's `-bm 0.5 old oak.png`. `ufbx` gives all but its last word to the option.
fn after_options(mut line: &str) -> &str {
    let split = |line| str::split_once(str::trim(line), char::is_whitespace);
    while let Some((_, values)) = split(line).filter(|(word, _)| word.starts_with('-')) {
        // Each option has one value, and some have more numbers.
        let Some((_, rest)) = split(values) else { break };
        line = rest;
        while let Some((_, rest)) = split(line).filter(|(word, _)| word.parse::<f32>().is_ok()) {
            line = rest;
        }
    }
    line.trim()
}

fn texels_of(texture: &Texture) -> impl Iterator<Item = &[u8; 4]> {
    texture.texels().as_chunks().0.iter()
}

/// Leaves and fences are partly clear only along their edges, and are cut out. Glass and smoke are blended.
fn alpha_for(texture: &Texture) -> Alpha {
    let count =
        |range: std::ops::RangeInclusive<u8>| texels_of(texture).filter(|texel| range.contains(&texel[3])).count();
    match (count(0..=15), count(16..=239)) {
        (0, 0) => Alpha::Opaque,
        (clear, partial) if 4 * partial < clear => Alpha::Cutout(0.5),
        _ => Alpha::Blend,
    }
}
